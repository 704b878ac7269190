#include "core/train/evaluation.h"

#include <stdlib.h>

enum { CHUNK_BARS = 64 };
/* On fewer bars, a t statistic is too often large by luck. */
enum { FEWEST_BARS_FOR_AN_EDGE = 50 };

/* In typical returns. Each is one more chance for luck to pass the test, so they are few. */
static const double edges[] = {0, 0.025, 0.05, 0.1, 0.2};
enum { EDGES = sizeof edges / sizeof *edges };
/* A stricter min_edge must earn this many times more: small differences are noise. */
static const double clear_gain = 1.1;

typedef struct {
    pt_calibration calibration;
    double outcomes, squared_outcomes, squared_errors; /* Sums. */
} score;

/* A chunk's bars each have a row for nothing open and, with a discount, a second for the state
 * after buying, whose value is part of the outcome. */
typedef struct {
    float *inputs, *outputs, *room;
    pt_query queries[2 * CHUNK_BARS];
} chunk;

static pt_code answer_row(const pt_forecaster *f, const chunk *c, size_t row, pt_answer *answer,
                          pt_error *err) {
    return pt_forecaster_decide(f, &c->queries[row], c->outputs + row * f->output_size, c->room,
                                answer, err);
}

static pt_code score_chunk(const pt_forecaster *f, const pt_dataset *data, size_t first,
                           size_t bars, chunk *c, score *s, pt_error *err) {
    double outcomes[CHUNK_BARS], discount = f->market.discount;
    size_t rows = discount > 0 ? 2 * bars : bars;
    for (size_t row = 0; row < rows; row++) {
        size_t t = first + row % bars;
        pt_position position = PT_POSITION_START;
        if (row < bars)
            outcomes[row] = pt_backtest_buy_outcome(&data->sim, t) - pt_dataset_bias_bp(data, t);
        else
            pt_sim_fill(&data->sim, &position, t++, PT_BUY);
        pt_account account = pt_sim_account(&data->sim, &position, t);
        c->queries[row] = pt_forecaster_ask(f, data->table, t, &account, data->cost_bp[t],
                                            c->inputs + row * f->input_size);
    }
    if (pt_forecaster_run(f, c->inputs, rows, c->outputs, err)) return err->code;
    for (size_t i = 0; i < bars; i++) {
        pt_answer answer;
        if (rows > bars) {
            if (answer_row(f, c, bars + i, &answer, err)) return err->code;
            outcomes[i] += discount * answer.outlooks[answer.choice.action].expected;
        }
        if (answer_row(f, c, i, &answer, err)) return err->code;
        const pt_outlook *buy = &answer.outlooks[PT_BUY];
        float quantiles[PT_LEVELS];
        pt_calibration_quantiles(quantiles, buy->levels, buy->quantiles, answer.quantiles);
        pt_calibration_add(&s->calibration, quantiles, outcomes[i]);
        s->outcomes += outcomes[i];
        s->squared_outcomes += outcomes[i] * outcomes[i];
        s->squared_errors += (outcomes[i] - buy->expected) * (outcomes[i] - buy->expected);
    }
    return PT_OK;
}

pt_code pt_evaluate_outlooks(const pt_forecaster *f, const pt_dataset *data, double *loss,
                             pt_error *err) {
    const pt_part *part = &data->parts.validation;
    chunk c = {.inputs = calloc(f->input_size, sizeof(float[2 * CHUNK_BARS])),
               .outputs = calloc(f->output_size, sizeof(float[2 * CHUNK_BARS])),
               .room = calloc(pt_forecaster_room(f), sizeof(float))};
    score s = {0};
    bool allocated = c.inputs && c.outputs && c.room;
    pt_code rc = allocated ? PT_OK : pt_fail_memory(err);
    for (size_t t = part->first; allocated && rc == PT_OK && t < part->end; t += CHUNK_BARS)
        rc = score_chunk(f, data, t, part->end - t < CHUNK_BARS ? part->end - t : CHUNK_BARS, &c,
                         &s, err);
    double scatter = s.squared_outcomes - s.outcomes * s.outcomes / (double)pt_part_size(part);
    *loss = s.calibration.pinball_bp * (scatter > 0 ? pow(s.squared_errors / scatter, 3) : 1);
    free(c.room);
    free(c.outputs);
    free(c.inputs);
    return rc;
}

static pt_code backtest(const pt_forecaster *f, const pt_dataset *data, const pt_part *part,
                        const double *min_edges_bp, size_t count, pt_backtest *runs,
                        pt_calibration *calibration, pt_error *err) {
    pt_backtest_setup setup = {.forecaster = f,
                               .sim = &data->sim,
                               .table = data->table,
                               .first = part->first,
                               .end = part->end};
    return pt_backtest_run(&setup, min_edges_bp, count, runs, calibration, err);
}

pt_code pt_evaluate_edge(const pt_forecaster *f, const pt_dataset *data, double significance,
                         pt_edge_choice *choice, pt_error *err) {
    double min_edges_bp[EDGES], best = 0;
    for (size_t i = 0; i < EDGES; i++) min_edges_bp[i] = edges[i] * data->typical_return_bp;
    pt_backtest runs[EDGES] = {0};
    pt_code rc = backtest(f, data, &data->parts.validation, min_edges_bp, EDGES, runs, NULL, err);
    *choice = (pt_edge_choice){.min_edge_bp = significance > 0 ? PT_NEVER_TRADE_BP : 0,
                               .refuted = significance > 0 &&
                                          runs[0].statistics.t_statistic < -significance};
    bool enough = pt_part_size(&data->parts.validation) >= FEWEST_BARS_FOR_AN_EDGE;
    for (size_t i = 0; rc == PT_OK && enough && i < EDGES; i++) {
        if (!(runs[i].statistics.t_statistic >= significance)) continue;
        pt_edge_test test = {0};
        rc = pt_edge_test_of(&test, &(pt_holding){&runs[i].ledger, &data->rollover, 1}, 1, err);
        if (test.t_profit < significance) {
            choice->rollover = true;
        } else if (test.t_beyond_holding < significance && significance > 0) {
            choice->drift = true;
        } else if (test.profit > clear_gain * best) {
            best = test.profit;
            choice->min_edge_bp = min_edges_bp[i];
        }
    }
    if (choice->min_edge_bp != PT_NEVER_TRADE_BP) choice->rollover = choice->drift = false;
    for (size_t i = 0; i < EDGES; i++) pt_backtest_free(&runs[i]);
    return rc;
}

pt_code pt_evaluate_part(const pt_forecaster *f, const pt_dataset *data, const pt_part *part,
                         pt_result *result, pt_error *err) {
    *result = (pt_result){0};
    if (!pt_part_size(part)) return PT_OK;
    pt_backtest run = {0};
    pt_code rc =
        backtest(f, data, part, &f->market.min_edge_bp, 1, &run, &result->calibration, err);
    result->statistics = run.statistics;
    if (!rc)
        rc = pt_edge_test_of(&result->edge, &(pt_holding){&run.ledger, &data->rollover, 1}, 1, err);
    pt_backtest_free(&run);
    return rc;
}

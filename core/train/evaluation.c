#include "core/train/evaluation.h"

#include <stdlib.h>

#include "base/clamp.h"

enum { CHUNK_BARS = 64 };
/* Of a larger basket's validation bars, about so many choose the checkpoint. */
enum { CHECKED_BARS = 32768 };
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
                           size_t bars, double weight, chunk *c, score *s, pt_error *err) {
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
        for (size_t k = 0; k < PT_LEVELS; k++) quantiles[k] *= (float)weight;
        double outcome = weight * outcomes[i], error = outcome - weight * buy->expected;
        pt_calibration_add(&s->calibration, quantiles, outcome);
        s->outcomes += outcome;
        s->squared_outcomes += outcome * outcome;
        s->squared_errors += error * error;
    }
    return PT_OK;
}

static pt_code score_markets(const pt_forecaster *f, const pt_corpus *corpus, chunk *c, score *s,
                             pt_error *err) {
    size_t stride = corpus->count > 1 ? corpus->validation_bars / CHECKED_BARS + 1 : 1, chunks = 0;
    for (const pt_dataset *data = corpus->markets; data < corpus->markets + corpus->count; data++) {
        const pt_part *part = &data->parts.validation;
        for (size_t t = part->first; t < part->end; t += CHUNK_BARS)
            if (chunks++ % stride == 0 &&
                score_chunk(f, data, t, pt_clamp(part->end - t, 1, CHUNK_BARS),
                            pt_corpus_weight(corpus, data), c, s, err))
                return err->code;
    }
    return PT_OK;
}

pt_code pt_evaluate_outlooks(const pt_forecaster *f, const pt_corpus *corpus, double *loss,
                             pt_error *err) {
    chunk c = {.inputs = calloc(f->input_size, sizeof(float[2 * CHUNK_BARS])),
               .outputs = calloc(f->output_size, sizeof(float[2 * CHUNK_BARS])),
               .room = calloc(pt_forecaster_room(f), sizeof(float))};
    score s = {0};
    pt_code rc = c.inputs && c.outputs && c.room ? score_markets(f, corpus, &c, &s, err)
                                                 : pt_fail_memory(err);
    double scatter = s.squared_outcomes - s.outcomes * s.outcomes / (double)s.calibration.bars;
    *loss = s.calibration.pinball_bp * (scatter > 0 ? pow(s.squared_errors / scatter, 3) : 1);
    free(c.room);
    free(c.outputs);
    free(c.inputs);
    return rc;
}

/* The backtests of one part, for several values of min_edge. */
typedef struct {
    size_t edges, markets; /* Those that have bars in the part. */
    pt_backtest (*runs)[EDGES];
    pt_holding *holdings;
    pt_calibration calibration;
} trial;

/* For the test of an edge each market is weighted so that all are equally wild. */
static pt_code run_trial(trial *t, const pt_forecaster *f, const pt_corpus *corpus, bool test,
                         const double *min_edges_bp, pt_error *err) {
    const bool choosing = t->edges > 1;
    t->runs = calloc(corpus->count, sizeof *t->runs);
    t->holdings = calloc(corpus->count, sizeof *t->holdings);
    if (!t->runs || !t->holdings) return pt_fail_memory(err);
    for (const pt_dataset *data = corpus->markets; data < corpus->markets + corpus->count; data++) {
        const pt_part *part = test ? &data->parts.test : &data->parts.validation;
        if (!pt_part_size(part)) continue;
        pt_forecaster own = *f;
        own.market.cost_bp = data->latest_cost_bp;
        const pt_backtest_setup setup = {&own, &data->sim, data->table, part->first,
                                         .end = part->end};
        t->holdings[t->markets] =
            (pt_holding){NULL, &data->rollover, choosing ? pt_corpus_weight(corpus, data) : 1};
        pt_calibration calibration = {0};
        if (pt_backtest_run(&setup, min_edges_bp, t->edges, t->runs[t->markets++],
                            choosing ? NULL : &calibration, err))
            return err->code;
        pt_calibration_merge(&t->calibration, &calibration);
    }
    return PT_OK;
}

static pt_code result_of(pt_result *result, const trial *t, size_t edge, pt_error *err) {
    *result = (pt_result){.calibration = t->calibration};
    if (!t->markets) return PT_OK;
    for (size_t m = 0; m < t->markets; m++) t->holdings[m].ledger = &t->runs[m][edge].ledger;
    pt_portfolio portfolio;
    pt_code rc = pt_portfolio_of(&portfolio, t->holdings, t->markets, err);
    result->statistics = portfolio.statistics;
    result->edge = portfolio.edge;
    pt_portfolio_free(&portfolio);
    return rc;
}

static void trial_free(trial *t) {
    for (size_t m = 0; m < t->markets; m++)
        for (size_t i = 0; i < t->edges; i++) pt_backtest_free(&t->runs[m][i]);
    free(t->holdings);
    free(t->runs);
}

pt_code pt_evaluate_edge(const pt_forecaster *f, const pt_corpus *corpus, double significance,
                         pt_edge_choice *choice, pt_error *err) {
    double min_edges_bp[EDGES], best = 0;
    for (size_t i = 0; i < EDGES; i++) min_edges_bp[i] = edges[i] * corpus->calmest_return_bp;
    trial t = {.edges = EDGES};
    pt_code rc = run_trial(&t, f, corpus, false, min_edges_bp, err);
    *choice = (pt_edge_choice){.min_edge_bp = significance > 0 ? PT_NEVER_TRADE_BP : 0};
    pt_result r;
    for (size_t i = 0; !rc && i < EDGES && !(rc = result_of(&r, &t, i, err)); i++) {
        if (i == 0) choice->refuted = significance > 0 && r.statistics.t_statistic < -significance;
        if (r.statistics.bars < FEWEST_BARS_FOR_AN_EDGE ||
            !(r.statistics.t_statistic >= significance))
            continue;
        if (r.edge.t_profit < significance) {
            choice->rollover = true;
        } else if (r.edge.t_beyond_holding < significance && significance > 0) {
            choice->drift = true;
        } else if (r.edge.profit > clear_gain * best) {
            best = r.edge.profit;
            choice->min_edge_bp = min_edges_bp[i];
        }
    }
    if (choice->min_edge_bp != PT_NEVER_TRADE_BP) choice->rollover = choice->drift = false;
    trial_free(&t);
    return rc;
}

pt_code pt_evaluate_part(const pt_forecaster *f, const pt_corpus *corpus, bool test,
                         pt_result *result, pt_error *err) {
    trial t = {.edges = 1};
    pt_code rc = run_trial(&t, f, corpus, test, &f->market.min_edge_bp, err);
    if (!rc) rc = result_of(result, &t, 0, err);
    trial_free(&t);
    return rc;
}

#include "core/train/evaluation.h"

#include <stdlib.h>

#include "base/times.h"

enum { CHUNK_BARS = 64 };

/* In typical returns. Each is one more chance for luck to pass the test, so they are few. */
static const double edges[] = {0, 0.025, 0.05, 0.1, 0.2};
enum { EDGES = sizeof edges / sizeof *edges };
/* A stricter min_edge must earn this many times more: small differences are noise. */
static const double clear_gain = 1.1;

typedef struct {
    pt_calibration calibration;
    double outcomes, squared_outcomes, squared_errors; /* Sums. */
} score;

/* Scores the bars from first up to end. Each has a row for nothing open and, with a discount, a
 * second for the state after buying, whose value is part of the outcome. */
static pt_code score_chunk(const pt_judge *judge, size_t first, size_t end, float *in, float *out,
                           score *s, pt_error *err) {
    const pt_history *history = judge->history;
    pt_policy policy = pt_policy_of(judge->model);
    size_t bars = end - first, in_size = pt_model_input_size(judge->model);
    size_t out_size = pt_model_output_size(judge->model);
    double rewards[CHUNK_BARS], discount = history->market.discount;
    pt_account bought[CHUNK_BARS];
    for (size_t i = 0; i < bars; i++) {
        pt_position position = PT_POSITION_START;
        pt_history_state(history, &position, first + i, in + i * in_size);
        rewards[i] = pt_sim_step(history->sim, &position, first + i, PT_BUY);
        bought[i] = pt_history_state(history, &position, first + i + 1, in + (bars + i) * in_size);
    }
    pt_batch batch = {.rows = discount > 0 ? 2 * bars : bars, .inputs = {in}};
    if (pt_net_run(judge->net, 0, &batch, out, err) != PT_OK) return err->code;
    for (size_t i = 0; i < bars; i++) {
        const float *now = out + i * out_size, *next = out + (bars + i) * out_size;
        pt_action best = pt_policy_choose(&history->market, &bought[i], false, next).action;
        float quantiles[PT_LEVELS];
        pt_calibration_quantiles(quantiles, pt_policy_levels(&policy, now, PT_BUY),
                                 pt_policy_quantiles(&policy, now, PT_BUY), policy.quantiles);
        double outcome = rewards[i] + discount * next[best];
        pt_calibration_add(&s->calibration, quantiles, outcome);
        s->outcomes += outcome;
        s->squared_outcomes += outcome * outcome;
        s->squared_errors += (outcome - now[PT_BUY]) * (outcome - now[PT_BUY]);
    }
    return PT_OK;
}

pt_code pt_judge_loss(const pt_judge *judge, double emphasis, double *loss, pt_error *err) {
    const pt_part *part = &judge->history->parts.validation;
    float *in = calloc(pt_model_input_size(judge->model), sizeof(float[2 * CHUNK_BARS]));
    float *out = calloc(pt_model_output_size(judge->model), sizeof(float[2 * CHUNK_BARS]));
    score s = {0};
    pt_code rc = PT_OK;
    if (!in || !out) rc = pt_fail_memory(err);
    for (size_t t = part->first; in && out && rc == PT_OK && t < part->end; t += CHUNK_BARS) {
        size_t end = part->end - t < CHUNK_BARS ? part->end : t + CHUNK_BARS;
        rc = score_chunk(judge, t, end, in, out, &s, err);
    }
    double scatter = s.squared_outcomes - s.outcomes * s.outcomes / (double)pt_part_size(part);
    *loss =
        s.calibration.pinball_bp * (scatter > 0 ? pow(s.squared_errors / scatter, emphasis) : 1);
    free(out);
    free(in);
    return rc;
}

static pt_code backtest(const pt_judge *judge, const pt_part *part, const double *min_edges_bp,
                        size_t count, pt_backtest *runs, pt_calibration *calibration,
                        pt_error *err) {
    pt_backtest_setup setup = {.policy = pt_policy_of(judge->model),
                               .net = judge->net,
                               .sim = judge->history->sim,
                               .features = judge->history->features,
                               .first = part->first,
                               .end = part->end};
    return pt_backtest_run(&setup, min_edges_bp, count, runs, calibration, err);
}

/* Around the broker's midnight spreads widen many times over, so bid prices dip and recover. A bar
 * records only its lowest spread, which makes the dip look like an edge that nobody can trade. */
static bool is_rollover(const pt_history *history, size_t fill_bar) {
    int hour = pt_time_split(history->sim->bars[fill_bar].time).hour;
    return history->market.timeframe_seconds <= PT_HOUR && (hour == 23 || hour <= 1);
}

/* Takes the rollover's steps out of the ledger's equity, and returns what is left. */
static pt_statistics without_rollover(const pt_history *history, pt_ledger *ledger) {
    double before = ledger->equity[0];
    for (size_t step = 0; step < ledger->steps; step++) {
        double change = ledger->equity[step + 1] - before;
        before += change;
        if (is_rollover(history, ledger->first + step + 1)) change = 0;
        ledger->equity[step + 1] = ledger->equity[step] + change;
    }
    return pt_statistics_of(ledger);
}

pt_code pt_judge_edge(const pt_judge *judge, double significance, pt_edge_choice *choice,
                      pt_error *err) {
    const pt_history *history = judge->history;
    double min_edges_bp[EDGES], best_bp = 0;
    for (size_t i = 0; i < EDGES; i++) min_edges_bp[i] = edges[i] * history->typical_return_bp;
    pt_backtest runs[EDGES] = {0};
    pt_code rc = backtest(judge, &history->parts.validation, min_edges_bp, EDGES, runs, NULL, err);
    *choice = (pt_edge_choice){.min_edge_bp = significance > 0 ? PT_NEVER_TRADE_BP : 0,
                               .unguarded = runs[0].statistics};
    for (size_t i = 0; rc == PT_OK && i < EDGES; i++) {
        if (!(runs[i].statistics.t_statistic >= significance)) continue;
        pt_statistics sound = without_rollover(history, &runs[i].ledger);
        choice->rollover = true;
        if (sound.t_statistic >= significance && sound.net_bp > clear_gain * best_bp) {
            best_bp = sound.net_bp;
            choice->min_edge_bp = min_edges_bp[i];
        }
    }
    choice->rollover &= choice->min_edge_bp == PT_NEVER_TRADE_BP;
    for (size_t i = 0; i < EDGES; i++) pt_backtest_free(&runs[i]);
    return rc;
}

pt_code pt_judge_part(const pt_judge *judge, const pt_part *part, pt_result *result,
                      pt_error *err) {
    *result = (pt_result){0};
    pt_backtest run = {0};
    pt_code rc = backtest(judge, part, &pt_model_market(judge->model)->min_edge_bp, 1, &run,
                          &result->calibration, err);
    result->statistics = run.statistics;
    pt_backtest_free(&run);
    return rc;
}

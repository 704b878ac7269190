#include "core/backtest/backtest.h"

#include <stdlib.h>

#include "core/backtest/cache.h"

/* Guessing a fixed share of the bars for which a position has already lasted bounds the waste. */
enum { BARS_HELD_PER_GUESS = 4 };
enum { SCOUTS = 8, BARS_PER_SCOUT = PT_CACHE_BLOCK / SCOUTS };

typedef struct {
    const pt_backtest_setup *setup;
    pt_cache *cache;
    size_t *held; /* For each run: bars since its position changed. */
    pt_calibration *calibration;
    double *outcomes; /* Of the scored bars. */
} walk;

double pt_backtest_buy_outcome(const pt_sim *sim, size_t t) {
    return pt_sim_step(sim, &PT_POSITION_START, t, PT_BUY);
}

static pt_code score_block(walk *w, size_t first, size_t end, pt_error *err) {
    for (size_t t = first; t < end; t++) {
        const pt_cached *outlook =
            pt_cache_get(w->cache, &PT_POSITION_START, t, PT_CACHE_BLOCK, err);
        if (!outlook) return err->code;
        double outcome = w->outcomes[w->calibration->bars] =
            pt_backtest_buy_outcome(w->setup->sim, t);
        pt_calibration_add(w->calibration, outlook->buy_quantiles, outcome);
    }
    return PT_OK;
}

static pt_action choose(const walk *w, double min_edge_bp, const pt_position *position, size_t t,
                        const pt_cached *outlook) {
    pt_market market = w->setup->forecaster->market;
    market.min_edge_bp = min_edge_bp;
    pt_account account = pt_sim_account(w->setup->sim, position, t);
    if (!w->setup->forecaster->trades) return PT_HOLD;
    return pt_policy_choose(&market, &account, outlook->out_of_range, outlook->expected).action;
}

/* Trades several stretches of a block side by side, each from a guessed position, and so in
 * batches. Wherever it starts, a model soon holds what it would have held anyway; if it sees only
 * the order counts, the scouts leave behind nearly all the outlooks that the true run needs. */
static pt_code scout(walk *w, size_t first, size_t end, double min_edge_bp,
                     const pt_position *guess, pt_error *err) {
    pt_position positions[SCOUTS];
    const pt_cached *outlooks[SCOUTS];
    for (size_t i = 0; i < SCOUTS; i++) positions[i] = *guess;
    for (size_t step = first; step < first + BARS_PER_SCOUT; step++) {
        size_t count = 0;
        for (size_t t = step; t < end; t += BARS_PER_SCOUT, count++)
            outlooks[count] = pt_cache_ask(w->cache, &positions[count], t);
        if (pt_cache_compute(w->cache, err)) return err->code;
        for (size_t i = 0, t = step; i < count; i++, t += BARS_PER_SCOUT)
            pt_sim_fill(w->setup->sim, &positions[i], t,
                        choose(w, min_edge_bp, &positions[i], t, outlooks[i]));
    }
    return PT_OK;
}

static pt_code decide_block(walk *w, size_t first, size_t end, double min_edge_bp, pt_backtest *run,
                            size_t *held, pt_error *err) {
    pt_ledger *ledger = &run->ledger;
    if (pt_forecaster_sees_only_orders(w->setup->forecaster) &&
        scout(w, first, end, min_edge_bp, &ledger->position, err))
        return err->code;
    for (size_t t = first; t < end; t++) {
        const pt_cached *outlook =
            pt_cache_get(w->cache, &ledger->position, t, *held / BARS_HELD_PER_GUESS, err);
        if (!outlook) return err->code;
        pt_action action = choose(w, min_edge_bp, &ledger->position, t, outlook);
        pt_decision *decision = &run->decisions[ledger->steps];
        pt_ledger_step(ledger, action);
        *decision = (pt_decision){action, outlook->out_of_range, ledger->position.orders, {0}};
        for (size_t i = 0; i < PT_ACTIONS; i++) decision->expected[i] = outlook->expected[i];
        *held = action == PT_HOLD ? *held + 1 : 0;
    }
    return PT_OK;
}

static pt_code walk_blocks(walk *w, const double *min_edges_bp, size_t count, pt_backtest *results,
                           pt_error *err) {
    const pt_backtest_setup *setup = w->setup;
    size_t stride = (setup->end - setup->first + PT_SCORED_BARS - 1) / PT_SCORED_BARS;
    for (size_t block = 0, first = setup->first, end; first < setup->end; block++, first = end) {
        end = pt_cache_start_block(w->cache, first);
        if (w->calibration && block % stride == 0 && score_block(w, first, end, err))
            return err->code;
        for (size_t i = 0; i < count; i++)
            if (decide_block(w, first, end, min_edges_bp[i], &results[i], &w->held[i], err))
                return err->code;
    }
    for (size_t i = 0; i < count; i++) {
        pt_ledger_finish(&results[i].ledger);
        results[i].statistics = pt_statistics_of(&results[i].ledger);
    }
    if (w->calibration)
        w->calibration->constant_pinball_bp =
            pt_calibration_constant(w->outcomes, w->calibration->bars);
    return PT_OK;
}

static pt_code start_run(pt_backtest *run, const pt_backtest_setup *setup, pt_error *err) {
    run->decisions = calloc(setup->end - setup->first, sizeof *run->decisions);
    if (!run->decisions) return pt_fail_memory(err);
    return pt_ledger_init(&run->ledger, setup->sim, setup->first, setup->end, err);
}

pt_code pt_backtest_run(const pt_backtest_setup *setup, const double *min_edges_bp, size_t count,
                        pt_backtest *results, pt_calibration *calibration, pt_error *err) {
    for (size_t i = 0; i < count; i++) results[i] = (pt_backtest){0};
    if (calibration) *calibration = (pt_calibration){0};
    walk w = {.setup = setup,
              .cache = pt_cache_new(setup),
              .held = calloc(count + 1, sizeof *w.held),
              .calibration = calibration,
              .outcomes = calloc(PT_SCORED_BARS, sizeof *w.outcomes)};
    pt_code rc = w.cache && w.held && w.outcomes ? PT_OK : pt_fail_memory(err);
    for (size_t i = 0; !rc && i < count; i++) rc = start_run(&results[i], setup, err);
    if (!rc) rc = walk_blocks(&w, min_edges_bp, count, results, err);
    pt_cache_free(w.cache);
    free(w.held);
    free(w.outcomes);
    return rc;
}

void pt_backtest_free(pt_backtest *backtest) {
    free(backtest->decisions);
    pt_ledger_free(&backtest->ledger);
    *backtest = (pt_backtest){0};
}

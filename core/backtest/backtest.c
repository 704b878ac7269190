#include "core/backtest/backtest.h"

#include <stdlib.h>

#include "base/clamp.h"
#include "core/backtest/cache.h"

/* Guessing a fixed share of the bars for which a position has already lasted bounds the waste. */
enum { BARS_HELD_PER_GUESS = 4 };
enum { SCOUTS = 8, BARS_PER_SCOUT = PT_CACHE_BLOCK / SCOUTS };

struct pt_walk {
    const pt_backtest_setup *setup; /* With the cache, only during pt_walk_advance. */
    pt_cache *cache;
    pt_backtest *runs;
    size_t run_count;
    size_t *held; /* For each run: bars since its position changed. */
    pt_calibration *calibration;
    size_t blocks, stride; /* One in so many blocks is scored. */
    double *outcomes;      /* Of the scored bars. */
};

double pt_backtest_buy_outcome(const pt_sim *sim, size_t t) {
    return pt_sim_step(sim, &PT_POSITION_START, t, PT_BUY);
}

static pt_code score_block(pt_walk *w, size_t first, size_t end, pt_error *err) {
    for (size_t t = first; t < end && w->calibration->bars < PT_SCORED_BARS; t++) {
        const pt_cached *outlook =
            pt_cache_get(w->cache, &PT_POSITION_START, t, PT_CACHE_BLOCK, err);
        if (!outlook) return err->code;
        double outcome = w->outcomes[w->calibration->bars] =
            pt_backtest_buy_outcome(w->setup->sim, t);
        pt_calibration_add(w->calibration, outlook->buy_quantiles, outcome);
    }
    return PT_OK;
}

static pt_action choose(const pt_walk *w, double min_edge_bp, const pt_position *position, size_t t,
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
static pt_code scout(pt_walk *w, size_t first, size_t end, double min_edge_bp,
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

static pt_code decide_block(pt_walk *w, size_t first, size_t end, double min_edge_bp,
                            pt_backtest *run, size_t *held, pt_error *err) {
    pt_ledger *ledger = &run->ledger;
    if (pt_forecaster_sees_only_orders(w->setup->forecaster) &&
        scout(w, first, end, min_edge_bp, &ledger->position, err))
        return err->code;
    for (size_t t = first; t < end; t++) {
        const pt_cached *outlook =
            pt_cache_get(w->cache, &ledger->position, t, *held / BARS_HELD_PER_GUESS, err);
        if (!outlook) return err->code;
        pt_action action = choose(w, min_edge_bp, &ledger->position, t, outlook);
        pt_decided_bar *decision = &run->decisions[ledger->steps];
        pt_ledger_step(ledger, action);
        *decision = (pt_decided_bar){action, outlook->out_of_range, ledger->position.orders, {0}};
        for (size_t i = 0; i < PT_ACTIONS; i++) decision->expected[i] = outlook->expected[i];
        *held = action == PT_HOLD ? *held + 1 : 0;
    }
    return PT_OK;
}

static pt_code walk_blocks(pt_walk *w, const double *min_edges_bp, pt_error *err) {
    for (size_t first = w->setup->first, end; first < w->setup->end; w->blocks++, first = end) {
        end = pt_cache_start_block(w->cache, first);
        if (w->calibration && w->blocks % w->stride == 0 && score_block(w, first, end, err))
            return err->code;
        for (size_t i = 0; i < w->run_count; i++)
            if (decide_block(w, first, end, min_edges_bp[i], &w->runs[i], &w->held[i], err))
                return err->code;
    }
    return PT_OK;
}

pt_code pt_walk_advance(pt_walk *w, const pt_backtest_setup *setup, const double *min_edges_bp,
                        pt_error *err) {
    w->setup = setup;
    w->cache = pt_cache_new(setup);
    pt_code rc = w->cache ? walk_blocks(w, min_edges_bp, err) : pt_fail_memory(err);
    pt_cache_free(w->cache);
    return rc;
}

void pt_walk_finish(pt_walk *w) {
    for (pt_backtest *run = w->runs; run < w->runs + w->run_count; run++) {
        pt_ledger_finish(&run->ledger);
        run->statistics = pt_statistics_of(&run->ledger);
    }
    if (w->calibration)
        w->calibration->constant_pinball_bp =
            pt_calibration_constant(w->outcomes, w->calibration->bars);
}

void pt_walk_free(pt_walk *w) {
    if (!w) return;
    free(w->held);
    free(w->outcomes);
    free(w);
}

pt_walk *pt_walk_new(const pt_sim *sim, size_t first, size_t end, pt_backtest *runs, size_t count,
                     pt_calibration *calibration, pt_error *err) {
    for (size_t i = 0; i < count; i++) runs[i] = (pt_backtest){0};
    if (calibration) *calibration = (pt_calibration){0};
    pt_walk *w = malloc(sizeof *w);
    if (w)
        *w = (pt_walk){.runs = runs,
                       .run_count = count,
                       .held = calloc(count + 1, sizeof *w->held),
                       .calibration = calibration,
                       .stride = (end - first - 1) / PT_SCORED_BARS + 1,
                       .outcomes =
                           calloc(pt_clamp(end - first, 1, PT_SCORED_BARS), sizeof *w->outcomes)};
    bool ok = w && w->held && w->outcomes;
    for (pt_backtest *run = runs; ok && run < runs + count; run++)
        ok = (run->decisions = calloc(end - first + 1, sizeof *run->decisions)) &&
             pt_ledger_init(&run->ledger, sim, first, end, err) == PT_OK;
    if (ok) return w;
    pt_walk_free(w);
    pt_fail_memory(err);
    return NULL;
}

pt_code pt_backtest_run(const pt_backtest_setup *setup, const double *min_edges_bp, size_t count,
                        pt_backtest *results, pt_calibration *calibration, pt_error *err) {
    pt_walk *w =
        pt_walk_new(setup->sim, setup->first, setup->end, results, count, calibration, err);
    if (!w) return err->code;
    pt_code rc = pt_walk_advance(w, setup, min_edges_bp, err);
    if (!rc) pt_walk_finish(w);
    pt_walk_free(w);
    return rc;
}

void pt_backtest_free(pt_backtest *backtest) {
    free(backtest->decisions);
    pt_ledger_free(&backtest->ledger);
    *backtest = (pt_backtest){0};
}

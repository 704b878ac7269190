#include "core/backtest/period.h"

#include <stdlib.h>

static pt_code buy_and_hold(pt_market_run *m, pt_error *err) {
    pt_ledger *ledger = &m->buy_and_hold.ledger;
    if (pt_ledger_init(ledger, m->sim, m->first, m->end, err)) return err->code;
    for (size_t t = m->first; t < m->end; t++)
        pt_ledger_step(ledger, t == m->first ? PT_BUY : PT_HOLD);
    pt_ledger_finish(ledger);
    return PT_OK;
}

static pt_code add_up(pt_outcome *outcome, const pt_market_run *markets, size_t count, size_t runs,
                      pt_error *err) {
    pt_holding *model = calloc(2 * count, sizeof *model), *held = model + count;
    if (!model) return pt_fail_memory(err);
    for (size_t i = 0; i < count; i++) {
        model[i] = (pt_holding){&markets[i].model.ledger, markets[i].rollover, 1};
        held[i] = (pt_holding){&markets[i].buy_and_hold.ledger, markets[i].rollover, 1};
    }
    pt_code rc = pt_portfolio_of(&outcome->model, model, count, err);
    if (!rc) rc = pt_portfolio_of(&outcome->buy_and_hold, held, count, err);
    pt_statistics_deflate(&outcome->model.statistics, outcome->runs = runs);
    free(model);
    return rc;
}

static pt_code finish_market(pt_market_run *m, size_t runs, pt_error *err) {
    pt_outcome *own = &m->outcome;
    own->first_time = m->sim->bars[m->first].time;
    own->last_time = m->sim->bars[m->end - 1].time;
    own->decisions = m->end - m->first;
    for (size_t i = 0; i < own->decisions; i++)
        own->out_of_range_bars += m->model.decisions[i].out_of_range;
    return buy_and_hold(m, err) ? err->code : add_up(own, m, 1, runs, err);
}

pt_code pt_period_finish(pt_period *period, size_t runs, pt_error *err) {
    pt_outcome *all = &period->outcome;
    *all = (pt_outcome){.first_time = INT64_MAX, .last_time = INT64_MIN};
    for (pt_market_run *m = period->markets; m < period->markets + period->count; m++) {
        if (finish_market(m, runs, err)) return err->code;
        const pt_outcome *own = &m->outcome;
        if (own->first_time < all->first_time) all->first_time = own->first_time;
        if (own->last_time > all->last_time) all->last_time = own->last_time;
        all->decisions += own->decisions;
        all->seen_bars += own->seen_bars;
        all->out_of_range_bars += own->out_of_range_bars;
        pt_tally_add(&period->forecasts, &m->forecasts);
        pt_calibration_merge(&all->calibration, &own->calibration);
    }
    return add_up(all, period->markets, period->count, runs, err);
}

static void free_outcome(pt_outcome *outcome) {
    pt_portfolio_free(&outcome->model);
    pt_portfolio_free(&outcome->buy_and_hold);
}

void pt_period_free(pt_period *period) {
    for (size_t i = 0; i < period->count; i++) {
        pt_backtest_free(&period->markets[i].model);
        pt_backtest_free(&period->markets[i].buy_and_hold);
        free_outcome(&period->markets[i].outcome);
    }
    free_outcome(&period->outcome);
    free(period->markets);
}

#include "core/backtest/setup.h"

pt_query pt_backtest_ask(const pt_backtest_setup *setup, const pt_position *position, size_t t,
                         float *row) {
    const pt_sim *sim = setup->sim;
    /* With nothing open every balance gives the same values, and a ruined one would give none. */
    pt_account account = pt_sim_account(sim, position->orders ? position : &PT_POSITION_START, t);
    double cost_bp = setup->present_costs ? 1e4 * sim->order_cost[t] / sim->bars[t].close
                                          : setup->forecaster->market.cost_bp;
    return pt_forecaster_ask(setup->forecaster, setup->table, t - setup->table_first, &account,
                             cost_bp, row);
}

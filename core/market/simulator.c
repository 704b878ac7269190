#include "core/market/simulator.h"

#include <assert.h>
#include <stdbool.h>
#include <stdlib.h>

#include "base/times.h"

static bool needs_point(const pt_sim *sim) {
    const pt_costs *costs = &sim->costs;
    if (costs->spread > 0 || costs->commission > 0 || costs->swap > 0) return true;
    for (size_t i = 0; isnan(costs->spread) && i < sim->count; i++)
        if (sim->bars[i].spread > 0) return true;
    return false;
}

static double in_price(const pt_sim *sim, double points) {
    return points > 0 ? points * sim->costs.point : 0;
}

static void price_orders(pt_sim *sim) {
    double known = NAN; /* A bar's spread of 0 means that it is unknown. */
    for (size_t i = 0; i < sim->count; i++) {
        if (sim->bars[i].spread > 0) known = sim->bars[i].spread;
        double points = isnan(sim->costs.spread) ? known : sim->costs.spread;
        double spread = isnan(points) ? 1e-4 * sim->bars[i].open : in_price(sim, points);
        sim->order_cost[i] = spread + in_price(sim, sim->costs.commission);
    }
    sim->night_cost = in_price(sim, sim->costs.swap);
}

pt_code pt_sim_init(pt_sim *sim, const pt_bar *bars, size_t count, const pt_costs *costs,
                    pt_error *err) {
    *sim = (pt_sim){.bars = bars, .count = count, .costs = *costs};
    if (isnan(costs->point)) {
        sim->costs.point = pt_costs_find_point(bars, count);
        sim->costs.point_found = true;
    }
    if (isnan(costs->commission)) sim->costs.commission = 0;
    if (isnan(costs->swap)) sim->costs.swap = 0;
    if (isnan(sim->costs.point) && needs_point(sim))
        return pt_fail(err, PT_ERR_INVALID,
                       "costs are in points, but no power of ten down to 1e-8 divides every price; "
                       "give the size of a point with " PT_NAMED("point"));
    sim->order_cost = calloc(count, sizeof *sim->order_cost);
    if (!sim->order_cost) return pt_fail_memory(err);
    price_orders(sim);
    return PT_OK;
}

void pt_sim_free(pt_sim *sim) {
    free(sim->order_cost);
    sim->order_cost = NULL;
}

/* The swap that an order would have paid from the first bar to bar t: one charge each midnight. */
static double swap_until(const pt_sim *sim, size_t t) {
    int64_t nights =
        (sim->bars[t].time - PT_TIME_FIRST) / PT_DAY - (sim->bars[0].time - PT_TIME_FIRST) / PT_DAY;
    return sim->night_cost * (double)nights;
}

/* One unit's worth to its holder at a price during bar t. An order's profit is the rise of this
 * mark since its fill, less its cost, so any number of orders on one side add up to two sums. */
static double mark(const pt_sim *sim, int32_t orders, size_t t, double price) {
    return (orders > 0 ? price : -price) - swap_until(sim, t);
}

static double profit_at(const pt_sim *sim, const pt_position *position, size_t t, double price) {
    if (position->orders == 0) return 0;
    return position->units * mark(sim, position->orders, t, price) - position->basis;
}

double pt_sim_profit(const pt_sim *sim, const pt_position *position, size_t t) {
    return profit_at(sim, position, t, sim->bars[t].open);
}

void pt_sim_fill(const pt_sim *sim, pt_position *position, size_t t, pt_action action) {
    assert(t + 1 < sim->count);
    if (action == PT_CLOSE)
        *position =
            (pt_position){.balance = position->balance + pt_sim_profit(sim, position, t + 1)};
    int32_t side = (action == PT_BUY) - (action == PT_SELL);
    if (side == 0 || side * position->orders < 0) return;
    double price = sim->bars[t + 1].open, units = PT_SIM_ORDER_VALUE / price;
    position->orders += side;
    position->units += units;
    position->basis += units * (mark(sim, side, t + 1, price) + sim->order_cost[t + 1]);
}

double pt_sim_step(const pt_sim *sim, pt_position *position, size_t t, pt_action action) {
    assert(t + 2 < sim->count);
    double before = position->balance + pt_sim_profit(sim, position, t + 1);
    pt_sim_fill(sim, position, t, action);
    double after = position->balance + pt_sim_profit(sim, position, t + 2);
    return (after - before) * (1e4 / PT_SIM_ORDER_VALUE);
}

pt_account pt_sim_account(const pt_sim *sim, const pt_position *position, size_t t) {
    int32_t orders = position->orders;
    double profit = profit_at(sim, position, t, sim->bars[t].close);
    double margin = abs(orders) * (double)PT_SIM_ORDER_VALUE / PT_SIM_LEVERAGE;
    return (pt_account){
        .balance = position->balance,
        .equity = position->balance + profit,
        .free_margin = position->balance + profit - margin,
        .order_lots = 1,
        .long_lots = orders > 0 ? orders : 0,
        .short_lots = orders < 0 ? -orders : 0,
        .long_profit = orders > 0 ? profit : 0,
        .short_profit = orders < 0 ? profit : 0,
    };
}

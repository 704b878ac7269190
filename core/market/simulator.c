#include "core/market/simulator.h"

#include <assert.h>
#include <stdbool.h>
#include <stdlib.h>

#include "base/clamp.h"
#include "base/times.h"
#include "core/market/candles.h"
#include "core/market/tick.h"

enum { LONG, SHORT };
enum { BARS_PER_TICK = 256 }; /* So many are assumed to share one. */

static double in_price(const pt_sim *sim, pt_cost cost, double price) {
    return (cost.points != 0 ? cost.points * sim->costs.point : 0) + cost.share * price;
}

/* Nobody is quoted less than a tick, and with less, prices that bounce between the bid and the ask
 * would be an edge. Both are judged by earlier bars wherever there are enough of them. */
static double least_spread(const pt_sim *sim, size_t t) {
    const size_t known = t > 0 ? t : pt_clamp(sim->count, 0, BARS_PER_TICK);
    return fmax(pt_tick_size(sim->bars, known), pt_tick_bounce(sim->bars, known));
}

static void price_orders(pt_sim *sim) {
    const pt_costs *costs = &sim->costs;
    pt_cost spread = pt_cost_of(costs->spread), commission = pt_cost_of(costs->commission),
            fee = pt_cost_of(costs->fee), slippage = pt_cost_of(costs->slippage);
    double least = 0;
    for (size_t t = 0; t < sim->count; t++) {
        const pt_bar *bar = &sim->bars[t];
        /* 0 is unknown. Only bars that are not decided on can have a spread without a point. */
        if (!*costs->spread && bar->spread > 0 && !isnan(costs->point)) spread.points = bar->spread;
        if (!*costs->spread && t % BARS_PER_TICK == 0) least = least_spread(sim, t);
        double quoted = in_price(sim, spread, bar->open);
        sim->spread_raised |= spread.points > 0 && least > 1.1 * quoted;
        if (!*costs->spread) quoted = fmax(spread.points > 0 ? quoted : 1e-4 * bar->open, least);
        sim->order_cost[t] =
            quoted + in_price(sim, commission, bar->open) +
            2 * (in_price(sim, fee, bar->open) + in_price(sim, slippage, bar->open));
    }
    sim->fill_share = fee.share + slippage.share;
}

/* One charge each midnight, at the last close before it. */
static void price_nights(pt_sim *sim, int side, const char *own) {
    pt_cost swap = pt_cost_of(*own ? own : sim->costs.swap);
    for (size_t t = 1; (swap.points != 0 || swap.share != 0) && t < sim->count; t++) {
        const pt_bar *last = &sim->bars[t - 1];
        int64_t nights =
            (last[1].time - PT_TIME_FIRST) / PT_DAY - (last->time - PT_TIME_FIRST) / PT_DAY;
        sim->swap_until[t][side] =
            sim->swap_until[t - 1][side] + (double)nights * in_price(sim, swap, last->close);
    }
}

/* Adjusted prices have digits that no broker quotes, so that points of them are worth nothing. */
static pt_code check_point(const pt_sim *sim, const pt_costs *given, size_t known, pt_error *err) {
    if (!known) return PT_OK;
    double points, point = sim->costs.point;
    const char *named = pt_costs_most_points(given, &points);
    if (named && sim->costs.point_found && points >= 1 &&
        points * point < 1e-7 * sim->bars[known - 1].close)
        return pt_fail(err, PT_ERR_INVALID,
                       "%s is %g points of %g, the prices' last digit, and so next to "
                       "nothing; give it in %% or bp, or the size of a point "
                       "with " PT_NAMED("point"),
                       named, points, point);
    if (!isnan(point) || !pt_costs_need_point(given, sim->bars, known)) return PT_OK;
    return pt_fail(err, PT_ERR_INVALID,
                   "costs are in points, but no power of ten down to 1e-8 divides the "
                   "prices; give the size of a point with " PT_NAMED("point"));
}

pt_code pt_sim_init(pt_sim *sim, const pt_bar *bars, size_t count, const pt_costs *costs,
                    pt_error *err) {
    return pt_sim_init_until(sim, bars, count, count, costs, err);
}

pt_code pt_sim_init_until(pt_sim *sim, const pt_bar *bars, size_t count, size_t known,
                          const pt_costs *costs, pt_error *err) {
    *sim = (pt_sim){.bars = bars, .count = count, .costs = *costs};
    if (isnan(costs->point) && !costs->point_found) {
        sim->costs.point = pt_tick_point(bars, known);
        sim->costs.point_found = true;
    }
    if (pt_costs_check(costs, err) || pt_candles_check_tradable(bars, count, err) ||
        check_point(sim, costs, known, err))
        return err->code;
    sim->order_cost = calloc(count, sizeof *sim->order_cost);
    sim->swap_until = calloc(count, sizeof *sim->swap_until);
    if (!sim->order_cost || !sim->swap_until) {
        pt_sim_free(sim);
        return pt_fail_memory(err);
    }
    price_orders(sim);
    price_nights(sim, LONG, costs->swap_long);
    price_nights(sim, SHORT, costs->swap_short);
    return PT_OK;
}

void pt_sim_free(pt_sim *sim) {
    free(sim->order_cost);
    free(sim->swap_until);
    sim->order_cost = NULL;
    sim->swap_until = NULL;
}

/* One unit's worth to its holder at a price during bar t. An order's profit is the rise of this
 * mark since its fill, less its cost, so any number of orders on one side add up to two sums. The
 * cost has the closing fill at the opening price, and the mark moves it to this one. */
static double mark(const pt_sim *sim, int32_t orders, size_t t, double price) {
    return (orders > 0 ? price : -price) - sim->fill_share * price -
           sim->swap_until[t][orders > 0 ? LONG : SHORT];
}

static double profit_at(const pt_sim *sim, const pt_position *position, size_t t, double price) {
    if (position->orders == 0) return 0;
    return position->units * mark(sim, position->orders, t, price) - position->basis;
}

double pt_sim_profit(const pt_sim *sim, const pt_position *position, size_t t) {
    return profit_at(sim, position, t, sim->bars[t].open);
}

double pt_sim_worst_profit(const pt_sim *sim, const pt_position *position, size_t t) {
    const pt_bar *bar = &sim->bars[t];
    return profit_at(sim, position, t,
                     position->orders > 0 ? fmin(bar->low, fmin(bar->open, bar->close))
                                          : fmax(bar->high, fmax(bar->open, bar->close)));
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

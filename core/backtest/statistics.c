#include "core/backtest/statistics.h"

#include <assert.h>

#include "core/backtest/pooling.h"

enum { FEWEST_OPENINGS = 30 }; /* Below this the t statistic is not to be trusted. */

static const double bp_of_money = 1e4 / PT_SIM_ORDER_VALUE;

static double ratio(double a, double b) { return b > 0 ? a / b : NAN; }

static double chance_above(double z) { return erfc(z / M_SQRT2) / 2; }

static void add_orders(pt_statistics *s, const pt_holding *holdings, size_t count) {
    double gains = 0, losses = 0, wins = 0, cost_points = 0, held = 0, steps = 0;
    for (const pt_holding *h = holdings; h < holdings + count; h++) {
        const pt_ledger *ledger = h->ledger;
        for (const pt_order *o = ledger->orders; o < ledger->orders + ledger->order_count; o++) {
            gains += fmax(o->profit, 0);
            losses += fmax(-o->profit, 0);
            wins += o->profit > 0;
            cost_points += o->cost_points;
            s->costs_paid += o->cost;
            s->net_points += o->points;
        }
        s->orders += ledger->order_count;
        held += (double)ledger->held_steps;
        steps += (double)ledger->steps;
    }
    if (count > 1) s->net_points = cost_points = NAN; /* Each market's point is another size. */
    double orders = (double)s->orders;
    s->gross_profit = s->net_profit + s->costs_paid;
    s->time_in_market = held / steps;
    s->win_rate = ratio(wins, orders);
    s->profit_factor = ratio(gains, losses);
    s->cost_points = ratio(cost_points, orders);
    s->break_even_points = ratio(cost_points + s->net_points, orders);
    s->cost_bp = ratio(s->costs_paid * bp_of_money, orders);
    s->break_even_bp = ratio(s->gross_profit * bp_of_money, orders);
}

static void add_drawdown(pt_statistics *s, const pt_equity *e) {
    double peak = e->values[0];
    for (size_t i = 1; i <= e->steps; i++) {
        s->drawdown = fmax(s->drawdown, e->falls[i]);
        s->drawdown_share = fmax(s->drawdown_share, e->falls[i] / peak);
        peak = fmax(peak, e->values[i]);
    }
    s->recovery_factor = ratio(s->net_profit, s->drawdown);
}

/* Each step's reward is decided before it is known, so without an edge one market's steps are
 * uncorrelated, however long orders are held, and their sum over its standard error is near normal.
 */
static void add_chance(pt_statistics *s, const pt_equity *e) {
    double by_step = pt_pooled_variance(e->times, e->values, e->steps, 1);
    double variance = pt_pooled_variance(e->times, e->values, e->steps, e->markets);
    s->independent_share = ratio(by_step, variance);
    s->t_statistic = ratio(s->net_profit, sqrt(variance));
    s->chance = chance_above(s->t_statistic);
}

/* A ruined account has no further returns. */
static double return_of(const pt_equity *e, size_t step) {
    return ratio(e->values[step], e->values[step - 1]) - 1;
}

static void add_returns(pt_statistics *s, const pt_equity *e) {
    double n = (double)e->steps, mean = 0, second = 0, third = 0, fourth = 0;
    for (size_t i = 1; i <= e->steps; i++) mean += return_of(e, i) / n;
    for (size_t i = 1; i <= e->steps; i++) {
        double d = return_of(e, i) - mean;
        second += d * d / n;
        third += d * d * d / n;
        fourth += d * d * d * d / n;
    }
    s->bars_per_year = ratio(n, e->years);
    s->annual_return = pow(fmax(0, e->values[e->steps] / e->values[0]), ratio(1, e->years)) - 1;
    s->annual_volatility = sqrt(ratio(second * n, n - 1) * s->bars_per_year);
    s->sharpe_ratio = ratio(mean * s->bars_per_year, s->annual_volatility);
    s->skewness = ratio(third, pow(second, 1.5));
    s->kurtosis = ratio(fourth, second * second);
}

/* The standard normal value that is exceeded with this chance, by bisection. */
static double exceeded_with(double chance) {
    double z = 0, step = 8;
    for (int i = 0; i < 50; i++) z += (chance_above(z) > chance ? 1 : -1) * (step /= 2);
    return z;
}

/* Bailey and Lopez de Prado, The Deflated Sharpe Ratio (2014). The runs' ratios are taken to vary
 * as those of independent runs without an edge do. */
void pt_statistics_deflate(pt_statistics *s, size_t runs) {
    static const double euler = 0.5772156649015329;
    double n = (double)runs, sharpe = s->sharpe_ratio / sqrt(s->bars_per_year);
    double best_by_luck =
        runs > 1 ? (1 - euler) * exceeded_with(1 / n) + euler * exceeded_with(1 / (n * M_E)) : 0;
    double score = sharpe * sqrt((double)(s->bars - 1) * s->independent_share);
    double variance = 1 - s->skewness * sharpe + (s->kurtosis - 1) / 4 * sharpe * sharpe;
    s->deflated_sharpe = chance_above(ratio(best_by_luck - score, sqrt(variance)));
}

pt_statistics pt_statistics_of_sum(const pt_equity *sum, const pt_holding *holdings) {
    pt_statistics s = {.bars = sum->steps, .openings = sum->openings};
    s.net_profit = sum->values[sum->steps] - sum->values[0];
    s.net_bp = s.net_profit * bp_of_money;
    add_orders(&s, holdings, sum->markets);
    add_drawdown(&s, sum);
    add_chance(&s, sum);
    add_returns(&s, sum);
    pt_statistics_deflate(&s, 1);
    return s;
}

pt_statistics pt_statistics_of(const pt_ledger *ledger) {
    pt_equity equity = pt_equity_of(ledger);
    assert(equity.markets == 1);
    return pt_statistics_of_sum(&equity, &(pt_holding){.ledger = ledger});
}

void pt_statistics_by_cost(const pt_statistics *s, pt_profit_at_cost out[PT_COST_STEPS]) {
    static const double multiples[PT_COST_STEPS] = {0, 0.5, 1, 1.5, 2, 4};
    static const double nothing_bp = 1e-6; /* Rounding leaves as much of a cost of 0. */
    double unit_bp = s->cost_bp > nothing_bp ? s->cost_bp : 1;
    for (size_t i = 0; i < PT_COST_STEPS; i++) {
        double cost_bp = multiples[i] * unit_bp;
        out[i] = (pt_profit_at_cost){cost_bp, (s->break_even_bp - cost_bp) * (double)s->orders};
    }
}

const char *pt_statistics_verdict(const pt_statistics *s) {
    if (s->orders == 0) return "It placed no orders, so it did exactly as well as doing nothing.";
    if (s->net_profit <= 0) return "It made no money: doing nothing would have been no worse.";
    if (s->openings < FEWEST_OPENINGS)
        return "It made money, but in too few orders to tell that from chance.";
    if (s->chance < 0.01) return "It beat doing nothing by more than chance.";
    if (s->chance < 0.05)
        return "It beat doing nothing, but chance does as well at least once in a hundred tries.";
    return "It made money, but no more than chance could have.";
}

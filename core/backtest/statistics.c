#include "core/backtest/statistics.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdio.h>

#include "base/json_number.h"

#define FIGURE(member, label, kind, decimals)                                                      \
    { #member, label, offsetof(pt_statistics, member), PT_FIGURE_##kind, decimals }

const pt_figure pt_figures[] = {
    FIGURE(net_profit, "net profit", NUMBER, 2),
    FIGURE(net_points, "net points", NUMBER, 0),
    FIGURE(net_bp, "net basis points of an order", NUMBER, 0),
    FIGURE(orders, "orders", COUNT, 0),
    FIGURE(win_rate, "win rate", SHARE, 1),
    FIGURE(profit_factor, "profit factor", NUMBER, 2),
    FIGURE(recovery_factor, "recovery factor", NUMBER, 2),
    FIGURE(drawdown, "drawdown", NUMBER, 2),
    FIGURE(drawdown_share, "drawdown, of the peak", SHARE, 2),
    FIGURE(cost_points, "cost per order, points", NUMBER, 1),
    FIGURE(break_even_points, "break-even cost, points", NUMBER, 1),
    FIGURE(t_statistic, "t statistic", NUMBER, 2),
    FIGURE(chance, "chance without an edge", SHARE, 1),
    {0},
};

enum { FEWEST_ORDERS = 30 }; /* Below this the t statistic is not to be trusted. */

static double ratio(double a, double b) { return b > 0 ? a / b : NAN; }

static void add_orders(pt_statistics *s, const pt_ledger *ledger) {
    double gains = 0, losses = 0, wins = 0, costs = 0, orders = (double)ledger->order_count;
    for (const pt_order *o = ledger->orders; o < ledger->orders + ledger->order_count; o++) {
        gains += fmax(o->profit, 0);
        losses += fmax(-o->profit, 0);
        wins += o->profit > 0;
        costs += o->cost_points;
        s->net_points += o->points;
    }
    s->win_rate = ratio(wins, orders);
    s->profit_factor = ratio(gains, losses);
    s->cost_points = ratio(costs, orders);
    s->break_even_points = ratio(costs + s->net_points, orders);
}

/* Each step's reward is decided before it is known, so without an edge the steps are uncorrelated,
 * however long orders are held, and their sum over its standard error is near normal. */
static void add_equity(pt_statistics *s, const pt_ledger *ledger) {
    const double *equity = ledger->equity;
    double peak = equity[0], mean = s->net_profit / (double)ledger->steps, squares = 0;
    for (size_t i = 1; i <= ledger->steps; i++) {
        s->drawdown = fmax(s->drawdown, ledger->falls[i]);
        s->drawdown_share = fmax(s->drawdown_share, ledger->falls[i] / peak);
        peak = fmax(peak, equity[i]);
        double surprise = equity[i] - equity[i - 1] - mean;
        squares += surprise * surprise;
    }
    s->recovery_factor = ratio(s->net_profit, s->drawdown);
    s->t_statistic = ratio(s->net_profit, sqrt(squares));
    s->chance = erfc(s->t_statistic / M_SQRT2) / 2;
}

pt_statistics pt_statistics_of(const pt_ledger *ledger) {
    pt_statistics s = {.bars = ledger->steps, .orders = ledger->order_count};
    s.net_profit = ledger->equity[ledger->steps] - ledger->equity[0];
    s.net_bp = s.net_profit * (1e4 / PT_SIM_ORDER_VALUE);
    add_orders(&s, ledger);
    add_equity(&s, ledger);
    return s;
}

const char *pt_statistics_verdict(const pt_statistics *s) {
    if (s->orders == 0) return "It placed no orders, so it did exactly as well as doing nothing.";
    if (s->net_profit <= 0) return "It made no money: doing nothing would have been no worse.";
    if (s->orders < FEWEST_ORDERS)
        return "It made money, but in too few orders to tell that from chance.";
    if (s->chance < 0.01) return "It beat doing nothing by more than chance.";
    if (s->chance < 0.05)
        return "It beat doing nothing, but chance does as well at least once in a hundred tries.";
    return "It made money, but no more than chance could have.";
}

static double figure_value(const pt_figure *figure, const pt_statistics *statistics) {
    const void *member = (const char *)statistics + figure->offset;
    return figure->kind == PT_FIGURE_COUNT ? (double)*(const size_t *)member
                                           : *(const double *)member;
}

pt_figure_text pt_figure_format(const pt_figure *figure, const pt_statistics *statistics) {
    pt_figure_text out = {"-"};
    bool share = figure->kind == PT_FIGURE_SHARE;
    double value = figure_value(figure, statistics) * (share ? 100 : 1);
    if (isfinite(value))
        snprintf(out.text, sizeof out.text, "%.*f%s", figure->decimals, value, share ? "%" : "");
    return out;
}

json_t *pt_statistics_to_json(const pt_statistics *statistics) {
    json_t *object = json_pack("{sI}", "bars", (json_int_t)statistics->bars);
    for (const pt_figure *figure = pt_figures; figure->key; figure++) {
        double value = figure_value(figure, statistics);
        json_object_set_new(object, figure->key,
                            figure->kind == PT_FIGURE_COUNT ? json_integer((json_int_t)value)
                                                            : pt_json_number(value));
    }
    return object;
}

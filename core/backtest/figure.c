#include "core/backtest/figure.h"

#include <stddef.h>
#include <stdio.h>
#include <string.h>

#include "base/json_number.h"

#define FIGURE(member, label, kind, decimals)                                                      \
    { #member, label, offsetof(pt_statistics, member), PT_FIGURE_##kind, decimals }

const pt_figure pt_figures[] = {
    FIGURE(net_profit, "net profit", NUMBER, 2),
    FIGURE(gross_profit, "profit before costs", NUMBER, 2),
    FIGURE(costs_paid, "costs paid", NUMBER, 2),
    FIGURE(net_points, "net points", POINTS, 0),
    FIGURE(net_bp, "net basis points of an order", NUMBER, 0),
    FIGURE(annual_return, "annual return", SHARE, 2),
    FIGURE(annual_volatility, "annual volatility", SHARE, 2),
    FIGURE(sharpe_ratio, "Sharpe ratio", NUMBER, 2),
    FIGURE(orders, "orders", COUNT, 0),
    FIGURE(time_in_market, "time in the market", SHARE, 1),
    FIGURE(win_rate, "win rate", SHARE, 1),
    FIGURE(profit_factor, "profit factor", NUMBER, 2),
    FIGURE(recovery_factor, "recovery factor", NUMBER, 2),
    FIGURE(drawdown, "drawdown", NUMBER, 2),
    FIGURE(drawdown_share, "drawdown, of the peak", SHARE, 2),
    FIGURE(cost_points, "cost per order, points", POINTS, 1),
    FIGURE(break_even_points, "break-even cost, points", POINTS, 1),
    FIGURE(cost_bp, "cost per order, bp", NUMBER, 2),
    FIGURE(break_even_bp, "break-even cost, bp", NUMBER, 2),
    FIGURE(t_statistic, "t statistic", NUMBER, 2),
    FIGURE(chance, "chance without an edge", SHARE, 1),
    FIGURE(deflated_sharpe, "deflated Sharpe ratio", SHARE, 1),
    {0},
};

static double figure_value(const pt_figure *figure, const pt_statistics *statistics) {
    const void *member = (const char *)statistics + figure->offset;
    return figure->kind == PT_FIGURE_COUNT ? (double)*(const size_t *)member
                                           : *(const double *)member;
}

const pt_figure *pt_figure_named(const char *key) {
    const pt_figure *figure = pt_figures;
    while (strcmp(figure->key, key) != 0) figure++;
    return figure;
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
    json_t *object = json_pack("{sI so}", "bars", (json_int_t)statistics->bars, "bars_per_year",
                               pt_json_number(statistics->bars_per_year));
    for (const pt_figure *figure = pt_figures; figure->key; figure++) {
        double value = figure_value(figure, statistics);
        json_object_set_new(object, figure->key,
                            figure->kind == PT_FIGURE_COUNT ? json_integer((json_int_t)value)
                                                            : pt_json_number(value));
    }
    return object;
}

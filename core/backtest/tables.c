#include "core/backtest/tables.h"

#include <stdarg.h>
#include <string.h>

#include "base/times.h"

static void put_words(pt_grid *grid, const char *const *words) {
    while (*words) grid->cell(grid, *words++, 0);
}

#define WORDS(...) ((const char *const[]){__VA_ARGS__, NULL})

__attribute__((format(printf, 3, 4))) static void put(pt_grid *grid, double gain,
                                                      const char *format, ...) {
    char text[64];
    va_list values;
    va_start(values, format);
    vsnprintf(text, sizeof text, format, values);
    va_end(values);
    grid->cell(grid, isfinite(gain) ? text : "-", (gain > 0) - (gain < 0));
}

static void put_figure(pt_grid *grid, const char *key, const pt_portfolio *of) {
    grid->cell(grid, pt_figure_format(pt_figure_named(key), &of->statistics).text, 0);
}

static bool always(const pt_study *study, const pt_period *period) {
    (void)study, (void)period;
    return true;
}

static bool traded(const pt_study *study, const pt_period *period) {
    (void)study;
    return pt_period_traded(period);
}

static void fill_figures(pt_grid *grid, const pt_study *study, const pt_period *period) {
    (void)study;
    const pt_outcome *all = &period->outcome;
    put_words(grid, WORDS("", "model", "buy and hold"));
    grid->end_row(grid);
    for (const pt_figure *figure = pt_figures; figure->key; figure++) {
        if (figure->kind == PT_FIGURE_POINTS && period->count > 1) continue;
        grid->cell(grid, figure->label, 0);
        put_figure(grid, figure->key, &all->model);
        put_figure(grid, figure->key, &all->buy_and_hold);
        grid->end_row(grid);
    }
    grid->cell(grid, "runs judged on these bars", 0);
    put(grid, 0, "%zu", all->runs);
    grid->cell(grid, "-", 0);
    grid->end_row(grid);
}

const pt_study_table pt_figures_table = {"Figures", always, fill_figures};

static void fill_costs(pt_grid *grid, const pt_study *study, const pt_period *period) {
    (void)study;
    pt_profit_at_cost steps[PT_COST_STEPS];
    pt_statistics_by_cost(&period->outcome.model.statistics, steps);
    grid->cell(grid, "cost per order, bp", 0);
    for (size_t i = 0; i < PT_COST_STEPS; i++) put(grid, 0, "%.2f", steps[i].cost_bp);
    grid->end_row(grid);
    grid->cell(grid, "net basis points", 0);
    for (size_t i = 0; i < PT_COST_STEPS; i++) put(grid, steps[i].net_bp, "%.0f", steps[i].net_bp);
    grid->end_row(grid);
}

const pt_study_table pt_costs_table = {"Profit against cost, for the same orders", traded,
                                       fill_costs};

static void put_return(pt_grid *grid, double start, double end) {
    double percent = start > 0 ? 100 * (end / start - 1) : NAN;
    put(grid, percent, "%.2f", percent);
}

static void fill_months(pt_grid *grid, const pt_study *study, const pt_period *period) {
    (void)study;
    put_words(grid, WORDS("", "Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct",
                          "Nov", "Dec", "year"));
    grid->end_row(grid);
    size_t step = 0;
    pt_month next;
    for (bool more = pt_equity_next_month(&period->outcome.model.equity, &step, &next); more;) {
        pt_month year = next;
        put(grid, 0, "%d", year.year);
        for (int month = 1; month <= 12; month++) {
            if (!more || next.year != year.year || next.month != month) {
                grid->cell(grid, "", 0);
                continue;
            }
            put_return(grid, next.start, year.end = next.end);
            more = pt_equity_next_month(&period->outcome.model.equity, &step, &next);
        }
        put_return(grid, year.start, year.end);
        grid->end_row(grid);
    }
}

const pt_study_table pt_months_table = {"The account's return by month, in per cent", traded,
                                        fill_months};

static bool is_basket(const pt_study *study, const pt_period *period) {
    (void)period;
    return study->basket->count > 1;
}

static void fill_markets(pt_grid *grid, const pt_study *study, const pt_period *period) {
    (void)study;
    put_words(grid, WORDS("market", "bars", "orders", "net bp", "Sharpe", "in market", "cost bp",
                          "chance", "holding bp", "forecast loss"));
    grid->end_row(grid);
    for (const pt_market_run *m = period->markets; m < period->markets + period->count; m++) {
        const pt_portfolio *model = &m->outcome.model;
        grid->cell(grid, m->name, 0);
        put(grid, 0, "%zu", m->outcome.decisions);
        put_figure(grid, "orders", model);
        put(grid, model->statistics.net_bp, "%.0f", model->statistics.net_bp);
        put_figure(grid, "sharpe_ratio", model);
        put_figure(grid, "time_in_market", model);
        put_figure(grid, "cost_bp", model);
        put_figure(grid, "chance", model);
        put_figure(grid, "net_bp", &m->outcome.buy_and_hold);
        double ratio = pt_scorecard_result(&m->forecasts).loss_ratio;
        put(grid, isfinite(ratio) ? 0 : NAN, "%.3f", ratio);
        grid->end_row(grid);
    }
}

const pt_study_table pt_markets_table = {
    "Markets; the forecasts' loss is a share of the built-in rule's", is_basket, fill_markets};

static bool has_folds(const pt_study *study, const pt_period *period) {
    (void)period;
    return study->walk_forward;
}

static void fill_folds(pt_grid *grid, const pt_study *study, const pt_period *period) {
    (void)period;
    put_words(grid, WORDS("fold", "from", "orders", "net bp", "min_edge bp", "inputs"));
    grid->end_row(grid);
    for (size_t i = 0; i < study->fold_count; i++) {
        const pt_study_fold *fold = &study->folds[i];
        const char *inputs =
            json_string_value(json_object_get(pt_model_training(fold->model), "inputs"));
        double min_edge_bp = pt_model_market(fold->model)->min_edge_bp;
        put(grid, 0, "%zu", i + 1);
        put(grid, 0, "%.16s", pt_time_format(fold->from).text);
        put(grid, 0, "%zu", fold->orders);
        put(grid, fold->net_bp, "%.0f", fold->net_bp);
        if (min_edge_bp >= PT_NEVER_TRADE_BP)
            grid->cell(grid, "no edge", 0);
        else
            put(grid, 0, "%.2f", min_edge_bp);
        inputs = inputs && *inputs ? inputs : "none";
        put(grid, 0, "%.40s%s", inputs, strlen(inputs) > 40 ? "..." : "");
        grid->end_row(grid);
    }
}

const pt_study_table pt_folds_table = {"Folds", has_folds, fill_folds};

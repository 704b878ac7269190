#include "core/backtest/report/figures.h"

#include <stdlib.h>

#include "core/backtest/cache.h"
#include "core/backtest/timeline.h"
#include "core/report/chart.h"
#include "core/report/scorecard_page.h"

enum { WIDE = 1040, NARROW = 660, ORDERS_SHOWN = 60, FOLDS_SHOWN = 100, FAN_BARS = 168 };

static pt_chart series_chart(FILE *out, int width, int height, size_t count) {
    return (pt_chart){out, width, height, {0, (double)count - 1}, PT_EXTENT_EMPTY};
}

static double x_of(const pt_equity *equity, int64_t time) {
    return (double)pt_timeline_find(equity->times, equity->steps, time);
}

bool pt_scene_marks_folds(const pt_scene *scene) {
    return scene->study->fold_count > 1 && scene->study->fold_count <= FOLDS_SHOWN;
}

static void mark_times(const pt_chart *chart, const pt_scene *scene, const pt_equity *equity) {
    const pt_study *study = scene->study;
    for (size_t i = 0; !study->walk_forward && i < study->seen.count; i++) {
        const pt_seen_range *range = &study->seen.ranges[i];
        pt_extent x = {x_of(equity, range->from), x_of(equity, range->to)};
        if (x.high > x.low) pt_chart_box(chart, "seen", x, chart->y);
    }
    for (size_t i = 1; pt_scene_marks_folds(scene) && i < study->fold_count; i++) {
        double x = x_of(equity, study->folds[i].from);
        pt_chart_segment(chart, "grid", x, chart->y.low, x, chart->y.high);
    }
}

/* Labels the x axis, and ends the picture. */
static pt_code close_with_times(const pt_chart *chart, const pt_equity *equity, pt_error *err) {
    pt_bar *bars = calloc(equity->steps + 1, sizeof *bars);
    if (!bars) return pt_fail_memory(err);
    for (size_t i = 0; i <= equity->steps; i++) bars[i].time = equity->times[i];
    pt_chart_time_axis(chart, bars);
    pt_chart_close(chart);
    free(bars);
    return PT_OK;
}

pt_code pt_draw_equity(FILE *out, const pt_scene *scene, pt_error *err) {
    const pt_equity *equity = &scene->period->outcome.model.equity;
    const double *model = equity->values, *held = scene->period->outcome.buy_and_hold.equity.values;
    size_t count = equity->steps + 1;
    pt_chart chart = series_chart(out, NARROW, 270, count);
    pt_extent_add(&chart.y, model, count);
    pt_extent_add(&chart.y, held, count);
    pt_chart_open(&chart, "Equity");
    mark_times(&chart, scene, equity);
    pt_chart_segment(&chart, "zero", 0, model[0], chart.x.high, model[0]);
    pt_chart_line(&chart, "market", held, count);
    pt_chart_line(&chart, "model", model, count);
    return close_with_times(&chart, equity, err);
}

pt_code pt_draw_drawdown(FILE *out, const pt_scene *scene, pt_error *err) {
    const pt_equity *equity = &scene->period->outcome.model.equity;
    size_t count = equity->steps + 1;
    double *falls = calloc(count, sizeof *falls);
    if (!falls) return pt_fail_memory(err);
    for (size_t i = 0; i < count; i++) falls[i] -= equity->falls[i];
    pt_chart chart = series_chart(out, NARROW, 110, count);
    pt_extent_add(&chart.y, falls, count);
    pt_chart_open(&chart, "Drawdown");
    pt_chart_band(&chart, "fall", NULL, falls, count);
    free(falls);
    return close_with_times(&chart, equity, err);
}

pt_code pt_draw_costs(FILE *out, const pt_scene *scene, pt_error *err) {
    (void)err;
    const pt_statistics *s = &scene->period->outcome.model.statistics;
    pt_profit_at_cost steps[PT_COST_STEPS];
    pt_statistics_by_cost(s, steps);
    const pt_profit_at_cost *first = steps, *last = &steps[PT_COST_STEPS - 1];
    pt_chart chart = {out, NARROW, 130, {fmin(0, s->cost_bp), last->cost_bp}, {0, 0}};
    pt_extent_add(&chart.y, (double[]){first->net_bp, last->net_bp, s->net_bp}, 3);
    pt_chart_open(&chart, "Profit against cost");
    pt_chart_segment(&chart, "model", first->cost_bp, first->net_bp, last->cost_bp, last->net_bp);
    pt_chart_dot(&chart, "outcome", s->cost_bp, s->net_bp);
    for (size_t i = 0; i < PT_COST_STEPS; i++) {
        char label[32];
        snprintf(label, sizeof label, "%.2f", steps[i].cost_bp);
        pt_chart_x_label(&chart, steps[i].cost_bp, label);
    }
    pt_chart_close(&chart);
    return PT_OK;
}

pt_code pt_draw_orders(FILE *out, const pt_scene *scene, pt_error *err) {
    const pt_ledger *ledger = &scene->market->model.ledger;
    size_t hidden = ledger->order_count > ORDERS_SHOWN ? ledger->order_count - ORDERS_SHOWN : 0;
    size_t first = hidden ? ledger->orders[hidden].opened - 1 : scene->market->first;
    size_t count = scene->market->end + 2 - first;
    const pt_bar *bars = scene->market->sim->bars + first;
    double *opens = calloc(count, sizeof *opens);
    if (!opens) return pt_fail_memory(err);
    for (size_t i = 0; i < count; i++) opens[i] = bars[i].open;
    pt_chart chart = series_chart(out, WIDE, 280, count);
    pt_extent_add(&chart.y, opens, count);
    pt_chart_open(&chart, "Price with orders");
    pt_chart_line(&chart, "market", opens, count);
    for (size_t i = hidden; i < ledger->order_count; i++) {
        const pt_order *order = &ledger->orders[i];
        const char *style = order->profit > 0 ? "won" : "lost";
        size_t from = order->opened - first, to = order->closed - first;
        pt_chart_segment(&chart, style, (double)from, opens[from], (double)to, opens[to]);
        pt_chart_arrow(&chart, style, (double)from, opens[from], order->side);
    }
    pt_chart_time_axis(&chart, bars);
    pt_chart_close(&chart);
    free(opens);
    return PT_OK;
}

typedef struct {
    size_t first, count;
    double quantiles[PT_LEVELS][FAN_BARS], outcomes[FAN_BARS];
} fan;

static pt_code forecast_fan(fan *f, const pt_backtest_setup *setup, pt_error *err) {
    _Static_assert((int)FAN_BARS <= PT_CACHE_BLOCK, "the fan is one block");
    pt_cache *forecasts = pt_cache_new(setup);
    if (!forecasts) return pt_fail_memory(err);
    f->first = setup->end - setup->first > FAN_BARS ? setup->end - FAN_BARS : setup->first;
    size_t wanted = pt_cache_start_block(forecasts, f->first) - f->first;
    for (f->count = 0; f->count < wanted; f->count++) {
        size_t t = f->first + f->count;
        const pt_cached *forecast = pt_cache_get(forecasts, &PT_POSITION_START, t, FAN_BARS, err);
        if (!forecast) break;
        for (size_t i = 0; i < PT_LEVELS; i++)
            f->quantiles[i][f->count] = forecast->buy_quantiles[i];
        f->outcomes[f->count] = pt_backtest_buy_outcome(setup->sim, t);
    }
    pt_cache_free(forecasts);
    return f->count == wanted ? PT_OK : err->code;
}

pt_code pt_draw_fan(FILE *out, const pt_scene *scene, pt_error *err) {
    fan f = {0};
    if (forecast_fan(&f, scene->setup, err)) return err->code;
    pt_chart chart = series_chart(out, NARROW, 310, f.count);
    pt_extent_add(&chart.y, f.quantiles[0], f.count);
    pt_extent_add(&chart.y, f.quantiles[PT_LEVELS - 1], f.count);
    pt_extent_add(&chart.y, f.outcomes, f.count);
    pt_chart_open(&chart, "Forecasts and outcomes");
    for (size_t i = 0; i < PT_LEVELS / 2; i++)
        pt_chart_band(&chart, "fan", f.quantiles[i], f.quantiles[PT_LEVELS - 1 - i], f.count);
    pt_chart_line(&chart, "median", f.quantiles[PT_LEVELS / 2], f.count);
    for (size_t i = 0; i < f.count; i++) pt_chart_dot(&chart, "outcome", (double)i, f.outcomes[i]);
    pt_chart_time_axis(&chart, scene->market->sim->bars + f.first);
    pt_chart_close(&chart);
    return PT_OK;
}

pt_code pt_draw_calibration(FILE *out, const pt_scene *scene, pt_error *err) {
    (void)err;
    pt_calibration_chart(out, pt_calibration_levels, scene->period->outcome.calibration.coverage,
                         PT_LEVELS);
    return PT_OK;
}

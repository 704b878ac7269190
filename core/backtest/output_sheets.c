#include <stdlib.h>
#include <string.h>

#include "core/backtest/output.h"
#include "core/backtest/stretch.h"
#include "core/forecast/sheet.h"

#define COLUMN(title, type)                                                                        \
    { .name = (title), .kind = PT_SHEET_##type }
#define WIDTH(columns) (sizeof(columns) / sizeof *(columns))

static double money(double value) { return isfinite(value) ? round(value * 1e6) / 1e6 : NAN; }

/* The last column is for the markets' names, and is left out if there is only one. */
static pt_code start_sheet(pt_sheet *sheet, const pt_study *study, pt_sheet_column *columns,
                           size_t width, size_t rows, pt_error *err) {
    const pt_basket *basket = study->basket;
    const char **names = calloc(basket->count, sizeof *names);
    *sheet = (pt_sheet){0};
    if (!names) return pt_fail_memory(err);
    for (size_t i = 0; i < basket->count; i++) names[i] = basket->members[i].name;
    columns[width - 1].texts = names;
    columns[width - 1].text_count = basket->count;
    pt_code rc = pt_sheet_init(sheet, columns, width - (basket->count == 1), rows, err);
    free(names);
    return rc;
}

static void add_decision(pt_sheet *sheet, const pt_market_run *m, size_t step) {
    const pt_decided_bar *d = &m->model.decisions[step];
    pt_sheet_add(sheet, (double[]){(double)m->sim->bars[m->first + step].time, d->action, d->orders,
                                   money(m->model.ledger.equity[step + 1]), d->expected[PT_BUY],
                                   d->expected[PT_SELL], d->expected[PT_CLOSE],
                                   d->expected[PT_HOLD], d->out_of_range, (double)m->index});
}

pt_code pt_output_decisions(pt_sheet *sheet, const pt_study *study, pt_error *err) {
    pt_sheet_column columns[] = {
        COLUMN("time", TIME),
        {"action", PT_SHEET_LABEL, pt_action_names, .text_count = PT_ACTIONS},
        COLUMN("orders", WHOLE),
        COLUMN("equity", NUMBER),
        COLUMN("buy", FLOAT),
        COLUMN("sell", FLOAT),
        COLUMN("close", FLOAT),
        COLUMN("hold", FLOAT),
        COLUMN("out_of_range", WHOLE),
        COLUMN("market", TEXT),
    };
    const pt_period *asked = pt_study_asked(study);
    size_t rows = 0;
    for (size_t i = 0; i < asked->count; i++) rows += asked->markets[i].model.ledger.steps;
    if (start_sheet(sheet, study, columns, WIDTH(columns), rows, err)) return err->code;
    for (const pt_market_run *m = asked->markets; m < asked->markets + asked->count; m++)
        for (size_t step = 0; step < m->model.ledger.steps; step++) add_decision(sheet, m, step);
    return PT_OK;
}

static void add_trade(pt_sheet *sheet, const pt_market_run *m, const pt_order *order) {
    const pt_bar *opened = &m->sim->bars[order->opened], *closed = &m->sim->bars[order->closed];
    pt_sheet_add(sheet, (double[]){order->side < 0, (double)opened->time, (double)closed->time,
                                   (double)(closed - opened), opened->open, closed->open,
                                   money(order->cost), money(order->profit),
                                   money(order->profit * 1e4 / PT_SIM_ORDER_VALUE),
                                   money(order->points), (double)m->index});
}

pt_code pt_output_trades(pt_sheet *sheet, const pt_study *study, pt_error *err) {
    pt_sheet_column columns[] = {
        {"side", PT_SHEET_LABEL, (const char *[]){"long", "short"}, .text_count = 2},
        COLUMN("opened", TIME),
        COLUMN("closed", TIME),
        COLUMN("bars", WHOLE),
        COLUMN("open_price", NUMBER),
        COLUMN("close_price", NUMBER),
        COLUMN("cost", NUMBER),
        COLUMN("net_profit", NUMBER),
        COLUMN("net_bp", NUMBER),
        COLUMN("net_points", NUMBER),
        COLUMN("market", TEXT),
    };
    const pt_period *asked = pt_study_asked(study);
    size_t rows = 0;
    for (size_t i = 0; i < asked->count; i++) rows += asked->markets[i].model.ledger.order_count;
    if (start_sheet(sheet, study, columns, WIDTH(columns), rows, err)) return err->code;
    for (const pt_market_run *m = asked->markets; m < asked->markets + asked->count; m++)
        for (size_t i = 0; i < m->model.ledger.order_count; i++)
            add_trade(sheet, m, &m->model.ledger.orders[i]);
    return PT_OK;
}

pt_code pt_output_equity(pt_sheet *sheet, const pt_study *study, pt_error *err) {
    static const pt_sheet_column columns[] = {COLUMN("time", TIME), COLUMN("equity", NUMBER),
                                              COLUMN("drawdown", NUMBER),
                                              COLUMN("buy_and_hold", NUMBER)};
    const pt_outcome *all = &pt_study_asked(study)->outcome;
    const pt_equity *model = &all->model.equity;
    if (pt_sheet_init(sheet, columns, WIDTH(columns), model->steps + 1, err)) return err->code;
    for (size_t i = 0; i <= model->steps; i++)
        pt_sheet_add(sheet,
                     (double[]){(double)model->times[i], money(model->values[i]),
                                money(model->falls[i]), money(all->buy_and_hold.equity.values[i])});
    return PT_OK;
}

static pt_code count_bars(void *count, const pt_market_run *m, pt_sweep sweep, pt_error *err) {
    (void)m, (void)err;
    *(size_t *)count += sweep.end - sweep.first;
    return PT_OK;
}

static pt_code add_forecasts(void *sheet, const pt_market_run *m, pt_sweep sweep, pt_error *err) {
    sweep.take = pt_forecast_rows_take;
    sweep.context = &(pt_forecast_rows){sheet, sweep.models[0], sweep.bars, .market = m->index};
    return pt_sweep_run(&sweep, err);
}

pt_code pt_output_forecast_sheet(pt_sheet *sheet, const pt_study *study, pt_error *err) {
    pt_sheet_column columns[] = {[PT_FORECAST_COLUMNS] = COLUMN("market", TEXT)};
    memcpy(columns, pt_forecast_columns(), PT_FORECAST_COLUMNS * sizeof *columns);
    size_t bars = 0;
    pt_stretch_each_sweep(study, count_bars, &bars, err);
    const size_t rows = bars * pt_model_horizon_count(study->model);
    if (start_sheet(sheet, study, columns, WIDTH(columns), rows, err)) return err->code;
    return rows ? pt_stretch_each_sweep(study, add_forecasts, sheet, err) : PT_OK;
}

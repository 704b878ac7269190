#include <stdlib.h>
#include <string.h>

#include "base/number.h"
#include "base/times.h"
#include "core/backtest/output.h"

/* What is undefined is left empty. */
static void put_number(FILE *out, double value) {
    char text[1 + PT_NUMBER_BYTES] = ",";
    char *end = isfinite(value) ? pt_number_format(text + 1, value) : text + 1;
    fwrite(text, 1, (size_t)(end - text), out);
}

static void put_money(FILE *out, double value) { put_number(out, round(value * 1e6) / 1e6); }

static void put_heading(FILE *out, const pt_study *study, const char *columns) {
    fprintf(out, "%s%s\n", columns, study->basket->count > 1 ? ",market" : "");
}

/* A spreadsheet would run a name that begins like a formula. */
static void end_row(FILE *out, const pt_study *study, const pt_market_run *m) {
    if (study->basket->count > 1) {
        fputs(strchr("=+-@\t\r", *m->name) ? ",\"'" : ",\"", out);
        for (const char *c = m->name; *c; c++) {
            if (*c == '"') fputc('"', out);
            fputc(*c, out);
        }
        fputc('"', out);
    }
    fputc('\n', out);
}

static void put_decision(FILE *out, const pt_market_run *m, size_t step) {
    const pt_decision *decision = &m->model.decisions[step];
    fprintf(out, "%s,%s,%d", pt_time_format(m->sim->bars[m->first + step].time).text,
            pt_action_names[decision->action], decision->orders);
    put_money(out, m->model.ledger.equity[step + 1]);
    char numbers[PT_ACTIONS * (PT_NUMBER_BYTES + 1)], *at = numbers;
    for (size_t action = 0; action < PT_ACTIONS; action++)
        at = pt_number_format_float(stpcpy(at, ","), decision->expected[action]);
    fprintf(out, "%.*s,%d", (int)(at - numbers), numbers, decision->out_of_range);
}

pt_code pt_output_decisions(FILE *out, const pt_study *study, pt_error *err) {
    (void)err;
    const pt_period *asked = pt_study_asked(study);
    put_heading(out, study, "time,action,orders,equity,buy,sell,close,hold,out_of_range");
    for (const pt_market_run *m = asked->markets; m < asked->markets + asked->count; m++)
        for (size_t step = 0; step < m->model.ledger.steps; step++) {
            put_decision(out, m, step);
            end_row(out, study, m);
        }
    return PT_OK;
}

static void put_trade(FILE *out, const pt_bar *bars, const pt_order *order) {
    fprintf(out, "%s,%s,%s,%zu", order->side > 0 ? "long" : "short",
            pt_time_format(bars[order->opened].time).text,
            pt_time_format(bars[order->closed].time).text, order->closed - order->opened);
    put_number(out, bars[order->opened].open);
    put_number(out, bars[order->closed].open);
    put_money(out, order->cost);
    put_money(out, order->profit);
    put_money(out, order->profit * 1e4 / PT_SIM_ORDER_VALUE);
    put_money(out, order->points);
}

pt_code pt_output_trades(FILE *out, const pt_study *study, pt_error *err) {
    (void)err;
    const pt_period *asked = pt_study_asked(study);
    put_heading(out, study,
                "side,opened,closed,bars,open_price,close_price,cost,net_profit,net_bp,net_points");
    for (const pt_market_run *m = asked->markets; m < asked->markets + asked->count; m++)
        for (size_t i = 0; i < m->model.ledger.order_count; i++) {
            put_trade(out, m->sim->bars, &m->model.ledger.orders[i]);
            end_row(out, study, m);
        }
    return PT_OK;
}

pt_code pt_output_equity(FILE *out, const pt_study *study, pt_error *err) {
    (void)err;
    const pt_outcome *all = &pt_study_asked(study)->outcome;
    const pt_equity *model = &all->model.equity;
    fputs("time,equity,drawdown,buy_and_hold\n", out);
    for (size_t i = 0; i <= model->steps; i++) {
        fputs(pt_time_format(model->times[i]).text, out);
        put_money(out, model->values[i]);
        put_money(out, model->falls[i]);
        put_money(out, all->buy_and_hold.equity.values[i]);
        fputc('\n', out);
    }
    return PT_OK;
}

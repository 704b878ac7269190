#include "core/backtest/report/report.h"

#include "base/times.h"
#include "core/backtest/report/figures.h"
#include "core/backtest/wording.h"
#include "core/report/page.h"

enum { ORDERS_LISTED = 500 };

typedef struct {
    const char *area; /* Its place in the page's grid. */
    const char *title, *caption;
    pt_draw *draw;
    pt_wording *remark;
} panel;

static const panel panels[] = {
    {"equity", "Equity",
     "<b class='model'>The model</b> beside <b class='market'>buy and hold</b>; doing nothing is "
     "the level line. Any bars that the model has seen are shaded.",
     pt_draw_equity, NULL},
    {"drawdown", "Drawdown", "The fall of equity from its peak.", pt_draw_drawdown, NULL},
    {"wide", "Price and the latest orders",
     "▲ bought, ▼ sold, with a line to the close: <b class='won'>won</b> or "
     "<b class='lost'>lost</b> after costs.",
     pt_draw_orders, NULL},
    {"major", "Forecasts and what happened",
     "The return of buying, in basis points, on the last bars. The bands should hold 50%, 80% and "
     "90% of the dots.",
     pt_draw_fan, NULL},
    {"minor", "Calibration", "The share of outcomes below each quantile. The diagonal is perfect.",
     pt_draw_calibration, pt_wording_calibration},
    {"wide", "What the model relies on",
     "How far the forecast moves, in basis points, when inputs are held at their training mean: by "
     "feature, and by bars before the newest.",
     pt_draw_importance, NULL},
};

static void put_element(FILE *out, const char *tag, const char *style, pt_wording *wording,
                        const pt_study *study, const pt_period *period) {
    fprintf(out, "<%s class='%s'>", tag, style);
    pt_wording_put(out, wording, study, period);
    fprintf(out, "</%s>\n", tag);
}

static void put_head(FILE *out, const pt_study *study, const char *model_name,
                     const char *bars_name) {
    pt_page_open(out, "Backtest of", model_name);
    fputs("<header>\n<h1>", out);
    pt_page_text(out, model_name);
    fputs(" <span>on</span> ", out);
    pt_page_text(out, bars_name);
    fputs("</h1>\n", out);
    put_element(out, "p", "note", pt_wording_seen, study, pt_study_asked(study));
    put_element(out, "p", "note", pt_wording_costs, study, pt_study_asked(study));
    fputs("</header>\n", out);
}

static void put_statistics(FILE *out, const pt_period *period) {
    fputs("<div class='card statistics'><table>\n<tr><th><th>model<th>buy and hold\n", out);
    for (const pt_figure *figure = pt_figures; figure->key; figure++)
        fprintf(out, "<tr><td>%s<td>%s<td>%s\n", figure->label,
                pt_figure_format(figure, &period->model.statistics).text,
                pt_figure_format(figure, &period->buy_and_hold.statistics).text);
    fputs("</table></div>\n", out);
}

static void put_orders(FILE *out, const pt_ledger *ledger) {
    size_t count = ledger->order_count, listed = count < ORDERS_LISTED ? count : ORDERS_LISTED;
    if (count == 0) return;
    fprintf(out,
            "<details class='card wide'><summary>The latest %zu of %zu orders</summary><table>\n"
            "<tr><th>side<th>opened<th>price<th>closed<th>price<th>profit\n",
            listed, count);
    for (size_t i = count; i-- > count - listed;) {
        const pt_order *order = &ledger->orders[i];
        const pt_bar *opened = &ledger->sim->bars[order->opened];
        const pt_bar *closed = &ledger->sim->bars[order->closed];
        fprintf(out, "<tr><td>%s<td>%s<td>%.10g<td>%s<td>%.10g<td class='%s'>%.2f\n",
                order->side > 0 ? "long" : "short", pt_time_format(opened->time).text, opened->open,
                pt_time_format(closed->time).text, closed->open, order->profit > 0 ? "won" : "lost",
                order->profit);
    }
    fputs("</table></details>\n", out);
}

static pt_code put_period(FILE *out, const pt_study *study, const pt_period *period,
                          pt_error *err) {
    fputs("<section>\n", out);
    put_element(out, "h2", "wide", pt_wording_title, study, period);
    put_element(out, "p", pt_period_held_out(study, period) ? "verdict wide" : "verdict doubt wide",
                pt_wording_verdict, study, period);
    put_statistics(out, period);
    for (const panel *p = panels; p < panels + sizeof panels / sizeof *panels; p++) {
        pt_page_figure(out, p->area, p->title, p->caption);
        if (p->draw(out, study, period, err)) return err->code;
        fputs("</figure>\n", out);
        if (p->remark) put_element(out, "p", "note wide", p->remark, study, period);
    }
    put_orders(out, &period->model.ledger);
    fputs("</section>\n", out);
    return PT_OK;
}

pt_code pt_report_write(FILE *out, const pt_study *study, const char *model_name,
                        const char *bars_name, pt_error *err) {
    put_head(out, study, model_name, bars_name);
    for (size_t i = 0; i < study->period_count; i++)
        if (put_period(out, study, &study->periods[i], err)) return err->code;
    fprintf(out,
            "<footer class='note'>Simulated by pareto " PT_VERSION " with fills at the next bar's "
            "open and no slippage. Model version %.12s, min_edge %g bp.</footer>\n</html>\n",
            pt_model_version(study->model), pt_model_market(study->model)->min_edge_bp);
    return PT_OK;
}

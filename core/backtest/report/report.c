#include "core/backtest/report/report.h"

#include <stdlib.h>

#include "base/times.h"
#include "core/backtest/report/figures.h"
#include "core/backtest/stretch.h"
#include "core/backtest/tables.h"
#include "core/backtest/wording.h"
#include "core/report/page.h"
#include "core/report/scorecard_page.h"

enum { ORDERS_LISTED = 500 };

typedef struct {
    const char *area; /* Its place in the page's grid. */
    const char *title, *caption;
    pt_draw *draw;
    const char *(*remark)(const pt_scene *scene); /* A further sentence of the caption, or NULL. */
} panel;

static const char *equity_marks(const pt_scene *scene) {
    if (pt_scene_marks_folds(scene)) return " Upright lines part the folds.";
    return scene->period->outcome.seen_bars ? " The bars that the model has seen are shaded." : "";
}

static const char *which_model(const pt_scene *scene) {
    return scene->study->fold_count > 1 ? " This is the last fold's model, on that fold's bars."
                                        : "";
}

/* Each list ends with an empty panel. */
static const panel account_panels[] = {
    {"equity", "Equity",
     "<b class='model'>The model</b> beside <b class='market'>buy and hold</b>; doing nothing is "
     "the level line.",
     pt_draw_equity, equity_marks},
    {"drawdown", "Drawdown", "The fall of equity from its peak.", pt_draw_drawdown, NULL},
    {"costs", "Profit against cost",
     "The same orders' net basis points, by the cost of each in bp. The dot is what they paid.",
     pt_draw_costs, NULL},
    {0},
};

static const panel order_panels[] = {
    {"wide", "Price and the latest orders",
     "▲ bought, ▼ sold, with a line to the close: <b class='won'>won</b> or "
     "<b class='lost'>lost</b> after costs.",
     pt_draw_orders, NULL},
    {0},
};

/* For a model without forecasts. */
static const panel outlook_panels[] = {
    {"major", "Outlooks and what happened",
     "The return of buying, in basis points, on the last bars. The bands should hold 50%, 80% and "
     "90% of the dots.",
     pt_draw_fan, which_model},
    {"minor", "Calibration", "The share of outcomes below each quantile. The diagonal is perfect.",
     pt_draw_calibration, NULL},
    {0},
};

static const panel input_panels[] = {
    {"wide", "What the model relies on",
     "How far the outlook of buy and the nearest forecast move, in basis points, when a feature or "
     "<b>one of your inputs</b> is held at its usual value; and the outlook, when a bar so many "
     "before the newest is.",
     pt_draw_importance, which_model},
    {0},
};

static pt_code put_panels(FILE *out, const panel *panels, const pt_scene *scene, pt_error *err) {
    for (const panel *p = panels; p->draw; p++) {
        char caption[512];
        snprintf(caption, sizeof caption, "%s%s", p->caption, p->remark ? p->remark(scene) : "");
        pt_page_figure(out, p->area, p->title, caption);
        if (p->draw(out, scene, err)) return err->code;
        fputs("</figure>\n", out);
    }
    return PT_OK;
}

static void put_element(FILE *out, const char *tag, const char *style, pt_wording *wording,
                        const pt_study *study, const pt_period *period) {
    fprintf(out, "<%s class='%s'>", tag, style);
    char *text = pt_wording_text(wording, study, &period->outcome);
    if (text) pt_page_text(out, text);
    free(text);
    fprintf(out, "</%s>\n", tag);
}

static void put_head(FILE *out, const pt_study *study, const char *subject) {
    const pt_period *asked = pt_study_asked(study);
    if (study->walk_forward) subject = "Walk-forward test";
    pt_page_open(out, study->walk_forward ? "pareto:" : "Backtest of", subject);
    fputs("<header>\n<h1>", out);
    pt_page_text(out, subject);
    fputs(" <span>on</span> ", out);
    if (asked->count > 1)
        fprintf(out, "%zu markets", asked->count);
    else
        pt_page_text(out, asked->markets->name);
    fputs("</h1>\n", out);
    put_element(out, "p", "note", pt_wording_seen, study, asked);
    put_element(out, "p", "note", pt_wording_account, study, asked);
    if (study->basket->count > 1) {
        fputs("<details class='note'><summary>Each market's costs</summary>\n", out);
        for (const pt_market_run *m = asked->markets; m < asked->markets + asked->count; m++) {
            fputs("<p><b>", out);
            pt_page_text(out, m->name);
            fputs("</b> ", out);
            pt_wording_put_costs(out, m);
        }
        fputs("</details>\n", out);
    }
    fputs("</header>\n", out);
}

typedef struct {
    pt_grid grid;
    FILE *out;
    size_t rows, cells;
} html_grid;

static void put_cell(pt_grid *grid, const char *text, int sign) {
    html_grid *g = (html_grid *)grid;
    if (!g->cells++) fputs("\n<tr>", g->out);
    fputs(!g->rows   ? "<th>"
          : !sign    ? "<td>"
          : sign > 0 ? "<td class='won'>"
                     : "<td class='lost'>",
          g->out);
    pt_page_text(g->out, text);
}

static void end_row(pt_grid *grid) {
    html_grid *g = (html_grid *)grid;
    g->rows++;
    g->cells = 0;
}

static void put_table(FILE *out, const char *area, const pt_study_table *table,
                      const pt_scene *scene) {
    if (!table->applies(scene->study, scene->period)) return;
    fprintf(out, "<div class='card scrolls %s'><h3>%s</h3><table>", area, table->title);
    html_grid g = {{put_cell, end_row}, .out = out};
    table->fill(&g.grid, scene->study, scene->period);
    fputs("\n</table></div>\n", out);
}

static void put_orders(FILE *out, const pt_ledger *ledger) {
    size_t count = ledger->order_count, listed = count < ORDERS_LISTED ? count : ORDERS_LISTED;
    fputs("<details class='card wide'><summary>", out);
    if (listed < count) fprintf(out, "The latest %zu of ", listed);
    fprintf(out,
            "%zu order%s</summary><table>\n"
            "<tr><th>side<th>opened<th>price<th>closed<th>price<th>cost<th>profit\n",
            count, count == 1 ? "" : "s");
    for (size_t i = count; i-- > count - listed;) {
        const pt_order *order = &ledger->orders[i];
        const pt_bar *opened = &ledger->sim->bars[order->opened];
        const pt_bar *closed = &ledger->sim->bars[order->closed];
        fprintf(out, "<tr><td>%s<td>%s<td>%.10g<td>%s<td>%.10g<td>%.2f<td class='%s'>%.2f\n",
                order->side > 0 ? "long" : "short", pt_time_format(opened->time).text, opened->open,
                pt_time_format(closed->time).text, closed->open, order->cost,
                order->profit > 0 ? "won" : "lost", order->profit);
    }
    fputs("</table></details>\n", out);
}

static pt_code put_market(FILE *out, const pt_scene *scene, pt_error *err) {
    const pt_market_run *m = scene->market;
    if (scene->period->count > 1) {
        fputs("<h2 class='wide'>One of the markets: ", out);
        pt_page_text(out, m->name);
        fputs("</h2>\n", out);
    }
    if (m->model.ledger.order_count) {
        if (put_panels(out, order_panels, scene, err)) return err->code;
        put_orders(out, &m->model.ledger);
    }
    if (m->forecasts.horizon_count)
        pt_scorecard_page(out, &m->forecasts,
                          m->outcome.seen_bars ? "The model has seen some of these bars." : NULL);
    if (!scene->setup->table) return PT_OK;
    if (!m->forecasts.horizon_count) {
        if (put_panels(out, outlook_panels, scene, err)) return err->code;
        put_element(out, "p", "note wide", pt_wording_calibration, scene->study, scene->period);
    }
    return scene->setup->forecaster->trades ? put_panels(out, input_panels, scene, err) : PT_OK;
}

static void put_tables(FILE *out, const pt_scene *scene) {
    put_table(out, "wide", &pt_months_table, scene);
    put_table(out, "wide", &pt_markets_table, scene);
    put_table(out, "wide", &pt_folds_table, scene);
}

/* Without orders the forecasts are all that there is to judge, so they come first. */
static pt_code put_scene(FILE *out, const pt_scene *scene, pt_error *err) {
    const pt_period *period = scene->period;
    const bool traded = pt_period_traded(period);
    put_element(out, "h2", "wide", pt_wording_title, scene->study, period);
    put_element(out, "p",
                pt_outcome_counts(scene->study, &period->outcome) ? "verdict wide"
                                                                  : "verdict doubt wide",
                pt_wording_verdict, scene->study, period);
    if (traded) {
        put_table(out, "statistics beside", &pt_figures_table, scene);
        if (put_panels(out, account_panels, scene, err)) return err->code;
    }
    if (period->count > 1 && period->forecasts.markets) {
        fputs("<p class='verdict wide'>", out);
        pt_tally_print(out, &period->forecasts);
        fputs("</p>\n", out);
    }
    if (traded) put_tables(out, scene);
    if (put_market(out, scene, err)) return err->code;
    if (!traded) {
        put_tables(out, scene);
        put_table(out, "statistics wide", &pt_figures_table, scene);
    }
    return PT_OK;
}

/* The first of those whose bars end last, since the last model has decided on them. */
static const pt_market_run *shown_market(const pt_period *period) {
    const pt_market_run *m = period->markets;
    while (m->outcome.last_time != period->outcome.last_time) m++;
    return m;
}

static pt_code put_period(FILE *out, const pt_study *study, const pt_period *period,
                          pt_error *err) {
    pt_stretch last;
    const pt_scene scene = {study, period, shown_market(period), &last.setup};
    fputs("<section>\n", out);
    pt_code rc = pt_stretch_open(&last, study, study->fold_count - 1, scene.market, err);
    if (!rc) rc = put_scene(out, &scene, err);
    pt_stretch_close(&last);
    fputs("</section>\n", out);
    return rc;
}

pt_code pt_report_write(FILE *out, const pt_study *study, const char *subject, pt_error *err) {
    put_head(out, study, subject);
    for (size_t i = 0; i < study->period_count; i++)
        if (put_period(out, study, &study->periods[i], err)) return err->code;
    fprintf(out,
            "<footer class='note'>Simulated by pareto " PT_VERSION " with fills at the next bar's "
            "open. The %smodel has version %.12s and ",
            study->fold_count > 1 ? "last " : "", pt_model_version(study->model));
    const double min_edge_bp = pt_model_market(study->model)->min_edge_bp;
    if (min_edge_bp >= PT_NEVER_TRADE_BP)
        fputs("found no edge", out);
    else
        fprintf(out, "a min_edge of %g bp", min_edge_bp);
    fputs(".</footer>\n</html>\n", out);
    return PT_OK;
}

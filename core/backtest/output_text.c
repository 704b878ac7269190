#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "core/backtest/output.h"
#include "core/backtest/tables.h"
#include "core/backtest/wording.h"
#include "core/forecast/scorecard_output.h"

enum { MOST_COLUMNS = 16 };

/* It goes through a table twice: first to measure the columns, without an `out`. */
typedef struct {
    pt_grid grid;
    FILE *out;
    size_t column, widths[MOST_COLUMNS];
} text_grid;

static void print_cell(pt_grid *grid, const char *text, int sign) {
    (void)sign;
    text_grid *g = (text_grid *)grid;
    size_t length = strlen(text), column = g->column++;
    if (length > g->widths[column]) g->widths[column] = length;
    if (!g->out) return;
    int padding = (int)(g->widths[column] - length);
    fprintf(g->out, "  %*s", column ? padding : 0, "");
    pt_text_print(g->out, text);
    fprintf(g->out, "%*s", column ? 0 : padding, "");
}

static void end_row(pt_grid *grid) {
    text_grid *g = (text_grid *)grid;
    g->column = 0;
    if (g->out) fputc('\n', g->out);
}

static void print_table(FILE *out, const pt_study_table *table, const pt_study *study,
                        const pt_period *period) {
    if (!table->applies(study, period)) return;
    fputc('\n', out);
    if (table != &pt_figures_table) fprintf(out, "%s:\n", table->title);
    text_grid g = {.grid = {print_cell, end_row}};
    table->fill(&g.grid, study, period);
    g.out = out;
    table->fill(&g.grid, study, period);
}

static void print_line(FILE *out, pt_wording *wording, const pt_study *study,
                       const pt_period *period) {
    char *text = pt_wording_text(wording, study, &period->outcome);
    if (text) fprintf(out, "%s\n", text);
    free(text);
}

static void print_calibration(FILE *out, const pt_study *study, const pt_period *period) {
    fputc('\n', out);
    print_line(out, pt_wording_calibration, study, period);
    fputs("  level   ", out);
    for (size_t i = 0; i < PT_LEVELS; i++) fprintf(out, " %6.3f", pt_calibration_levels[i]);
    fputs("\n  coverage", out);
    for (size_t i = 0; i < PT_LEVELS; i++)
        fprintf(out, " %6.3f", period->outcome.calibration.coverage[i]);
    fputc('\n', out);
}

static void print_forecasts(FILE *out, const pt_period *period) {
    if (!period->markets->forecasts.horizon_count) return;
    fputc('\n', out);
    if (period->count == 1 || !period->forecasts.markets) {
        pt_scorecard_print(out, &period->markets->forecasts);
        return;
    }
    pt_tally_print(out, &period->forecasts);
    fputc('\n', out);
}

static void print_period(FILE *out, const pt_study *study, const pt_period *period) {
    fputc('\n', out);
    print_line(out, pt_wording_title, study, period);
    print_line(out, pt_wording_verdict, study, period);
    print_table(out, &pt_figures_table, study, period);
    print_table(out, &pt_costs_table, study, period);
    print_table(out, &pt_months_table, study, period);
    print_table(out, &pt_markets_table, study, period);
    print_table(out, &pt_folds_table, study, period);
    print_forecasts(out, period);
    print_calibration(out, study, period);
}

void pt_output_text(FILE *out, const pt_study *study) {
    const pt_period *asked = pt_study_asked(study);
    print_line(out, pt_wording_seen, study, asked);
    print_line(out, pt_wording_account, study, asked);
    for (size_t i = 0; study->basket->count > 1 && i < asked->count; i++) {
        pt_text_print(out, asked->markets[i].name);
        fputs(": ", out);
        pt_wording_put_costs(out, &asked->markets[i]);
        fputc('\n', out);
    }
    for (size_t i = 0; i < study->period_count; i++) print_period(out, study, &study->periods[i]);
}

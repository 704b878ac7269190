#include "client/cli/outlook_chart.h"

#include <float.h>
#include <math.h>

#include "client/cli/terminal.h"

enum {
    NAME_COLUMNS = 10,
    FIGURE_COLUMNS = 26,
    MIN_COLUMNS = 21,
    PLAIN_COLUMNS = 43,
    MAX_COLUMNS = 71,
    TICK_COLUMNS = 7, /* The least distance between two ticks. */
    ROWS = 3,
    EIGHTHS = 8,
    SAMPLES = 400,
};

typedef struct {
    pt_terminal terminal;
    int columns, zero; /* Column `zero` is centred on a return of 0. */
    double column_bp;
    int tail_percent; /* The figures are the returns at this level and at 100 less it. */
} chart;

static chart fit_to(FILE *out) {
    chart c = {.terminal = pt_terminal_of(out), .columns = PLAIN_COLUMNS};
    const int spare = c.terminal.columns - NAME_COLUMNS - FIGURE_COLUMNS - 1;
    if (c.terminal.columns) c.columns = (int)fmin(fmax(spare, MIN_COLUMNS), MAX_COLUMNS);
    return c;
}

/* For drawing only: what lies beyond the outermost levels is put at them. */
static double drawn_quantile(const pareto_outlook *outlook, double level) {
    return pareto_quantile(
        outlook, fmin(fmax(level, outlook->levels[0]), outlook->levels[outlook->count - 1]));
}

/* 5%, unless some outlook's levels end before that. */
static int choose_tail(const pareto_decision *decision) {
    int percent = 5;
    for (const pareto_outlook *o = decision->outlooks; o < decision->outlooks + PARETO_ACTIONS; o++)
        while (percent < 25 &&
               isnan(pareto_quantile(o, percent / 100.0) + pareto_quantile(o, 1 - percent / 100.0)))
            percent++;
    return percent;
}

/* Covers 0, and the middle 98% of every distribution. */
static void choose_axis(chart *c, const pareto_decision *decision) {
    double low = -0.01, high = 0.01;
    for (int i = 0; i < PARETO_ACTIONS; i++) {
        low = fmin(low, drawn_quantile(&decision->outlooks[i], 0.01));
        high = fmax(high, drawn_quantile(&decision->outlooks[i], 0.99));
    }
    const int margin = c->columns / 8; /* For the smoothed tails. */
    c->column_bp = (high - low) / (c->columns - 1 - 2 * margin);
    c->zero = margin + (int)lround(-low / c->column_bp);
}

/* The density in eighths of a row, scaled to its own peak. It is smoothed in proportion to its
 * spread, or the steps between the quantiles would look like features. */
static void measure_heights(const chart *c, const pareto_outlook *outlook, int *heights) {
    const double spread = drawn_quantile(outlook, 0.75) - drawn_quantile(outlook, 0.25);
    const double bandwidth = fmax(0.25, spread / c->column_bp / 5);
    double density[MAX_COLUMNS] = {0}, peak = DBL_MIN;
    for (int sample = 0; sample < SAMPLES; sample++) {
        const double value = drawn_quantile(outlook, (sample + 0.5) / SAMPLES);
        for (int x = 0; x < c->columns; x++) {
            const double distance = (x - c->zero - value / c->column_bp) / bandwidth;
            density[x] += exp(-distance * distance / 2);
            peak = fmax(peak, density[x]);
        }
    }
    for (int x = 0; x < c->columns; x++)
        heights[x] = (int)(density[x] / peak * (ROWS * EIGHTHS - 2) + 0.8);
}

/* Draws one row of a density, counted from the bottom, after the columns already used. Blanks are
 * held back, so that no line ends in them; it returns how many are owed. */
static int draw_row(chart *c, const pareto_outlook *outlook, const int *heights, int row,
                    int used) {
    static const char *const blocks[EIGHTHS] = {"▁", "▂", "▃", "▄", "▅", "▆", "▇", "█"};
    int blanks = NAME_COLUMNS - used;
    for (int x = 0; x < c->columns; x++, blanks++) {
        const int height = heights[x] - row * EIGHTHS;
        if (height <= 0) continue;
        pt_terminal_use(&c->terminal, !outlook->allowed ? PT_INK_FAINT
                                      : x < c->zero     ? PT_INK_LOSS
                                      : x > c->zero     ? PT_INK_GAIN
                                                        : PT_INK_NORMAL);
        fprintf(c->terminal.out, "%*s%s", blanks, "",
                blocks[(height < EIGHTHS ? height : EIGHTHS) - 1]);
        blanks = -1;
    }
    return blanks;
}

static void print_figure(chart *c, double bp) {
    if (isnan(bp))
        fprintf(c->terminal.out, " %7s", "-");
    else
        fprintf(c->terminal.out, " %+7.1f", bp);
}

static void draw_outlook(chart *c, const pareto_outlook *outlook, bool chosen) {
    int heights[MAX_COLUMNS];
    measure_heights(c, outlook, heights);
    for (int row = ROWS - 1; row > 0; row--) {
        draw_row(c, outlook, heights, row, 0);
        pt_terminal_end_line(&c->terminal);
    }
    const pt_ink text = chosen ? PT_INK_BOLD : outlook->allowed ? PT_INK_NORMAL : PT_INK_FAINT;
    pt_terminal_use(&c->terminal, text);
    fputs(chosen ? "▶ " : "  ", c->terminal.out);
    const int used = 2 + fprintf(c->terminal.out, outlook->allowed ? "%s" : "(%s)",
                                 pareto_action_name(outlook->action));
    const int blanks = draw_row(c, outlook, heights, 0, used);
    pt_terminal_use(&c->terminal, text);
    fprintf(c->terminal.out, "%*s %+9.2f", blanks, "", outlook->expected);
    print_figure(c, pareto_quantile(outlook, c->tail_percent / 100.0));
    print_figure(c, pareto_quantile(outlook, 1 - c->tail_percent / 100.0));
    pt_terminal_end_line(&c->terminal);
}

/* The smallest of 1, 2, 5, 10 and so on that keeps the ticks apart. */
static double tick_step(const chart *c) {
    const double least = TICK_COLUMNS * c->column_bp, power = pow(10, floor(log10(least)));
    return power * (least <= 2 * power ? 2 : least <= 5 * power ? 5 : 10);
}

static void draw_axis(chart *c) {
    const double step = tick_step(c);
    pt_terminal_use(&c->terminal, PT_INK_FAINT);
    fprintf(c->terminal.out, "%*s", NAME_COLUMNS, "");
    double ticks[MAX_COLUMNS] = {0};
    for (int x = 0; x < c->columns; x++) {
        const double nearest = step * (double)lround((x - c->zero) * c->column_bp / step);
        ticks[x] = lround(nearest / c->column_bp) == x - c->zero ? nearest : NAN;
        fputs(isnan(ticks[x]) ? "─" : "┬", c->terminal.out);
    }
    pt_terminal_end_line(&c->terminal);
    for (int x = 0, used = 0; x < c->columns; x++) {
        if (isnan(ticks[x])) continue;
        char label[32];
        const int length = snprintf(label, sizeof label, ticks[x] ? "%+g" : "%g", ticks[x]);
        used +=
            fprintf(c->terminal.out, " %*s", NAME_COLUMNS + x + (length + 1) / 2 - used - 1, label);
    }
    fputs(" bp", c->terminal.out);
    pt_terminal_end_line(&c->terminal);
}

void pt_outlook_chart_print(FILE *out, const pareto_decision *decision) {
    chart c = fit_to(out);
    choose_axis(&c, decision);
    c.tail_percent = choose_tail(decision);
    pt_terminal_use(&c.terminal, PT_INK_FAINT);
    fprintf(out, "%*s %9s %6d%% %6d%%", NAME_COLUMNS + c.columns, "", "expected", c.tail_percent,
            100 - c.tail_percent);
    pt_terminal_end_line(&c.terminal);
    for (int i = 0; i < PARETO_ACTIONS; i++)
        draw_outlook(&c, &decision->outlooks[i], decision->outlooks[i].action == decision->action);
    draw_axis(&c);
}

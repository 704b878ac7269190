#include "client/cli/forecast_chart.h"

#include <math.h>

#include "base/clamp.h"
#include "client/cli/terminal.h"

enum { ROWS = 17, PLAIN_COLUMNS = 80, MOST_COLUMNS = 110, FAN_COLUMNS = 24, LABEL_COLUMNS = 21 };
enum { FEWEST_CANDLES = 8, CANDLES_PER_BAR_AHEAD = 3 };

/* Each candle takes a column, and the fan FAN_COLUMNS whatever its reach. Row 0 is the lowest. */
typedef struct {
    pt_terminal terminal;
    const pt_fan *fan;
    const pt_bar *bars;
    size_t count;
    double lowest, row_height;
    int blanks; /* Held back, so that no line ends in them. */
} chart;

/* In rows: row r covers r up to r + 1. */
static double height(const chart *c, double price) { return (price - c->lowest) / c->row_height; }

static int fan_row(const chart *c, double ahead, pt_price price, size_t level) {
    return (int)floor(height(c, pt_fan_price(c->fan, ahead, price, level)));
}

static void choose_axis(chart *c) {
    const pt_fan *fan = c->fan;
    double low = pt_fan_close(fan), high = low;
    for (const pt_bar *bar = c->bars; bar < c->bars + c->count; bar++) {
        low = fmin(low, bar->low);
        high = fmax(high, bar->high);
    }
    for (const pt_forecast *f = fan->forecasts; f < fan->forecasts + fan->count; f++) {
        low = fmin(low, pt_fan_price(fan, f->horizon, PT_PRICE_LOW, PT_FORECAST_5));
        high = fmax(high, pt_fan_price(fan, f->horizon, PT_PRICE_HIGH, PT_FORECAST_95));
    }
    c->row_height = fmax((high - low) / (ROWS - 1), pow(10, -fan->decimals) / 4);
    c->lowest = (low + high - ROWS * c->row_height) / 2;
}

static void put(chart *c, pt_ink ink, const char *text) {
    if (!text) {
        c->blanks++;
        return;
    }
    pt_terminal_use(&c->terminal, ink);
    fprintf(c->terminal.out, "%*s%s", c->blanks, "", text);
    c->blanks = 0;
}

/* What half of a row holds of a bar: 0 for nothing, 1 for its wick, 2 for its body. */
static int half_of(const chart *c, const pt_bar *bar, int half) {
    const double prices[] = {bar->low, fmin(bar->open, bar->close), fmax(bar->open, bar->close),
                             bar->high};
    int halves[4];
    for (size_t i = 0; i < 4; i++) halves[i] = (int)floor(2 * height(c, prices[i]));
    return half >= halves[1] && half <= halves[2] ? 2 : half >= halves[0] && half <= halves[3];
}

static void put_candle(chart *c, const pt_bar *bar, int row) {
    static const char *const glyphs[3][3] = {{NULL, "╷", "╻"}, {"╵", "│", "╽"}, {"╹", "╿", "┃"}};
    put(c, bar->close >= bar->open ? PT_INK_GAIN : PT_INK_LOSS,
        glyphs[half_of(c, bar, 2 * row + 1)][half_of(c, bar, 2 * row)]);
}

static bool in_band(const chart *c, double ahead, size_t level, int row) {
    return row >= fan_row(c, ahead, PT_PRICE_CLOSE, level) &&
           row <= fan_row(c, ahead, PT_PRICE_CLOSE, PT_FORECAST_LEVELS - 1 - level);
}

static void put_fan(chart *c, double ahead, int row) {
    if (in_band(c, ahead, PT_FORECAST_MEDIAN, row))
        put(c, PT_INK_MODEL, "▓");
    else if (in_band(c, ahead, PT_FORECAST_25, row))
        put(c, PT_INK_MODEL, "▒");
    else if (in_band(c, ahead, PT_FORECAST_5, row))
        put(c, PT_INK_MODEL, "░");
    else if (row >= fan_row(c, ahead, PT_PRICE_LOW, PT_FORECAST_5) &&
             row <= fan_row(c, ahead, PT_PRICE_HIGH, PT_FORECAST_95))
        put(c, PT_INK_DOUBT, "·");
    else
        put(c, PT_INK_NORMAL, NULL);
}

/* Where several quantiles end on one row, the median is named, or else one of the close. */
static void put_label(chart *c, int row) {
    static const size_t preferred[PT_FAN_COLUMNS] = {3, 1, 5, 2, 4, 0, 6};
    const double reach = pt_fan_reach(c->fan);
    for (size_t i = 0; i < PT_FAN_COLUMNS; i++) {
        const pt_fan_column *column = &pt_fan_columns[preferred[i]];
        if (fan_row(c, reach, column->price, column->level) != row) continue;
        char text[64];
        snprintf(text, sizeof text, " %.*f ", c->fan->decimals,
                 pt_fan_price(c->fan, reach, column->price, column->level));
        put(c, column->price == PT_PRICE_CLOSE ? PT_INK_MODEL : PT_INK_DOUBT, text);
        put(c, PT_INK_FAINT, column->heading);
        return;
    }
}

static void draw_row(chart *c, int row) {
    c->blanks = 2;
    for (size_t i = 0; i < c->count; i++) put_candle(c, &c->bars[i], row);
    for (int x = 1; x <= FAN_COLUMNS; x++)
        put_fan(c, (double)x * pt_fan_reach(c->fan) / FAN_COLUMNS, row);
    put_label(c, row);
    pt_terminal_end_line(&c->terminal);
}

static void draw_axis(chart *c) {
    FILE *out = c->terminal.out;
    uint32_t ticks[1 + FAN_COLUMNS] = {0};
    for (const pt_forecast *f = c->fan->forecasts; f < c->fan->forecasts + c->fan->count; f++)
        ticks[lround((double)f->horizon * FAN_COLUMNS / pt_fan_reach(c->fan))] = f->horizon;
    pt_terminal_use(&c->terminal, PT_INK_FAINT);
    fputs("  ┌", out);
    for (size_t i = 1; i < c->count; i++) fputs("─", out);
    for (int x = 1; x <= FAN_COLUMNS; x++)
        fputs(x == FAN_COLUMNS ? "┐" : ticks[x] ? "┬" : "─", out);
    pt_terminal_end_line(&c->terminal);
    pt_terminal_use(&c->terminal, PT_INK_FAINT);
    int used = fprintf(out, "  -%zu", c->count - 1);
    for (int x = 1; x <= FAN_COLUMNS; x++) {
        const int blanks = (int)c->count + x - used;
        if (ticks[x] && (blanks > 0 || x == FAN_COLUMNS))
            used += fprintf(out, "%*s+%u", blanks > 0 ? blanks : 1, "", ticks[x]);
    }
    fputs(pt_fan_reach(c->fan) == 1 ? " bar" : " bars", out);
    pt_terminal_end_line(&c->terminal);
}

void pt_forecast_chart_print(FILE *out, const pt_fan *fan) {
    chart c = {.terminal = pt_terminal_of(out), .fan = fan};
    const size_t beside = 2 + FAN_COLUMNS + LABEL_COLUMNS;
    const size_t columns = c.terminal.columns ? (size_t)c.terminal.columns : PLAIN_COLUMNS;
    const size_t room = pt_clamp(columns, beside + FEWEST_CANDLES, MOST_COLUMNS) - beside;
    const size_t wanted = (size_t)CANDLES_PER_BAR_AHEAD * pt_fan_reach(fan);
    c.count = pt_clamp(pt_clamp(wanted, FEWEST_CANDLES, room), 1, fan->bar_count);
    c.bars = fan->bars + fan->bar_count - c.count;
    choose_axis(&c);
    for (int row = ROWS - 1; row >= 0; row--) draw_row(&c, row);
    draw_axis(&c);
}

/* Splits and padding: a file that has them reads as the same market without. */
#include "base/times.h"
#include "core/market/bar_file.h"
#include "tests/support/bar_text.h"
#include "tests/support/suite.h"
#include "tests/support/trading.h"

enum { COUNT = 400, SPLIT_AT = 300 };

/* Returns the error or the summary. Unless it fails, the file must hold the bars of pt_test_bars.
 */
static char *outcome(char *text, const pt_bar_options *options) {
    pt_bar_file file;
    pt_error err;
    pt_code rc = pt_test_parse_bars(&file, text, strlen(text), options, &err);
    free(text);
    if (rc) return pt_test_format("%s", err.message);
    pt_bar *clean = pt_test_bars(COUNT);
    ck_assert_uint_eq(file.count, COUNT);
    for (size_t t = 0; t < COUNT; t++) {
        const pt_bar *a = &file.bars[t], *b = &clean[t];
        double off = fabs(a->open - b->open) + fabs(a->high - b->high) + fabs(a->low - b->low) +
                     fabs(a->close - b->close) + fabs(a->volume / b->volume - 1);
        if (a->time != b->time || off > 1e-9 || a->inputs)
            ck_abort_msg("bar %zu is off by %g", t, off);
    }
    char *summary = pt_test_format("%s", file.summary);
    pt_bar_file_free(&file);
    free(clean);
    return summary;
}

static void print_bar(FILE *out, int64_t time, const pt_bar *bar, double scale, double volume) {
    fprintf(out, "\n%s,%.15g,%.15g,%.15g,%.15g,%.15g", pt_time_format(time).text, bar->open * scale,
            bar->high * scale, bar->low * scale, bar->close * scale, volume);
}

/* The last column is the adjusted close, with dividends, if its heading says so, or else the split.
 */
static char *with_split(double ratio, bool in_shares, const char *heading, double listed) {
    pt_bar *bars = pt_test_bars(COUNT);
    char *text;
    size_t size;
    FILE *out = open_memstream(&text, &size);
    fprintf(out, "time,open,high,low,close,volume,%s", heading);
    for (size_t t = COUNT; t-- > 0;) {
        double scale = t < SPLIT_AT ? ratio : 1;
        print_bar(out, bars[t].time, &bars[t], scale, bars[t].volume / (in_shares ? scale : 1));
        fprintf(out, ",%.5f",
                strstr(heading, "dj") ? bars[t].close * (t < 100 ? 0.97 : 1)
                : t == SPLIT_AT       ? listed
                                      : 0);
    }
    fclose(out);
    free(bars);
    return text;
}

static const struct {
    double ratio;
    const char *said;
} splits[] = {{4, "splits: 4:1 at"},   {2, "splits: 2:1 at"},   {0.1, "splits: 1:10 at"},
              {20, "splits: 20:1 at"}, {0.5, "splits: 1:2 at"}, {1.5, "splits: 1.5:1 at"}};

START_TEST(a_split_that_the_file_states_is_undone) {
    double ratio = splits[_i].ratio;
    pt_test_contains(outcome(with_split(ratio, false, "Adj Close", 0), NULL), splits[_i].said);
    pt_test_contains(outcome(with_split(ratio, true, "X.Adjusted", 0), NULL), splits[_i].said);
    pt_test_contains(outcome(with_split(ratio, true, "splitFactor", ratio), NULL), splits[_i].said);
    ck_assert(!strstr(outcome(with_split(1, true, "Stock Splits", ratio), NULL), "for splits"));
}

START_TEST(a_dividend_in_shares_is_undone_but_not_one_in_cash) {
    pt_test_contains(outcome(with_split(1.1, false, "Adj Close", 0), NULL), "splits: 1.1:1 at");
    pt_test_contains(outcome(with_split(1.05, false, "Adj Close", 0), NULL), "splits: 1.05:1 at");
    pt_test_contains(outcome(with_split(1.125, false, "Adj Close", 0), NULL), "splits: 1.125:1 at");
    char *text = with_split(1.047, false, "Adj Close", 0);
    pt_bar_file file;
    pt_error err;
    pt_test_ok(!pt_test_parse_bars(&file, text, strlen(text), NULL, &err), &err);
    ck_assert(!strstr(file.summary, "for splits"));
    pt_bar_file_free(&file);
    free(text);
}

START_TEST(a_jump_that_nothing_explains_is_asked_about) {
    double ratio = splits[_i].ratio;
    pt_bar *bars = pt_test_bars(COUNT);
    char *cause = outcome(with_split(ratio, true, "note", 0), NULL);
    pt_test_contains(
        cause, pt_test_format("the bar of %s opens", pt_time_format(bars[SPLIT_AT].time).text));
    pt_test_contains(cause, "--jumps splits");
    pt_bar_options options = {.jumps = "splits"};
    pt_test_contains(outcome(with_split(ratio, true, "note", 0), &options), splits[_i].said);
    free(bars);
}

/* One that is not quite a halving needs no option. */
START_TEST(a_real_crash_is_kept) {
    double ratio = _i ? 1.9 : 4;
    char *text = with_split(ratio, false, "note", 0);
    pt_bar_file file;
    pt_error err;
    pt_test_ok(!pt_test_parse_bars(&file, text, strlen(text),
                                   &(pt_bar_options){.jumps = _i ? NULL : "real"}, &err),
               &err);
    ck_assert_double_eq_tol(file.bars[0].open / file.bars[COUNT - 1].open, ratio, 0.3);
    pt_bar_file_free(&file);
    free(text);
}

enum {
    FLAT,
    FLAT_WITH_LAST_VOLUME,
    FLAT_WITH_VOLUME_1,
    REPEATED,
    AT_ANOTHER_PRICE,
    INTERPOLATED,
    INTERPOLATED_WITH_VOLUME,
    PADDINGS
};

static pt_bar between(const pt_bar *bar, int64_t time) {
    const double along = (double)(time - bar->time) / (double)(bar[1].time - bar->time);
#define ROUNDED(field) (rint((bar->field + along * (bar[1].field - bar->field)) * 1e5) / 1e5)
    return (pt_bar){time,         ROUNDED(open),  ROUNDED(high),
                    ROUNDED(low), ROUNDED(close), .volume = ROUNDED(volume)};
}

START_TEST(bars_that_fill_the_weekends_are_left_out) {
    pt_bar *bars = pt_test_bars(COUNT);
    char *text;
    size_t size, added = 0;
    FILE *out = open_memstream(&text, &size);
    for (const pt_bar *bar = bars; bar < bars + COUNT; bar++) {
        print_bar(out, bar->time, bar, 1, bar->volume);
        for (int64_t time = bar->time + PT_HOUR; bar + 1 < bars + COUNT && time < bar[1].time;
             time += PT_HOUR, added++) {
            double price = _i == AT_ANOTHER_PRICE ? bar[1].open + 1e-4 : bar->close;
            pt_bar flat = {.open = price, .high = price, .low = price, .close = price};
            if (_i >= INTERPOLATED) {
                pt_bar line = between(bar, time);
                print_bar(out, time, &line, 1, _i == INTERPOLATED ? 0 : line.volume);
                continue;
            }
            print_bar(out, time, _i == REPEATED ? bar : &flat, 1,
                      _i == FLAT_WITH_LAST_VOLUME || _i == REPEATED ? bar->volume
                                                                    : _i == FLAT_WITH_VOLUME_1);
        }
    }
    fclose(out);
    ck_assert_uint_ge(added, 96);
    char *summary = outcome(text, NULL);
    pt_test_contains(summary, pt_test_format("skipped: %zu bars that only fill the time", added));
    free(bars);
}

/* With an adjusted close, unless that is NULL. */
static char *text_of(const pt_bar *bars, size_t count, const pt_bar *adjusted) {
    char *text;
    size_t size;
    FILE *out = open_memstream(&text, &size);
    fputs("time,open,high,low,close,volume,Adj Close", out);
    for (size_t t = 0; t < count; t++) {
        print_bar(out, bars[t].time, &bars[t], 1, bars[t].volume);
        fprintf(out, ",%.5f", adjusted ? adjusted[t].close : NAN);
    }
    fclose(out);
    return text;
}

static pt_bar_file read_back(const pt_bar *bars, size_t count, const char *jumps) {
    char *text = text_of(bars, count, NULL);
    pt_bar_file file;
    pt_error err;
    pt_test_ok(
        !pt_test_parse_bars(&file, text, strlen(text), &(pt_bar_options){.jumps = jumps}, &err),
        &err);
    free(text);
    return file;
}

static pt_bar *split_bars(double ratio) {
    pt_bar *bars = pt_test_bars(COUNT);
    for (pt_bar *bar = bars; bar < bars + SPLIT_AT; bar++) {
        bar->open *= ratio;
        bar->high *= ratio;
        bar->low *= ratio;
        bar->close *= ratio;
    }
    return bars;
}

START_TEST(an_empty_adjusted_close_hides_no_split) {
    pt_bar *bars = split_bars(1.5), *adjusted = pt_test_bars(COUNT);
    adjusted[SPLIT_AT - _i].close = NAN;
    pt_test_contains(outcome(text_of(bars, COUNT, adjusted), NULL), "splits: 1.5:1 at");
    free(bars);
    free(adjusted);
}

START_TEST(a_split_inside_a_bar_is_undone_or_asked_about) {
    pt_bar *bars = split_bars(4), *adjusted = pt_test_bars(COUNT);
    bars[SPLIT_AT].open *= 4;
    bars[SPLIT_AT].high *= 4;
    pt_test_contains(outcome(text_of(bars, COUNT, adjusted), NULL), "splits: 4:1 at");
    pt_test_contains(outcome(text_of(bars, COUNT, NULL), &(pt_bar_options){.jumps = "splits"}),
                     "splits: 4:1 at");
    pt_bar_file file = read_back(bars, COUNT, NULL);
    pt_error err;
    ck_assert_int_eq(pt_bar_file_check_jumps(&file, &err), PT_ERR_INVALID);
    pt_test_contains(err.message, "--jumps splits");
    pt_bar_file_free(&file);
    free(bars);
    free(adjusted);
}

START_TEST(a_stray_wick_is_read_but_traded_on_only_if_real) {
    pt_bar *bars = pt_test_bars(COUNT);
    bars[SPLIT_AT].low /= 10;
    pt_bar_file file = read_back(bars, COUNT, _i ? "real" : NULL);
    ck_assert_double_eq_tol(file.bars[SPLIT_AT].low, bars[SPLIT_AT].low, 1e-12);
    ck_assert_int_eq(pt_bar_file_check_jumps(&file, &(pt_error){0}), _i ? PT_OK : PT_ERR_INVALID);
    pt_bar_file_free(&file);
    free(bars);
}

START_TEST(later_bars_do_not_change_which_earlier_ones_are_read) {
    enum { DAYS = 80, FIRST_FLAT = 30, AT_NEXT_OPEN = 50, LAST_FLAT = 70 };
    pt_bar *bars = pt_test_bars(DAYS);
    for (size_t t = 0; t < DAYS; t++) {
        double price = t == AT_NEXT_OPEN ? bars[t + 1].open : bars[t].open;
        if (t == FIRST_FLAT || t == AT_NEXT_OPEN || t == LAST_FLAT)
            bars[t] = (pt_bar){.open = price, .high = price, .low = price, .close = price};
        bars[t].time = (int64_t)(t + 20000) * PT_DAY;
    }
    pt_bar_file whole = read_back(bars, DAYS, NULL);
    ck_assert_uint_eq(whole.count, DAYS - 3);
    for (size_t count = 2; count < DAYS; count++) {
        pt_bar_file cut = read_back(bars, count, NULL);
        ck_assert_uint_eq(cut.count, pt_bars_find(whole.bars, whole.count, bars[count].time));
        pt_bar_file_free(&cut);
    }
    pt_bar_file_free(&whole);
    free(bars);
}

static const char *const notations[][2] = {
    {"time,open,high,low,close,exchange,who\n2024-01-01,1,1,1,1,NYSE,Apple Inc\n"
     "2024-01-02,9,9,9,9,NYSE,Ford Co\n",
     "symbols: Apple Inc, Ford Co; choose one with --select 'Apple Inc',"},
    {"date,time,open,high,low,close\n42009,0.25,1,1,1,1\n42009,0.29166666666424135,2,2,2,2\n",
     "from 2015-01-05T06:00:00 to 2015-01-05T07:00:00"},
    {"time,open,high,low,close\n42009.0,1,1,1,1\n42009.04,2,2,2,2\n", "\"42009.04\" is rounded"},
    {"{\"0\":{\"time\":1420416000000,\"open\":1,\"high\":1,\"low\":1,\"close\":1}}",
     "bars: 1, from 2015-01-05T00:00:00"},
};

START_TEST(a_rare_layout_is_read_or_its_fault_named) {
    const char *text = notations[_i][0];
    pt_bar_file file;
    pt_error err;
    pt_code rc =
        pt_test_parse_bars(&file, text, strlen(text), &(pt_bar_options){.jumps = "real"}, &err);
    pt_test_contains(rc ? err.message : file.summary, notations[_i][1]);
    pt_bar_file_free(&file);
}

void pt_test_add(TCase *tests) {
    tcase_add_loop_test(tests, an_empty_adjusted_close_hides_no_split, 0, 2);
    tcase_add_test(tests, a_split_inside_a_bar_is_undone_or_asked_about);
    tcase_add_loop_test(tests, a_stray_wick_is_read_but_traded_on_only_if_real, 0, 2);
    tcase_add_test(tests, later_bars_do_not_change_which_earlier_ones_are_read);
    tcase_add_loop_test(tests, a_rare_layout_is_read_or_its_fault_named, 0,
                        sizeof notations / sizeof *notations);
    const int count = sizeof splits / sizeof *splits;
    tcase_add_loop_test(tests, a_split_that_the_file_states_is_undone, 0, count);
    tcase_add_test(tests, a_dividend_in_shares_is_undone_but_not_one_in_cash);
    tcase_add_loop_test(tests, a_jump_that_nothing_explains_is_asked_about, 0, count - 1);
    tcase_add_loop_test(tests, a_real_crash_is_kept, 0, 2);
    tcase_add_loop_test(tests, bars_that_fill_the_weekends_are_left_out, 0, PADDINGS);
}

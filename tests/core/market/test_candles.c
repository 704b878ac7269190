#include <glob.h>

#include "base/random.h"
#include "core/market/bar_file.h"
#include "core/market/candles.h"
#include "core/market/synthetic.h"
#include "core/market/tick.h"
#include "tests/support/suite.h"
#include "tests/support/trading.h"

enum { COUNT = 3000 };

static const char *refusal(const pt_bar *bars, size_t count) {
    pt_error err;
    return pt_candles_check_tradable(bars, count, &err) ? pt_test_format("%s", err.message) : "";
}

/* From the start, and only in the last third. */
START_TEST(heikin_ashi_candles_are_refused_though_rounded) {
    pt_bar *bars = pt_test_bars(COUNT);
    ck_assert_str_eq(refusal(bars, COUNT), "");
    for (pt_bar *bar = bars + (_i ? 2000 : 1); bar < bars + COUNT; bar++) {
        bar->close = rint((bar->open + bar->high + bar->low + bar->close) / 4 * 1e5) / 1e5;
        bar->open = rint((bar[-1].open + bar[-1].close) / 2 * 1e5) / 1e5;
    }
    pt_test_contains(refusal(bars, COUNT), "the bars are Heikin-Ashi candles");
    free(bars);
}

START_TEST(renko_bricks_are_refused) {
    pt_bar bars[200] = {{.open = 100, .close = 100.5}};
    uint64_t random = 1;
    for (pt_bar *bar = bars + 1; bar < bars + 200; bar++) {
        bool turns = pt_random_below(&random, 3) == 0;
        bar->open = turns ? bar[-1].open : bar[-1].close;
        bar->close = bar->open + (turns ? -1 : 1) * (bar[-1].close - bar[-1].open);
    }
    pt_test_contains(refusal(bars, 200), "Renko bricks");
}

START_TEST(real_markets_are_tradable) {
    const char *folder = pt_test_data("markets");
    glob_t found;
    ck_assert_int_eq(glob(pt_test_format("%s/*.csv", folder), 0, NULL, &found), 0);
    for (size_t i = 0; i < found.gl_pathc; i++) {
        pt_bar_file file;
        pt_error err;
        pt_test_ok(pt_bar_file_read(&file, found.gl_pathv[i], NULL, &err) == PT_OK, &err);
        ck_assert_msg(!*refusal(file.bars, file.count), "%s", found.gl_pathv[i]);
        pt_test_ok(!pt_bar_file_check_jumps(&file, &err), &err);
        ck_assert_msg(!strstr(file.summary, "only fill the time"), "%s", found.gl_pathv[i]);
        for (size_t t = 256; t < file.count; t += 256)
            if (pt_tick_bounce(file.bars, t) > 0) ck_abort_msg("%s bounces", found.gl_pathv[i]);
        pt_bar_file_free(&file);
    }
    globfree(&found);
}

START_TEST(averaged_closes_are_refused) {
    pt_bar *bars = pt_test_bars(COUNT);
    for (pt_bar *bar = bars + 1; bar < bars + COUNT; bar++) {
        bar->close = (bar->open + bar->high + bar->low + bar->close) / 4;
        bar->open = bar[-1].close;
        bar->high = fmax(bar->high, bar->open);
        bar->low = fmin(bar->low, bar->open);
    }
    pt_test_contains(refusal(bars, COUNT), "prices are averages");
    free(bars);
}

START_TEST(stale_opens_are_refused) {
    pt_bar *bars = pt_test_bars(COUNT);
    for (pt_bar *bar = bars + COUNT - 1; bar >= bars + _i; bar--) bar->open = bar[-_i].open;
    ck_assert_str_ne(refusal(bars, COUNT), "");
    free(bars);
}

START_TEST(planted_momentum_is_tradable) {
    pt_bar *bars = pt_synthetic_bars(&(pt_synthetic){.edge = PT_EDGE_LAG, .lag = _i}, 200000);
    ck_assert_str_eq(refusal(bars, 200000), "");
    free(bars);
}

void pt_test_add(TCase *tests) {
    tcase_add_test(tests, averaged_closes_are_refused);
    tcase_add_loop_test(tests, stale_opens_are_refused, 1, 4);
    tcase_add_loop_test(tests, planted_momentum_is_tradable, 0, 2);
    tcase_add_loop_test(tests, heikin_ashi_candles_are_refused_though_rounded, 0, 2);
    tcase_add_test(tests, renko_bricks_are_refused);
    tcase_add_test(pt_test_with_data(), real_markets_are_tradable);
}

#include "base/random.h"
#include "daemon/calls/window.h"
#include "tests/daemon/fixture.h"

static void expect_rows_of(const pt_window *window, const pt_bar *bars, size_t count) {
    float *table = pt_indicators_table(bars, count);
    size_t older = (window->depth - 1) * PT_BAR_FEATURES;
    ck_assert_mem_eq(pt_window_newest(window) - older,
                     table + (count - 1) * PT_BAR_FEATURES - older,
                     window->depth * PT_BAR_FEATURES * sizeof(float));
    free(table);
}

/* Whatever the steps, revisions and retries, the rows have the bits of one pass over the bars. */
START_TEST(any_way_of_sending_bars_gives_the_same_rows) {
    static const uint32_t depths[] = {1, 2, 5, 40};
    uint64_t seed = (uint64_t)_i;
    pt_bar *bars = pt_test_bars(BAR_COUNT);
    pt_window *window = malloc(pt_window_bytes(depths[_i]));
    size_t count = depths[_i] + 20;
    pt_window_start(window, depths[_i], bars, count);
    for (int step = 0; step < 200; step++) {
        expect_rows_of(window, bars, count);
        ck_assert_int_eq(pt_window_find(window, bars[count - 3].time), -1);
        ck_assert_int_eq(pt_window_find(window, bars[count].time), -1);
        size_t from = count - 1 - pt_random_below(&seed, window->open_count);
        size_t sent = 1 + pt_random_below(&seed, step % 10 ? 4 : 60);
        ck_assert_int_eq(pt_window_find(window, bars[from].time), from);
        bars[from].close = bars[from].low + pt_random_uniform(&seed) * 1e-4;
        pt_window_extend(window, bars + from, sent);
        count = from + sent;
    }
    free(window);
    free(bars);
}

void pt_test_add(TCase *tests) {
    tcase_add_loop_test(tests, any_way_of_sending_bars_gives_the_same_rows, 0, 4);
}

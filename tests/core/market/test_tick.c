#include "base/random.h"
#include "core/market/simulator.h"
#include "core/market/tick.h"
#include "tests/support/suite.h"

enum { COUNT = 2000 };

static pt_bar bars[COUNT];

/* A random walk of a few ticks a bar, near so many ticks. */
static void walk(size_t first, size_t end, double tick, double ticks) {
    uint64_t random = 5;
    for (double close = ticks; first < end; first++) {
        double open = close;
        close += (double)pt_random_below(&random, 7) - 3 + rint((ticks - open) / 20);
        bars[first] =
            (pt_bar){.time = (int64_t)first * 60,
                     .open = open * tick,
                     .high = (fmax(open, close) + (double)pt_random_below(&random, 3)) * tick,
                     .low = (fmin(open, close) - (double)pt_random_below(&random, 3)) * tick,
                     .close = close * tick};
    }
}

/* The tick, the price in ticks, and the point. */
static const double markets[][3] = {{1e-8, 60, 1e-8},      {1e-5, 108971, 1e-5}, {0.25, 4000, 0.01},
                                    {0.01, 6955782, 0.01}, {5, 700, 1},          {10, 250, 10}};

START_TEST(stray_digits_change_neither_the_point_nor_an_assumed_spread_of_a_tick) {
    const double tick = markets[_i][0];
    walk(0, COUNT, tick, markets[_i][1]);
    for (size_t t = 0; t < COUNT; t += 37) bars[t].high += tick / 20;
    ck_assert_double_eq(pt_tick_point(bars, COUNT), markets[_i][2]);
    pt_sim sim;
    pt_error err;
    pt_test_ok(pt_sim_init(&sim, bars, COUNT, &(pt_costs)PT_COST_DEFAULTS, &err) == PT_OK, &err);
    for (size_t t = 0; t < COUNT; t++)
        if (fabs(sim.order_cost[t] / fmax(tick, 1e-4 * bars[t].open) - 1) > 1e-6)
            ck_abort_msg("bar %zu costs %g", t, sim.order_cost[t]);
    pt_sim_free(&sim);
}

START_TEST(single_precision_and_old_splits_leave_the_point) {
    walk(0, COUNT / 2, 0.01 / 28, 18564);
    walk(COUNT / 2, COUNT, 0.01, 18564);
    for (pt_bar *bar = bars; bar < bars + COUNT; bar++)
        bar->close = strtod(pt_test_format("%.6f", (float)bar->close), NULL);
    ck_assert_double_eq(pt_tick_point(bars, COUNT), 0.01);
    ck_assert_double_eq_tol(pt_tick_size(bars, COUNT / 2), 0.01 / 28, 2e-6);
}

START_TEST(a_recent_split_leaves_the_point) {
    static const size_t ages[] = {20, 70, 400, 850};
    walk(0, COUNT - ages[_i], 0.001, 185640);
    walk(COUNT - ages[_i], COUNT, 0.01, 18564);
    ck_assert_double_eq(pt_tick_point(bars, COUNT), 0.01);
}

START_TEST(a_price_that_comes_to_rest_on_a_round_number_leaves_the_point) {
    walk(0, COUNT, 0.01, 18564);
    for (pt_bar *bar = bars + COUNT - 300; bar < bars + COUNT; bar++)
        bar->open = bar->high = bar->low = bar->close = 185;
    ck_assert_double_eq(pt_tick_point(bars, COUNT), 0.01);
}

START_TEST(unrounded_prices_have_neither) {
    uint64_t random = 1;
    for (pt_bar *bar = bars; bar < bars + COUNT; bar++)
        *bar = (pt_bar){.open = 100 + pt_random_uniform(&random),
                        .high = 101 + pt_random_uniform(&random),
                        .low = 99 + pt_random_uniform(&random),
                        .close = 100 + pt_random_uniform(&random)};
    ck_assert_double_nan(pt_tick_point(bars, COUNT));
    ck_assert_double_eq(pt_tick_size(bars, COUNT), 0);
}

void pt_test_add(TCase *tests) {
    tcase_add_loop_test(tests,
                        stray_digits_change_neither_the_point_nor_an_assumed_spread_of_a_tick, 0,
                        sizeof markets / sizeof *markets);
    tcase_add_test(tests, single_precision_and_old_splits_leave_the_point);
    tcase_add_loop_test(tests, a_recent_split_leaves_the_point, 0, 4);
    tcase_add_test(tests, a_price_that_comes_to_rest_on_a_round_number_leaves_the_point);
    tcase_add_test(tests, unrounded_prices_have_neither);
}

#include "core/market/bar_file.h"
#include "core/market/check.h"
#include "core/market/synthetic.h"
#include "tests/support/suite.h"

enum { COUNT = 20000 };

static const pt_synthetic markets[] = {
    {PT_EDGE_LAG, 5, 1}, {PT_EDGE_LAG, 300, 2}, {PT_EDGE_SESSION, 0, 3}, {PT_EDGE_NONE, 0, 4}};

static double oracle(const pt_synthetic *rule, const pt_bar *bars, size_t first, size_t count) {
    pt_sim sim;
    pt_error err;
    pt_test_ok(pt_sim_init(&sim, bars, count, &(pt_costs)PT_COST_DEFAULTS, &err) == PT_OK, &err);
    double points = pt_synthetic_oracle(rule, &sim, first, count - 2);
    pt_sim_free(&sim);
    return points;
}

START_TEST(only_a_markets_own_rule_pays) {
    pt_bar *bars = pt_synthetic_bars(&markets[_i], COUNT),
           *start = pt_synthetic_bars(&markets[_i], 400);
    pt_error err;
    pt_test_ok(pt_check_bars(bars, COUNT, &err) == PT_OK, &err);
    ck_assert_mem_eq(bars, start, 400 * sizeof *bars);
    for (int rule = 0; rule < 3; rule++) {
        double per_bar = oracle(&markets[rule], bars, 0, COUNT) / COUNT;
        ck_assert_msg(rule == _i ? per_bar > 8 : per_bar < 1, "rule %d makes %g", rule, per_bar);
    }
    ck_assert_double_eq(oracle(&markets[3], bars, 0, COUNT), 0);
    free(bars);
    free(start);
}

START_TEST(the_oracle_matches_an_independent_one) {
    char *path = pt_test_data(_i ? "bars/planted_session.csv" : "bars/planted_lag.csv");
    pt_bar_file file;
    pt_error err;
    pt_test_ok(pt_bar_file_read(&file, path, NULL, &err) == PT_OK, &err);
    size_t first = pt_bars_find(file.bars, file.count, 1577836800); /* 2020 */
    double points = oracle(&markets[2 * _i], file.bars, first, file.count);
    if (_i == 0) ck_assert_double_eq_tol(points, 102695, 0.5);
    /* The session rule leaves open what to do when two bodies cancel. */
    if (_i == 1) ck_assert_double_eq_tol(points, 136575, 100);
    pt_bar_file_free(&file);
}

void pt_test_add(TCase *tests) {
    tcase_add_loop_test(tests, only_a_markets_own_rule_pays, 0, sizeof markets / sizeof *markets);
    tcase_add_loop_test(pt_test_with_data(), the_oracle_matches_an_independent_one, 0, 2);
}

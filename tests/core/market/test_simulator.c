#include "base/times.h"
#include "core/market/simulator.h"
#include "tests/support/suite.h"

#define BAR(hour, open, close, spread)                                                             \
    { (hour) * PT_HOUR, open, 200, 50, close, 0, spread, NULL }
#define assert_near(value, expected) ck_assert_double_eq_tol(value, expected, 1e-8)

static pt_sim simulate(const pt_bar *bars, size_t count, pt_costs costs) {
    pt_sim sim;
    pt_error err;
    pt_test_ok(pt_sim_init(&sim, bars, count, &costs, &err) == PT_OK, &err);
    return sim;
}

START_TEST(an_order_fills_at_the_next_open_and_pays_that_bars_spread) {
    const pt_bar bars[] = {BAR(0, 99, 100, 7), BAR(1, 105, 108, 2), BAR(2, 110, 90, 9)};
    pt_sim sim = simulate(bars, 3, (pt_costs)PT_COST_DEFAULTS);
    pt_position position = PT_POSITION_START;
    assert_near(pt_sim_step(&sim, &position, 0, PT_BUY), (110 - 105 - 2) / 105.0 * 1e4);
    pt_account account = pt_sim_account(&sim, &position, 1);
    assert_near(account.long_profit, (108 - 105 - 2) / 105.0 * 1000);
    assert_near(account.equity, 10000 + account.long_profit);
    assert_near(account.free_margin, account.equity - 10);
    ck_assert(account.balance == 10000 && account.long_lots == 1 && account.short_lots == 0);
    assert_near(pt_sim_step(&sim, &PT_POSITION_START, 0, PT_SELL), (105 - 110 - 2) / 105.0 * 1e4);
    ck_assert_double_eq(pt_sim_step(&sim, &PT_POSITION_START, 0, PT_HOLD), 0);
    pt_sim_free(&sim);
}

START_TEST(an_unknown_spread_is_the_last_known_or_one_basis_point) {
    const pt_bar bars[] = {BAR(0, 150, 100.01, 0), BAR(1, 100, 100, 30), BAR(2, 100, 100, 0)};
    pt_costs costs = PT_COST_DEFAULTS;
    costs.commission = 1;
    pt_sim sim = simulate(bars, 3, costs);
    assert_near(sim.order_cost[0], 0.015 + 0.01);
    assert_near(sim.order_cost[2], 0.3 + 0.01);
    pt_sim_free(&sim);
    costs.spread = 0;
    sim = simulate(bars, 3, costs);
    assert_near(sim.order_cost[1], 0.01);
    pt_sim_free(&sim);
}

START_TEST(each_order_pays_swap_for_each_midnight_on_either_side) {
    const pt_bar bars[] = {BAR(21, 100, 100, 0), BAR(22, 100, 100, 0), BAR(23, 100, 100, 0),
                           BAR(72, 100, 100, 0), BAR(73, 100, 100, 0)};
    pt_sim sim = simulate(bars, 5, (pt_costs){.point = 0.01, .swap = 5});
    pt_action open = _i ? PT_SELL : PT_BUY;
    pt_position position = PT_POSITION_START;
    assert_near(pt_sim_step(&sim, &position, 0, open), 0);
    assert_near(pt_sim_step(&sim, &position, 1, open), -2 * 3 * 5);
    assert_near(pt_sim_step(&sim, &position, 2, PT_CLOSE), 0);
    assert_near(position.balance, 10000 - 3);
    pt_sim_free(&sim);
}

START_TEST(a_point_is_the_largest_power_of_ten_that_divides_every_price) {
    const double cases[][2] = {{1.0897000000000001, 1e-4},
                               {1.08971, 1e-5},
                               {2500, 10},
                               {0.00000123, 1e-8},
                               {69557.82, 0.01}};
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        const pt_bar bars[] = {BAR(0, 100, 100, 0), BAR(1, 100, cases[i][0], 0)};
        ck_assert_double_eq(pt_costs_find_point(bars, 2), cases[i][1]);
    }
}

START_TEST(a_point_is_asked_for_only_where_a_cost_needs_one) {
    pt_bar bars[] = {BAR(0, 100.12345678912, 100, 0)};
    pt_sim sim = simulate(bars, 1, (pt_costs)PT_COST_DEFAULTS);
    ck_assert_double_nan(sim.costs.point);
    assert_near(sim.order_cost[0], bars[0].open * 1e-4);
    pt_sim_free(&sim);
    bars[0].spread = 3;
    pt_error err;
    ck_assert_int_eq(pt_sim_init(&sim, bars, 1, &(pt_costs)PT_COST_DEFAULTS, &err), PT_ERR_INVALID);
    pt_test_contains(err.message, "--point");
}

START_TEST(saved_costs_keep_their_worth_where_a_broker_quotes_other_digits) {
    const pt_bar three_digits[] = {BAR(0, 100.001, 100, 0)},
                 two_digits[] = {BAR(0, 100.01, 100, 0)};
    const pt_market gold = {.symbol = "XAUUSD"}, any = {0};
    pt_costs given = PT_COST_DEFAULTS;
    given.commission = 2;
    pt_sim sim = simulate(three_digits, 1,
                          (pt_costs){.point = _i ? 0.001 : NAN, .spread = 300, .commission = 70});
    json_t *saved = pt_costs_to_json(&sim.costs);
    pt_costs costs = pt_costs_inherit(&given, saved, &gold, two_digits, 1);
    ck_assert_double_eq(costs.point, (_i ? 0.001 : 0.01)); /* A point that the user chose stays. */
    assert_near(costs.spread * costs.point, 0.3);
    ck_assert_double_eq(costs.commission, 2);
    ck_assert_double_eq(pt_costs_inherit(&given, saved, &any, two_digits, 1).spread, 300);
    json_decref(saved);
    pt_sim_free(&sim);
}

void pt_test_add(TCase *tests) {
    tcase_add_test(tests, an_order_fills_at_the_next_open_and_pays_that_bars_spread);
    tcase_add_test(tests, an_unknown_spread_is_the_last_known_or_one_basis_point);
    tcase_add_loop_test(tests, each_order_pays_swap_for_each_midnight_on_either_side, 0, 2);
    tcase_add_test(tests, a_point_is_the_largest_power_of_ten_that_divides_every_price);
    tcase_add_test(tests, a_point_is_asked_for_only_where_a_cost_needs_one);
    tcase_add_loop_test(tests, saved_costs_keep_their_worth_where_a_broker_quotes_other_digits, 0,
                        2);
}

#include "base/random.h"
#include "core/backtest/calibration.h"
#include "core/backtest/figure.h"
#include "core/market/synthetic.h"
#include "tests/support/suite.h"

#define assert_near(value, expected) ck_assert_double_eq_tol(value, expected, 1e-6)

/* Each letter of b, s, c and h is a decision, which is filled at the open in its place. */
static pt_statistics trade(const char *actions, const double *opens, double spread,
                           double *reward_bp) {
    size_t steps = strlen(actions);
    pt_bar bars[16] = {0};
    for (size_t i = 0; i <= steps; i++)
        bars[i + 1] =
            (pt_bar){.open = opens[i], .high = opens[i], .low = opens[i], .close = opens[i]};
    pt_costs costs = {.point = 0.01};
    snprintf(costs.spread, sizeof costs.spread, "%g", spread);
    pt_sim sim;
    pt_ledger ledger;
    pt_error err;
    ck_assert(!pt_sim_init(&sim, bars, steps + 2, &costs, &err));
    ck_assert(!pt_ledger_init(&ledger, &sim, 0, steps, &err));
    pt_position position = PT_POSITION_START;
    *reward_bp = 0;
    for (size_t t = 0; t < steps; t++) {
        pt_action action = (pt_action)strcspn("bsch", (char[]){actions[t], '\0'});
        pt_ledger_step(&ledger, action);
        *reward_bp += pt_sim_step(&sim, &position, t, action);
    }
    pt_ledger_finish(&ledger);
    pt_statistics statistics = pt_statistics_of(&ledger);
    pt_ledger_free(&ledger);
    pt_sim_free(&sim);
    return statistics;
}

START_TEST(a_gain_smaller_than_the_spread_is_a_loss_everywhere) {
    double reward_bp;
    pt_statistics s = trade("bc", (double[]){100, 100.15, 300}, 20, &reward_bp);
    assert_near(reward_bp, -5);
    assert_near(s.net_bp, -5);
    assert_near(s.net_points, -5);
    assert_near(s.net_profit, -0.5);
    assert_near(s.cost_points, 20);
    assert_near(s.break_even_points, 15);
    ck_assert(s.orders == 1 && s.win_rate == 0 && s.profit_factor == 0 && s.recovery_factor < 0);
    pt_test_contains(pt_statistics_verdict(&s), "made no money");
}

START_TEST(a_fall_from_the_very_start_is_a_drawdown) {
    double reward_bp;
    pt_statistics s = trade("sh", (double[]){10, 60, 8}, 0, &reward_bp);
    assert_near(s.drawdown, 5000);
    assert_near(s.drawdown_share, 0.5);
    assert_near(s.net_profit, 200); /* It is closed at the end. */
    assert_near(s.recovery_factor, 0.04);
    ck_assert_double_nan(s.profit_factor);
    pt_test_contains(pt_statistics_verdict(&s), "too few orders");
}

START_TEST(drawdown_is_taken_at_each_bars_worst_price) {
    const pt_bar bars[] = {{.open = 100, .high = 100, .low = 100, .close = 100},
                           {.open = 100, .high = 103, .low = 75, .close = 80},
                           {.open = 101, .high = 150, .low = 10, .close = 101}};
    pt_sim sim;
    pt_ledger ledger;
    pt_error err;
    ck_assert(!pt_sim_init(&sim, bars, 3, &(pt_costs){.point = 1, .spread = "0"}, &err) &&
              !pt_ledger_init(&ledger, &sim, 0, 1, &err));
    pt_ledger_step(&ledger, _i ? PT_SELL : PT_BUY);
    pt_ledger_finish(&ledger);
    assert_near(pt_statistics_of(&ledger).drawdown, (_i ? 30 : 250));
    assert_near(pt_statistics_of(&ledger).drawdown_share, (_i ? 0.003 : 0.025));
    pt_ledger_free(&ledger);
    pt_sim_free(&sim);
}

START_TEST(orders_that_close_together_count_one_by_one) {
    double reward_bp;
    pt_statistics s = trade("bbscs", (double[]){100, 125, 1, 120, 200, 190}, 0, &reward_bp);
    ck_assert_uint_eq(s.orders, 3); /* Selling while long does nothing. */
    assert_near(s.net_points, 2000 - 500 + 1000);
    assert_near(s.profit_factor, (200.0 + 50) / 40);
    assert_near(s.win_rate, 2.0 / 3);
    assert_near(reward_bp, s.net_bp);
}

START_TEST(what_is_undefined_is_null) {
    double reward_bp;
    pt_statistics s = trade("hc", (double[]){1, 2, 3}, 5, &reward_bp);
    json_t *object = pt_statistics_to_json(&s);
    ck_assert(json_is_null(json_object_get(object, "profit_factor")) &&
              json_is_null(json_object_get(object, "recovery_factor")) &&
              json_is_integer(json_object_get(object, "orders")));
    pt_test_contains(pt_statistics_verdict(&s), "no orders");
    json_decref(object);
}

START_TEST(random_trading_passes_for_skill_as_rarely_as_claimed) {
    enum { TRIALS = 1000, STEPS = 500 };
    size_t lucky = 0;
    for (uint64_t trial = 0, random = 7; trial < TRIALS; trial++) {
        pt_bar *bars = pt_synthetic_bars(&(pt_synthetic){.seed = trial}, STEPS + 2);
        pt_sim sim;
        pt_ledger ledger;
        pt_error err;
        ck_assert(
            !pt_sim_init(&sim, bars, STEPS + 2, &(pt_costs){.point = 1e-5, .spread = "0"}, &err) &&
            !pt_ledger_init(&ledger, &sim, 0, STEPS, &err));
        for (size_t t = 0; t < STEPS; t++)
            pt_ledger_step(&ledger, (pt_action)pt_random_below(&random, PT_ACTIONS));
        pt_ledger_finish(&ledger);
        lucky += pt_statistics_of(&ledger).chance < 0.05;
        pt_ledger_free(&ledger);
        pt_sim_free(&sim);
        free(bars);
    }
    ck_assert_msg(lucky >= 30 && lucky <= 70, "%zu of %d", lucky, TRIALS);
}

START_TEST(the_true_quantiles_of_a_uniform_outcome_are_calibrated) {
    enum { COUNT = 1000 };
    float quantiles[PT_LEVELS];
    pt_calibration_quantiles(quantiles, (float[]){0.1f, 0.3f, 0.9f}, (float[]){1, 2, 8}, 3);
    const double interpolated[] = {1, 1, 1.75, 4, 6.5, 8, 8};
    for (size_t i = 0; i < PT_LEVELS; i++) assert_near(quantiles[i], interpolated[i]);

    pt_calibration_quantiles(quantiles, (float[]){0, 1}, (float[]){0, 1}, 2);
    pt_calibration calibration = {0};
    double outcomes[COUNT], loss = 0;
    for (size_t i = 0; i < COUNT; i++)
        pt_calibration_add(&calibration, quantiles, outcomes[i] = 1 - ((double)i + 0.5) / COUNT);
    for (size_t i = 0; i < PT_LEVELS; i++) {
        assert_near(calibration.coverage[i], pt_calibration_levels[i]);
        loss += pt_calibration_levels[i] * (1 - pt_calibration_levels[i]) / 2 / PT_LEVELS;
    }
    assert_near(calibration.pinball_bp, loss);
    assert_near(pt_calibration_constant(outcomes, COUNT), loss);
}

void pt_test_add(TCase *tests) {
    tcase_add_test(tests, a_gain_smaller_than_the_spread_is_a_loss_everywhere);
    tcase_add_test(tests, a_fall_from_the_very_start_is_a_drawdown);
    tcase_add_loop_test(tests, drawdown_is_taken_at_each_bars_worst_price, 0, 2);
    tcase_add_test(tests, orders_that_close_together_count_one_by_one);
    tcase_add_test(tests, what_is_undefined_is_null);
    tcase_add_test(tests, random_trading_passes_for_skill_as_rarely_as_claimed);
    tcase_add_test(tests, the_true_quantiles_of_a_uniform_outcome_are_calibrated);
}

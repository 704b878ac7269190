#include "base/random.h"
#include "base/times.h"
#include "core/market/simulator.h"
#include "tests/support/suite.h"
#include "tests/support/trading.h"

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
    pt_costs costs = {.point = NAN, .commission = "1"};
    pt_sim sim = simulate(bars, 3, costs);
    assert_near(sim.order_cost[0], 0.015 + 0.01);
    assert_near(sim.order_cost[2], 0.3 + 0.01);
    pt_sim_free(&sim);
    costs.spread[0] = '0';
    sim = simulate(bars, 3, costs);
    assert_near(sim.order_cost[1], 0.01);
    pt_sim_free(&sim);
}

START_TEST(each_order_pays_swap_for_each_midnight_on_either_side) {
    const pt_bar bars[] = {BAR(21, 100, 100, 0), BAR(22, 100, 100, 0), BAR(23, 100, 100, 0),
                           BAR(72, 100, 100, 0), BAR(73, 100, 100, 0)};
    pt_sim sim = simulate(bars, 5, (pt_costs){.point = 0.01, .spread = "0", .swap = "5"});
    pt_action open = _i ? PT_SELL : PT_BUY;
    pt_position position = PT_POSITION_START;
    assert_near(pt_sim_step(&sim, &position, 0, open), 0);
    assert_near(pt_sim_step(&sim, &position, 1, open), -2 * 3 * 5);
    assert_near(pt_sim_step(&sim, &position, 2, PT_CLOSE), 0);
    assert_near(position.balance, 10000 - 3);
    pt_sim_free(&sim);
}

/* Each opens at 100 and closes two nights later at 110; the results are in points of 0.01. */
static const struct {
    pt_costs costs;
    double long_cost, short_cost, order_cost;
} charges[] = {
    {{.spread = "2bp", .commission = "0.1%"}, 12, 12, 12},
    {{.spread = "0", .fee = "0.1%"}, 10 + 11, 10 + 11, 20},
    {{.spread = "0", .fee = "-1bp", .slippage = "3"}, 6 - 2.1, 6 - 2.1, 4},
    {{.spread = "0", .commission = "-0.25pt"}, -0.25, -0.25, -0.25},
    {{.spread = "0", .swap = "7", .swap_short = "-2"}, 14, -4, 0},
    {{.spread = "0", .swap_long = "0.01 %"}, 1.05 + 1.2, 0, 0},
};

START_TEST(costs_are_paid_by_order_fill_and_night) {
    const pt_bar bars[] = {BAR(0, 90, 90, 9), BAR(1, 100, 105, 9), BAR(24, 120, 120, 9),
                           BAR(48, 110, 90, 9)};
    pt_costs costs = charges[_i].costs;
    costs.point = 0.01;
    pt_sim sim = simulate(bars, 4, costs);
    assert_near(sim.order_cost[1], charges[_i].order_cost / 100);
    for (pt_action open = PT_BUY; open <= PT_SELL; open++) {
        pt_position position = PT_POSITION_START;
        pt_sim_fill(&sim, &position, 0, open);
        pt_sim_fill(&sim, &position, 2, PT_CLOSE);
        assert_near(
            (position.balance - PT_SIM_BALANCE) * 10,
            (open == PT_BUY ? 1000 - charges[_i].long_cost : -1000 - charges[_i].short_cost));
    }
    pt_sim_free(&sim);
}

START_TEST(costs_are_stated_in_words) {
    const pt_bar bars[] = {BAR(0, 100, 100, 0), BAR(1, 100, 100, 0)};
    pt_sim sim = simulate(bars, 2, (pt_costs){.point = 0.01, .fee = "0.1%", .swap_short = "-1"});
    char text[512] = "";
    FILE *out = fmemopen(text, sizeof text, "w");
    pt_sim_describe_costs(out, &sim, 0, 1);
    fclose(out);
    pt_test_contains(text, "an assumed spread of 1 basis point or one tick");
    pt_test_contains(text,
                     ", a fee of 0.1% at each fill: 21.00 basis points in all, on average. "
                     "A night costs 0 points long and -1 point short in swap. A point is 0.01.");
    pt_sim_free(&sim);
}

static const struct {
    pt_costs costs;
    const char *question;
} doubtful[] = {
    {{.commission = "0.001"},
     "--commission 0.001 is in points, and so next to nothing; which unit is meant? Write 0.1% "
     "for"},
    {{.fee = "0.075"}, "Write 0.075% for per cent"},
    {{.spread = "0.0002"}, "--spread 0.0002 is in points"},
    {{.swap_long = "-0.01"}, "--swap-long -0.01 is in points"},
    {{.slippage = "2 pips"}, "--slippage: \"2 pips\" is not a cost"},
    {{.fee = "nan"}, "is not a cost"},
    {{.fee = "100%"}, "is not a cost"},
    {{.spread = "2"}, "--spread is 2 points of 1e-06, the prices' last digit"},
};

START_TEST(a_cost_in_doubt_is_asked_about) {
    const pt_bar bars[] = {BAR(0, 100.123457, 100.234561, 0)};
    pt_costs costs = doubtful[_i].costs;
    costs.point = NAN;
    pt_sim sim;
    pt_error err;
    ck_assert_int_ne(pt_sim_init(&sim, bars, 1, &costs, &err), PT_OK);
    pt_test_contains(err.message, doubtful[_i].question);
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
    const pt_bar three_digits[] = {BAR(0, 100.001, 100, 0)};
    const pt_market gold = {.symbol = "XAUUSD"}, any = {0};
    pt_costs given = {.point = NAN, .commission = "2"};
    pt_sim sim = simulate(three_digits, 1,
                          (pt_costs){.point = _i ? 0.001 : NAN,
                                     .spread = "300",
                                     .commission = "70",
                                     .fee = "0.1%",
                                     .swap_long = "-0.2pt"});
    json_t *saved = pt_costs_to_json(&sim.costs);
    pt_costs costs = pt_costs_inherit(&given, saved, &gold, 0.01);
    ck_assert_double_eq(costs.point, (_i ? 0.001 : 0.01)); /* A point that the user chose stays. */
    assert_near(pt_cost_of(costs.spread).points * costs.point, 0.3);
    assert_near(pt_cost_of(costs.swap_long).points * costs.point, -0.0002);
    ck_assert(!strcmp(costs.commission, "2") && !strcmp(costs.fee, "0.1%") && !*costs.swap_short);
    ck_assert_int_eq(pt_costs_check(&costs, &(pt_error){0}), PT_OK);
    strcpy(given.swap, "1"); /* It is for both sides, whatever was saved. */
    costs = pt_costs_inherit(&given, saved, &any, 0.01);
    ck_assert(pt_cost_of(costs.spread).points == 300 && !*costs.swap_long);
    json_decref(saved);
    pt_sim_free(&sim);
}

enum { ON_THE_TICK_WITH_A_SMALL_SPREAD, MID_PRINTS, SUB_PENNY, BOUNCES };

/* Trades at a bid of 3.00 or an ask of 3.05. */
START_TEST(an_order_costs_at_least_the_bounce) {
    enum { COUNT = 2000 };
    pt_bar *bars = pt_test_bars(COUNT);
    uint64_t random = 1;
    double open = 3;
    for (pt_bar *bar = bars; bar < bars + COUNT; open = bar++->close) {
        double close = 3 + 0.05 * (double)pt_random_below(&random, 2);
        bool stray = pt_random_uniform(&random) < 0.15;
        if (stray && _i == MID_PRINTS) close = 3.025;
        if (stray && _i == SUB_PENNY) close += 0.001 * (double)pt_random_below(&random, 21) - 0.01;
        *bar = (pt_bar){bar->time,         open,  fmax(open, close),
                        fmin(open, close), close, .spread = _i == ON_THE_TICK_WITH_A_SMALL_SPREAD};
    }
    pt_sim sim;
    pt_error err;
    pt_test_ok(!pt_sim_init(&sim, bars, COUNT, &(pt_costs){.point = 0.01}, &err), &err);
    for (size_t t = 0; t < COUNT; t += 100) ck_assert_double_eq_tol(sim.order_cost[t], 0.07, 0.02);
    pt_sim_free(&sim);
    free(bars);
}

void pt_test_add(TCase *tests) {
    tcase_add_loop_test(tests, an_order_costs_at_least_the_bounce, 0, BOUNCES);
    tcase_add_test(tests, an_order_fills_at_the_next_open_and_pays_that_bars_spread);
    tcase_add_test(tests, an_unknown_spread_is_the_last_known_or_one_basis_point);
    tcase_add_loop_test(tests, each_order_pays_swap_for_each_midnight_on_either_side, 0, 2);
    tcase_add_loop_test(tests, costs_are_paid_by_order_fill_and_night, 0,
                        sizeof charges / sizeof *charges);
    tcase_add_test(tests, costs_are_stated_in_words);
    tcase_add_loop_test(tests, a_cost_in_doubt_is_asked_about, 0,
                        sizeof doubtful / sizeof *doubtful);
    tcase_add_test(tests, a_point_is_asked_for_only_where_a_cost_needs_one);
    tcase_add_loop_test(tests, saved_costs_keep_their_worth_where_a_broker_quotes_other_digits, 0,
                        2);
}

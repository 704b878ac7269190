#include "core/forecast/policy.h"
#include "tests/support/suite.h"

static const struct {
    double long_lots, short_lots, free_margin; /* An order is 0.1 lots, and three are allowed. */
    bool out_of_range;
    float expected[PT_ACTIONS]; /* min_edge is 1. */
    pt_action action;
    const char *allowed;
} cases[] = {
    {0, 0, 1, false, {3, 2, 9, 0}, PT_BUY, "bs-h"},
    {0, 0, 1, false, {1, 1, 0, 0}, PT_HOLD, "bs-h"},
    {0, 0, 1, false, {2, 2, 0, 0}, PT_SELL, "bs-h"},
    {0, 0, 0, false, {9, 9, 0, 0}, PT_HOLD, "---h"},
    {0, 0, 1, true, {9, 9, 0, 0}, PT_HOLD, "---h"},
    {0.1, 0, 1, true, {9, 9, 0.5f, 0}, PT_CLOSE, "--ch"},
    {0.1, 0, 1, false, {2, 9, 1, 0}, PT_CLOSE, "b-ch"},
    {0.1, 0, 1, false, {0, 0, 1, 1}, PT_HOLD, "b-ch"},
    {0.20000001, 0, 1, false, {9, 0, 0, 0}, PT_BUY, "b-ch"},
    {0.21, 0, 1, false, {9, 0, 0, 0}, PT_HOLD, "--ch"},
    {0, 0.2, 1, false, {9, 5, 0, 0}, PT_SELL, "-sch"},
    {0, 0.3, 1, false, {9, 5, 0, 0}, PT_HOLD, "--ch"},
    {0.1, 0.1, 1, false, {9, 9, 0, -1}, PT_CLOSE, "--ch"},
};

START_TEST(chooses_the_best_allowed_action) {
    const pt_market market = {.max_orders = 3, .min_edge_bp = 1};
    const pt_account account = {.free_margin = cases[_i].free_margin,
                                .order_lots = 0.1,
                                .long_lots = cases[_i].long_lots,
                                .short_lots = cases[_i].short_lots};
    pt_choice choice =
        pt_policy_choose(&market, &account, cases[_i].out_of_range, cases[_i].expected);
    ck_assert_int_eq(choice.action, cases[_i].action);
    for (int i = 0; i < PT_ACTIONS; i++)
        ck_assert_int_eq(choice.allowed[i], cases[_i].allowed[i] != '-');
}

START_TEST(without_an_edge_what_is_open_is_closed) {
    const pt_market market = {.max_orders = 3, .min_edge_bp = PT_NEVER_TRADE_BP};
    const pt_account account = {
        .free_margin = 1, .order_lots = 0.1, .long_lots = _i == 1, .short_lots = _i == 2};
    const pt_choice choice = pt_policy_choose(&market, &account, false, (float[]){9, 9, -5, 5});
    ck_assert_int_eq(choice.action, _i ? PT_CLOSE : PT_HOLD);
}

void pt_test_add(TCase *tests) {
    tcase_add_loop_test(tests, without_an_edge_what_is_open_is_closed, 0, 3);
    tcase_add_loop_test(tests, chooses_the_best_allowed_action, 0, sizeof cases / sizeof *cases);
}

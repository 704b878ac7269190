/* What the Expert Advisor makes of a decision at the broker. */
#include "tests/client/mql5/expert.h"

START_TEST(opens_up_to_the_limit_and_closes_oldest_first) {
    dealer.netting = _i & 1;
    use_model(_i & 2 ? "sells" : "buys");
    for (int i = 0; i < 5; i++) next_bar();
    assert_lots(_i & 2 ? -0.3 : 0.3);
    ck_assert_uint_eq(dealer.positions.size(), dealer.netting ? 1 : 3);
    if (dealer.netting) ck_assert_double_eq(dealer.positions[0].stop, dealer.requests[0].sl);
    open_bar();
    use_model("closes");
    tick(0);
    ck_assert(dealer.positions.empty());
    assert_requests(dealer.netting ? 4 : 6);
    for (size_t i = 3; i < dealer.requests.size(); i++)
        ck_assert_uint_eq(dealer.requests[i].position, i - 2);
    assert_no_alert();
}

START_TEST(acts_once_in_a_bar) {
    if (_i == 3) dealer.script = {{TRADE_RETCODE_TIMEOUT, 1, 600000}}; /* No deal to go by yet. */
    tick(0);
    if (_i == 1) reinit();
    if (_i == 2) terminal.globals_on_disk.clear(); /* Another machine. */
    if (_i >= 2) crash();
    tick(1);
    OnTimer();
    assert_requests(1);
    if (_i) assert_shown("acted on already");
    tick(600);
    next_bar();
    assert_lots(0.2);
}

START_TEST(leaves_other_positions_alone_when_hedging) {
    trade_by_hand(ORDER_TYPE_SELL, 1);
    use_model("flips");
    tick(0);
    assert_lots(-0.9);
    next_bar();
    assert_lots(-1);
    ck_assert_uint_eq(dealer.positions.size(), 1);
    assert_requests(2);
}

/* The other lots came before ours, or after. */
START_TEST(stands_back_from_a_shared_netting_position) {
    dealer.netting = true;
    use_model("flips");
    if (_i) tick(0);
    trade_by_hand(ORDER_TYPE_BUY, 1);
    dealer.positions[0].magic = InpMagic;
    for (int i = 0; i < 3; i++) next_bar();
    assert_alert("lots of others");
    assert_requests(_i);
}

START_TEST(a_netting_position_stays_ours_when_reduced_or_rolled_over) {
    dealer.netting = true;
    buy_then_turn_to_closing(2);
    trade_by_hand(ORDER_TYPE_SELL, 0.05);
    trade_by_hand(ORDER_TYPE_SELL, 0.1, DEAL_REASON_ROLLOVER);
    trade_by_hand(ORDER_TYPE_BUY, 0.1, DEAL_REASON_ROLLOVER);
    tick(0);
    ck_assert(dealer.positions.empty());
}

START_TEST(a_hedging_position_stays_ours_when_reduced) {
    buy_then_turn_to_closing(1);
    trade_by_hand(ORDER_TYPE_SELL, 0.05, DEAL_REASON_CLIENT, dealer.positions.at(0).ticket);
    if (_i) dealer.deals.back().entry = DEAL_ENTRY_OUT_BY;
    tick(0);
    ck_assert(dealer.positions.empty());
}

/* The position may show a deal before the history does. */
START_TEST(lots_that_no_deal_of_ours_explains_are_not_closed) {
    dealer.netting = true;
    buy_then_turn_to_closing(1);
    trade_by_hand(ORDER_TYPE_BUY, 1);
    dealer.deals.pop_back();
    tick(0);
    assert_requests(0);
}

START_TEST(lots_round_down_to_the_step) {
    static const double cases[][3] = {
        {0.29, 0.01, 0.29}, {0.37, 0.1, 0.3}, {0.6, 0.25, 0.5}, {500, 1, 5}, {0.09, 0.1, 0}};
    InpLots = cases[_i][0];
    dealer.least_lots = dealer.step = cases[_i][1];
    dealer.most_lots = 5;
    reinit();
    tick(0);
    assert_lots(cases[_i][2]);
    if (cases[_i][2] == 0) assert_alert("below the minimum");
}

START_TEST(a_position_above_the_largest_order_closes_in_parts) {
    dealer.netting = true;
    dealer.most_lots = 0.12;
    buy_then_turn_to_closing(3);
    tick(0);
    assert_lots(0);
    assert_requests(3);
}

START_TEST(picks_a_filling_that_the_symbol_allows) {
    static const long cases[][2] = {{SYMBOL_TRADE_EXECUTION_MARKET, SYMBOL_FILLING_FOK},
                                    {SYMBOL_TRADE_EXECUTION_MARKET, SYMBOL_FILLING_IOC},
                                    {SYMBOL_TRADE_EXECUTION_INSTANT, 0},
                                    {SYMBOL_TRADE_EXECUTION_EXCHANGE, 0}};
    use_model("flips");
    for (const auto &row : cases) {
        dealer.execution = row[0];
        dealer.fillings = row[1];
        next_bar();
        assert_lots(0.1);
        next_bar();
        assert_lots(0);
    }
}

START_TEST(every_order_has_a_wide_stop) {
    double range = 0;
    for (int i = 1; i <= 100; i++)
        range += (terminal.rates[FIRST_BAR - i].high - terminal.rates[FIRST_BAR - i].low) / 100;
    dealer.tick = 25e-5;
    dealer.stops_level = _i & 1 ? 10000 : 0;
    use_model(_i & 2 ? "sells" : "buys");
    tick(0);
    double stop = dealer.positions.at(0).stop;
    ck_assert_double_eq(dealer.requests[0].sl, stop);
    ck_assert_double_eq_tol(_i & 2 ? stop - dealer.ask : dealer.bid - stop,
                            _i & 1 ? 0.2 : 20 * range, dealer.tick);
}

START_TEST(a_lost_stop_is_put_back) {
    dealer.drops_stops = true;
    dealer.script = {{TRADE_RETCODE_DONE, 1}, {TRADE_RETCODE_REJECT}};
    tick(0);
    assert_alert("has no stop");
    tick(5);
    ck_assert_double_eq(dealer.positions.at(0).stop, dealer.requests[0].sl);
    tick(5);
    assert_requests(3);
}

START_TEST(brakes_stop_new_orders_but_not_a_close) {
    static const char *const causes[] = {"late in the bar", "the spread is", "loss is 2.0%",
                                         "loss is"};
    auto brake = [&] {
        if (_i == 0) terminal.last_tick += 361;
        if (_i == 1) dealer.ask = dealer.bid * 1.00031;
        if (_i == 3) quote(dealer.positions.at(0).price - 0.021);
    };
    tick(0);
    if (_i == 2) { /* A deposit does not hide it. */
        dealer.deals.push_back(
            {TimeCurrent(), "XAUUSD", DEAL_TYPE_SELL, DEAL_ENTRY_OUT, 0, 0, 99, -240});
        dealer.deals.push_back(
            {TimeCurrent(), "", DEAL_TYPE_BALANCE, DEAL_ENTRY_IN, 0, 0, 0, 2000});
        dealer.balance += 2000 - 240;
    }
    open_bar();
    if (_i == 2) quote(dealer.positions[0].price + 0.01); /* Nor does an open profit. */
    brake();
    tick(0);
    assert_shown(causes[_i]);
    assert_lots(0.1);
    open_bar();
    use_model("closes");
    brake();
    tick(0);
    assert_lots(0);
}

START_TEST(yesterdays_loss_does_not_count) {
    dealer.deals.push_back({TimeCurrent() / 86400 * 86400 - 1, _Symbol, DEAL_TYPE_SELL,
                            DEAL_ENTRY_OUT, 0, 0, 99, -900});
    tick(0);
    assert_lots(0.1);
}

START_TEST(a_bar_grows_late_without_ticks_too) {
    network.on_read = [](std::vector<uchar> &body) { Sleep(is_decision(body) ? 361000 : 0); };
    tick(0);
    assert_shown("late in the bar");
}

/* The computer slept during the call, and the terminal has yet to notice. */
START_TEST(nothing_is_done_once_the_bar_is_over) {
    InpLatePercent = 1000;
    buy_then_turn_to_closing(1);
    if (_i) use_model("buys");
    network.on_read = [](std::vector<uchar> &body) { Sleep(is_decision(body) ? 3600000 : 0); };
    tick(0);
    assert_requests(0);
    assert_alert("the bar was over");
}

START_TEST(one_trouble_does_not_hide_another) {
    buy_then_turn_to_closing(1);
    dealer.script.assign(9, {TRADE_RETCODE_REJECT});
    tick(0);
    assert_alert("will be tried again");
    dealer.positions.at(0).stop = 0;
    tick(5);
    assert_alert("has no stop");
    tick(5);
    assert_no_alert();
}

/* A global variable's name has 63 characters at most. */
START_TEST(it_never_opens_what_it_could_not_close) {
    InpMagic = 2000000000;
    _Symbol.resize(28 + _i, '.');
    use_model("flips");
    tick(0);
    next_bar();
    assert_lots(0);
    assert_requests(_i ? 0 : 2);
}

START_TEST(only_a_requote_is_sent_again) {
    const Reply requote = {TRADE_RETCODE_REQUOTE};
    const struct {
        std::deque<Reply> script;
        size_t requests;
        double lots;
        const char *alert;
    } cases[] = {
        {{requote, {TRADE_RETCODE_PRICE_OFF}}, 3, 0.1, nullptr},
        {{requote, requote, requote, requote}, 4, 0, "10004"},
        {{{TRADE_RETCODE_REJECT}}, 1, 0, "10006"},
        {{{TRADE_RETCODE_DONE_PARTIAL, 0.4}}, 1, 0.04, nullptr},
        {{{TRADE_RETCODE_PLACED, 1, 900}}, 1, 0.1, nullptr},
        {{{TRADE_RETCODE_TIMEOUT, 1, 900}}, 1, 0.1, nullptr},
        {{{TRADE_RETCODE_TIMEOUT}}, 1, 0, "no fill was seen"},
        {{{TRADE_RETCODE_DONE}}, 1, 0, "no fill was seen"},
    };
    dealer.script = cases[_i].script;
    tick(0);
    assert_lots(cases[_i].lots);
    tick(10);
    assert_requests(cases[_i].requests);
    if (cases[_i].alert) assert_alert(cases[_i].alert);
    assert_no_alert();
}

START_TEST(no_order_is_added_to_one_at_work) {
    dealer.script = {{TRADE_RETCODE_PLACED, 1, 5000000}};
    tick(0);
    next_bar();
    assert_shown("still working");
    assert_requests(1);
}

START_TEST(a_rejected_close_is_retried_even_after_a_crash) {
    buy_then_turn_to_closing(1);
    dealer.script = {
        {TRADE_RETCODE_MARKET_CLOSED}, {TRADE_RETCODE_REQUOTE}, {TRADE_RETCODE_DONE_PARTIAL, 0.5}};
    tick(0);
    tick(1);
    assert_requests(1);
    tick(4);
    assert_requests(2);
    assert_alert("will be tried again");
    crash();
    network.allow_listed = false;
    tick(1);
    assert_lots(0);
    ck_assert_double_eq(dealer.requests.back().volume, 0.05);
}

START_TEST(a_slow_close_is_not_doubled) {
    dealer.netting = true;
    buy_then_turn_to_closing(1);
    dealer.script = {{TRADE_RETCODE_PLACED, 1, 20000}};
    for (int i = 0; i < 6; i++) tick(5);
    assert_requests(1);
    assert_lots(0);
}

START_TEST(a_newer_decision_replaces_an_owed_close) {
    buy_then_turn_to_closing(1);
    dealer.script = {{TRADE_RETCODE_REJECT}};
    tick(0);
    open_bar();
    use_model("sells"); /* It holds while something is long. */
    tick(0);
    tick(10);
    assert_lots(0.1);
}

void pt_test_add(TCase *tests) {
    tcase_add_checked_fixture(tests, attach, detach);
    tcase_add_loop_test(tests, opens_up_to_the_limit_and_closes_oldest_first, 0, 4);
    tcase_add_loop_test(tests, acts_once_in_a_bar, 0, 4);
    tcase_add_test(tests, leaves_other_positions_alone_when_hedging);
    tcase_add_loop_test(tests, stands_back_from_a_shared_netting_position, 0, 2);
    tcase_add_test(tests, a_netting_position_stays_ours_when_reduced_or_rolled_over);
    tcase_add_loop_test(tests, a_hedging_position_stays_ours_when_reduced, 0, 2);
    tcase_add_test(tests, lots_that_no_deal_of_ours_explains_are_not_closed);
    tcase_add_loop_test(tests, lots_round_down_to_the_step, 0, 5);
    tcase_add_test(tests, a_position_above_the_largest_order_closes_in_parts);
    tcase_add_test(tests, picks_a_filling_that_the_symbol_allows);
    tcase_add_loop_test(tests, every_order_has_a_wide_stop, 0, 4);
    tcase_add_test(tests, a_lost_stop_is_put_back);
    tcase_add_loop_test(tests, brakes_stop_new_orders_but_not_a_close, 0, 4);
    tcase_add_test(tests, yesterdays_loss_does_not_count);
    tcase_add_test(tests, a_bar_grows_late_without_ticks_too);
    tcase_add_loop_test(tests, nothing_is_done_once_the_bar_is_over, 0, 2);
    tcase_add_test(tests, one_trouble_does_not_hide_another);
    tcase_add_loop_test(tests, it_never_opens_what_it_could_not_close, 0, 2);
    tcase_add_loop_test(tests, only_a_requote_is_sent_again, 0, 8);
    tcase_add_test(tests, no_order_is_added_to_one_at_work);
    tcase_add_test(tests, a_rejected_close_is_retried_even_after_a_crash);
    tcase_add_test(tests, a_slow_close_is_not_doubled);
    tcase_add_test(tests, a_newer_decision_replaces_an_owed_close);
}

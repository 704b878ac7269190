/* The rules that differ between brokers and accounts: sessions, FIFO, netting, exchanges, alerts.
 */
#include "tests/client/mql5/expert.h"

static void pass(int seconds) {
    for (int i = 0; i < seconds; i++) tick(1);
}

static ENUM_DAY_OF_WEEK weekday(datetime time) { return (ENUM_DAY_OF_WEEK)gmtime(&time)->tm_wday; }

START_TEST(an_entry_waits_for_the_market_to_open) {
    const datetime opens = TimeCurrent() + 120;
    dealer.closed_until = opens;
    if (_i == 1) dealer.sessions = {{weekday(opens), opens % 86400, 86400}};
    tick(0);
    assert_shown("waiting, since the market is closed");
    pass(60);
    if (_i == 2) crash();
    if (_i == 3) reinit();
    pass(59);
    assert_lots(0);
    ck_assert_uint_le(dealer.requests.size(), _i == 1 ? 0 : 9);
    pass(200);
    assert_lots(0.1);
    assert_shown("buy; filled");
    crash();
    pass(5);
    assert_lots(0.1);
    assert_no_alert();
}

START_TEST(a_session_may_have_begun_the_day_before) {
    const datetime now = TimeCurrent(), seconds = now % 86400;
    dealer.sessions = {{weekday(now - 86400), 80000, 86400 + seconds + 60},
                       {weekday(now), seconds + 3000, 86400}};
    tick(0);
    assert_lots(0.1);
}

START_TEST(an_entry_waits_for_the_spread_to_narrow) {
    dealer.ask = dealer.bid * 1.001;
    pass(60);
    assert_shown("waiting, since the spread is 10.0 bp");
    assert_requests(0);
    quote(dealer.bid);
    pass(60);
    assert_lots(0.1);
    assert_requests(1);
}

START_TEST(an_entry_waits_no_longer_than_the_late_limit) {
    if (_i)
        dealer.closed_until = TimeCurrent() + 365;
    else
        dealer.ask = dealer.bid * 1.001;
    pass(365);
    quote(dealer.bid);
    pass(60);
    assert_lots(0);
    assert_shown("late in the bar");
    if (_i) assert_alert("the market is closed");
    assert_no_alert();
}

START_TEST(an_entry_does_not_outlive_its_bar) {
    InpLatePercent = 1000;
    reinit();
    dealer.ask = dealer.bid * 1.001;
    tick(0);
    network.allow_listed = false;
    g_client.Stop();
    next_bar();
    pass(10);
    assert_requests(0);
}

START_TEST(under_fifo_all_orders_share_the_first_stop) {
    dealer.fifo = true;
    tick(0);
    const double stop = dealer.positions.at(0).stop;
    for (int i = 0; i < 2; i++) next_bar();
    if (_i) dealer.positions.at(2).stop = 0; /* The oldest loses it. */
    pass(5);
    ck_assert_uint_eq(dealer.positions.size(), 3);
    for (const Position &p : dealer.positions) ck_assert_double_eq(p.stop, stop);
    quote(stop);
    assert_lots(0);
}

START_TEST(under_fifo_nothing_is_opened_behind_the_position_of_another) {
    dealer.fifo = true;
    trade_by_hand(ORDER_TYPE_BUY, 1);
    tick(0);
    assert_shown("lots of others");
    assert_requests(0);
}

START_TEST(under_fifo_a_later_position_of_another_is_left_as_it_is) {
    dealer.fifo = true;
    tick(0);
    trade_by_hand(ORDER_TYPE_BUY, 1);
    pass(5);
    assert_alert("under FIFO");
    dealer.positions.at(1).stop = 0;
    pass(5);
    assert_alert("would be copied");
    open_bar();
    use_model("closes");
    tick(0);
    assert_lots(1);
    ck_assert_double_eq(dealer.positions.at(0).stop, 0);
}

START_TEST(under_fifo_no_close_goes_out_of_order) {
    dealer.fifo = true;
    buy_then_turn_to_closing(3);
    dealer.script = {{TRADE_RETCODE_REJECT}};
    tick(0);
    assert_requests(1);
    pass(5);
    assert_lots(0);
    assert_requests(4);
}

START_TEST(an_exchange_account_in_debt_trades_on) {
    dealer.netting = dealer.exchange = true;
    buy_then_turn_to_closing(2);
    assert_lots(0.2);
    ck_assert_double_lt(AccountInfoDouble(ACCOUNT_BALANCE), 0);
    ParetoAccount account;
    g_trader.Describe(account);
    ck_assert_double_eq_tol(account.balance, 10000, 1e-6);
    tick(0);
    assert_lots(0);
}

/* The close times out, shows among no orders, and fills in a minute, in five, or never. */
START_TEST(a_netting_close_in_doubt_never_leaves_the_other_side_open) {
    static const Reply replies[] = {{TRADE_RETCODE_TIMEOUT, 1, 60000, false},
                                    {TRADE_RETCODE_DONE, 1, 60000, false},
                                    {TRADE_RETCODE_TIMEOUT, 1, 300000, false},
                                    {TRADE_RETCODE_TIMEOUT}};
    static const size_t deals[] = {2, 2, 4, 2};
    dealer.netting = true;
    buy_then_turn_to_closing(1);
    dealer.script = {replies[_i]};
    pass(20);
    crash();
    pass(30);
    assert_requests(1);
    pass(400);
    assert_lots(0);
    ck_assert_uint_eq(dealer.deals.size(), deals[_i]);
}

START_TEST(a_burst_of_alerts_all_reach_the_phone) {
    InpTrade = false;
    ParetoNotifier other_chart;
    for (int i = 0; i < 30; i++) {
        ParetoAlert(StringFormat("trouble %d.%s", i, string(i % 3 * 120, ' ')));
        other_chart.Add(StringFormat("elsewhere %d.", i));
        Sleep(100);
    }
    for (int i = 0; i < 300; i++) Sleep(1000), OnTimer(), other_chart.Flush();
    string all;
    for (const string &text : terminal.notifications) all += text;
    for (int i = 0; i < 30; i++) {
        pt_test_contains(all.c_str(), StringFormat("trouble %d.", i).c_str());
        pt_test_contains(all.c_str(), StringFormat("elsewhere %d.", i).c_str());
    }
    ck_assert(!terminal.notifications_disabled);
}

void pt_test_add(TCase *tests) {
    tcase_add_checked_fixture(tests, attach, detach);
    tcase_add_loop_test(tests, an_entry_waits_for_the_market_to_open, 0, 4);
    tcase_add_test(tests, a_session_may_have_begun_the_day_before);
    tcase_add_test(tests, an_entry_waits_for_the_spread_to_narrow);
    tcase_add_loop_test(tests, an_entry_waits_no_longer_than_the_late_limit, 0, 2);
    tcase_add_test(tests, an_entry_does_not_outlive_its_bar);
    tcase_add_loop_test(tests, under_fifo_all_orders_share_the_first_stop, 0, 2);
    tcase_add_test(tests, under_fifo_nothing_is_opened_behind_the_position_of_another);
    tcase_add_test(tests, under_fifo_a_later_position_of_another_is_left_as_it_is);
    tcase_add_test(tests, under_fifo_no_close_goes_out_of_order);
    tcase_add_test(tests, an_exchange_account_in_debt_trades_on);
    tcase_add_loop_test(tests, a_netting_close_in_doubt_never_leaves_the_other_side_open, 0, 4);
    tcase_add_test(tests, a_burst_of_alerts_all_reach_the_phone);
}

/* How the Expert Advisor comes by a decision, and what it does without one. */
#include "tests/client/mql5/expert.h"

START_TEST(only_watches_by_default) {
    InpTrade = false;
    reinit();
    tick(0);
    next_bar();
    assert_shown("watching only");
    assert_shown(": buy");
    assert_requests(0);
    ck_assert(terminal.globals.empty());
}

START_TEST(draws_the_distributions) {
    tick(0);
    pt_test_contains(terminal.objects.at("pareto.buy").texts[OBJPROP_TEXT].c_str(),
                     "> buy    +3.00 bp");
    ck_assert_int_eq(terminal.objects.at("pareto.close").numbers[OBJPROP_COLOR], clrGray);
    auto left = [](const string &name) {
        return terminal.objects.at(name).numbers[OBJPROP_XDISTANCE];
    };
    for (string row : {"pareto.buy", "pareto.sell", "pareto.close", "pareto.hold"}) {
        ck_assert_int_lt(left(row + ".line"), left(row + ".box"));
        ck_assert_int_lt(left(row + ".box"), left(row + ".mark"));
    }
    ck_assert_int_eq(left("pareto.sell.mark"), left("pareto.sell.zero"));
    ck_assert_int_gt(left("pareto.buy.mark"), left("pareto.hold.mark"));
    OnDeinit(1);
    ck_assert(terminal.objects.empty() && terminal.comment.empty());
}

START_TEST(sends_the_history_only_when_the_daemon_lacks_it) {
    const size_t history = 50 * PT_TEST_BARS_NEEDED;
    network.most_per_read = 3;
    network.most_per_send = 1000;
    tick(0);
    ck_assert_uint_gt(network.bytes_sent, history);
    network.bytes_sent = 0;
    next_bar();
    ck_assert_uint_lt(network.bytes_sent, 300);
    open_bar();
    next_bar();
    assert_alert("was cut off");
    ck_assert_uint_gt(network.bytes_sent, history);
    ck_assert_int_eq(network.connections, 1);
    assert_lots(0.3);
}

START_TEST(reconnects_within_the_bar) {
    tick(0);
    char *same_address = pt_test_format("--listen %s", server.address);
    pt_test_daemon_stop(&server);
    start_daemon(nullptr, same_address);
    next_bar();
    assert_lots(0.2);

    pt_test_daemon_stop(&server);
    next_bar();
    assert_shown("cannot reach 127.0.0.1");
    start_daemon(nullptr, same_address);
    terminal.uptime_ms += 2000;
    OnTimer();
    assert_lots(0.3);
    assert_no_alert();
}

START_TEST(an_error_brings_one_alert_and_no_order) {
    static const char *const causes[] = {"absent", "Tools, Options", "needs 284 closed bars",
                                         "GBPUSD"};
    if (_i == 0) use_model("absent");
    if (_i == 1) network.allow_listed = false;
    if (_i == 2) {
        terminal.rates.erase(terminal.rates.begin(), terminal.rates.begin() + 100);
        terminal.forming -= 100;
    }
    if (_i == 3) _Symbol = "GBPUSD";
    for (int i = 0; i < 5; i++) tick(20);
    assert_alert(causes[_i]);
    ck_assert_uint_eq(terminal.notifications.size(), 1);
    assert_shown(causes[_i]);
    assert_requests(0);
}

START_TEST(an_answer_after_the_time_out_is_never_used) {
    use_model("flips");
    InpTimeoutMs = 50;
    reinit();
    kill(server.pid, SIGSTOP);
    tick(0);
    assert_shown("timed out");
    kill(server.pid, SIGCONT);
    assert_requests(0);
    InpTimeoutMs = 60000;
    use_model("sells");
    tick(1);
    assert_lots(-0.1);
}

START_TEST(an_answer_about_an_older_bar_is_refused) {
    std::vector<uchar> old;
    network.on_read = [&](std::vector<uchar> &body) { old = body; };
    InpTrade = false;
    tick(0);
    InpTrade = true;
    network.on_read = [&](std::vector<uchar> &body) {
        if (!is_decision(body)) return;
        if (_i == 1) old[1] = body[1]; /* Its id. */
        std::copy_n(old.begin(), std::min(old.size(), body.size()), body.begin());
    };
    next_bar();
    assert_shown(_i == 0 ? "to another request" : "about another bar");
    assert_requests(0);
}

START_TEST(an_answer_that_a_new_bar_overtakes_is_dropped) {
    network.on_read = [](std::vector<uchar> &body) {
        if (is_decision(body) && terminal.forming == FIRST_BAR) open_bar();
    };
    tick(0);
    assert_requests(0);
    tick(0);
    assert_alert("after the next bar");
    assert_lots(0.1);
}

/* Each byte of an answer is damaged in turn: it is read or refused, and never out of range. */
START_TEST(a_damaged_answer_does_no_harm) {
    ParetoAccount account;
    g_trader.Describe(account);
    int refused = 0;
    for (size_t at = 0; at < 150; at++) {
        bool done = false;
        network.on_read = [&](std::vector<uchar> &body) {
            if (is_decision(body) && !done) body[at] ^= 0x85, done = true;
        };
        int connections = network.connections;
        if (g_client.Decide(iTime(_Symbol, _Period, 1), account, g_decision))
            ck_assert_int_eq(g_decision.action, PARETO_BUY);
        ShowStatus("");
        refused += network.connections != connections;
    }
    ck_assert_int_gt(refused, 10);
}

START_TEST(waits_for_a_chart_that_is_behind) {
    if (_i == 0) terminal.connected = false;
    if (_i == 1) terminal.synchronized = false;
    tick(_i == 2 ? 3600 : 0);
    ck_assert_int_eq(network.connections, 0);
}

START_TEST(says_at_once_that_a_bar_closed_while_cut_off) {
    tick(0);
    (_i ? terminal.synchronized : terminal.connected) = false;
    for (int seconds = 10; seconds < 8000; seconds += 10) {
        Sleep(10000);
        OnTimer();
        if (seconds == 3600) assert_alert("cut off");
        assert_no_alert();
    }
}

START_TEST(a_closed_market_brings_no_alert) {
    tick(0);
    Sleep(2 * 86400 * 1000);
    OnTimer();
    assert_no_alert();
}

START_TEST(tls_is_pinned_and_the_token_is_sent) {
    char *folder = pt_test_path("MQL5/Files");
    char *made =
        pt_test_shell(PT_SOURCE_DIR "/scripts/credentials.sh --folder %s localhost", folder).out;
    string thumbprint(strstr(made, "Thumbprint: ") + strlen("Thumbprint: "), 59);
    pt_test_daemon_stop(&server);
    start_daemon(made);
    auto attempt = [](const string &print, const string &token_file) {
        InpThumbprint = print;
        InpTokenFile = token_file;
        reinit();
        tick(0);
    };
    attempt("00" + thumbprint, "token");
    assert_shown("another thumbprint");
    attempt(thumbprint, "");
    assert_shown("token");
    assert_requests(0);
    pt_test_shell("cd %s && printf '\uFEFF %%s\\r\\n' $(cat token) >notepad.txt", folder);
    attempt(thumbprint, _i ? "notepad.txt" : "token");
    assert_lots(0.1);
}

START_TEST(bad_inputs_are_refused) {
    static const char *const causes[] = {"Model", "needs TLS", "Magic", "Lots", "MQL5\\Files"};
    if (_i == 0) InpModel = "";
    if (_i == 1) InpHost = "pareto.example.org";
    if (_i == 2) InpMagic = 0;
    if (_i == 3) InpLots = 0;
    if (_i == 4) InpTokenFile = "absent";
    ck_assert_int_eq(OnInit(), INIT_PARAMETERS_INCORRECT);
    assert_alert(causes[_i]);
}

/* Live, and replayed in the tester, it holds what the backtest holds after every bar. */
START_TEST(trades_as_the_backtest_does) {
    char *model = pt_test_save_trader("varies", {3, 2, nullptr});
    pt_test_daemon_await(&server, "varies", 1);
    pt_test_result run =
        pt_test_shell("cd %s && pareto synth --edge none --seed 1 --count %d >bars.csv && pareto "
                      "backtest --model %s "
                      "--bars bars.csv --decisions Common/Files/decisions.csv >/dev/null && "
                      "tail -n %d Common/Files/decisions.csv | cut -d, -f3",
                      terminal.folder.c_str(), BARS, model, BARS - FIRST_BAR - 1);
    ck_assert_msg(run.status == 0, "%s", run.err);
    terminal.tester = _i == 1;
    InpTrade = !terminal.tester;
    InpDailyLossPercent = 100;
    /* The backtest began earlier, so the two agree from its first bar with nothing open. */
    char *next = run.out;
    do open_bar();
    while (strtol(next, &next, 10) != 0);
    use_model("varies");
    for (tick(0); terminal.forming < BARS - 2; next_bar())
        assert_lots(0.1 * strtol(next, &next, 10));
    ck_assert_uint_gt(dealer.deals.size(), 10);
    ck_assert_int_eq(network.connections, terminal.tester ? 0 : 1);
    assert_no_alert();
}

START_TEST(a_replay_file_may_come_from_a_spreadsheet) {
    pt_test_write("Common/Files/saved.csv",
                  "\uFEFF\"Time\"; \"Action\";equity\r\n;;\r\n2015-01-05 01:00:00; Sell ;1,5\r\n");
    ck_assert(g_replay.Load("saved.csv"));
    ck_assert(!g_replay.Decide(terminal.rates[0].time, g_decision));
    ck_assert(g_replay.Decide(terminal.rates[1].time, g_decision));
    ck_assert_int_eq(g_decision.action, PARETO_SELL);
}

START_TEST(a_bad_replay_file_is_refused_by_line) {
    static const char *const cases[][2] = {
        {"", ":1: no columns"},
        {"time,action\n", ":1: no decisions"},
        {"action,time\r\nbuy,2015-01-05T00:00:00\r\n\r\nhold\r\n", ":4: the row is too short"},
        {"time,action\n05/01/2015 00:00,buy\n", ":2: the time"},
        {"time,action\n2015-01-05T00:00:00,none\n", ":2: the action"},
        {"time,action\n2015-01-05T00:00:00,buy\n2015-01-05T00:00:00,buy", ":3: the times"},
    };
    terminal.tester = true;
    for (const auto &row : cases) {
        pt_test_write("Common/Files/decisions.csv", row[0]);
        ck_assert_int_eq(OnInit(), INIT_PARAMETERS_INCORRECT);
        assert_alert(row[1]);
    }
}

void pt_test_add(TCase *tests) {
    tcase_add_checked_fixture(tests, attach, detach);
    tcase_add_test(tests, only_watches_by_default);
    tcase_add_test(tests, draws_the_distributions);
    tcase_add_test(tests, sends_the_history_only_when_the_daemon_lacks_it);
    tcase_add_test(tests, reconnects_within_the_bar);
    tcase_add_loop_test(tests, an_error_brings_one_alert_and_no_order, 0, 4);
    tcase_add_test(tests, an_answer_after_the_time_out_is_never_used);
    tcase_add_loop_test(tests, an_answer_about_an_older_bar_is_refused, 0, 2);
    tcase_add_test(tests, an_answer_that_a_new_bar_overtakes_is_dropped);
    tcase_add_test(tests, a_damaged_answer_does_no_harm);
    tcase_add_loop_test(tests, waits_for_a_chart_that_is_behind, 0, 3);
    tcase_add_loop_test(tests, says_at_once_that_a_bar_closed_while_cut_off, 0, 2);
    tcase_add_test(tests, a_closed_market_brings_no_alert);
    tcase_add_loop_test(tests, tls_is_pinned_and_the_token_is_sent, 0, 2);
    tcase_add_loop_test(tests, bad_inputs_are_refused, 0, 5);
    tcase_add_loop_test(tests, trades_as_the_backtest_does, 0, 2);
    tcase_add_test(tests, a_replay_file_may_come_from_a_spreadsheet);
    tcase_add_test(tests, a_bad_replay_file_is_refused_by_line);
}

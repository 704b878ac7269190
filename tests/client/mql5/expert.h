/* tests/client/mql5/expert.h: the Expert Advisor on the stand-in's chart, beside a real daemon. */
#pragma once

#include <csignal>

#include "tests/client/mql5/dealer.h"
#include "tests/client/mql5/sockets.h"

#define input /* Tests set the inputs as a user would. */
#include "client/mql5/ParetoExpert.mq5"
#undef input

extern "C" {
#include "tests/support/daemon.h"
#include "tests/support/suite.h"
#include "tests/support/trading.h"
}

enum { BARS = 400, FIRST_BAR = 300 };

inline pt_test_daemon server;

/* One tick, some seconds after the last. */
inline void tick(int seconds) {
    terminal.last_tick += seconds;
    terminal.uptime_ms += 1000UL * seconds;
    OnTick();
}

inline void quote(double bid) {
    dealer.bid = bid;
    dealer.ask = NormalizeDouble(bid + 5 * _Point, _Digits);
    dealer.fire_stops();
}

/* Opens the next bar without telling the Expert Advisor. */
inline void open_bar() {
    const MqlRates &bar = terminal.rates.at(++terminal.forming);
    terminal.uptime_ms += 1000UL * PeriodSeconds(_Period);
    terminal.last_tick = bar.time;
    quote(bar.open);
}

inline void next_bar() {
    open_bar();
    tick(0);
}

/* As when the user changes an input: the program's variables survive. */
inline void reinit() {
    OnDeinit(5);
    ck_assert_int_eq(OnInit(), INIT_SUCCEEDED);
}

inline void use_model(const char *name) {
    InpModel = name;
    reinit();
}

/* The terminal is killed and started again: only what reached the disk survives. */
inline void crash() {
    g_client.Stop();
    g_trader = ParetoTrader();
    g_bar = ParetoBar();
    terminal.globals = terminal.globals_on_disk;
    ck_assert_int_eq(OnInit(), INIT_SUCCEEDED);
}

inline void start_daemon(const char *settings = nullptr, const char *flags = nullptr) {
    server = pt_test_daemon_start(settings, flags);
    InpPort = atoi(strchr(server.address, ':') + 1);
}

/* Each model is named for what it does whenever it may, and "flips" buys and closes in turn. */
inline void save_models() {
    static const float buys[] = {3, 0, 1, 2}, sells[] = {0, 3, 1, 2}, closes[] = {0, 1, 3, 2},
                       flips[] = {3, 0, 2, 1};
    pt_test_save_trader("buys", {1, 3, buys});
    pt_test_save_trader("sells", {1, 3, sells});
    pt_test_save_trader("closes", {1, 1, closes});
    pt_test_save_trader("flips", {1, 1, flips});
}

/* The Expert Advisor has been attached just as a bar opens, and has had no tick yet. */
inline void attach() {
    signal(SIGPIPE, SIG_IGN);
    pt_bar *bars = pt_test_bars(BARS);
    for (const pt_bar *b = bars; b < bars + BARS; b++)
        terminal.rates.push_back({b->time, b->open, b->high, b->low, b->close, (long)b->volume, 5});
    free(bars);
    terminal.forming = FIRST_BAR - 1;
    open_bar();
    terminal.folder = pt_test_path("");
    pt_test_shell("cd %s && mkdir -p MQL5/Files Common/Files", terminal.folder.c_str());
    save_models();
    start_daemon();
    InpTrade = true;
    InpLots = 0.1;
    InpTimeoutMs = 60000;
    use_model("buys");
}

inline void detach() {
    OnDeinit(1);
    if (server.pid) ck_assert_int_eq(pt_test_daemon_stop(&server), 0);
}

inline void trade_by_hand(ENUM_ORDER_TYPE type, double lots, long reason = DEAL_REASON_CLIENT,
                          ulong position = 0) {
    MqlTradeRequest order = {};
    order.symbol = _Symbol;
    order.type = type;
    order.volume = lots;
    order.position = position;
    dealer.fill(order, reason);
}

/* Opens an order on each of some bars, and leaves the next bar open for a close. */
inline void buy_then_turn_to_closing(int orders) {
    for (int i = 0; i < orders; i++) tick(0), open_bar();
    use_model("closes");
    dealer.requests.clear();
}

/* By the tag that follows an id of one or two bytes. */
inline bool is_decision(const std::vector<uchar> &body) {
    return body.size() > 200 && body[body[1] < 0x80 ? 2 : 3] == (4 << 3 | 2);
}

/* Long less short, of the Expert Advisor and everybody else. */
inline double net_lots() {
    double lots = 0;
    for (const Position &p : dealer.positions) lots += p.lots;
    return lots;
}

#define assert_lots(lots) ck_assert_double_eq_tol(net_lots(), lots, 1e-9)
#define assert_requests(count) ck_assert_uint_eq(dealer.requests.size(), count)
#define assert_shown(part) pt_test_contains(terminal.comment.c_str(), part)
#define assert_no_alert() ck_assert_msg(alerts().empty(), "%s", alerts()[0].c_str())

/* In the tester they can only be seen in the journal. */
inline std::vector<string> alerts() {
    if (!terminal.tester) return terminal.alerts;
    std::vector<string> lines;
    for (const string &line : terminal.journal)
        if (line.rfind("pareto " + _Symbol, 0) == 0) lines.push_back(line);
    return lines;
}

/* There has been one alert since the last call. */
inline void assert_alert(const char *part) {
    ck_assert_msg(alerts().size() == 1, "%zu alerts, for %s", alerts().size(), part);
    pt_test_contains(alerts()[0].c_str(), part);
    terminal.alerts.clear();
    terminal.journal.clear();
}

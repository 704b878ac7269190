/* What the Expert Advisor sends a forecasting model, and what it does with the forecasts. */
#include "tests/client/mql5/expert.h"

/* The first Decide that was sent since the last call. */
static const Pareto__V1__Decide *first_decide() {
    static pt_arena arena = {1 << 26, PT_OK, 0, nullptr};
    std::vector<uchar> sent;
    sent.swap(network.sent);
    for (size_t at = 0;; at += PT_FRAME_HEADER + pt_frame_length(&sent.at(at))) {
        pt_error err;
        const auto *request = (const Pareto__V1__Request *)pt_frame_unpack(
            &pareto__v1__request__descriptor, &sent.at(at + PT_FRAME_HEADER),
            pt_frame_length(&sent.at(at)), &arena, &err);
        if (request->call_case == PARETO__V1__REQUEST__CALL_DECIDE) return request->decide;
    }
}

START_TEST(it_sends_all_that_the_model_wants_and_the_present_cost) {
    InpCommissionBp = 0.7;
    use_model("base");
    tick(0);
    const Pareto__V1__Decide *whole = first_decide();
    ck_assert(whole->n_bars == FIRST_BAR && !whole->continues);
    ck_assert_double_eq_tol(whole->cost_bp, 0.7 + 10000 * 5e-5 / dealer.bid, 1e-6);
    next_bar();
    const Pareto__V1__Decide *news = first_decide();
    ck_assert(news->n_bars == 2 && news->continues);
    g_client.Stop();
    next_bar();
    ck_assert_int_eq(g_decision.bars_used, FIRST_BAR + 2);
    ck_assert_int_eq(ArraySize(g_client.served.horizons), 3);
    ck_assert_int_eq(g_client.served.horizons[2], 24);
    assert_requests(0);
}

START_TEST(bars_that_the_terminal_loads_later_are_sent_too) {
    const std::vector<MqlRates> all = terminal.rates;
    terminal.rates.erase(terminal.rates.begin(), terminal.rates.begin() + 200);
    terminal.forming -= 200;
    use_model("base");
    tick(0);
    ck_assert_int_eq(g_decision.bars_used, FIRST_BAR - 200);
    terminal.rates = all;
    terminal.forming += 200;
    next_bar();
    ck_assert_int_eq(g_decision.bars_used, FIRST_BAR + 1);
}

START_TEST(a_reload_to_a_longer_model_gets_its_history) {
    tick(0);
    pt_test_save_forecaster("buys", 1);
    pt_test_daemon_await(&server, "buys", 2);
    next_bar();
    ck_assert_int_eq(g_decision.bars_used, FIRST_BAR + 1);
}

START_TEST(the_band_fans_out_from_the_last_close) {
    use_model("base");
    tick(0);
    const MqlRates &last = terminal.rates[FIRST_BAR - 1];
    const ChartObject &first = terminal.objects.at("pareto.close 95% in 1");
    ck_assert(first.times[0] == last.time && first.prices[0] == last.close);
    const ChartObject &low = terminal.objects.at("pareto.low 5% in 24");
    ck_assert(low.times[0] == last.time + 5L * 3600 && low.times[1] == last.time + 24L * 3600);
    ck_assert_double_eq(low.prices[1], last.close * (1 + g_decision.forecasts[2].low[2] / 10000));
    ck_assert_double_nan(ParetoPrice(g_decision, 0, PARETO_PRICE_CLOSE, 0.009));
    ck_assert_double_nan(ParetoQuantile(g_decision.outlooks[0], 0.9999));
}

START_TEST(the_band_goes_on_from_the_forming_bar_after_a_weekend) {
    for (size_t i = FIRST_BAR; i < terminal.rates.size(); i++) terminal.rates[i].time += 48L * 3600;
    const datetime monday = terminal.last_tick = terminal.rates[FIRST_BAR].time;
    use_model("base");
    tick(0);
    const ChartObject &first = terminal.objects.at("pareto.close 95% in 1");
    ck_assert(first.times[0] == terminal.rates[FIRST_BAR - 1].time && first.times[1] == monday);
    ck_assert(terminal.objects.at("pareto.low 5% in 24").times[1] == monday + 23L * 3600);
}

START_TEST(a_horizon_that_the_model_lacks_is_alerted_at_the_first_decision) {
    InpStopLevel = 0.05;
    InpStopHorizon = 7;
    InpTrade = false;
    use_model("base");
    tick(0);
    ck_assert_uint_eq(terminal.alerts.size(), 1);
    next_bar();
    ck_assert_uint_eq(terminal.alerts.size(), 1);
}

/* The forecasts of base, for a decision to buy or to sell. */
static void decide_with_forecasts(ParetoAction action) {
    InpTrade = false;
    use_model("base");
    tick(0);
    g_decision.action = action;
}

START_TEST(the_stop_is_at_the_chosen_level) {
    const bool is_long = _i & 1;
    InpStopLevel = 0.05;
    InpStopHorizon = _i & 2 ? 5 : 0;
    decide_with_forecasts(is_long ? PARETO_BUY : PARETO_SELL);
    ck_assert_str_eq(pt_test_format("%s", Trade().c_str()), "filled");
    const ParetoForecast &forecast = g_decision.forecasts[_i & 2 ? 1 : 2];
    const double bid =
        g_decision.last_close * (1 + (is_long ? forecast.low[2] : forecast.high[8]) / 1e4);
    ck_assert_double_eq_tol(dealer.positions.at(0).stop, is_long ? bid : bid + 5 * _Point, _Point);
}

START_TEST(no_order_is_opened_without_the_chosen_stop) {
    InpStopLevel = 0.05;
    InpStopHorizon = _i == 1 ? 7 : 0;
    if (_i) decide_with_forecasts(PARETO_BUY);
    if (_i == 2) quote(dealer.bid * 0.9);
    if (_i)
        Report(Trade());
    else
        tick(0);
    assert_shown(_i == 2 ? "beyond its stop" : "no forecast of that horizon");
    assert_requests(0);
}

/* The model is reloaded as one with these inputs. */
static void next_bar_with_inputs(const char *first, const char *second, int seconds = 0) {
    pt_test_save_reader("buys", first, second, 1, seconds);
    pt_test_daemon_await(&server, "buys", 2);
    next_bar();
}

START_TEST(an_input_is_the_other_symbols_last_close) {
    InpTrade = false;
    tick(0);
    const datetime time = terminal.rates[FIRST_BAR].time,
                   before = terminal.rates[FIRST_BAR - 1].time;
    auto bar = [](datetime opened, double close) { return MqlRates{opened, 1, 1, 1, close, 1, 1}; };
    terminal.other_symbols["BTCUSD.m"] = {bar(before, 70), bar(time, 71), bar(time + 3600, 72)};
    terminal.other_symbols["SPY"] = {bar(before - 7200, 5), bar(time + 3600, 6)};
    next_bar_with_inputs("SPY", "BTCUSD");
    ck_assert_int_eq(g_decision.bars_used, 0); /* Two bars have both. */
    std::vector<MqlRates> &btc = terminal.other_symbols["BTCUSD.m"],
                          &spy = terminal.other_symbols["SPY"];
    btc.insert(btc.begin(), bar(terminal.rates[0].time, 69));
    spy.insert(spy.begin(), bar(terminal.rates[0].time, 4));
    network.sent.clear();
    next_bar();
    ck_assert_int_eq(g_decision.bars_used, FIRST_BAR + 2);
    const Pareto__V1__Decide *decide = first_decide();
    ck_assert(decide->n_bars == FIRST_BAR + 2 && decide->bars[0]->n_inputs == 2);
    const double *older = decide->bars[FIRST_BAR - 1]->inputs,
                 *newer = decide->bars[FIRST_BAR]->inputs;
    ck_assert(older[0] == 5 && older[1] == 70 && newer[0] == 5 && newer[1] == 71);
    next_bar();
    ck_assert(first_decide()->continues && g_decision.bars_used == FIRST_BAR + 3);
}

START_TEST(an_input_is_read_on_the_timeframe_of_its_training) {
    InpTrade = false;
    tick(0);
    const datetime day = 86400, first_day = terminal.rates[0].time / day - 1;
    terminal.other_period = PERIOD_D1;
    for (datetime d = first_day; d < first_day + FIRST_BAR; d++)
        terminal.other_symbols["SPY"].push_back({d * day, 1, 1, 1, (double)d, 1, 1});
    next_bar_with_inputs("SPY", "SPY", day);
    g_client.Stop();
    network.sent.clear();
    next_bar();
    const Pareto__V1__Decide *decide = first_decide();
    ck_assert_uint_eq(decide->n_bars, FIRST_BAR + 2);
    for (size_t i = 0; i < decide->n_bars; i++) { /* A day's last hour closes with it. */
        const datetime closed_day = (decide->bars[i]->time + 3600) / day - 1;
        ck_assert_double_eq(decide->bars[i]->inputs[0], (double)closed_day);
    }
}

START_TEST(an_input_on_a_timeframe_that_the_terminal_lacks_is_refused) {
    tick(0);
    terminal.other_symbols["SPY"] = terminal.rates;
    next_bar_with_inputs("SPY", "SPY", 5 * 3600);
    assert_shown("SPY is missing: it was trained on a timeframe that cannot be read here");
    assert_requests(1);
}

START_TEST(bars_from_before_an_input_began_are_left_out) {
    terminal.other_symbols["NEW"] = {terminal.rates[FIRST_BAR - 3]};
    Array<MqlRates> rates;
    Array<double> closes;
    CopyRates(_Symbol, _Period, 1, 10, rates);
    ck_assert_int_eq(ParetoCopyCloses("NEW", _Period, rates, closes), 7);
    terminal.synchronized = false;
    ck_assert_int_eq(ParetoCopyCloses("NEW", _Period, rates, closes), -1);
}

START_TEST(an_input_that_is_no_symbol_is_named) {
    tick(0);
    next_bar_with_inputs("oi", "flow");
    assert_shown("the model's input oi is missing: the broker has no such symbol");
    assert_requests(1);
}

void pt_test_add(TCase *tests) {
    tcase_add_checked_fixture(tests, attach, detach);
    tcase_add_test(tests, it_sends_all_that_the_model_wants_and_the_present_cost);
    tcase_add_test(tests, bars_that_the_terminal_loads_later_are_sent_too);
    tcase_add_test(tests, a_reload_to_a_longer_model_gets_its_history);
    tcase_add_test(tests, the_band_fans_out_from_the_last_close);
    tcase_add_test(tests, the_band_goes_on_from_the_forming_bar_after_a_weekend);
    tcase_add_test(tests, a_horizon_that_the_model_lacks_is_alerted_at_the_first_decision);
    tcase_add_loop_test(tests, the_stop_is_at_the_chosen_level, 0, 4);
    tcase_add_loop_test(tests, no_order_is_opened_without_the_chosen_stop, 0, 3);
    tcase_add_test(tests, an_input_is_the_other_symbols_last_close);
    tcase_add_test(tests, an_input_is_read_on_the_timeframe_of_its_training);
    tcase_add_test(tests, an_input_on_a_timeframe_that_the_terminal_lacks_is_refused);
    tcase_add_test(tests, bars_from_before_an_input_began_are_left_out);
    tcase_add_test(tests, an_input_that_is_no_symbol_is_named);
}

#include "base/times.h"
#include "core/forecast/policy.h"
#include "core/market/simulator.h"
#include "core/model/model.h"
#include "tests/client/fixture.h"

enum { BARS = 1000, FIRST = PT_TEST_BARS_NEEDED - 1 };

/* Of the synthetic market's 24 bars a weekday, the record covers the first 600. */
#define RECORD                                                                                     \
    "{\"seen\":[{\"use\":\"training\",\"from\":\"2015-01-05\",\"to\":\"2015-02-02\"},"             \
    "{\"use\":\"validation\",\"from\":\"2015-02-02\",\"to\":\"2015-02-09\"}],"                     \
    "\"costs\":{\"point\":1e-5,\"spread\":12,\"commission\":3,\"swap\":0}}"

/* It reads the account's profit too, so that a wrong account would show. */
static char *save_trader(const char *name, const char *record) {
    char *path = pt_test_save_trader(name, (pt_test_trader){.seed = 2, .max_orders = 2});
    pt_error err;
    pt_model *model = pt_model_load(path, &err);
    const pt_tensor *variance = pt_model_tensor(model, 0, "running_var");
    pt_model_params(model)[variance->offset + variance->count - 2] = 1e-8f;
    json_t *training = record ? json_loads(record, 0, NULL) : NULL;
    if (training) pt_model_set_training(model, training);
    pt_test_ok(pt_model_save(model, path, &err) == PT_OK, &err);
    json_decref(training);
    pt_model_free(model);
    return path;
}

static char *synthetic_file(size_t count) {
    char *path = pt_test_path(pt_test_format("%zu.csv", count));
    ck_assert_int_eq(pt_test_shell("pareto synth --edge none --count %zu > %s", count, path).status,
                     0);
    return path;
}

static pt_test_result backtest(const char *model, const char *bars, const char *options) {
    return pt_test_shell("pareto backtest --model \"%s\" --bars %s %s", model, bars, options);
}

static char *decisions(const char *model, size_t count) {
    char *path = pt_test_path("decisions.csv");
    ck_assert_int_eq(
        backtest(model, synthetic_file(count), pt_test_format("--decisions %s", path)).status, 0);
    return pt_test_read(path, NULL);
}

static double number(const json_t *object, const char *key) {
    ck_assert_msg(json_is_number(json_object_get(object, key)), "%s", key);
    return json_number_value(json_object_get(object, key));
}

static void check_row(char *row, const pareto_decision *live, const pt_position *after) {
    ck_assert_str_eq(strsep(&row, ","), pt_time_format(live->bar_time).text);
    ck_assert_str_eq(strsep(&row, ","), pareto_action_name(live->action));
    ck_assert_int_eq(strtol(strsep(&row, ","), NULL, 10), after->orders);
    strsep(&row, ",");
    for (size_t i = 0; i < PARETO_ACTIONS; i++)
        ck_assert_float_eq(strtof(strsep(&row, ","), NULL), live->outlooks[i].expected);
}

START_TEST(it_decides_as_the_daemon_does_on_every_bar) {
    char *rows = decisions(save_trader("trader", NULL), BARS);
    ck_assert_str_eq(strsep(&rows, "\n"),
                     "time,action,orders,equity,buy,sell,close,hold,out_of_range");
    pt_test_daemon daemon = pt_test_daemon_start(NULL, NULL);
    pareto_error failure;
    pareto_client *client = pt_test_client(daemon.address);
    pareto_stream *stream = pareto_stream_open(client, "trader", "EURUSD", &failure);
    const pareto_bar *market = pt_test_market();
    pt_bar *bars = pt_test_bars(BARS);
    pt_sim sim;
    pt_error err;
    pt_test_ok(pt_sim_init(&sim, bars, BARS, &(pt_costs)PT_COST_DEFAULTS, &err) == PT_OK, &err);
    pt_position position = PT_POSITION_START;
    size_t taken[PT_ACTIONS] = {0};
    for (size_t t = FIRST; t < BARS - 2; t++) {
        pt_account a = pt_sim_account(&sim, &position, t);
        const pareto_account account = {a.balance,   a.equity,     a.free_margin, a.order_lots,
                                        a.long_lots, a.short_lots, a.long_profit, a.short_profit};
        size_t from = t == FIRST ? 0 : t - 1;
        const pareto_decision *live =
            pareto_stream_decide(stream, market + from, t + 1 - from, &account, &failure);
        pt_test_ok(live != NULL, &failure);
        pt_action action = (pt_action)(live->action - PARETO_BUY);
        pt_sim_fill(&sim, &position, t, action);
        check_row(strsep(&rows, "\n"), live, &position);
        taken[action]++;
    }
    ck_assert_str_eq(rows, "");
    for (size_t i = 0; i < PT_ACTIONS; i++) ck_assert_uint_gt(taken[i], 5);
    pareto_close(client);
    pt_sim_free(&sim);
    free(bars);
}

START_TEST(neither_later_bars_nor_the_hosts_zone_change_a_result) {
    const char *model = save_trader("trader", NULL);
    setenv("TZ", "UTC", 1);
    const char *shorter = decisions(model, 500);
    setenv("TZ", "JST-9", 1);
    const char *longer = decisions(model, 600);
    ck_assert(strlen(longer) > strlen(shorter) && strncmp(shorter, longer, strlen(shorter)) == 0);
}

START_TEST(by_default_it_uses_unseen_bars_and_the_saved_costs) {
    const char *model = save_trader("trader", RECORD), *bars = synthetic_file(BARS);
    const json_t *result = pt_test_json(backtest(model, bars, "--json"));
    ck_assert_str_eq(json_string_value(json_object_get(result, "first_bar")),
                     "2015-02-09T00:00:00");
    ck_assert(number(result, "bars") == BARS - 600 - 2 && number(result, "seen_bars") == 0);
    ck_assert_double_eq_tol(number(result, "cost_points"), 15, 1e-6);
    const json_t *cheaper = pt_test_json(backtest(model, bars, "--json --spread 2"));
    ck_assert_double_eq_tol(number(cheaper, "cost_points"), 5, 1e-6);

    pt_bar *market = pt_test_bars(BARS);
    ck_assert_double_eq_tol(number(json_object_get(result, "buy_and_hold"), "net_points"),
                            (market[BARS - 1].open - market[601].open) * 1e5 - 15, 1e-4);
    free(market);
}

START_TEST(seen_bars_are_called_so_and_come_after_held_out_ones) {
    const char *model = save_trader("trader", RECORD), *bars = synthetic_file(BARS);
    const char *text = backtest(model, bars, "--from 2015-02-02").out;
    pt_test_contains(text, "validated from 2015-02-02T00:00:00 to 2015-02-09T00:00:00");
    pt_test_contains(text, "Held out: 398 bars");
    pt_test_contains(strstr(text, "Held out"), "Partly in-sample: 518 bars");
    pt_test_contains(text, "has seen 120 of these bars");
    const json_t *mixed = pt_test_json(backtest(model, bars, "--from 2015-02-02 --json"));
    ck_assert_double_eq(number(json_object_get(mixed, "held_out"), "net_points"),
                        number(pt_test_json(backtest(model, bars, "--json")), "net_points"));
    pt_test_contains(backtest(model, bars, "--to 2015-02-03").out, "In-sample: 221 bars");
    pt_test_contains(backtest(save_trader("plain", NULL), bars, "").out, "Possibly in-sample");
}

static void check_refusal(pt_test_result result, int status, const char *cause) {
    ck_assert_int_eq(result.status, status);
    ck_assert_str_eq(result.out, "");
    pt_test_contains(result.err, cause);
}

START_TEST(what_cannot_be_tested_is_refused_with_the_cause) {
    const char *model = save_trader("trader", RECORD), *bars = synthetic_file(BARS);
    char *sparse = pt_test_path("sparse.csv");
    pt_test_shell("awk 'NR %% 2' %s > %s", bars, sparse);
    check_refusal(backtest(model, sparse, ""), 1,
                  "timeframe is 2 hours, but the model's is 1 hour");
    check_refusal(backtest(model, synthetic_file(FIRST + 2), ""), 1, "needs 286 bars");
    check_refusal(backtest(model, synthetic_file(500), ""), 1, "validated on all of these bars");
    check_refusal(backtest(model, bars, "--from 2030-01-01"), 1, "no bar to decide on");
    check_refusal(backtest(model, bars, pt_test_format("--decisions %s", bars)), 2,
                  "would be overwritten");
    check_refusal(backtest(model, bars, "--report /dev/full"), 1, "No space left");
    check_refusal(backtest(PT_SOURCE_DIR "/tests/vectors/dense.safetensors", bars, ""), 1,
                  "not a trading model");
    const char *shifted = save_trader("shifted", "{\"shift_hours\":2}");
    check_refusal(backtest(shifted, bars, ""), 2, "trained with --shift-hours 2");
    ck_assert_int_eq(backtest(shifted, bars, "--shift-hours 0").status, 0);
    check_refusal(backtest(save_trader("odd", "{\"seen\":[1]}"), bars, ""), 1, "seen[0]");
}

START_TEST(the_report_stands_alone_and_shows_names_as_text) {
    const char *ranges[] = {"--from 2015-01-01", "--from 2015-02-10 --to 2015-02-10T01:00"};
    char *path = pt_test_path("report.html");
    pt_test_result result = backtest(save_trader("<script>'", RECORD), synthetic_file(BARS),
                                     pt_test_format("--report %s %s", path, ranges[_i]));
    ck_assert_int_eq(result.status, 0);
    const char *page = pt_test_read(path, NULL);
    const char *present[] = {"<h1>&#60;script&#62;&#39;",
                             "Held out",
                             "Sharpe ratio",
                             "Calibration",
                             "By feature",
                             "</html>"};
    for (size_t i = 0; i < sizeof present / sizeof *present; i++)
        ck_assert_msg(strstr(page, present[i]), "%s", present[i]);
    /* Without an order, there is no empty chart of equity. */
    const bool traded = !strstr(result.out, "It placed no orders");
    ck_assert(traded || _i == 1);
    const char *charts[] = {"label='Equity'", "Drawdown", "Price with orders", "against cost"};
    for (size_t i = 0; i < sizeof charts / sizeof *charts; i++)
        ck_assert_msg(!strstr(page, charts[i]) == !traded, "%s", charts[i]);
    const char *absent[] = {"<script", "http", "src=", "nan,", "nan ", "nan'", "inf"};
    for (size_t i = 0; i < sizeof absent / sizeof *absent; i++)
        ck_assert_msg(!strstr(page, absent[i]), "%s", absent[i]);
}

START_TEST(a_trained_model_makes_what_an_independent_backtest_found) {
    char *model = pt_test_data("models/planted_lag.safetensors"),
         *bars = pt_test_data("bars/planted_lag.csv");
    const json_t *result = pt_test_json(backtest(model, bars, "--from 2020-01-01 --json"));
    ck_assert_double_eq_tol(number(result, "net_points"), 101400, 300);
    ck_assert_double_eq_tol(number(result, "orders"), 2860, 10);
    pt_test_contains(json_string_value(json_object_get(result, "verdict")), "by more than chance");
}

void pt_test_add(TCase *tests) {
    tcase_add_test(tests, it_decides_as_the_daemon_does_on_every_bar);
    tcase_add_test(tests, neither_later_bars_nor_the_hosts_zone_change_a_result);
    tcase_add_test(tests, by_default_it_uses_unseen_bars_and_the_saved_costs);
    tcase_add_test(tests, seen_bars_are_called_so_and_come_after_held_out_ones);
    tcase_add_test(tests, what_cannot_be_tested_is_refused_with_the_cause);
    tcase_add_loop_test(tests, the_report_stands_alone_and_shows_names_as_text, 0, 2);
    tcase_add_test(pt_test_with_data(), a_trained_model_makes_what_an_independent_backtest_found);
}

/* pareto score, on journals that the daemon has written. */
#include <jansson.h>

#include "base/times.h"
#include "tests/daemon/fixture.h"

enum { FIRST = 100, LAST = 400, CALLS = LAST - FIRST + 1 };

static pt_test_daemon start(void) {
    return pt_test_daemon_start(
        pt_test_format("{journal: {file: %s}, engine: {workers: 4, batch: 3}}", pt_test_path("j")),
        NULL);
}

static pt_test_result in_scratch(const char *command) {
    return pt_test_shell("cd %s && %s", pt_test_path(""), command);
}

static json_t *score(const char *options) {
    static json_t *kept;
    const pt_test_result result = in_scratch(pt_test_format("pareto score j --json %s", options));
    ck_assert_msg(result.status == 0, "%s", result.err);
    json_decref(kept);
    return kept = json_loads(result.out, 0, NULL);
}

/* The path has dots between keys and indices. */
static double number(const json_t *value, const char *path) {
    for (char *rest = pt_test_format("%s", path), *key; (key = strsep(&rest, "."));)
        value = json_is_array(value) ? json_array_get(value, strtoul(key, NULL, 10))
                                     : json_object_get(value, key);
    ck_assert_msg(json_is_number(value) || json_is_boolean(value), "no %s", path);
    return json_number_value(value) + json_is_true(value);
}

static void expect_failure(const char *command, int status, const char *cause) {
    const pt_test_result result = in_scratch(command);
    ck_assert_int_eq(result.status, status);
    pt_test_contains(result.err, cause);
}

static void write_bars(const pt_bar *bars) {
    FILE *out = fopen(pt_test_path("bars.csv"), "w");
    fputs("time,open,high,low,close,volume\n", out);
    for (const pt_bar *b = bars; b <= bars + LAST; b++)
        fprintf(out, "%s,%.17g,%.17g,%.17g,%.17g,%.17g\n", pt_time_format(b->time).text, b->open,
                b->high, b->low, b->close, b->volume);
    fclose(out);
}

/* The last call overtakes none, so its line tells a reader to wait for no line that is gone. */
static void write_journal(void) {
    pt_test_daemon d = start();
    int fd = pt_test_connect(d.address);
    stream_bars(fd, "X", some_bars(), FIRST, LAST - 1);
    decision_of(pt_test_call(fd, bars_from_to("X", some_bars(), LAST - 1, LAST)));
    expect_clean_stop(&d);
}

START_TEST(it_gives_the_daemons_scores) {
    static const char *const sums[][2] = {{"forecasts_scored_total", "scored"},
                                          {"forecast_loss_bp_total", "forecast_loss_bp"},
                                          {"baseline_loss_bp_total", "baseline_loss_bp"}};
    static const int horizons[] = {1, 5, 24};
    pt_test_daemon d = start();
    int fd = pt_test_connect(d.address);
    stream_bars(fd, "X", some_bars(), FIRST, LAST);
    stream_bars(pt_test_connect(d.address), "X", some_bars(), LAST - 50, LAST + 50);
    stream_bars(fd, "<b>", rising_bars(), FIRST, LAST);
    request *late = bars_from_to("X", some_bars(), LAST, LAST + 1);
    late->timeout_us = 1;
    pt_test_call(fd, late);
    pt_test_call(fd, bars_from_to("X", some_bars(), LAST, LAST + 100));
    pt_test_call(fd, bars_from_to("X", some_bars(), LAST + 99, LAST + 110));
    for (size_t t = LAST + 111; t < LAST + 150; t += 2)
        pt_test_call(fd, bars_from_to("X", some_bars(), t - 100, t));
    pt_test_call(fd, decide("base", "", some_bars(), FIRST));
    double live[3][3];
    for (size_t k = 0; k < 3; k++)
        for (size_t i = 0; i < 3; i++)
            live[k][i] = metric(&d, pt_test_format("pareto_%s{model=\"base\",horizon=\"%d\"}",
                                                   sums[i][0], horizons[k]));
    const double below =
        metric(&d, "pareto_forecasts_below_total{model=\"base\",horizon=\"5\",level=\"0.75\"}");
    expect_clean_stop(&d);

    const json_t *result = score("--report r.html");
    for (size_t k = 0; k < 3; k++)
        for (size_t i = 0; i < 3; i++)
            ck_assert_double_eq_tol(
                number(result, pt_test_format("models.0.scores.%zu.%s", k, sums[i][1])), live[k][i],
                1e-8 * live[k][i]);
    ck_assert_double_eq(number(result, "models.0.scores.1.below.6"), below);
    ck_assert_double_eq(number(result, "without_stream"), 1);
    ck_assert_double_eq(number(result, "models.0.markets.0.drift_alarms"), 1);
    ck_assert_double_eq(number(result, "models.0.markets.1.drift_alarms"), 0);
    const char *page = pt_test_read(pt_test_path("r.html"), NULL);
    ck_assert(strstr(page, "base: &#60;b&#62; on bars of 1 hour") && strstr(page, "Calibration"));
    pt_test_contains(in_scratch("pareto score j").out,
                     "301 decisions, 300 scored\nDrift was found");
}

START_TEST(rotated_files_are_read_in_order_and_older_lines_skipped) {
    write_journal();
    const char *loss = "models.0.scores.2.forecast_loss_bp";
    const double whole = number(score(""), loss);
    in_scratch("mv j all && split -l 70 all p && mv paa j.12 && gzip <pab >j.11.gz && "
               "gzip <pac >j.10.gz && xz <pad >j.2.xz && mv pae j.1 && cp all j.bak && cp all j-2");
    ck_assert_double_eq(number(score(""), loss), whole);
    ck_assert_double_eq(number(score(""), "decisions"), CALLS);

    pt_test_write("j",
                  "{\"time\":\"2026-01-01T00:00:00.000000Z\",\"stream\":\"1\",\"symbol\":\"X\","
                  "\"model\":\"m\",\"model_version\":\"ab\",\"action\":\"hold\"}\n{\"time\":\"2");
    const json_t *result = score("");
    ck_assert_double_eq(number(result, "skipped_older"), 1);
    ck_assert_double_eq(number(result, "skipped_unreadable"), 1);
    ck_assert_double_eq(number(result, loss), whole);
    pt_test_contains(in_scratch("pareto score j").out, "Skipped 1 line of an older release");

    in_scratch("rm j j.12"); /* The stream's beginning is gone. */
    ck_assert_double_gt(number(score(""), "models.0.scores.0.scored"), CALLS - 141);
    in_scratch("truncate -s 9000 j.10.gz");
    const double kept = strtod(in_scratch("zcat j.10.gz | wc -l").out, NULL);
    ck_assert_double_gt(kept, 0);
    result = score("");
    ck_assert_double_eq(number(result, "decisions"), CALLS - 140 + kept);
    ck_assert_double_eq(number(result, "damaged_files"), 1);
    expect_failure("pareto score j", 0, "warning: j.10.gz: cannot be read");
}

START_TEST(each_version_answers_for_its_own_forecasts) {
    pt_test_daemon d = start();
    int fd = pt_test_connect(d.address);
    stream_bars(fd, "EURUSD", rising_bars(), FIRST, LAST);
    pt_test_save_forecaster("base", 1);
    eventually(metric(&d, "pareto_forecast_drift{model=\"base\"}") == 0);
    stream_bars(fd, "EURUSD", rising_bars(), LAST + 1, LAST + 4);
    pt_test_contains(pt_test_http_get(d.http_address, "/"), "<td>1 bar<td>3<td>");
    expect_clean_stop(&d);
    const char *text = in_scratch("pareto score j").out;
    pt_test_contains(text, " 4 decisions, 3 scored\nNo drift");
    pt_test_contains(text, "It has ended.");
    ck_assert_double_eq(number(score(""), "models.0.markets.0.decisions"), CALLS);
}

START_TEST(it_says_whether_a_backtest_would_have_decided_the_same) {
    pt_test_daemon d = start();
    int fd = pt_test_connect(d.address);
    stream_bars(fd, "X", some_bars(), FIRST, LAST);
    stream_bars(fd, "OTHER", rising_bars(), FIRST, FIRST + 5);
    request *brief = bars_from_to("X", some_bars(), LAST - 63, LAST);
    brief->decide->account->long_lots = brief->decide->account->order_lots;
    brief->decide->cost_bp = 3;
    decision_of(pt_test_call(fd, brief));
    expect_clean_stop(&d);

    write_bars(some_bars());
    const char *options = "--model base --bars bars.csv";
    const json_t *result = score(options);
    ck_assert_double_eq(number(result, "backtest.matches"), 1);
    ck_assert_double_eq(number(result, "backtest.counts.same"), CALLS);
    ck_assert_double_eq(number(result, "backtest.counts.same_action"), 1);

    in_scratch("cp j all && sed -i '0,/\"action\":\"hold\",\"out/s//\"action\":\"buy\",\"out/' j");
    ck_assert_double_eq(number(score(options), "backtest.differing"), 1);
    pt_test_contains(in_scratch("pareto score j --model base --bars bars.csv").out,
                     "buy, where the backtest says hold");

    in_scratch("mv all j");
    pt_bar *bars =
        memcpy(allocate(BAR_COUNT * sizeof *bars), some_bars(), BAR_COUNT * sizeof *bars);
    bars[300].high *= 1.02;
    write_bars(bars);
    result = score(options);
    ck_assert_double_eq(number(result, "backtest.matches"), 0);
    ck_assert_double_eq(number(result, "backtest.counts.other_prices"), 1);
    ck_assert_double_ge(number(result, "backtest.counts.different"), 1);
    ck_assert_double_ge(number(result, "backtest.counts.same"), 300 - FIRST);

    pt_test_save_forecaster("m", 1);
    expect_failure("pareto score j --model models/m.safetensors --bars bars.csv", 1, "made none");
}

START_TEST(a_models_orders_are_a_backtests) {
    pt_test_save_trader("trader", (pt_test_trader){.seed = 3});
    pt_test_daemon d = start();
    int fd = pt_test_connect(d.address);
    pt_test_call(fd, decide("trader", "s", some_bars(), NEEDED));
    for (size_t t = NEEDED; t <= LAST; t++) {
        request *r = decide("trader", "s", some_bars() + t - 1, 2);
        r->decide->account->short_lots = t % 2 ? r->decide->account->order_lots : 0;
        pt_test_call(fd, r);
    }
    expect_clean_stop(&d);
    write_bars(some_bars());
    const json_t *result = score("--model models/trader.safetensors --bars bars.csv");
    ck_assert_double_eq(number(result, "backtest.counts.same"), LAST - NEEDED + 2);
    ck_assert_double_lt(number(result, "models.0.decisions.hold"), LAST - NEEDED);
}

static void run_against(const pt_test_daemon *d, const char *arguments) {
    const pt_test_result result =
        in_scratch(pt_test_format("pareto %s --server %s --timeout 60", arguments, d->address));
    ck_assert_msg(result.status == 0, "%s", result.err);
    eventually(metric(d, "pareto_stream_bytes") == 0);
}

/* As a client that connects once a bar, whose pending forecasts wait for it in between. */
static void decide_live(const pt_test_daemon *d, size_t t) {
    int fd = pt_test_connect(d->address);
    request *r = decide("base", "live", some_bars(), t + 1);
    r->decide->symbol = "";
    decision_of(pt_test_call(fd, r));
    close(fd);
    eventually(metric(d, "pareto_stream_bytes") == 0);
}

START_TEST(a_benchmark_leaves_the_live_scores_alone) {
    pt_test_daemon d = start();
    decide_live(&d, LAST - 2);
    run_against(&d, "bench --model base --seconds 0.01 --silences 0 --streams 4 --connections 2");
    decide_live(&d, LAST - 1);
    ck_assert_double_eq(metric(&d, "pareto_forecasts_scored_total{model=\"base\",horizon=\"1\"}"),
                        1);
    ck_assert_double_eq(metric(&d, "pareto_decisions_total{model=\"base\",action=\"hold\"}"), 2);
    ck_assert_double_eq(metric(&d, "pareto_forecast_drift{model=\"base\"}"), 0);
    ck_assert_ptr_null(strstr(pt_test_daemon_log(&d), "drift:"));
    expect_clean_stop(&d);

    const json_t *result = score("");
    ck_assert_double_eq(number(result, "decisions"), 2);
    ck_assert_double_eq(number(result, "models.0.scores.0.scored"), 1);
    ck_assert_double_eq(number(result, "skipped_trial"),
                        strtod(in_scratch("wc -l <j").out, NULL) - 2);
    pt_test_contains(in_scratch("pareto score j").out, " of trials, such as benchmarks.");
}

START_TEST(a_connection_that_turns_to_a_trial_takes_no_stream_along_and_stays_one) {
    pt_test_daemon d = start();
    int fd = pt_test_connect(d.address);
    stream_bars(fd, "X", some_bars(), FIRST, FIRST + 9);
    request *trial = hello("");
    trial->hello->trial = true;
    pt_test_call(fd, trial);
    pt_test_call(fd, hello(""));
    expect_error(pt_test_call(fd, bars_from_to("X", some_bars(), FIRST + 9, FIRST + 10)),
                 CODE(MORE_BARS_NEEDED), "");
    stream_bars(fd, "X", some_bars(), FIRST + 10, LAST);
    ck_assert_double_eq(metric(&d, "pareto_forecasts_scored_total{model=\"base\",horizon=\"1\"}"),
                        9);
    expect_clean_stop(&d);
}

START_TEST(bad_input_is_refused_and_nothing_is_overwritten) {
    expect_failure("pareto score j", 1, "No such file");
    expect_failure("pareto score .", 1, "directory");
    expect_failure("echo time,open >j; pareto score j", 1, "not a decision journal");
    expect_failure("pareto score j --model base", 2, "go together");
    expect_failure("cp j j.1; pareto score j --report j.1", 2, "j.1");
    in_scratch("rm j.1; : >j");
    ck_assert_double_eq(number(score(""), "decisions"), 0);
}

void pt_test_add(TCase *tests) {
    tcase_add_test(tests, it_gives_the_daemons_scores);
    tcase_add_test(tests, rotated_files_are_read_in_order_and_older_lines_skipped);
    tcase_add_test(tests, it_says_whether_a_backtest_would_have_decided_the_same);
    tcase_add_test(tests, each_version_answers_for_its_own_forecasts);
    tcase_add_test(tests, a_models_orders_are_a_backtests);
    tcase_add_test(tests, a_benchmark_leaves_the_live_scores_alone);
    tcase_add_test(tests, a_connection_that_turns_to_a_trial_takes_no_stream_along_and_stays_one);
    tcase_add_test(tests, bad_input_is_refused_and_nothing_is_overwritten);
}

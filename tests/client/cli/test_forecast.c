/* pareto forecast, as a user runs it. */
#include <jansson.h>
#include <math.h>
#include <unistd.h>

#include "base/times.h"
#include "core/forecast/score.h"
#include "core/market/bar_file.h"
#include "core/model/model.h"
#include "tests/support/suite.h"
#include "tests/support/trading.h"

enum { BARS = 1500, NEEDED = 64, HORIZONS = 3, NUMBERS = 2 + PT_PRICES * PT_FORECAST_LEVELS };

static pt_error err;
static pt_bar *bars;
static json_t *result;

static void save_bars(size_t count) {
    FILE *file = fopen("bars.csv", "w");
    pt_test_ok(file && !pt_bars_write(file, bars, count, NULL, &err), &err);
    fclose(file);
}

static void set_up(void) {
    ck_assert_int_eq(chdir(pt_test_path("")), 0);
    bars = pt_test_bars(BARS);
    save_bars(BARS);
}

static void tear_down(void) {
    json_decref(result);
    free(bars);
}

static pt_test_result forecast(int status, const char *options) {
    const pt_test_result run = pt_test_shell("pareto forecast --bars bars.csv %s", options);
    ck_assert_msg(run.status == status, "status %d: %s", run.status, run.err);
    return run;
}

static void read_json(const char *options) {
    json_decref(result);
    result = json_loads(forecast(0, pt_test_format("--json %s", options)).out, 0, NULL);
    ck_assert_ptr_nonnull(result);
}

/* The value at a path such as "forecasts/0/low/2". */
static const json_t *at(const char *path) {
    const json_t *value = result;
    for (char *rest = pt_test_format("%s", path), *key; (key = strsep(&rest, "/"));)
        value = json_is_array(value) ? json_array_get(value, strtoul(key, NULL, 10))
                                     : json_object_get(value, key);
    ck_assert_msg(value, "no %s", path);
    return value;
}

static double number(const char *path) { return json_number_value(at(path)); }

static const char *time_of(size_t t) {
    return pt_test_format("%s", pt_time_format(bars[t].time).text);
}

/* Reads the CSV row at *text, whose time must be that of bar t, and steps past it. */
static void read_row(char **text, size_t t, float numbers[NUMBERS]) {
    char *line = strsep(text, "\n");
    ck_assert_str_eq(strsep(&line, ","), pt_time_format(bars[t].time).text);
    for (size_t i = 0; i < NUMBERS; i++) numbers[i] = strtof(strsep(&line, ","), NULL);
    ck_assert_ptr_null(line);
}

START_TEST(the_csv_has_every_bar_and_gives_the_score_and_the_last_forecast) {
    read_json("--csv out.csv");
    char *text = pt_test_read("out.csv", NULL);
    const char *header = strsep(&text, "\n");
    pt_test_contains(header, "time,horizon,expected,close_0.01,close_0.025,close_0.05,close_0.1,");
    pt_test_contains(header, ",close_0.99,low_0.01,");
    ck_assert_str_eq(strrchr(header, ','), ",high_0.99");
    float row[NUMBERS];
    double loss = 0;
    for (size_t t = NEEDED - 1; t < BARS; t++)
        for (size_t k = 0; k < HORIZONS; k++) {
            read_row(&text, t, row);
            if (row[0] == 5 && t + 5 < BARS)
                loss += pt_score_loss(row + 2, 1e4 * (bars[t + 5].close / bars[t].close - 1));
        }
    ck_assert_str_eq(text, "");
    ck_assert_double_eq(number("score/scores/3/bars"), BARS - NEEDED + 1 - 5);
    ck_assert_double_eq_tol(number("score/scores/3/pinball_bp"), loss / (BARS - NEEDED + 1 - 5),
                            1e-5);
    ck_assert_float_eq((float)number("forecasts/2/high/10"), row[NUMBERS - 1]);
    ck_assert_double_eq_tol(number("forecasts/2/prices/high/10"),
                            bars[BARS - 1].close * (1 + row[NUMBERS - 1] / 1e4), 1e-7);
    ck_assert_str_eq(json_string_value(at("sample")), "held out");
}

START_TEST(a_range_and_a_horizon_keep_the_same_rows) {
    const char *all = forecast(0, "--csv -").out;
    const char *some = forecast(0, pt_test_format("--csv - --horizon 5 --from %s --to %s",
                                                  time_of(700), time_of(702)))
                           .out;
    char *rows = pt_test_format("%s", strchr(some, '\n') + 1);
    for (size_t t = 700; t < 702; t++) {
        const char *row = strsep(&rows, "\n");
        pt_test_contains(row, pt_test_format("%s,5,", time_of(t)));
        ck_assert_ptr_nonnull(strstr(all, pt_test_format("\n%s\n", row)));
    }
    ck_assert_str_eq(rows, "");
}

START_TEST(the_text_and_the_page_show_the_prices_to_the_files_digits) {
    read_json("");
    ck_assert_int_eq(rename("bars.csv", "<b>.csv"), 0);
    const pt_test_result run = pt_test_shell("pareto forecast --bars '<b>.csv' --report page.html");
    const char *page = pt_test_read("page.html", NULL), *shown[] = {run.out, page};
    for (size_t i = 0; i < 2; i++) {
        pt_test_contains(shown[i], pt_test_format("closed at %.5f.", bars[BARS - 1].close));
        pt_test_contains(shown[i], pt_test_format("%.5f", number("forecasts/1/prices/low/2")));
        pt_test_contains(shown[i], pt_test_format("%+.2f%%", number("forecasts/2/high/8") / 100));
        pt_test_contains(shown[i], "Held out: the forecasts of 1436 bars");
        pt_test_contains(shown[i], "the built-in rule's");
    }
    pt_test_contains(run.out, "▒▒▒");
    ck_assert_ptr_null(strchr(run.out, '\033'));
    pt_test_contains(page, "<h1>&#60;b&#62;.csv");
    ck_assert(!strstr(page, "<script") && !strstr(page, "http"));
}

enum { FLAT, NO_VOLUME, HOLE, CRASH, FEWEST, TINY, ODDITIES };

static void make_odd(int oddity) {
    for (size_t t = 0; t < BARS; t++) {
        pt_bar *bar = &bars[t];
        const double scale = oddity == TINY ? 1e-6 : oddity == CRASH && t >= BARS - 3 ? 0.55 : 1;
        if (oddity == FLAT) bar->open = bar->high = bar->low = bar->close = 1.25;
        if (oddity == NO_VOLUME) bar->volume = 0;
        if (oddity == HOLE && t >= BARS - 3) bar->time += (int64_t)140 * PT_DAY;
        *bar = (pt_bar){bar->time,          bar->open * scale, bar->high * scale, bar->low * scale,
                        bar->close * scale, bar->volume,       bar->spread,       NULL};
    }
    save_bars(oddity == FEWEST ? NEEDED : BARS);
}

START_TEST(odd_bars_give_finite_and_sensible_output) {
    make_odd(_i);
    const char *options = _i == CRASH ? "--jumps real" : "";
    const char *text =
        forecast(0, pt_test_format("--csv out.csv --report page.html %s", options)).out;
    const char *outputs[] = {text, pt_test_read("out.csv", NULL), pt_test_read("page.html", NULL)};
    for (size_t i = 0; i < 3; i++)
        ck_assert(!strstr(outputs[i], "nan") && !strstr(outputs[i], "inf"));
    read_json(options);
    const double width_bp = number("forecasts/0/close/8") - number("forecasts/0/close/2");
    ck_assert_double_ge(width_bp, _i == FLAT ? 0 : 5);
    ck_assert_double_le(width_bp, _i == FLAT ? 1 : _i == CRASH ? 5000 : 300);
    ck_assert_int_eq(json_is_true(at("out_of_range")), _i == CRASH);
    ck_assert_int_eq(strstr(text, "out of range") != NULL, _i == CRASH);
    ck_assert_int_eq(strstr(text, "stood still") != NULL, _i == FLAT);
    ck_assert_int_eq(strstr(text, "Too few bars to tell") != NULL, _i == FEWEST);
}

static void save_trained(size_t seen_from, size_t seen_to) {
    pt_model *model = pt_model_load(pt_test_save_forecaster("m", 1), &err);
    json_t *record = json_pack("{s[{ss ss ss}]}", "seen", "use", "training", "from",
                               time_of(seen_from), "to", time_of(seen_to));
    pt_model_set_training(model, seen_to ? record : NULL);
    pt_test_ok(!pt_model_save(model, "m", &err), &err);
    json_decref(record);
    pt_model_free(model);
}

START_TEST(bars_that_the_model_has_seen_are_not_passed_off_as_unseen) {
    save_trained(0, 1000);
    read_json(pt_test_format("--model m --from %s", time_of(900)));
    ck_assert_str_eq(json_string_value(at("first_scored")), time_of(1000));
    ck_assert_double_eq(number("seen_bars"), 100);
    ck_assert_double_eq(number("score/bars"), BARS - 1000 - 1);
    pt_test_contains(forecast(0, "--model m").out, "The 937 bars that the model was trained");
    const char *seen = forecast(0, pt_test_format("--model m --to %s", time_of(800))).out;
    pt_test_contains(seen, "In-sample: ");
    pt_test_contains(seen, "says little about new ones");
    save_trained(0, 0);
    pt_test_contains(forecast(0, "--model m").out, "Possibly in-sample: ");
}

START_TEST(each_refusal_names_its_cause_and_leaves_files_alone) {
    pt_test_write("out.csv", "kept");
    const char *old = pt_test_save_trader("old", (pt_test_trader){.seed = 1});
    pt_test_contains(forecast(1, pt_test_format("--csv out.csv --model %s", old)).err,
                     "makes no forecasts");
    pt_test_contains(forecast(2, "--horizon 7").err,
                     "--horizon is 7, but the model forecasts 1, 5 and 24");
    pt_test_contains(forecast(1, "--from 2030-01-01").err, "--from leaves no bar");
    pt_test_contains(forecast(1, pt_test_format("--to %s", time_of(63))).err,
                     "needs 64 bars, but there are 63 before --to");
    pt_test_contains(forecast(2, "--csv bars.csv").err, "would be overwritten");
    pt_test_contains(forecast(2, "--csv - --json").err, "standard output");
    pt_test_contains(forecast(1, "--csv /dev/full").err, "No space left");
    bars[BARS - 1].time = bars[BARS - 2].time + (int64_t)7 * PT_MINUTE;
    save_bars(BARS);
    pt_test_contains(forecast(1, "--csv out.csv").err,
                     pt_test_format("--to %s leaves out the last bar", time_of(BARS - 1)));
    for (size_t t = 0; t < BARS; t++) bars[t].time = (int64_t)t * PT_DAY;
    save_bars(BARS);
    pt_test_contains(forecast(1, pt_test_format("--model %s", pt_test_save_forecaster("m", 1))).err,
                     "timeframe is 1 day, but the model's is 1 hour");
    ck_assert_str_eq(pt_test_read("out.csv", NULL), "kept");
}

START_TEST(an_interrupted_csv_leaves_the_old_file_and_nothing_else) {
    pt_test_write("out.csv", "kept");
    const pt_test_result run = pt_test_shell(
        "pareto synth --count 300000 >long.csv; pareto forecast --bars long.csv --csv out.csv & "
        "until [ -s out.csv.*.tmp ]; do sleep 0.01; done; kill $!; wait $!");
    ck_assert_int_eq(run.status, 1);
    pt_test_contains(run.err, "interrupted");
    ck_assert_str_eq(pt_test_shell("cat out.csv*").out, "kept");
}

void pt_test_add(TCase *tests) {
    tcase_add_checked_fixture(tests, set_up, tear_down);
    tcase_add_test(tests, the_csv_has_every_bar_and_gives_the_score_and_the_last_forecast);
    tcase_add_test(tests, a_range_and_a_horizon_keep_the_same_rows);
    tcase_add_test(tests, the_text_and_the_page_show_the_prices_to_the_files_digits);
    tcase_add_loop_test(tests, odd_bars_give_finite_and_sensible_output, 0, ODDITIES);
    tcase_add_test(tests, bars_that_the_model_has_seen_are_not_passed_off_as_unseen);
    tcase_add_test(tests, an_interrupted_csv_leaves_the_old_file_and_nothing_else);
    tcase_add_test(tests, each_refusal_names_its_cause_and_leaves_files_alone);
}

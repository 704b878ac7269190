/* Training on bars, through the command. */
#include <sys/stat.h>
#include <unistd.h>

#include "core/market/bar_file.h"
#include "core/market/synthetic.h"
#include "core/model/model.h"
#include "tests/support/daemon.h"
#include "tests/support/suite.h"

enum { BARS = 8000, VALIDATION = 4000, TEST = 6500 };

#define SMALL "market.history=8,training.batch=64,training.checks=2,training.rate=0.004"
#define QUICK "--steps 4 --to 2015-02-23 --set " SMALL
#define ENOUGH "--steps 100 --discount 0 --set " SMALL
#define SPLIT "--validate-from 2015-08-24T16:00 --test-from 2016-01-18T20:00" /* Those bars. */

static const pt_synthetic planted = {PT_EDGE_LAG, 5, 1};
static pt_bar *bars;
static pt_error err;

static void save_bars(void) {
    FILE *file = fopen(pt_test_path("bars.csv"), "w");
    pt_test_ok(file && !pt_bars_write(file, bars, BARS, NULL, &err), &err);
    fclose(file);
}

static void plant(void) {
    bars = pt_synthetic_bars(&planted, BARS);
    save_bars();
    ck_assert_int_eq(chdir(pt_test_path("")), 0);
}

static void release(void) { free(bars); }

static const char *command(const char *options) {
    return pt_test_format("pareto train --bars bars.csv --backend cpu --out m.safetensors %s %s",
                          options, strstr(options, "--symbol") ? "" : "--symbol EURUSD");
}

static pt_test_result train(int status, const char *options) {
    pt_test_result result = pt_test_shell("%s", command(options));
    ck_assert_msg(result.status == status, "status %d: %s", result.status, result.err);
    return result;
}

/* A number in JSON text, after the key's first mention. */
static double figure(const char *json, const char *key) {
    const char *at = strstr(json, pt_test_format("\"%s\":", key));
    ck_assert_msg(at, "no %s in %s", key, json);
    return strtod(strchr(at, ':') + 1, NULL);
}

static double backtest(const char *key) {
    return figure(pt_test_shell("pareto backtest --model m.safetensors --bars bars.csv --json").out,
                  key);
}

static char *version(const char *path) {
    pt_model *model = pt_model_load(path, &err);
    pt_test_ok(model, &err);
    char *text = pt_test_format("%s", pt_model_version(model));
    pt_model_free(model);
    return text;
}

static void expect_files(const char *names) {
    ck_assert_str_eq(pt_test_shell("echo m.*").out, names);
}

START_TEST(bars_after_the_end_do_not_change_the_point) {
    train(0, QUICK " --spread 20");
    const char *before = version("m.safetensors");
    for (pt_bar *b = bars + TEST; b < bars + BARS; b++) /* One more digit. */
        b->open += 1e-6, b->high += 1e-6, b->low += 1e-6, b->close += 1e-6;
    save_bars();
    unlink("m.safetensors");
    train(0, QUICK " --spread 20");
    ck_assert_str_eq(version("m.safetensors"), before);
}

START_TEST(it_finds_a_planted_edge_and_says_so) {
    pt_test_contains(train(0, ENOUGH " " SPLIT).out, "beat doing nothing by more than chance");
    pt_sim sim;
    pt_test_ok(!pt_sim_init(&sim, bars, BARS, &(pt_costs)PT_COST_DEFAULTS, &err), &err);
    ck_assert_double_eq(backtest("bars"), BARS - 2 - TEST);
    ck_assert_double_gt(backtest("net_points"),
                        0.8 * pt_synthetic_oracle(&planted, &sim, TEST, BARS - 2));
    pt_sim_free(&sim);
}

START_TEST(without_an_edge_it_never_trades) {
    free(bars);
    bars = pt_synthetic_bars(&(pt_synthetic){PT_EDGE_NONE, 0, 2}, BARS);
    save_bars();
    pt_test_contains(train(0, "--steps 60 --to 2015-06-01 --set inputs.use=all," SMALL).out,
                     "never opens an order");
    ck_assert_double_eq(backtest("orders"), 0);
}

/* The price dips during one hour of each day, and recovers two hours later. */
START_TEST(a_daily_dip_is_traded_unless_it_is_the_rollover) {
    const int hour = _i ? 11 : 23;
    free(bars);
    bars = pt_synthetic_bars(&(pt_synthetic){PT_EDGE_NONE, 0, 2}, BARS);
    for (size_t t = 0; t < BARS; t++) {
        int since = (int)((t + 24 - (size_t)hour) % 24);
        bars[t].open -= since == 1 || since == 2 ? 2e-3 : 0;
        bars[t].close -= since <= 1 ? 2e-3 : 0;
        bars[t].low -= since <= 2 ? 2e-3 : 0;
    }
    save_bars();
    pt_test_contains(train(0, ENOUGH ",market.history=4").out,
                     _i ? "opens an order when" : "never opens an order");
    ck_assert_int_eq(backtest("orders") > 0, _i);
}

START_TEST(a_profit_from_holding_is_no_edge) {
    free(bars);
    bars = pt_synthetic_bars(&(pt_synthetic){PT_EDGE_NONE, 0, 2}, BARS);
    for (size_t t = 0; t < BARS; t++) { /* It rises by a quarter of its noise on each bar. */
        bars[t].open += 25e-5 * (double)t;
        bars[t].close += 25e-5 * (double)(t + 1);
        bars[t].high += 25e-5 * (double)(t + 1);
        bars[t].low += 25e-5 * (double)t;
    }
    save_bars();
    pt_test_contains(train(0, ENOUGH).out, "no more than that of simply holding");
    ck_assert_double_eq(backtest("orders"), 0);
}

START_TEST(a_few_hundred_bars_and_other_horizons_are_enough) {
    const char *out = train(0, "--to 2015-01-21 --horizons 12,2").out; /* 288 bars. */
    pt_test_contains(out, "Each order pays the file's spread");
    pt_test_contains(out, "never opens an order");
    pt_model *model = pt_model_load("m.safetensors", &err);
    ck_assert_uint_eq(pt_model_features(model)->horizon_count, 2);
    ck_assert_uint_eq(pt_model_features(model)->horizons[1], 12);
    ck_assert_double_eq_tol(pt_model_market(model)->cost_bp, 1e4 * 5e-5 / bars[200].open, 0.01);
    pt_model_free(model);
}

static const struct {
    const char *before, *options, *message;
} lesser[] = {
    {":", SPLIT " --steps 1 --discount 0 --set " SMALL, "the new model earns clearly less"},
    {":", QUICK " --symbol GBPUSD", "the present model is for another symbol or timeframe"},
    {"awk 'NR % 2' bars.csv >half && mv half bars.csv", QUICK, "another symbol or timeframe"},
};

START_TEST(a_lesser_model_or_one_for_another_market_replaces_nothing_unless_told) {
    train(0, ENOUGH " " SPLIT);
    char *served = version("m.safetensors");
    pt_test_shell("%s", lesser[_i].before);
    for (int run = 0; run < 2; run++)
        pt_test_contains(train(1, lesser[_i].options).err, lesser[_i].message);
    ck_assert_str_eq(version("m.safetensors"), served);
    expect_files("m.candidate m.candidate.1 m.safetensors\n");
    train(0, pt_test_format("%s --replace", lesser[_i].options));
    ck_assert_str_eq(version("m.previous"), served);
}

/* Widens every forecast of m.safetensors several times over, and saves that at `path`. */
static void spoil_forecasts(const char *path) {
    pt_model *model = pt_model_load("m.safetensors", &err);
    pt_test_ok(model, &err);
    const pt_tensor *bias = pt_model_tensor(model, pt_model_head(model, PT_HEAD_FORECASTS), "bias");
    for (size_t i = 0;
         i < pt_model_features(model)->horizon_count * PT_HEAD_PRICES * PT_HEAD_LEVELS; i++)
        pt_model_params(model)[bias->offset + i] += 2;
    pt_test_ok(!pt_model_save(model, path, &err), &err);
    pt_model_free(model);
}

START_TEST(clearly_worse_forecasts_are_never_published) {
    const pt_test_result good = train(0, _i ? QUICK " --horizons 2,3" : QUICK);
    pt_test_contains(good.out, "Test:       The forecasts were");
    pt_test_contains(pt_test_read("m.safetensors", NULL) + 8, "baseline_pinball_bp");
    const char *before = version("m.safetensors");
    spoil_forecasts("spoilt");
    const pt_test_result bad =
        train(1, "--resume spoilt --steps 1 --set forecasts.steps=1 --replace");
    pt_test_contains(bad.out, "too wide");
    pt_test_contains(bad.err, _i ? "clearly worse than the built-in" : "clearly worse than base");
    expect_files("m.candidate m.safetensors\n");
    ck_assert_str_eq(version("m.safetensors"), before);
}

START_TEST(without_validation_ruined_forecasts_are_held_back_too) {
    const pt_test_result bad = train(
        1,
        "--steps 20 --validate-from 2015-02-23 --to 2015-02-23 --set forecasts.rate=0.05," SMALL);
    pt_test_contains(bad.err, "even on its training part the model forecasts clearly worse");
    expect_files("m.candidate\n");
}

START_TEST(a_new_models_forecasts_are_compared_with_the_present_ones) {
    train(0, QUICK);
    spoil_forecasts("m.safetensors");
    const char *said = strstr(train(0, QUICK).out, ", forecasts ");
    ck_assert_ptr_nonnull(said);
    ck_assert_double_gt(strtod(said + strlen(", forecasts "), NULL), 5);
}

START_TEST(without_bars_to_compare_on_it_publishes_and_says_so) {
    train(0, ENOUGH " " SPLIT);
    pt_test_contains(train(0, QUICK).out, "The present model could not be compared");
}

START_TEST(the_same_seed_gives_the_same_file) {
    train(0, QUICK " --threads 1");
    train(0, QUICK " --threads 3");
    ck_assert_int_eq(pt_test_shell("cmp m.safetensors m.previous").status, 0);
    char *first = version("m.safetensors");
    train(0, QUICK " --seed 2");
    ck_assert_str_ne(version("m.safetensors"), first);
    ck_assert_str_eq(version("m.previous"), first);
    expect_files("m.previous m.safetensors\n");
}

/* From this bar on, each opposes the body that it used to follow. */
static void reverse_rule(size_t from) {
    for (size_t t = from; t < BARS; t++) {
        double open = bars[t - 1].close, noise = bars[t % VALIDATION].high - bars[t % 1009].high;
        double drift = bars[t - 6].close > bars[t - 6].open ? -3e-4 : 3e-4;
        double close = open + drift + round(1e5 * remainder(noise, 2e-3)) / 1e5;
        bars[t] =
            (pt_bar){bars[t].time, open, fmax(open, close), fmin(open, close), close, 900, 5, NULL};
    }
    save_bars();
}

START_TEST(nothing_is_chosen_on_the_test_part) {
    train(0, ENOUGH " " SPLIT);
    reverse_rule(TEST);
    pt_test_contains(train(0, ENOUGH " " SPLIT).out, "It made no money");
    ck_assert_str_eq(version("m.safetensors"), version("m.previous"));
}

START_TEST(a_loss_on_validation_replaces_nothing) {
    train(0, QUICK);
    char *served = version("m.safetensors");
    reverse_rule(VALIDATION);
    const char *options = _i ? SPLIT " " ENOUGH ",edge.significance=0" : SPLIT " " ENOUGH;
    pt_test_contains(train(1, options).err, "loses money on validation, so it wrote m.candidate");
    ck_assert_str_eq(version("m.safetensors"), served);
    expect_files("m.candidate m.safetensors\n");
}

START_TEST(an_interrupted_run_can_be_resumed) {
    train(0, QUICK);
    char *served = version("m.safetensors");
    const char *endless =
        "--commission 2 --test-from 2015-06-01 --to 2015-07-01 --steps 1000000000 --set " SMALL;
    pt_test_result stopped = pt_test_shell(
        "%s 2>log & until grep -qs 'Training on' log; do sleep 0.05; done; kill $!; wait $!",
        command(endless));
    ck_assert_int_eq(stopped.status, 1);
    pt_test_contains(pt_test_read("log", NULL), "interrupted, so it wrote m.candidate");
    ck_assert_str_eq(version("m.safetensors"), served);

    pt_test_result resumed = train(0, "--resume m.candidate --steps 100");
    pt_test_contains(resumed.err, "forecasts  [###");
    pt_test_contains(resumed.out, "test        2015-06-01T00:00  2015-07-01T00:00");
    ck_assert_double_gt(backtest("net_points"), 0);
    ck_assert_double_eq(backtest("commission"), 2);

    /* A finished run's dates do not bind the next. */
    train(0, "--resume m.safetensors --steps 1");
    pt_model *model = pt_model_load("m.safetensors", &err);
    ck_assert_uint_eq(pt_model_market(model)->history, 8);
    ck_assert_uint_eq(json_array_size(json_object_get(pt_model_training(model), "seen")), 4);
    pt_model_free(model);
}

START_TEST(losing_the_terminal_or_the_pipe_loses_no_work) {
    const char *endless = command("--to 2015-02-23 --steps 1000000000 --set " SMALL);
    pt_test_shell(
        "mkfifo pipe; %s >pipe 2>&1 & grep -q 'Training on' pipe; kill -HUP $!; kill $!; wait $!",
        endless);
    expect_files("m.candidate\n");
}

START_TEST(an_unknown_past_is_never_forgotten) {
    train(0, QUICK);
    pt_model *model = pt_model_load("m.safetensors", &err);
    pt_model_set_training(model, NULL);
    pt_test_ok(!pt_model_save(model, "m.safetensors", &err), &err);
    pt_model_free(model);
    for (int run = 0; run < 2; run++)
        pt_test_contains(train(0, QUICK " --resume m.safetensors").out, "these may be among them");
    const char *text = pt_test_shell("pareto backtest --model m.safetensors --bars bars.csv").out;
    pt_test_contains(text, "on bars of which it has no record");
    pt_test_contains(text, "Possibly in-sample");
}

static const struct {
    const char *before, *options, *message;
} failures[] = {
    {"", "--to 2015-01-12", "too few bars: the training part has"},
    {"", QUICK ",training.rate=1000", "the loss diverged"},
    {"ulimit -f 16;", QUICK, "write m.previous: File too large"},
    {"ulimit -f 1200;", QUICK ",market.history=199,inputs.use=all",
     "write m.safetensors: File too"},
    {"", QUICK ",training.steps", "--set training.steps: expected KEY=VALUE"},
    {"", "--resume m.safetensors --set market.history=9", "market.history is 8, and stays so"},
    {"ln m.safetensors same;", "--preset same", "named twice, and would be overwritten"},
    {"", "--preset long --set training.batch=65536", "training.batch: 65536 samples would take"},
    {"", "--preset article --horizons 3", "--horizons: this preset makes no forecasts"},
    {"", "--preset transformer", "the preset:"},
    {"awk 'NR % 2' bars.csv >half && mv half bars.csv;", "--resume m.safetensors",
     "reads bars of 1 hour, not of 2 hours"},
};

START_TEST(a_failure_leaves_earlier_files_whole) {
    train(0, QUICK);
    char *served = version("m.safetensors");
    pt_test_write("m.previous", "older");
    pt_test_result result =
        pt_test_shell("%s %s", failures[_i].before, command(failures[_i].options));
    ck_assert_int_ne(result.status, 0);
    pt_test_contains(result.err, failures[_i].message);
    ck_assert_str_eq(version("m.safetensors"), served);
    ck_assert_str_eq(pt_test_read("m.previous", NULL), "older");
    expect_files("m.previous m.safetensors\n");
}

START_TEST(a_resumed_model_cannot_pass_the_limit_on_orders) {
    train(0, QUICK);
    pt_error error;
    pt_model *model = pt_model_load("m.safetensors", &error);
    pt_test_ok(model, &error);
    pt_market market = *pt_model_market(model);
    market.max_orders = 1000000;
    pt_test_ok(!pt_model_set_market(model, &market, &error) &&
                   !pt_model_save(model, "many.safetensors", &error),
               &error);
    pt_model_free(model);
    pt_test_contains(train(1, "--resume many.safetensors").err, "above training's limit of 100");
}

START_TEST(a_foreign_clock_needs_an_answer) {
    FILE *file = fopen("bars.csv", "w");
    fputs("time,open,high,low,close\n", file);
    for (const pt_bar *b = bars; b < bars + 1000; b++)
        fprintf(file, "%ld,%.5f,%.5f,%.5f,%.5f\n", (long)b->time, b->open, b->high, b->low,
                b->close);
    fclose(file);
    pt_test_contains(train(2, QUICK).err, "--shift-hours (0 is an answer)");
    pt_test_contains(train(0, QUICK " --shift-hours 0").err, "timeframe 1 hour");
}

static char *decide(const pt_test_daemon *daemon, const char *account) {
    pt_test_result result =
        pt_test_shell("pareto decide --server %s --model m --bars bars.csv --last 50 --json %s",
                      daemon->address, account);
    ck_assert_msg(result.status == 0, "%s", result.err);
    return result.out;
}

static pt_test_daemon serve(void) {
    ck_assert_int_eq(pt_test_shell("cp m.safetensors %s", pt_test_models()).status, 0);
    return pt_test_daemon_start(NULL, NULL);
}

START_TEST(the_balance_and_other_trades_change_nothing) {
    train(0, ENOUGH);
    pt_test_daemon daemon = serve();
    char *flat = decide(&daemon, ""), *held = decide(&daemon, "--long-lots 1");
    pt_test_contains(flat, "\"action\": \"sell\"");
    pt_test_contains(held, "\"action\": \"close\"");
    ck_assert(!strcmp(decide(&daemon, "--balance 3e6 --equity 2e6 --free-margin 40"), flat));
    ck_assert(!strcmp(decide(&daemon, "--long-lots 0.1 --balance 200 --long-profit -90"), held));
    pt_test_daemon_stop(&daemon);
}

START_TEST(an_input_that_was_constant_stays_harmless) {
    for (size_t t = 0; t < BARS; t++) bars[t].volume = 0;
    save_bars();
    train(0, QUICK ",inputs.use=all,forecasts.start=none"); /* base has learned to read volume. */
    pt_test_daemon daemon = serve();
    char *without = decide(&daemon, "");
    for (size_t t = 0; t < BARS; t++) bars[t].volume = (double)t;
    save_bars();
    ck_assert(!strcmp(decide(&daemon, ""), without));
    pt_test_daemon_stop(&daemon);
}

START_TEST(the_other_presets_train_and_serve) {
    const char *name = _i ? "long" : "article";
    train(0, pt_test_format("--preset %s --steps 4 --set training.batch=8,training.checks=1 "
                            "--from 2015-03-02 --validate-from 2015-03-16 --to 2015-03-16",
                            name));
    pt_test_daemon daemon = serve();
    char *flat = decide(&daemon, "");
    ck_assert_int_eq(!strcmp(decide(&daemon, "--equity 9900"), flat), _i);
    pt_test_daemon_stop(&daemon);
}

void pt_test_add(TCase *tests) {
    tcase_add_checked_fixture(tests, plant, release);
    tcase_add_test(tests, bars_after_the_end_do_not_change_the_point);
    tcase_add_test(tests, it_finds_a_planted_edge_and_says_so);
    tcase_add_test(tests, without_an_edge_it_never_trades);
    tcase_add_loop_test(tests, a_daily_dip_is_traded_unless_it_is_the_rollover, 0, 2);
    tcase_add_test(tests, a_profit_from_holding_is_no_edge);
    tcase_add_test(tests, a_few_hundred_bars_and_other_horizons_are_enough);
    tcase_add_loop_test(
        tests, a_lesser_model_or_one_for_another_market_replaces_nothing_unless_told, 0, 3);
    tcase_add_loop_test(tests, clearly_worse_forecasts_are_never_published, 0, 2);
    tcase_add_test(tests, without_validation_ruined_forecasts_are_held_back_too);
    tcase_add_test(tests, a_new_models_forecasts_are_compared_with_the_present_ones);
    tcase_add_test(tests, without_bars_to_compare_on_it_publishes_and_says_so);
    tcase_add_test(tests, the_same_seed_gives_the_same_file);
    tcase_add_test(tests, nothing_is_chosen_on_the_test_part);
    tcase_add_loop_test(tests, a_loss_on_validation_replaces_nothing, 0, 2);
    tcase_add_test(tests, an_interrupted_run_can_be_resumed);
    tcase_add_test(tests, losing_the_terminal_or_the_pipe_loses_no_work);
    tcase_add_test(tests, an_unknown_past_is_never_forgotten);
    tcase_add_loop_test(tests, a_failure_leaves_earlier_files_whole, 0,
                        sizeof failures / sizeof *failures);
    tcase_add_test(tests, a_resumed_model_cannot_pass_the_limit_on_orders);
    tcase_add_test(tests, a_foreign_clock_needs_an_answer);
    tcase_add_test(tests, the_balance_and_other_trades_change_nothing);
    tcase_add_test(tests, an_input_that_was_constant_stays_harmless);
    tcase_add_loop_test(tests, the_other_presets_train_and_serve, 0, 2);
}

#include "base/times.h"
#include "core/model/model.h"
#include "tests/client/fixture.h"

enum { BARS = 300 };

static pt_test_daemon server;

static void start(void) {
    pt_test_save_models();
    pt_test_save_trader("fixed", (pt_test_trader){.expected = (float[]){1.5f, -3, 2, 0}});
    server = pt_test_daemon_start(NULL, NULL);
}

static pt_test_result decide(const char *model, const char *flags) {
    return pt_test_pareto(&server, pt_test_format("decide --model %s --bars %s %s", model,
                                                  pt_test_market_file(BARS), flags));
}

static const char *text_of(const json_t *object, const char *key) {
    return json_string_value(json_object_get(object, key));
}

static char *time_of(size_t bar) {
    return pt_test_format("%s", pt_time_format(pt_test_market()[bar].time).text);
}

START_TEST(json_has_exactly_what_the_library_gets) {
    const json_t *json = pt_test_json(decide("trader", "--json"));
    pareto_client *client = pt_test_client(server.address);
    pareto_error err;
    const pareto_decision *decision =
        pareto_decide(client, "trader", "EURUSD", pt_test_market() + BARS - PT_TEST_BARS_NEEDED,
                      PT_TEST_BARS_NEEDED, &pt_test_flat_account, &err);
    pt_test_ok(decision != NULL, &err);
    ck_assert_str_eq(text_of(json, "action"), pareto_action_name(decision->action));
    ck_assert_str_eq(text_of(json, "bar_time"), time_of(BARS - 1));
    ck_assert_str_eq(text_of(json, "model_version"), decision->model_version);
    ck_assert(json_is_false(json_object_get(json, "out_of_range")));
    for (int i = 0; i < PARETO_ACTIONS; i++) {
        const pareto_outlook *outlook = &decision->outlooks[i];
        const char *action;
        int allowed;
        double expected, level, quantile;
        ck_assert(!json_unpack(json_array_get(json_object_get(json, "outlooks"), i),
                               "{ss sb sf s[f] s[f] !}", "action", &action, "allowed", &allowed,
                               "expected", &expected, "levels", &level, "quantiles", &quantile));
        ck_assert_str_eq(action, pareto_action_name(outlook->action));
        ck_assert(allowed == outlook->allowed && (float)expected == outlook->expected);
        ck_assert((float)level == outlook->levels[0] && (float)quantile == outlook->quantiles[0]);
    }
    pareto_close(client);
}
END_TEST

START_TEST(the_account_comes_from_the_flags) {
    const char *const cases[][2] = {{"", "buy"},
                                    {"--long-lots 0.1", "close"},
                                    {"--free-margin 0", "hold"},
                                    {"--long-lots 1 --balance -900 --equity 100", "close"},
                                    {"--long-lots 1 --balance 0 --equity -5", "close"},
                                    {"--balance -900 --equity 100", "buy"},
                                    {"--balance 5 --long-profit -6", "hold"}};
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        const json_t *json =
            pt_test_json(decide("fixed", pt_test_format("--json %s", cases[i][0])));
        ck_assert_str_eq(text_of(json, "action"), cases[i][1]);
    }
}
END_TEST

START_TEST(to_and_last_choose_the_bars) {
    pt_test_result result =
        decide("trader", pt_test_format("--json --last 3 --to %s", time_of(290)));
    for (size_t bar = 287; bar < 290; bar++) {
        ck_assert_str_eq(text_of(pt_test_json(result), "bar_time"), time_of(bar));
        result.out = strchr(result.out, '\n') + 1;
    }
    ck_assert_str_eq(result.out, "");
}
END_TEST

START_TEST(people_get_a_chart_with_the_choice_marked) {
    const pt_test_result result = decide("fixed", "");
    pt_test_contains(result.out, time_of(BARS - 1));
    ck_assert_ptr_null(strstr(result.out, "EURUSD"));
    pt_test_contains(decide("fixed", "--symbol EURUSD.m").out,
                     pt_test_format("EURUSD.m %s", time_of(BARS - 1)));
    pt_test_contains(result.out, "\n▶ buy ");
    pt_test_contains(result.out, "\n  (close) ");
    pt_test_contains(result.out, " +1.50 ");
    pt_test_contains(result.out, "█");
    pt_test_contains(result.out, "Decision: buy.");
    ck_assert(!strchr(result.out, '\033') && !strstr(result.out, " \n"));
}
END_TEST

START_TEST(base_shows_its_forecasts_as_prices) {
    const json_t *json = pt_test_json(decide("base", "--json"));
    ck_assert_int_eq(json_integer_value(json_object_get(json, "bars_used")), BARS);
    const json_t *longest = json_array_get(json_object_get(json, "forecasts"), 2);
    ck_assert_int_eq(json_integer_value(json_object_get(longest, "horizon")), 24);
    const double low_bp = json_real_value(json_array_get(json_object_get(longest, "low"), 2));
    const char *text = decide("base", "").out;
    pt_test_contains(text, pt_test_format("\n  24 bars %9.5f ",
                                          pt_test_market()[BARS - 1].close * (1 + low_bp / 1e4)));
    pt_test_contains(text, "Decision: hold. This model forecasts");
    ck_assert_ptr_null(strstr(text, "▶"));
    pt_test_failed(decide("base", "--cost-bp 1e9"), 2, "--cost-bp");
}
END_TEST

START_TEST(failures_name_their_cause) {
    pt_test_failed(decide("trader", "--last 18"), 1, "has 300 bars, and this needs 301");
    pt_test_failed(decide("trader", "--symbol XAUUSD"), 1, "XAUUSD");
    pt_test_failed(decide("trader", "--balance 0"), 1, "balance");
    pt_test_failed(decide("trader.safetensors", ""), 1, "give its name, not its file");
    pt_test_failed(decide("rows", ""), 1, "not a trading model");
    server.address = pt_test_reserve_port(NULL);
    pt_test_failed(decide("trader", ""), 1, "Connection refused (is paretod running there?)");
}
END_TEST

START_TEST(the_example_decides_as_the_command_does) {
    const pt_test_result example = pt_test_shell(
        "'%s/tests/bin/example_follow' %s trader EURUSD <%s | cut -d' ' -f2 | tr -d ';'",
        PT_BUILD_DIR, server.address, pt_test_market_file(BARS));
    pt_test_result command = decide("trader", "--json --last 17");
    char *actions = "";
    for (; *command.out; command.out = strchr(command.out, '\n') + 1)
        actions = pt_test_format("%s%s\n", actions, text_of(pt_test_json(command), "action"));
    ck_assert(*actions);
    ck_assert_str_eq(example.out, actions);
}
END_TEST

START_TEST(the_example_skips_no_broken_line) {
    pt_test_failed(
        pt_test_shell("sed '9s/,/;/' %s | '%s/tests/bin/example_follow' %s trader EURUSD",
                      pt_test_market_file(BARS), PT_BUILD_DIR, server.address),
        1, "line 9 is not a bar");
}
END_TEST

static const char *const shifted_records[] = {
    "{\"shift_hours\":2}",
    "{\"shift_hours\":null,\"markets\":{\"A\":{\"shift_hours\":0},\"B\":{\"shift_hours\":2}}}",
};

START_TEST(a_model_that_saw_shifted_times_needs_the_files_shift) {
    pt_test_daemon_stop(&server);
    const char *path = pt_test_save_trader("shifted", (pt_test_trader){0});
    pt_error err;
    pt_model *model = pt_model_load(path, &err);
    json_t *record = json_loads(shifted_records[_i], 0, NULL);
    pt_model_set_training(model, record);
    pt_test_ok(pt_model_save(model, path, &err) == PT_OK, &err);
    json_decref(record);
    pt_model_free(model);
    server = pt_test_daemon_start(NULL, NULL);

    pt_test_failed(decide("shifted", ""), 2, "trained with --shift-hours 2");
    for (int hours = 0; hours <= 2; hours += 2) {
        const json_t *json =
            pt_test_json(decide("shifted", pt_test_format("--json --shift-hours %d", hours)));
        const int64_t time = pt_test_market()[BARS - 1].time + (int64_t)hours * PT_HOUR;
        ck_assert_str_eq(text_of(json, "bar_time"),
                         pt_test_format("%s", pt_time_format(time).text));
    }
    pt_test_failed(pt_test_shell("pareto score %s --model %s --bars %s",
                                 pt_test_write("journal", ""), path, pt_test_market_file(BARS)),
                   2, "trained with --shift-hours 2");
}

void pt_test_add(TCase *tests) {
    tcase_add_checked_fixture(tests, start, NULL);
    tcase_add_test(tests, json_has_exactly_what_the_library_gets);
    tcase_add_test(tests, the_account_comes_from_the_flags);
    tcase_add_test(tests, to_and_last_choose_the_bars);
    tcase_add_test(tests, people_get_a_chart_with_the_choice_marked);
    tcase_add_test(tests, base_shows_its_forecasts_as_prices);
    tcase_add_test(tests, failures_name_their_cause);
    tcase_add_loop_test(tests, a_model_that_saw_shifted_times_needs_the_files_shift, 0, 2);
    tcase_add_test(tests, the_example_decides_as_the_command_does);
    tcase_add_test(tests, the_example_skips_no_broken_line);
}

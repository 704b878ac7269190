/* Models that release 0.1.0 wrote give the answers that it gave, and can be trained further. */
#include <math.h>
#include <stdio.h>

#include "tests/client/fixture.h"

#define FOLDER PT_SOURCE_DIR "/tests/released/format1"

static const char *const presets[] = {"default", "long", "article"};
enum { PRESETS = sizeof presets / sizeof *presets };

/* Instruction sets add up in different orders. */
static void assert_near(double actual, double expected) {
    ck_assert_double_eq_tol(actual, expected, 1e-4 * (1 + fabs(expected)));
}

static pt_test_result succeeded(pt_test_result result) {
    ck_assert_msg(result.status == 0, "status %d: %s", result.status, result.err);
    return result;
}

static void assert_same_cells(char *actual, char *expected) {
    for (char *want; (want = strsep(&expected, ","));) {
        char *got = strsep(&actual, ","), *end;
        ck_assert_ptr_nonnull(got);
        double number = strtod(want, &end);
        if (*end)
            ck_assert_str_eq(got, want);
        else
            assert_near(strtod(got, NULL), number);
    }
}

START_TEST(a_backtest_decides_as_it_did) {
    char *path = pt_test_path("decisions.csv");
    succeeded(pt_test_shell("pareto backtest --model " FOLDER "/%s.safetensors --bars " FOLDER
                            "/bars.csv --from 2015-08-14 --decisions %s",
                            presets[_i], path));
    char *actual = pt_test_read(path, NULL);
    char *expected = pt_test_read(pt_test_format(FOLDER "/%s.decisions.csv", presets[_i]), NULL);
    size_t lines = 0;
    for (; *expected; lines++) assert_same_cells(strsep(&actual, "\n"), strsep(&expected, "\n"));
    ck_assert_uint_eq(lines, 183);
    ck_assert_str_eq(actual, "");
}
END_TEST

/* An object may have gained keys. */
static void assert_holds(json_t *actual, json_t *expected) {
    const char *key;
    json_t *value;
    if (json_is_object(expected)) {
        json_object_foreach(expected, key, value) assert_holds(json_object_get(actual, key), value);
    } else if (json_is_array(expected)) {
        ck_assert_uint_eq(json_array_size(actual), json_array_size(expected));
        for (size_t i = 0; i < json_array_size(expected); i++)
            assert_holds(json_array_get(actual, i), json_array_get(expected, i));
    } else if (json_is_number(expected)) {
        ck_assert(json_is_number(actual));
        assert_near(json_number_value(actual), json_number_value(expected));
    } else {
        ck_assert(json_equal(actual, expected));
    }
}

START_TEST(the_daemon_answers_as_it_did) {
    const char *name = presets[_i];
    succeeded(pt_test_shell("cp " FOLDER "/%s.safetensors %s", name, pt_test_models()));
    pt_test_daemon daemon = pt_test_daemon_start(NULL, NULL);
    char *command = pt_test_format("decide --model %s --bars " FOLDER "/bars.csv --last 4 "
                                   "--long-lots 1 --long-profit 2.5 --json",
                                   name);
    char *actual = succeeded(pt_test_pareto(&daemon, command)).out;
    char *expected = pt_test_read(pt_test_format(FOLDER "/%s.answers.jsonl", name), NULL);
    for (int line = 0; line < 4; line++) {
        json_t *got = json_loads(strsep(&actual, "\n"), 0, NULL);
        json_t *want = json_loads(strsep(&expected, "\n"), 0, NULL);
        ck_assert(got && want);
        assert_holds(got, want);
        json_decref(got);
        json_decref(want);
    }
    ck_assert_int_eq(pt_test_daemon_stop(&daemon), 0);
}
END_TEST

static json_t *inspect(const char *path) {
    return pt_test_json(pt_test_shell("pareto inspect %s --json", path));
}

static json_t *within(json_t *json, const char *outer, const char *inner) {
    return json_object_get(json_object_get(json, outer), inner);
}

START_TEST(training_resumes_with_the_same_layers_and_past) {
    char *old_path = pt_test_format(FOLDER "/%s.safetensors", presets[_i]);
    char *bars = pt_test_path("later.csv"), *out = pt_test_path("resumed.safetensors");
    succeeded(pt_test_shell("pareto synth --count 6000 --seed 11 > %s", bars));
    succeeded(pt_test_shell("pareto train --bars %s --resume %s --steps 4 --backend cpu --out %s",
                            bars, old_path, out));
    json_t *old = inspect(old_path), *resumed = inspect(out);
    ck_assert(json_equal(within(resumed, "architecture", "layers"),
                         within(old, "architecture", "layers")));
    ck_assert(
        json_equal(json_object_get(resumed, "input_size"), json_object_get(old, "input_size")));
    ck_assert(json_equal(json_array_get(within(resumed, "training", "seen"), 0),
                         json_array_get(within(old, "training", "seen"), 0)));
    ck_assert_int_eq(json_integer_value(within(resumed, "training", "steps")), 4);
    succeeded(pt_test_shell("pareto backtest --model %s --bars %s", out, bars));
}
END_TEST

void pt_test_add(TCase *tests) {
    tcase_add_loop_test(tests, a_backtest_decides_as_it_did, 0, PRESETS);
    tcase_add_loop_test(tests, the_daemon_answers_as_it_did, 0, PRESETS);
    tcase_add_loop_test(tests, training_resumes_with_the_same_layers_and_past, 0, PRESETS);
}

/* That the right things are timed; how fast they are is not for a test to say. */
#include "tests/client/fixture.h"

#define QUICKLY "bench --json --seconds 0 --silences 0"

/* The results as "name:rows:tokens", with a space after each. */
static char *summarize(pt_test_result bench) {
    char *summary = "";
    size_t i;
    json_t *results = json_object_get(pt_test_json(bench), "results"), *result;
    json_array_foreach(results, i, result) {
        const char *name;
        int rows, tokens;
        double median, p99, per_row;
        ck_assert(!json_unpack(result, "{ss si si sf sf sf}", "name", &name, "rows", &rows,
                               "tokens", &tokens, "median_us", &median, "p99_us", &p99,
                               "per_row_us", &per_row));
        ck_assert(median > 0 && p99 >= median);
        ck_assert_double_eq_tol(per_row * rows / median, 1, 1e-6);
        summary = pt_test_format("%s%s:%d:%d ", summary, name, rows, tokens);
    }
    return summary;
}

static pt_test_result on_file(const char *model, const char *flags) {
    return pt_test_shell("pareto %s --backend cpu %s/%s.safetensors", flags, pt_test_models(),
                         model);
}

START_TEST(a_file_is_timed_at_each_size) {
    pt_test_save_models();
    ck_assert_str_eq(summarize(on_file("trader", "bench --json --seconds 0 --silences 1")),
                     "engine:1:0 engine_after_silence:1:0 engine:16:0 engine:256:0 ");
    ck_assert_str_eq(summarize(on_file("text", QUICKLY " --batch 1,3 --tokens 2,16")),
                     "engine:1:2 engine:3:2 engine:1:16 engine:3:16 ");
    pt_test_contains(on_file("rows", "bench --seconds 0 --silences 0").out, "\nengine   ");
    pt_test_failed(on_file("text", QUICKLY " --tokens 17"), 2, "from 1 to 16");
    pt_test_failed(on_file("rows", QUICKLY " --batch 1,,2"), 2, "--batch");
    pt_test_failed(on_file("rows", QUICKLY " --tokens 1"), 2, "takes no token ids");
}
END_TEST

START_TEST(a_daemon_is_timed_beside_an_echo) {
    pt_test_save_models();
    const pt_test_daemon server = pt_test_daemon_start(NULL, NULL);
    ck_assert_str_eq(
        summarize(pt_test_pareto(&server, QUICKLY " --model trader --streams 601 --connections 2")),
        "decide:1:0 reconnect:601:0 bar_close:601:0 echo:1:0 ");
    ck_assert_str_eq(summarize(pt_test_pareto(&server, QUICKLY " --model rows")),
                     "infer:1:0 echo:1:0 ");
    ck_assert_str_eq(summarize(pt_test_pareto(&server, QUICKLY " --model text --tokens 3,9")),
                     "infer:1:3 infer:1:9 echo:1:0 ");
}
END_TEST

START_TEST(refusals_are_not_timed_as_answers) {
    pt_test_save_models();
    const pt_test_daemon server = pt_test_daemon_start("limits:\n  streams: 2\n", NULL);
    pt_test_failed(pt_test_pareto(&server, QUICKLY " --model trader --streams 3 --connections 1"),
                   1, "streams");
}
END_TEST

void pt_test_add(TCase *tests) {
    tcase_add_test(tests, a_file_is_timed_at_each_size);
    tcase_add_test(tests, a_daemon_is_timed_beside_an_echo);
    tcase_add_test(tests, refusals_are_not_timed_as_answers);
}

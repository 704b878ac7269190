/* Next-token training, through the command. */
#include <math.h>

#include "base/random.h"
#include "core/model/model.h"
#include "tests/support/suite.h"

#define ATTENTION "{type: attention, width: 16, heads: 2, head_size: 8, hidden: 32, dropout: 0.1"

static const char *preset(const char *attention_keys) {
    return pt_test_write(
        "preset.yaml",
        pt_test_format("layers: [{type: embedding, width: 16, positions: sinusoidal},\n"
                       "  " ATTENTION "%s}, {type: dense, width: 16}]\n"
                       "tokens: {length: 8, held_out: 0.3}\n"
                       "training: {steps: 300, batch: 16, rate: 0.02, decay: 0, averaging: 1}\n",
                       attention_keys));
}

/* Lines of 5 to 9 ids below 6: the first two are random, and if `echo` each later one repeats the
 * id two places back. Only attention can find that. */
static const char *sequences(bool echo) {
    static char text[1000 * 2 * 9 + 1];
    uint64_t random = 1;
    char *at = text;
    for (int line = 0; line < 1000; line++)
        for (int i = 0, n = 5 + line % 5; i < n; i++, at += 2) {
            at[0] = (char)(echo && i >= 2 ? at[-4] : '0' + (int)pt_random_below(&random, 6));
            at[1] = i < n - 1 ? ' ' : '\n';
        }
    return pt_test_write("ids.txt", text);
}

static pt_test_result train(const char *file, const char *out, const char *options) {
    return pt_test_shell("pareto train --backend cpu --tokens %s --out %s %s", file,
                         pt_test_path(out), options);
}

static double held_out(const char *file, const char *out, const char *options, const char *key) {
    pt_test_result result = train(file, out, options);
    ck_assert_msg(result.status == 0, "%s", result.err);
    pt_error err;
    pt_model *model = pt_model_load(pt_test_path(out), &err);
    pt_test_ok(model != NULL, &err);
    const json_t *record = json_object_get(pt_model_training(model), "held_out");
    pt_test_contains(result.out,
                     pt_test_format("%.4f nats", json_real_value(json_object_get(record, "loss"))));
    double value = json_number_value(json_object_get(record, key));
    pt_model_free(model);
    return value;
}

static const char *causal(void) { return pt_test_format("--preset %s", preset(", causal: true")); }

/* One label in six is random, so the best possible accuracy is 5/6 + 1/36. */
START_TEST(it_learns_a_rule_and_resumes_from_it) {
    const char *file = sequences(true);
    ck_assert_double_eq_tol(held_out(file, "first", causal(), "accuracy"), 31.0 / 36, 0.02);
    const char *resume = pt_test_format("--resume %s --steps 1", pt_test_path("first"));
    ck_assert_double_eq_tol(held_out(file, "second", resume, "loss"), log(6) / 6, 0.04);
}

START_TEST(a_resumed_run_admits_to_holding_out_what_it_learned) {
    const char *file = sequences(true);
    const char *resume = pt_test_format("--resume %s --steps 1", pt_test_path("model"));
    pt_test_contains(train(file, "model", pt_test_format("%s --steps 1", causal())).err,
                     "serves only names that end in .safetensors");
    ck_assert_ptr_null(strstr(train(file, "model", resume).out, "has seen"));
    pt_test_contains(
        train(file, "model", pt_test_format("%s --set tokens.held_out=0.6", resume)).out,
        "has seen held-out ones");
    pt_test_contains(train(file, "model", resume).out, "has seen held-out ones");
}

START_TEST(it_cannot_see_the_answer) {
    ck_assert_double_eq_tol(held_out(sequences(false), "model", causal(), "loss"), log(6), 0.02);
}

START_TEST(the_preset_learns_text_and_a_seed_fixes_the_file) {
    const char *text = "";
    for (int i = 0; i < 50; i++) text = pt_test_format("%sthe quick brown fox\n", text);
    const char *file = pt_test_write("text", text);
    const char *options = "--steps 25 --set tokens.length=12,training.batch=8 --threads";
    ck_assert_double_gt(held_out(file, "a", pt_test_format("%s 1", options), "accuracy"), 0.7);
    ck_assert_int_eq(train(file, "b", pt_test_format("%s 3", options)).status, 0);
    ck_assert_int_eq(pt_test_shell("cmp %s %s", pt_test_path("a"), pt_test_path("b")).status, 0);
}

static void check_refused(const char *text, const char *options, const char *cause) {
    pt_test_result result = train(pt_test_write("file", text), "refused", options);
    ck_assert_int_eq(result.status, 1);
    pt_test_contains(result.err, cause);
    ck_assert_int_ne(pt_test_shell("ls %s*", pt_test_path("refused")).status, 0);
}

START_TEST(what_cannot_work_is_refused) {
    const char *good = "1 2 3\n4 5 13\n";
    check_refused("", "", "no tokens");
    check_refused("ab", "", "too few tokens");
    check_refused("1\n2\n3\n", "", "each line holds one id");
    check_refused(good, pt_test_format("--preset %s", preset("")), "causal: true");
    pt_test_contains(train(pt_test_path("file"), "refused", "--spread 3").err, "go with --bars");
    pt_test_contains(train(pt_test_path("file"), "file", "").err, "would be overwritten");
    check_refused(good, "--preset default", "starts with an embedding");
    check_refused(good, "--set training.batch=65536,tokens.length=512", "passes the limit");
    check_refused(good,
                  "--preset transformer --resume " PT_SOURCE_DIR
                  "/tests/vectors/transformer_causal.safetensors",
                  "needs a vocabulary of 14, and the model has 13");
}

void pt_test_add(TCase *tests) {
    tcase_add_test(tests, it_learns_a_rule_and_resumes_from_it);
    tcase_add_test(tests, a_resumed_run_admits_to_holding_out_what_it_learned);
    tcase_add_test(tests, it_cannot_see_the_answer);
    tcase_add_test(tests, the_preset_learns_text_and_a_seed_fixes_the_file);
    tcase_add_test(tests, what_cannot_work_is_refused);
}

/* Files and costs that would show a false edge or a wrong profit, with the figures of clean ones.
 */
#include <jansson.h>

#include "tests/support/suite.h"

static pt_test_result backtest(const char *file, const char *options) {
    return pt_test_shell("pareto backtest --model %s --bars %s/%s --from 2015-01-01 --json %s",
                         pt_test_data("models/planted_lag.safetensors"), pt_test_data("faults"),
                         file, options);
}

static const struct {
    const char *file, *options;
    double profit, buy_and_hold;
} results[] = {
    {"clean.csv", "", 280.92, -87.65},
    {"split.csv", "", 280.92, -87.65},
    {"padded.csv", "", 280.92, -87.65},
    {"clean.csv", "--spread 60", 4.40, -88.12},
    {"stray_digit.csv", "--spread 60", 4.40, -88.12},
    {"clean.csv", "--commission 0.1%", -283.08, -88.65},
    {"clean.csv", "--commission 10bp", -283.08, -88.65},
};

static double profit_of(const json_t *result) {
    return json_number_value(json_object_get(result, "net_profit"));
}

START_TEST(a_faulty_file_makes_what_the_clean_one_does) {
    json_t *result = json_loads(backtest(results[_i].file, results[_i].options).out, 0, NULL);
    ck_assert_double_eq_tol(profit_of(result), results[_i].profit, 0.005);
    ck_assert_double_eq_tol(profit_of(json_object_get(result, "buy_and_hold")),
                            results[_i].buy_and_hold, 0.005);
    json_decref(result);
}

/* Real prices before a split are no multiples of its ratio, so undoing it gives them more digits.
 */
START_TEST(undoing_a_split_leaves_the_worth_of_a_point) {
    static const int splits[][2] = {{2, 1500}, {3, 1200}, {4, 1900}, {10, 1997}};
    pt_test_result run = pt_test_shell(
        "awk -F, -v OFS=, -v CONVFMT=%%.5f 'NR == 1 {print $0, \"Adj Close\"; next} {$8 = $5} "
        "NR < %d {for (i = 2; i < 6; i++) $i = $i * %d + NR %% 2 * 1e-5} 1' %s | "
        "pareto backtest --model %s --bars /dev/stdin --spread 60 --json",
        splits[_i][1], splits[_i][0], pt_test_data("faults/clean.csv"),
        pt_test_data("models/planted_lag.safetensors"));
    json_t *result = json_loads(run.out, 0, NULL);
    ck_assert_msg(result, "%s", run.err);
    ck_assert_double_eq_tol(profit_of(result), 4.40, 0.5);
    json_decref(result);
}

static const char *const refusals[][3] = {
    {"heikin_ashi.csv", "", "Heikin-Ashi"},
    {"two_symbols.csv", "", "several symbols: AAA, BBB; choose one with --select"},
    {"clean.csv", "--commission 0.001", "which unit is meant? Write 0.1%"},
};

START_TEST(what_cannot_be_put_right_is_refused) {
    pt_test_result result = backtest(refusals[_i][0], refusals[_i][1]);
    ck_assert_int_ne(result.status, 0);
    pt_test_contains(result.err, refusals[_i][2]);
}

static pt_test_result train(const char *file) {
    return pt_test_shell("pareto train --bars %s/%s --symbol X --steps 100 --backend cpu --out %s",
                         pt_test_data("faults"), file, pt_test_path("m.safetensors"));
}

START_TEST(training_finds_no_edge_in_a_bounce_or_in_computed_candles) {
    pt_test_result bounce = train("bounce.csv");
    pt_test_contains(bounce.out, "Each order pays an assumed spread of 1 basis point or one tick");
    pt_test_contains(bounce.out, "It placed no orders");
    pt_test_contains(train("heikin_ashi.csv").err, "Heikin-Ashi");
    ck_assert_int_eq(pt_test_shell("pareto bars %s", pt_test_data("faults/heikin_ashi.csv")).status,
                     0);
}

void pt_test_add(TCase *tests) {
    (void)tests;
    TCase *data = pt_test_with_data();
    tcase_add_loop_test(data, a_faulty_file_makes_what_the_clean_one_does, 0,
                        sizeof results / sizeof *results);
    tcase_add_loop_test(data, what_cannot_be_put_right_is_refused, 0,
                        sizeof refusals / sizeof *refusals);
    tcase_add_loop_test(data, undoing_a_split_leaves_the_worth_of_a_point, 0, 4);
    tcase_add_test(data, training_finds_no_edge_in_a_bounce_or_in_computed_candles);
}

/* What every command does alike. */
#include "tests/support/suite.h"

static const char *const commands[] = {"backtest", "bars",   "bench",    "decide", "infer",
                                       "inspect",  "models", "rollback", "train"};

START_TEST(each_command_has_help_with_examples) {
    const pt_test_result help = pt_test_shell("pareto %s --help", commands[_i]);
    ck_assert_int_eq(help.status, 0);
    pt_test_contains(help.out, pt_test_format("Usage:\n  pareto %s ", commands[_i]));
    pt_test_contains(help.out, "Examples:\n");
    pt_test_contains(pt_test_shell("pareto --help").out, pt_test_format("\n  %s ", commands[_i]));
}
END_TEST

START_TEST(help_shows_groups_and_defaults) {
    const char *help = pt_test_shell("pareto decide -h").out;
    pt_test_contains(help, "pareto decide --model NAME --bars FILE [OPTIONS]\n");
    pt_test_contains(help, "\nConnection:\n  --server HOST:PORT      Where");
    pt_test_contains(help, "balance. Default: 10000.\n");
    ck_assert_ptr_null(strstr(help, "nan"));
}
END_TEST

START_TEST(the_manual_comes_from_the_same_tables) {
    const pt_test_result manual = pt_test_shell("pareto --manual");
    pt_test_contains(manual.out, ".TH pareto 1");
    pt_test_contains(manual.out, "\n.SH pareto decide\n");
    pt_test_contains(manual.out, "\n.TP\n.B\n\\&\\-\\-ca\\-file FILE\n");
}
END_TEST

START_TEST(wrong_usage_exits_with_2) {
    const char *const lines[] = {"", "frobnicate", "decide", "models --server nowhere", "bench"};
    for (size_t i = 0; i < sizeof lines / sizeof *lines; i++) {
        const pt_test_result result = pt_test_shell("pareto %s", lines[i]);
        ck_assert_int_eq(result.status, 2);
        ck_assert_str_eq(result.out, "");
        pt_test_contains(result.err, " --help.\n");
    }
}
END_TEST

START_TEST(output_that_cannot_be_written_is_a_failure) {
    ck_assert_str_eq(pt_test_shell("pareto --version").out, "pareto " PT_VERSION "\n");
    const pt_test_result result = pt_test_shell("pareto --version >/dev/full");
    ck_assert_int_eq(result.status, 1);
    pt_test_contains(result.err, "write standard output: No space left");
}
END_TEST

START_TEST(errors_cannot_command_the_terminal) {
    pt_test_contains(pt_test_shell("pareto 'é\033[2J\302\233\n'").err, "\"é\\x1b[2J\\x9b\\x0a\"");
}
END_TEST

void pt_test_add(TCase *tests) {
    tcase_add_loop_test(tests, each_command_has_help_with_examples, 0,
                        sizeof commands / sizeof *commands);
    tcase_add_test(tests, help_shows_groups_and_defaults);
    tcase_add_test(tests, the_manual_comes_from_the_same_tables);
    tcase_add_test(tests, wrong_usage_exits_with_2);
    tcase_add_test(tests, output_that_cannot_be_written_is_a_failure);
    tcase_add_test(tests, errors_cannot_command_the_terminal);
}

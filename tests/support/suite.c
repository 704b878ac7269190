#include "tests/support/suite.h"

#include <errno.h>
#include <ftw.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/file.h"

enum { EXIT_SKIPPED = 77, TIMEOUT_S = 300 };

static char scratch[] = "/tmp/pareto-test-XXXXXX";
static TCase *data_tests;
static bool in_data_case;

/* Keeps p reachable until the process ends. */
static char *keep(char *p) {
    static char **kept;
    static size_t count;
    char **grown = realloc(kept, (count + 1) * sizeof *kept);
    if (!grown) abort();
    kept = grown;
    return kept[count++] = p;
}

__attribute__((format(printf, 1, 0))) static char *format_list(const char *format, va_list args) {
    char *text;
    if (vasprintf(&text, format, args) < 0) abort();
    return keep(text);
}

char *pt_test_format(const char *format, ...) {
    va_list args;
    va_start(args, format);
    char *text = format_list(format, args);
    va_end(args);
    return text;
}

char *pt_test_spell(const char *text) {
    return pt_spell_settings(pt_test_format("%s", text), PT_SPELL_OPTION);
}

char *pt_test_path(const char *name) {
    char *folder = pt_test_format("%s/%d", scratch, getpid());
    mkdir(folder, 0755);
    return *name ? pt_test_format("%s/%s", folder, name) : folder;
}

char *pt_test_write(const char *name, const char *text) {
    char *path = pt_test_path(name);
    pt_error err;
    pt_test_ok(pt_file_write(path, text, strlen(text), &err) == PT_OK, &err);
    return path;
}

char *pt_test_read(const char *path, size_t *size) {
    pt_error err;
    size_t ignored;
    char *bytes = pt_file_read(path, (size_t)1 << 30, size ? size : &ignored, &err);
    pt_test_ok(bytes != NULL, &err);
    return keep(bytes);
}

static void enter_data_case(void) { in_data_case = true; }

TCase *pt_test_with_data(void) { return data_tests; }

/* A test is a process of its own, and tells main that it was skipped by making this. */
static char *skip_marker(void) { return pt_test_format("%s/skipped", scratch); }

char *pt_test_data(const char *name) {
    ck_assert_msg(in_data_case, "add this test to pt_test_with_data()");
    const char *folder = getenv("PARETO_DATA");
    char *path = pt_test_format("%s/%s", folder ? folder : PT_SOURCE_DIR "/../shared", name);
    if (access(path, R_OK) == 0) return path;
    fprintf(stderr, "skipped %s: no %s in $PARETO_DATA\n", tcase_name(), name);
    _exit(mkdir(skip_marker(), 0755) != 0 && errno != EEXIST);
}

pt_test_result pt_test_shell(const char *format, ...) {
    va_list args;
    va_start(args, format);
    char *command = format_list(format, args);
    va_end(args);
    char *out = pt_test_path(".stdout"), *err = pt_test_path(".stderr");
    int status = system(pt_test_format("PATH='%s/bin':$PATH; { %s\n} </dev/null >%s 2>%s",
                                       PT_BUILD_DIR, command, out, err));
    const pt_test_result result = {WIFEXITED(status) ? WEXITSTATUS(status) : -1,
                                   pt_test_read(out, NULL), pt_test_read(err, NULL)};
    /* pt_test_contains would hide a program's failure to spell a setting. */
    ck_assert_msg(!strstr(result.out, "\001\001") && !strstr(result.err, "\001\001") &&
                      !strstr(result.err, "\\x01\\x01"),
                  "%s showed a PT_NAMED as it is", command);
    return result;
}

static int remove_entry(const char *path, const struct stat *info, int type, struct FTW *walk) {
    (void)info, (void)type, (void)walk;
    return remove(path);
}

int main(int argc, char **argv) {
    (void)argc;
    if (!mkdtemp(scratch)) return 1;
    Suite *suite = suite_create(basename(argv[0]));
    TCase *tests = tcase_create("all");
    data_tests = tcase_create("data");
    tcase_set_timeout(tests, TIMEOUT_S);
    tcase_set_timeout(data_tests, TIMEOUT_S);
    tcase_add_checked_fixture(data_tests, enter_data_case, NULL);
    pt_test_add(tests);
    suite_add_tcase(suite, tests);
    suite_add_tcase(suite, data_tests);
    SRunner *runner = srunner_create(suite);
    srunner_run_all(runner, CK_ENV);
    int failed = srunner_ntests_failed(runner);
    const bool skipped = !srunner_ntests_run(runner) || access(skip_marker(), F_OK) == 0;
    srunner_free(runner);
    nftw(scratch, remove_entry, 16, FTW_DEPTH | FTW_PHYS);
    return failed ? EXIT_FAILURE : skipped ? EXIT_SKIPPED : EXIT_SUCCESS;
}

#include <signal.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"
#include "tests/support/suite.h"

START_TEST(reads_up_to_the_limit_and_no_further) {
    const char *path = pt_test_write("five", "12345");
    pt_error err;
    size_t size;
    char *bytes = pt_file_read(path, 5, &size, &err);
    ck_assert_str_eq(bytes, "12345");
    free(bytes);
    ck_assert_ptr_null(pt_file_read(path, 4, &size, &err));
    ck_assert_int_eq(err.code, PT_ERR_TOO_LARGE);
    ck_assert_ptr_null(pt_file_read("/dev/zero", 100000, &size, &err));
    pt_test_contains(err.message, "limit of 100000 bytes");
}

START_TEST(a_failed_write_leaves_the_old_file_alone) {
    const char *path = pt_test_write("kept", "old");
    static char large[1 << 20];
    signal(SIGXFSZ, SIG_IGN);
    setrlimit(RLIMIT_FSIZE, &(struct rlimit){1 << 16, 1 << 16});
    pt_error err;
    ck_assert_int_eq(pt_file_write(path, large, sizeof large, &err), PT_ERR_IO);
    pt_test_contains(err.message, "File too large");
    ck_assert_str_eq(pt_test_read(path, NULL), "old");
    ck_assert_str_eq(pt_test_shell("ls %s", pt_test_path("")).out, "kept\n");
}

static pt_code print_half(FILE *out, void *context, pt_error *err) {
    fputs("half", out);
    return context ? pt_fail(err, PT_ERR_INVALID, "gave up") : PT_OK;
}

START_TEST(a_printer_that_gives_up_replaces_nothing) {
    const char *path = pt_test_write("kept", "old");
    pt_error err;
    ck_assert_int_eq(pt_file_print(path, print_half, &err, &err), PT_ERR_INVALID);
    ck_assert_str_eq(pt_test_shell("cat %s*", path).out, "old");
    pt_test_ok(!pt_file_print(path, print_half, NULL, &err), &err);
    ck_assert_str_eq(pt_test_shell("cat %s*", path).out, "half");
}

START_TEST(a_file_keeps_its_mode_and_its_links) {
    ck_assert_int_eq(chdir(pt_test_path("")), 0);
    umask(022);
    pt_test_shell("mkdir a b; ln -s ../b/middle a/link; ln -s $PWD/b/file b/middle; ln -s x x");
    pt_test_write("a/link", "first");
    ck_assert_str_eq(pt_test_shell("stat -c %%a b/file").out, "644\n");
    static const char *const modes[] = {"600", "664", "440"};
    for (size_t i = 0; i < sizeof modes / sizeof *modes; i++) {
        pt_test_shell("chmod %s b/file; chown 1:2 b/file", modes[i]); /* Only root can chown. */
        const char *before = pt_test_shell("stat -c '%%a %%u %%g' b/file").out;
        pt_test_write("a/link", modes[i]);
        ck_assert_str_eq(pt_test_read("b/file", NULL), modes[i]);
        ck_assert_str_eq(pt_test_shell("stat -c '%%a %%u %%g' b/file").out, before);
    }
    ck_assert_str_eq(pt_test_shell("stat -c %%F a/* b/*").out,
                     "symbolic link\nregular file\nsymbolic link\n");
    pt_error err;
    ck_assert_int_eq(pt_file_write("x", "", 0, &err), PT_ERR_IO);
    pt_test_contains(err.message, "Too many levels of symbolic links");
}

void pt_test_add(TCase *tests) {
    tcase_add_test(tests, a_printer_that_gives_up_replaces_nothing);
    tcase_add_test(tests, a_file_keeps_its_mode_and_its_links);
    tcase_add_test(tests, reads_up_to_the_limit_and_no_further);
    tcase_add_test(tests, a_failed_write_leaves_the_old_file_alone);
}

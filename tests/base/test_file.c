#include <signal.h>
#include <sys/resource.h>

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

void pt_test_add(TCase *tests) {
    tcase_add_test(tests, reads_up_to_the_limit_and_no_further);
    tcase_add_test(tests, a_failed_write_leaves_the_old_file_alone);
}

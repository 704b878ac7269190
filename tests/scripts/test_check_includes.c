#include <unistd.h>

#include "tests/support/suite.h"

#define TREE                                                                                       \
    "put() { mkdir -p $(dirname $1); echo \"$2\" >>$1; }; inc() { put $1 \"#include $2\"; };"      \
    "put base/CMakeLists.txt 'pt_folder(LINK m)';"                                                 \
    "put core/a/CMakeLists.txt 'pt_folder(USES base)';"                                            \
    "put core/b/CMakeLists.txt 'pt_folder(USES core/a\n LINK m)';"                                 \
    "put core/c/CMakeLists.txt 'pt_folder(USES base)';"                                            \
    "put client/lib/CMakeLists.txt 'pt_folder(USES base)';"                                        \
    "put client/cli/CMakeLists.txt 'pt_folder(USES client/lib)';"                                  \
    "put base/x.h; put core/a/y.h; put core/a/z.h; put core/b/w.h; put core/c/v.h; put tests/t.h;" \
    "put client/lib/pareto.h; put client/lib/link.h;"                                              \
    "inc core/a/y.c '\"core/a/y.h\"'; inc core/a/y.c '\"core/a/z.h\"'; inc core/a/y.c '<math.h>';" \
    "inc core/b/part/u.c '\"base/x.h\"'; inc core/b/part/u.c '\"core/b/w.h\"';"                    \
    "inc client/lib/call.c '\"client/lib/link.h\"'; inc client/cli/m.c '\"client/lib/pareto.h\"';"

/* A change to that tree, and the whole complaint. */
static const char *const cases[][2] = {
    {"", ""},
    {"inc base/x.c '\"core/a/y.h\"'", "base/x.c:1: core/a/y.h is not in or below base\n"},
    {"inc core/b/part/u.c '<core/c/v.h>'",
     "core/b/part/u.c:3: core/c/v.h is not in or below core/b\n"},
    {"inc core/a/z.h '\"../b/w.h\"'", "core/a/z.h:2: core/b/w.h is not in or below core/a\n"},
    {"inc base/x.c '\"tests/t.h\"'", "base/x.c:1: tests/t.h is not in or below base\n"},
    {"inc client/cli/m.c '\"client/lib/link.h\"'",
     "client/cli/m.c:2: client/lib/link.h is private; use client/lib/pareto.h\n"},
    {"inc core/a/z.c '\"y.h\"'", "a circle of modules: core/a/y -> core/a/z -> core/a/y\n"},
    {"echo 'pt_folder(USES core/b)' >base/CMakeLists.txt",
     "a circle of folders: base -> core/b -> core/a -> base\n"},
    {"rm -r *", "no CMakeLists.txt below . calls pt_folder\n"},
};

START_TEST(each_fault_is_named) {
    ck_assert_int_eq(chdir(pt_test_path("")), 0);
    const pt_test_result result = pt_test_shell(
        TREE "%s\npython3 " PT_SOURCE_DIR "/scripts/check_includes.py .", cases[_i][0]);
    ck_assert_str_eq(result.err, cases[_i][1]);
    ck_assert_int_eq(result.status, *cases[_i][1] != '\0');
}

void pt_test_add(TCase *tests) {
    tcase_add_loop_test(tests, each_fault_is_named, 0, sizeof cases / sizeof *cases);
}

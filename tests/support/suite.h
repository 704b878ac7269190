/* tests/support/suite.h: what every Check suite shares. */
#pragma once

#include <check.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

#include "base/error.h"

/* Each test_*.c defines this and adds its tests to the case. Every test runs in its own process. */
void pt_test_add(TCase *tests);

/* Fails the test, with the error's message, unless the condition holds. */
#define pt_test_ok(condition, err) ck_assert_msg((condition), "%s: %s", #condition, (err)->message)
/* Fails the test unless text, with its settings spelled as options, contains part. */
#define pt_test_contains(text, part)                                                               \
    ck_assert_msg(strstr(pt_test_spell(text), (part)), "\"%s\" lacks \"%s\"", pt_test_spell(text), \
                  (part))
/* A copy in which each PT_NAMED reads --setting; it lives until the test ends. */
char *pt_test_spell(const char *text);

/* Formats a string that lives until the test ends. */
char *pt_test_format(const char *format, ...) __attribute__((format(printf, 1, 2)));
/* A path in the test's own scratch folder, which is removed afterwards. "" gives the folder. */
char *pt_test_path(const char *name);
/* Writes text to a scratch file and returns its path. */
char *pt_test_write(const char *name, const char *text);
/* The whole of a file, NUL-terminated; it lives until the test ends. size may be NULL. */
char *pt_test_read(const char *path, size_t *size);
/* The case for tests that need licensed market data: tcase_add_test(pt_test_with_data(), NAME).
 * ctest runs it apart, as SUITE_data, so that it can be skipped while the others count. */
TCase *pt_test_with_data(void);
/* The path of a file of that data, which is kept outside the repository in $PARETO_DATA. Where it
 * is absent the test ends, and the program exits with 77, which ctest reports as skipped. */
char *pt_test_data(const char *name);

typedef struct {
    int status;
    char *out, *err; /* They live until the test ends. */
} pt_test_result;
/* Runs a shell command, with the built programs first on its PATH. */
pt_test_result pt_test_shell(const char *format, ...) __attribute__((format(printf, 1, 2)));

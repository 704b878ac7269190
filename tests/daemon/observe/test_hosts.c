#include "daemon/observe/hosts.h"
#include "tests/support/suite.h"

static const char list[] = "0.0.0.0:9437,Trading.Example.org, box:80 [fd00::1]";

START_TEST(loopback_the_address_reached_and_listed_names_are_allowed) {
    static const char *const good[] = {
        NULL,           "localhost", "LOCALHOST:1",         "localhost.:9437",
        "127.0.0.1:80", "[::1]",     "[::1]:9437",          "192.0.2.7:9437",
        "192.0.2.7",    "box:9437",  "trading.example.org", "[FD00::1]:1"};
    for (size_t i = 0; i < sizeof good / sizeof *good; i++)
        ck_assert_msg(pt_host_is_allowed(good[i], "192.0.2.7:9437", list), "%s", good[i]);
    ck_assert(pt_host_is_allowed("192.0.2.7:9437", "[::ffff:192.0.2.7]:9437", ""));
}

START_TEST(names_that_only_resemble_them_are_not) {
    /* clang-format off */
    static const char *const bad[] = {
        "", ":9437", ".", "example.org", "localhost.example.org", "notlocalhost", "localhost1",
        "127.0.0.1.example.org:9437", "localhost:80@example.org", "localhost,example.org",
        "192.0.2.70", "192.0.2", "a.trading.example.org", "bo", "[::2]", "localhost 127.0.0.1"};
    /* clang-format on */
    for (size_t i = 0; i < sizeof bad / sizeof *bad; i++) {
        ck_assert_msg(!pt_host_is_allowed(bad[i], "192.0.2.7:9437", list), "%s", bad[i]);
        ck_assert_msg(!pt_host_is_allowed(bad[i], "[::ffff:192.0.2.7]:9437", ""), "%s", bad[i]);
    }
}

void pt_test_add(TCase *tests) {
    tcase_add_test(tests, loopback_the_address_reached_and_listed_names_are_allowed);
    tcase_add_test(tests, names_that_only_resemble_them_are_not);
}

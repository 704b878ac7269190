#include "daemon/base/config.h"
#include "tests/daemon/fixture.h"

#define SHIPPED PT_SOURCE_DIR "/conf/paretod.yaml"

START_TEST(the_shipped_file_and_the_manual_follow_the_table) {
    pt_config shipped, defaults;
    pt_error err;
    pt_test_ok(pt_config_load(&shipped, &(pt_config_source){.path = SHIPPED}, &err) == PT_OK, &err);
    pt_test_ok(pt_config_load(&defaults, &(pt_config_source){0}, &err) == PT_OK, &err);
    const char *file = pt_test_read(SHIPPED, NULL);
    const char *manual = pt_test_read(PT_SOURCE_DIR "/docs/settings.md", NULL);
    for (const pt_setting *row = pt_config_table; row->name; row++) {
        ck_assert_msg(pt_setting_equal(row, &shipped, &defaults), "%s differs", row->name);
        const char *key = pt_test_format("\n  %s: ", strchr(row->name, '.') + 1);
        ck_assert_msg(strstr(file, key), "the file lacks %s", row->name);
        const char *line = pt_test_format("| `%s` | %s | %s | %s |\n", row->name,
                                          row->default_text ? row->default_text : "empty",
                                          row->reloadable ? "SIGHUP" : "restart", row->help);
        ck_assert_msg(strstr(manual, line), "docs/settings.md lacks %s", line);
    }
    pt_config_free(&shipped);
    pt_config_free(&defaults);
}

static void expect_check(const char *settings, const char *flags, int status, const char *part) {
    pt_test_result result =
        pt_test_shell("paretod --check --config %s %s", pt_test_write("c.yaml", settings), flags);
    pt_test_contains(result.err, part);
    ck_assert_int_eq(result.status, status);
}

START_TEST(check_names_file_line_and_cause) {
    expect_check("", "", 0, "the settings are valid");
    expect_check("models: {folder: ~/m}", "", 0, "warning: models.folder: cannot read ~/m");
    expect_check("server:\n  lisen: x\n", "", 1, "c.yaml:2: server.lisen: unknown key");
    expect_check("\nserver: {listen: 7437}\n", "", 1, "c.yaml:2: server.listen: \"7437\" is not");
    expect_check("engine:\n  backend: cuda\n", "", 1, "is not one of auto, cpu, opencl");
    expect_check("access: {key: k.pem}", "", 1, "access.certificate and access.key go together");
    expect_check("access: {token_file: a-pasted-secret}", "", 1,
                 "paretod: open the token's file: No");
    expect_check("", "--backend cuda", 2, "--backend: \"cuda\" is not one of");
}

START_TEST(a_change_that_needs_a_restart_is_found_beforehand) {
    const char *flags =
        pt_test_format("--started-with %s", pt_test_write("old.yaml", "engine: {batch: 2}"));
    expect_check("engine: {batch: 2}\nlog: {level: debug}", flags, 0, "");
    expect_check("log: {level: debug}", flags, 1, "engine.batch changes only with a restart");
    expect_check("log: {level: loud}", flags, 1, "c.yaml:1: log.level");
}

START_TEST(beyond_loopback_takes_both_tls_and_a_token) {
    const char *folder = pt_test_path("secrets"), *everywhere = "--listen 0.0.0.0:0";
    pt_test_shell(PT_SOURCE_DIR "/scripts/credentials.sh --folder %s localhost", folder);
    setenv("CREDENTIALS_DIRECTORY", folder, 1);
    expect_check("", everywhere, 1, "both are missing. Make them with `pareto-credentials HOST`");
    expect_check("server: {listen: '[::]:0'}", "", 1, "beyond loopback");
    expect_check("server: {listen: '[::]:0'}", "--listen 127.0.0.1:0", 0, "valid");
    expect_check("access: {token_file: token}", everywhere, 1, "TLS is missing");
    const char *tls = "access: {certificate: certificate.pem, key: key.pem}";
    expect_check(tls, everywhere, 1, "the token is missing");
    setenv("PARETO_TOKEN", "short", 1);
    expect_check(tls, everywhere, 1, "PARETO_TOKEN: a token needs at least 16 characters");
    setenv("PARETO_TOKEN", "sixteen-or-longer", 1);
    expect_check(tls, everywhere, 0, "valid");
    expect_check("access: {certificate: certificate.pem, key: token}", "", 1, "access.key: cannot");
    expect_check("access: {certificate: gone, key: key.pem}", "", 1, "gone: No such file");
}

void pt_test_add(TCase *tests) {
    tcase_add_test(tests, the_shipped_file_and_the_manual_follow_the_table);
    tcase_add_test(tests, check_names_file_line_and_cause);
    tcase_add_test(tests, a_change_that_needs_a_restart_is_found_beforehand);
    tcase_add_test(tests, beyond_loopback_takes_both_tls_and_a_token);
}

#include <sys/socket.h>

#include "tests/daemon/fixture.h"

static char *scrape(const pt_test_daemon *daemon) {
    return strstr(pt_test_http_get(daemon->http_address, "/metrics"), "\r\n\r\n") + 4;
}

START_TEST(counts_what_happened) {
    pt_test_save_trader("keen", (pt_test_trader){.expected = (float[]){1, 2, 0, 0}});
    pt_test_daemon d = pt_test_daemon_start(NULL, NULL);
    int fd = pt_test_connect(d.address);
    request *r = decide("keen", "", some_bars(), NEEDED);
    pt_test_call(fd, r);
    const char *version = decision_of(pt_test_call(fd, r))->model_version;
    for (size_t i = 0; i < NEEDED; i++) r->decide->bars[i]->high *= 2;
    pt_test_call(fd, r);
    pt_test_call(fd, decide_at("", NEEDED));

    ck_assert_double_eq(metric(&d, "pareto_requests_total{call=\"decide\"}"), 4);
    ck_assert_double_eq(metric(&d, "pareto_errors_total{code=\"unknown_model\"}"), 1);
    ck_assert_double_eq(metric(&d, "pareto_decisions_total{model=\"keen\",action=\"sell\"}"), 2);
    ck_assert_double_eq(metric(&d, "pareto_decisions_total{model=\"keen\",action=\"hold\"}"), 1);
    ck_assert_double_eq(metric(&d, "pareto_out_of_range_total{model=\"keen\"}"), 1);
    ck_assert_double_eq(metric(&d, "pareto_request_seconds_bucket{le=\"+Inf\",call=\"decide\"}"),
                        4);
    ck_assert_double_gt(metric(&d, "pareto_request_seconds_sum{call=\"decide\"}"), 0);
    ck_assert_double_eq(metric(&d, "pareto_batch_rows_bucket{le=\"1\"}"), 3);
    ck_assert_double_eq(metric(&d, "pareto_model_loads_total"), 1);
    ck_assert_double_eq(metric(&d, "pareto_connections"), 1);
    pt_test_contains(scrape(&d), pt_test_format("{model=\"keen\",version=\"%s\"} 1\n", version));
    ck_assert_int_eq(http_status(&d, "/healthz"), 200);
    ck_assert_int_eq(http_status(&d, "/readyz"), 200);
    ck_assert_int_eq(http_status(&d, "/other"), 404);
}

START_TEST(promtool_accepts_it_whatever_models_are_called) {
    save_dense("a\"b\\c\nd", 1, 1);
    pt_test_daemon d = start_trader(NULL, NULL);
    int fd = pt_test_connect(d.address);
    pt_test_call(fd, decide("base", "s", some_bars(), 100));
    pt_test_call(fd, decide("base", "s", some_bars() + 99, 2));
    ck_assert_double_eq(metric(&d, "pareto_model_load_error{model=\"a\\\"b\\\\c\\nd\"}"), 0);
    pt_test_result result =
        pt_test_shell("promtool check metrics < %s", pt_test_write("metrics", scrape(&d)));
    ck_assert_msg(result.status == 0, "%s%s", result.out, result.err);
}

START_TEST(the_manual_lists_every_metric) {
    pt_test_daemon d = pt_test_daemon_start(NULL, NULL);
    const char *manual = pt_test_read(PT_SOURCE_DIR "/docs/monitoring.md", NULL);
    for (const char *at = scrape(&d); (at = strstr(at, "# TYPE "));) {
        at += strlen("# TYPE ");
        const char *name = pt_test_format("`%.*s`", (int)strcspn(at, " "), at);
        ck_assert_msg(strstr(manual, name), "docs/monitoring.md lacks %s", name);
    }
}

START_TEST(the_alert_rules_fire_when_they_should_on_metrics_that_exist) {
    pt_test_result result =
        pt_test_shell("cd " PT_SOURCE_DIR " && promtool check rules conf/alerts.yml && "
                      "promtool test rules tests/daemon/observe/alerts_test.yml");
    ck_assert_msg(result.status == 0, "%s%s", result.out, result.err);
    pt_test_daemon d = pt_test_daemon_start(NULL, NULL);
    const char *metrics = scrape(&d), *rules = pt_test_read(PT_SOURCE_DIR "/conf/alerts.yml", NULL);
    for (const char *at = rules; (at = strstr(at, "pareto_")); at++) {
        const char *line = pt_test_format("# TYPE %.*s ", (int)strcspn(at, " [{"), at);
        ck_assert_msg(strstr(metrics, line), "there is no %s", line);
    }
}

START_TEST(slow_clients_cannot_keep_a_probe_out) {
    pt_test_daemon d = start_trader(NULL, NULL);
    int slow[200];
    for (int i = 0; i < 200; i++) send_bytes(slow[i] = pt_test_connect(d.http_address), "GET /", 5);
    int probe = pt_test_connect(d.http_address);
    dprintf(probe, "GET /healthz HTTP/1.0\r\n\r\n");
    char *reply = allocate(256);
    for (int polls = 0; recv(probe, reply, 255, MSG_DONTWAIT) <= 0; polls++, usleep(50000)) {
        ck_assert_int_lt(polls, 1200);
        for (int i = 0; i < 200; i++) send(slow[i], "a", 1, MSG_NOSIGNAL); /* So none times out. */
    }
    pt_test_contains(reply, "200 OK");
    expect_clean_stop(&d);
}

START_TEST(it_can_be_turned_off) {
    ck_assert_ptr_null(pt_test_daemon_start(NULL, "--http off").http_address);
}

void pt_test_add(TCase *tests) {
    tcase_add_test(tests, counts_what_happened);
    tcase_add_test(tests, promtool_accepts_it_whatever_models_are_called);
    tcase_add_test(tests, the_manual_lists_every_metric);
    tcase_add_test(tests, the_alert_rules_fire_when_they_should_on_metrics_that_exist);
    tcase_add_test(tests, slow_clients_cannot_keep_a_probe_out);
    tcase_add_test(tests, it_can_be_turned_off);
}

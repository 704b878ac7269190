#include "tests/daemon/fixture.h"

static char *page(const pt_test_daemon *d) { return pt_test_http_get(d->http_address, "/"); }

static const char *status_for(const pt_test_daemon *d, const char *path, const char *flags) {
    return pt_test_shell("curl -s --noproxy '*' -o /dev/null -w '%%{http_code}' %s http://%s%s",
                         flags, d->http_address, path)
        .out;
}

START_TEST(it_shows_models_streams_and_latency_and_no_account) {
    pt_test_models();
    pt_test_write("models/broken.safetensors", "half a file");
    pt_test_daemon d = start_trader(NULL, NULL);
    pt_test_contains(page(&d), "No client has streamed bars yet.");
    int fd = pt_test_connect(d.address);
    stream_bars(fd, "RISING", rising_bars(), 100, 400);
    request *r = decide_at("old", NEEDED);
    r->decide->account->balance = r->decide->account->equity = 987654321;
    const char *version = decision_of(pt_test_call(fd, r))->model_version;

    const char *text = page(&d);
    const char *parts[] = {"Content-Type: text/html",
                           "http-equiv='refresh'",
                           version,
                           "cpu: ",
                           "The file was refused",
                           "aria-label='Calibration'",
                           "<td>1 bar<td>300<td>",
                           "Drift:</b> RISING",
                           "It makes no forecasts",
                           "aria-label='Forecast'",
                           "Of 302, half took up to"};
    for (size_t i = 0; i < sizeof parts / sizeof *parts; i++)
        ck_assert_msg(strstr(text, parts[i]), "no %s", parts[i]);
    ck_assert(strstr(text, "<bdi>EURUSD") < strstr(text, "<bdi>RISING"));
    const char *absent[] = {"987654", "<script", "<form", "http://", "https://", "src="};
    for (size_t i = 0; i < sizeof absent / sizeof *absent; i++)
        ck_assert_msg(!strstr(text, absent[i]), "it has %s", absent[i]);
    expect_clean_stop(&d);
}

START_TEST(it_keeps_the_latest_streams_and_each_once) {
    pt_test_daemon d = pt_test_daemon_start(NULL, NULL);
    for (int i = 0; i < 20; i++)
        stream_bars(pt_test_connect(d.address), pt_test_format("S%d", i < 15 ? i : 14), some_bars(),
                    64, 65);
    const char *text = page(&d);
    ck_assert_ptr_nonnull(strstr(text, "<bdi>S3<"));
    ck_assert_ptr_null(strstr(text, "<bdi>S2<"));
    ck_assert_ptr_null(strstr(strstr(text, "Stream <bdi>S14<") + 1, "Stream <bdi>S14<"));
}

START_TEST(it_answers_only_to_its_own_names_and_only_reads) {
    pt_test_daemon d = pt_test_daemon_start("http: {hosts: 'a.test, b.test'}", NULL);
    ck_assert_str_eq(status_for(&d, "/", ""), "200");
    ck_assert_str_eq(status_for(&d, "/", "-H 'Host: localhost:1'"), "200");
    ck_assert_str_eq(status_for(&d, "/", "-H 'Host: b.test'"), "200");
    ck_assert_str_eq(status_for(&d, "/", "-H 'Host: c.test'"), "403");
    ck_assert_str_eq(status_for(&d, "/?x", "-H 'host: c.test'"), "403");
    ck_assert_str_eq(status_for(&d, "/metrics", "-H 'Host: c.test'"), "200");
    const char *browsers[] = {"-A Mozilla/5.0", "-H 'Sec-Fetch-Mode: cors'",
                              "-H 'Accept-Language: en'"};
    for (size_t i = 0; i < sizeof browsers / sizeof *browsers; i++) {
        const char *foreign = pt_test_format("-H 'Host: c.test' %s", browsers[i]);
        ck_assert_str_eq(status_for(&d, "/metrics", foreign), "403");
        ck_assert_str_eq(status_for(&d, "/healthz", foreign), "200");
        ck_assert_str_eq(status_for(&d, "/metrics", browsers[i]), "200");
    }
    ck_assert_str_eq(status_for(&d, "/", "-X POST"), "405");
}

void pt_test_add(TCase *tests) {
    tcase_add_test(tests, it_shows_models_streams_and_latency_and_no_account);
    tcase_add_test(tests, it_keeps_the_latest_streams_and_each_once);
    tcase_add_test(tests, it_answers_only_to_its_own_names_and_only_reads);
}

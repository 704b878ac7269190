/* The status page in a real browser. */
#include "tests/daemon/fixture.h"

/* The document as Chromium has it after loading. No name resolves but the given one. */
static const char *browse(const pt_test_daemon *d, const char *host) {
    pt_test_result result = pt_test_shell(
        "HOME=%s timeout 120 chromium --headless --no-sandbox --disable-gpu --no-proxy-server "
        "--disable-background-networking --disable-dev-shm-usage --enable-logging=stderr "
        "--host-resolver-rules='MAP %s 127.0.0.1, MAP * ~NOTFOUND' --dump-dom http://%s%s/",
        pt_test_path(""), host, host, strchr(d->http_address, ':'));
    ck_assert_msg(result.status == 0, "%s", result.err);
    ck_assert_msg(!strstr(result.err, "Content Security Policy"), "%s", result.err);
    return result.out;
}

START_TEST(names_stay_text_and_only_its_own_host_gets_the_page) {
    pt_test_save_forecaster("<i>model", 1);
    pt_test_write("models/<u>'broken.safetensors", "half a file");
    pt_test_daemon d = pt_test_daemon_start("http: {hosts: status.test}", NULL);
    int fd = pt_test_connect(d.address);
    stream_bars(fd, "</bdi><img src=x>&amp;", rising_bars(), 100, 400);
    decision_of(pt_test_call(fd, decide("<i>model", "<script>", some_bars(), 100)));

    const char *page = browse(&d, "status.test");
    const char *texts[] = {"<bdi>&lt;/bdi&gt;&lt;img src=x&gt;&amp;amp;</bdi>",
                           "Drift:</b> &lt;/bdi&gt;",
                           "<h3>&lt;i&gt;model</h3>",
                           "<h3>&lt;u&gt;'broken</h3>",
                           "<bdi>&lt;script&gt;</bdi>",
                           "<polygon class=\"fan\"",
                           "aria-label=\"Latency\""};
    for (size_t i = 0; i < sizeof texts / sizeof *texts; i++)
        ck_assert_msg(strstr(page, texts[i]), "no %s", texts[i]);
    const char *elements[] = {"<img", "<i>", "<u>", "<script", "nan,", "inf,"};
    for (size_t i = 0; i < sizeof elements / sizeof *elements; i++)
        ck_assert_msg(!strstr(page, elements[i]), "it has %s", elements[i]);
    const char *refresh = strstr(page, "<meta http-equiv=\"refresh\" content=\"5\">");
    ck_assert(refresh && refresh < strstr(page, "</head>"));

    page = browse(&d, "other.test");
    pt_test_contains(page, "http.hosts");
    ck_assert_ptr_null(strstr(page, "model"));
}

void pt_test_add(TCase *tests) {
    tcase_add_test(tests, names_stay_text_and_only_its_own_host_gets_the_page);
}

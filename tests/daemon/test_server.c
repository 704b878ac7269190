#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>

#include "tests/daemon/fake_device.h"

/* Stands in for systemd, for the daemons that this test starts. */
static int open_notify_socket(void) {
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    snprintf(address.sun_path, sizeof address.sun_path, "%s", pt_test_path("notify"));
    int fd = socket(AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC, 0);
    ck_assert_int_eq(bind(fd, (struct sockaddr *)&address, sizeof address), 0);
    setenv("NOTIFY_SOCKET", address.sun_path, 1);
    setenv("WATCHDOG_USEC", "300000", 1);
    return fd;
}

static char *next_notice(int fd) {
    char *text = allocate(256);
    ck_assert_int_gt(recv(fd, text, 255, 0), 0);
    return text;
}

static char *next_notice_but_the_watchdog(int fd) {
    char *text;
    while (!strcmp(text = next_notice(fd), "WATCHDOG=1")) continue;
    return text;
}

START_TEST(tells_systemd_of_each_stage) {
    int systemd = open_notify_socket();
    pt_test_daemon daemon = start_trader(NULL, NULL);
    ck_assert_str_eq(next_notice(systemd),
                     pt_test_format("READY=1\nSTATUS=listening on %s", daemon.address));
    for (int i = 0; i < 2; i++) ck_assert_str_eq(next_notice(systemd), "WATCHDOG=1");
    kill(daemon.pid, SIGHUP);
    ck_assert_str_eq(next_notice_but_the_watchdog(systemd), "RELOADING=1");
    ck_assert_str_eq(next_notice(systemd), "READY=1");
    kill(daemon.pid, SIGTERM);
    ck_assert_str_eq(next_notice_but_the_watchdog(systemd), "STOPPING=1");
    expect_clean_stop(&daemon);
}

START_TEST(a_stuck_worker_starves_the_watchdog) {
    int systemd = open_notify_socket();
    fake_daemon f = start_fake("engine: {backend: opencl, hang_ms: 40}", false);
    pt_test_contains(next_notice(systemd), "READY=1");
    f.controls->stall_rows = 1;
    pt_test_send(f.fd, decide_at("", NEEDED));
    ck_assert_str_eq(next_notice_but_the_watchdog(systemd), "STATUS=the device has failed");
    ck_assert_str_eq(next_notice(systemd), "STATUS=the device has failed");
    f.controls->stall_rows = 0;
    const char *notice;
    while (!strcmp(notice = next_notice(systemd), "STATUS=the device has failed")) continue;
    pt_test_contains(notice, "STATUS=listening on");
    ck_assert_str_eq(next_notice(systemd), "WATCHDOG=1");
    close(systemd);
    expect_clean_stop(&f.daemon);
}

START_TEST(a_stuck_loop_fails_the_health_checks) {
    pt_test_daemon daemon = start_trader(NULL, NULL);
    const char *settings = pt_test_path("paretod.yaml");
    unlink(settings);
    mkfifo(settings, 0600); /* Opening it blocks, as a file on a dead mount would. */
    kill(daemon.pid, SIGHUP);
    eventually(http_status(&daemon, "/readyz") == 503);
    pt_test_contains(pt_test_http_get(daemon.http_address, "/healthz"), "the event loop is stuck");
    ck_assert_double_eq(metric(&daemon, "pareto_ready"), 0);
    fclose(fopen(settings, "w"));
    eventually(http_status(&daemon, "/readyz") == 200);
    expect_clean_stop(&daemon);
}

START_TEST(lines_for_the_system_journal_carry_priorities) {
    const char *log = pt_test_write("journal", "");
    pt_test_write("bad\n<0>.safetensors", "junk");
    pt_test_result result =
        pt_test_shell("export JOURNAL_STREAM=$(stat -c %%d:%%i %s); "
                      "paretod --listen 127.0.0.1:0 --backend cpu --models %s 2>>%s & "
                      "until grep -q listening %s; do sleep 0.02; done; kill $!; wait $!",
                      log, pt_test_path(""), log, log);
    ck_assert_int_eq(result.status, 0);
    const char *text = pt_test_read(log, NULL);
    pt_test_contains(text, "\n<3>model bad\\x0a<0>: ");
    pt_test_contains(text, "\n<5>listening on 127.0.0.1:");
}

static void hang_up_with(const pt_test_daemon *daemon, const char *settings, const char *logged) {
    pt_test_write("paretod.yaml", settings);
    kill(daemon->pid, SIGHUP);
    pt_test_daemon_await(daemon, logged, 1);
}

START_TEST(sighup_applies_good_settings_and_no_part_of_bad_ones) {
    pt_test_daemon daemon = start_trader(NULL, NULL);
    int fd = pt_test_connect(daemon.address);
    hang_up_with(&daemon, "limits: {streams: 0, queue: none}",
                 "paretod.yaml:1: limits.queue: \"none\" is not a whole number from 1 to 1000000; "
                 "the old settings");
    hang_up_with(&daemon, "limits: {streams: 0}\nengine: {batch: 2}",
                 "engine.batch changes only with a restart");
    decision_of(pt_test_call(fd, decide_at("a", NEEDED)));
    hang_up_with(&daemon, "limits: {streams: 1}\nserver: {busy_poll: true}", "settings reloaded");
    expect_error(pt_test_call(fd, decide_at("b", NEEDED)), CODE(TOO_LARGE), "limits.streams");
    decision_of(pt_test_call(fd, decide("trader", "a", some_bars() + NEEDED, 2)));
    ck_assert_double_eq(metric(&daemon, "pareto_settings_reload_failures_total"), 2);
    expect_clean_stop(&daemon);
}

/* _i is whether the device comes back in time. */
START_TEST(sigterm_answers_all_that_has_arrived) {
    enum { QUEUED = 20 };
    fake_daemon f = start_fake(_i ? "server: {drain_ms: 600000}\nengine: {hang_ms: 600000}"
                                  : "server: {drain_ms: 200}\nengine: {hang_ms: 600000}",
                               false);
    int idle = pt_test_connect(f.daemon.address);
    f.controls->stall_rows = 1;
    for (size_t i = 0; i < QUEUED; i++) pt_test_send(f.fd, decide_at("", NEEDED + i));
    eventually(metric(&f.daemon, "pareto_queue_requests") == QUEUED);
    kill(f.daemon.pid, SIGTERM);
    pt_test_daemon_await(&f.daemon, "stopping", 1);
    ck_assert_ptr_null(pt_test_receive(idle));
    if (_i) {
        pt_test_contains(pt_test_shell("pareto models --server %s", f.daemon.address).err,
                         "refused");
        ck_assert_int_eq(http_status(&f.daemon, "/readyz"), 503);
        ck_assert_int_eq(http_status(&f.daemon, "/healthz"), 200);
        f.controls->stall_rows = 0;
    }
    for (size_t i = 0; i < QUEUED; i++) {
        const response *r = pt_test_receive(f.fd);
        if (_i)
            decision_of(r);
        else
            expect_error(r, CODE(UNAVAILABLE), "the daemon is stopping");
    }
    ck_assert_ptr_null(pt_test_receive(f.fd));
    expect_clean_stop(&f.daemon);
}

START_TEST(sigterm_also_answers_what_was_not_yet_read) {
    pt_test_daemon daemon = start_trader(NULL, NULL);
    kill(daemon.pid, SIGSTOP);
    int fd = pt_test_connect(daemon.address);
    for (size_t i = 0; i < 3; i++) pt_test_send(fd, decide_at("", NEEDED + i));
    kill(daemon.pid, SIGTERM);
    kill(daemon.pid, SIGCONT);
    for (size_t i = 0; i < 3; i++) decision_of(pt_test_receive(fd));
    expect_clean_stop(&daemon);
}

/* Reading the token from a pipe that nobody writes to stands in for a slow start. */
START_TEST(sigterm_ends_a_slow_start_at_once) {
    const char *pipe = pt_test_path("pipe"), *log = pt_test_write("log", "");
    pt_test_result result = pt_test_shell(
        "mkfifo %s; %s 2>%s & exec 3>%s; kill $!; wait $!", pipe,
        pt_test_daemon_command(pt_test_format("access: {token_file: %s}", pipe), NULL), log, pipe);
    ck_assert_int_eq(result.status, 0);
    ck_assert_ptr_null(strstr(pt_test_read(log, NULL), "listening"));
}

static void expect_no_start(const char *flags, const char *part) {
    pt_test_result result = pt_test_shell("%s", pt_test_daemon_command(NULL, flags));
    pt_test_contains(result.err, part);
    ck_assert_int_eq(result.status, 1);
    ck_assert_ptr_null(strstr(result.err, "Sanitizer"));
}

START_TEST(a_failed_start_says_why) {
    pt_test_daemon other = start_trader(NULL, NULL);
    expect_no_start(pt_test_format("--listen %s", other.address), "Address already in use");
    expect_no_start(pt_test_format("--http %s", other.http_address), "http.listen: listen on");
    expect_no_start(pt_test_format("--models %s", pt_test_path("typo")), "typo: No such file");
    expect_no_start(pt_test_format("--journal %s", pt_test_path("no/file")), "journal: open");
}

START_TEST(auto_without_a_driver_serves_on_the_cpu) {
    setenv("OCL_ICD_VENDORS", pt_test_models(), 1);
    pt_test_daemon daemon = start_trader(NULL, "--backend auto");
    pt_test_contains(pt_test_daemon_log(&daemon), "auto found no GPU");
    const response *r = pt_test_call(pt_test_connect(daemon.address), list_models());
    ck_assert_str_eq(r->model_list->models[0]->backend, "cpu");
}

void pt_test_add(TCase *tests) {
    tcase_add_test(tests, tells_systemd_of_each_stage);
    tcase_add_test(tests, a_stuck_worker_starves_the_watchdog);
    tcase_add_test(tests, a_stuck_loop_fails_the_health_checks);
    tcase_add_test(tests, lines_for_the_system_journal_carry_priorities);
    tcase_add_test(tests, sighup_applies_good_settings_and_no_part_of_bad_ones);
    tcase_add_loop_test(tests, sigterm_answers_all_that_has_arrived, 0, 2);
    tcase_add_test(tests, sigterm_also_answers_what_was_not_yet_read);
    tcase_add_test(tests, sigterm_ends_a_slow_start_at_once);
    tcase_add_test(tests, a_failed_start_says_why);
    tcase_add_test(tests, auto_without_a_driver_serves_on_the_cpu);
}

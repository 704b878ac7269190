#include <fcntl.h>
#include <jansson.h>
#include <sys/resource.h>
#include <sys/stat.h>

#include "base/times.h"
#include "core/forecast/policy.h"
#include "tests/daemon/fixture.h"

static pt_test_daemon start_journal(const char *settings) {
    return start_trader(settings, pt_test_format("--journal %s", pt_test_path("journal")));
}

/* Every line must be whole JSON. */
static json_t *read_lines(const char *name) {
    json_t *lines = json_array();
    char *text = pt_test_read(pt_test_path(name), NULL);
    while (*text) {
        json_t *line = json_loads(strsep(&text, "\n"), 0, NULL);
        ck_assert(line && text);
        json_array_append_new(lines, line);
    }
    return lines;
}

static void expect_lines(const char *name, size_t count) {
    json_t *lines = read_lines(name);
    ck_assert_uint_eq(json_array_size(lines), count);
    json_decref(lines);
}

static float *floats_of(const json_t *array, size_t count) {
    ck_assert_uint_eq(json_array_size(array), count);
    float *values = allocate(count * sizeof(float));
    for (size_t i = 0; i < count; i++)
        values[i] = (float)json_number_value(json_array_get(array, i));
    return values;
}

START_TEST(a_line_is_enough_to_reproduce_its_decision) {
    pt_test_daemon daemon = start_journal(NULL);
    int fd = pt_test_connect(daemon.address);
    pt_test_call(fd, decide("trader", "refused", some_bars(), 2));
    request *r = decide_at("a\"\n\xff", NEEDED);
    r->decide->account->balance = 1234567890.12;
    const Pareto__V1__Decision *d = decision_of(pt_test_call(fd, r));
    eventually(metric(&daemon, "pareto_journal_written_total") == 1);

    json_t *lines = read_lines("journal"), *inputs, *quantiles;
    const char *time, *stream, *version, *bar_time, *action;
    double balance;
    ck_assert(!json_unpack(lines, "[{ss ss ss ss ss s{sf} so s[{so}]}!]", "time", &time, "stream",
                           &stream, "model_version", &version, "bar_time", &bar_time, "action",
                           &action, "account", "balance", &balance, "inputs", &inputs, "outlooks",
                           "quantiles", &quantiles));
    ck_assert_uint_eq(strlen(time), strlen("2024-01-01T00:00:00.000000Z"));
    ck_assert_str_eq(stream, "a\"\n?");
    ck_assert_str_eq(version, d->model_version);
    ck_assert_str_eq(bar_time, pt_test_format("%s", pt_time_format(d->bar_time).text));
    ck_assert_str_eq(action, pt_action_names[d->action - 1]);
    ck_assert_double_eq(balance, 1234567890.12);
    const Pareto__V1__Outlook *buy = d->outlooks[PT_BUY];
    ck_assert_mem_eq(floats_of(quantiles, buy->n_quantiles), buy->quantiles,
                     buy->n_quantiles * sizeof(float));
    size_t size = pt_test_input_size(PT_TEST_HISTORY);
    const response *again = pt_test_call(fd, infer("trader", floats_of(inputs, size), size));
    ck_assert_float_eq(outputs_of(again)->values[PT_BUY], buy->expected);
    json_decref(lines);
}

START_TEST(rotation_and_shutdown_lose_nothing) {
    pt_test_daemon daemon = start_journal(NULL);
    int fd = pt_test_connect(daemon.address);
    pt_test_call(fd, decide_at("s", NEEDED));
    eventually(metric(&daemon, "pareto_journal_written_total") == 1);
    rename(pt_test_path("journal"), pt_test_path("journal.1"));
    pt_test_write("paretod.yaml", "broken");
    kill(daemon.pid, SIGHUP);
    pt_test_daemon_await(&daemon, "the old settings stay in force", 1);
    for (size_t i = 0; i < 200; i++)
        pt_test_call(fd, decide("trader", "s", some_bars() + NEEDED + i, 2));
    expect_clean_stop(&daemon);
    expect_lines("journal.1", 1);
    expect_lines("journal", 200);
}

START_TEST(a_full_disk_is_counted_and_leaves_whole_lines) {
    enum { COUNT = 20 };
    pt_test_daemon daemon = start_journal(NULL);
    int fd = pt_test_connect(daemon.address);
    prlimit(daemon.pid, RLIMIT_FSIZE, &(struct rlimit){10000, RLIM_INFINITY}, NULL);
    for (size_t i = 0; i < COUNT; i++) decision_of(pt_test_call(fd, decide_at("", NEEDED)));
    pt_test_daemon_await(&daemon, "journal: decisions are being lost", 1);
    double written;
    eventually((written = metric(&daemon, "pareto_journal_written_total")) ==
               COUNT - metric(&daemon, "pareto_journal_lost_total"));
    prlimit(daemon.pid, RLIMIT_FSIZE, &(struct rlimit){RLIM_INFINITY, RLIM_INFINITY}, NULL);
    pt_test_call(fd, decide_at("", NEEDED));
    expect_clean_stop(&daemon);
    expect_lines("journal", (size_t)written + 1);
}

START_TEST(a_stalled_disk_stops_neither_answers_nor_shutdown) {
    mkfifo(pt_test_path("journal"), 0600);
    int never_read = open(pt_test_path("journal"), O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    pt_test_daemon daemon = start_journal("journal: {buffer: 64 KiB}\nserver: {drain_ms: 0}");
    int fd = pt_test_connect(daemon.address);
    request *r = decide_at("", NEEDED);
    for (size_t i = 0; i < 400; i++) decision_of(pt_test_call(fd, r));
    ck_assert_double_gt(metric(&daemon, "pareto_journal_lost_total"), 0);
    expect_clean_stop(&daemon);
    close(never_read);
}

START_TEST(a_stop_waits_for_a_slow_disk) {
    enum { COUNT = 250 };
    mkfifo(pt_test_path("journal"), 0600);
    FILE *disk = fdopen(open(pt_test_path("journal"), O_RDONLY | O_NONBLOCK | O_CLOEXEC), "r");
    pt_test_daemon daemon = start_journal("server: {drain_ms: 2000}");
    fcntl(fileno(disk), F_SETFL, 0);
    int fd = pt_test_connect(daemon.address), lines = 0;
    request *r = decide_at("", NEEDED);
    for (size_t i = 0; i < COUNT; i++) decision_of(pt_test_call(fd, r));
    kill(daemon.pid, SIGTERM);
    for (char line[1 << 14]; fgets(line, sizeof line, disk); usleep(20000)) lines++;
    ck_assert_int_eq(lines, COUNT);
    fclose(disk);
    expect_clean_stop(&daemon);
}

START_TEST(half_a_line_from_a_crash_does_not_spoil_the_next) {
    const char *path = pt_test_write("journal", "{\"time\":\"20");
    for (int run = 0; run < 2; run++) {
        pt_test_daemon daemon = start_journal(NULL);
        pt_test_call(pt_test_connect(daemon.address), decide_at("", NEEDED));
        expect_clean_stop(&daemon);
    }
    pt_test_write("rest", strchr(pt_test_read(path, NULL), '\n') + 1);
    expect_lines("rest", 2);
}

START_TEST(systemd_names_the_place_unless_the_settings_do) {
    setenv("LOGS_DIRECTORY", pt_test_path(""), 1);
    const char *files[] = {"''", "off", pt_test_path("elsewhere")};
    for (size_t i = 0; i < 3; i++) {
        pt_test_daemon d = start_trader(pt_test_format("journal: {file: %s}", files[i]), NULL);
        pt_test_call(pt_test_connect(d.address), decide_at("", NEEDED));
        expect_clean_stop(&d);
    }
    expect_lines("decisions.jsonl", 1);
    expect_lines("elsewhere", 1);
    ck_assert_int_ne(access("off", F_OK), 0);
}

void pt_test_add(TCase *tests) {
    tcase_add_test(tests, a_line_is_enough_to_reproduce_its_decision);
    tcase_add_test(tests, rotation_and_shutdown_lose_nothing);
    tcase_add_test(tests, a_full_disk_is_counted_and_leaves_whole_lines);
    tcase_add_test(tests, a_stalled_disk_stops_neither_answers_nor_shutdown);
    tcase_add_test(tests, a_stop_waits_for_a_slow_disk);
    tcase_add_test(tests, half_a_line_from_a_crash_does_not_spoil_the_next);
    tcase_add_test(tests, systemd_names_the_place_unless_the_settings_do);
}

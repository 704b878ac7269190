#include <jansson.h>
#include <sys/resource.h>
#include <sys/wait.h>

#include "base/random.h"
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
    const char *opened;
    pt_bar bar;
    int bars_used;
    ck_assert(!json_unpack(lines, "[{s{ss sf sf sf sf sf} si}]", "bar", "time", &opened, "open",
                           &bar.open, "high", &bar.high, "low", &bar.low, "close", &bar.close,
                           "volume", &bar.volume, "bars_used", &bars_used));
    const pt_bar *sent = some_bars() + NEEDED;
    ck_assert_str_eq(opened, bar_time);
    ck_assert(bar.open == sent->open && bar.high == sent->high && bar.low == sent->low &&
              bar.close == sent->close && bar.volume == sent->volume);
    ck_assert_int_eq(bars_used, d->bars_used);
    const Pareto__V1__Outlook *buy = d->outlooks[PT_BUY];
    ck_assert_mem_eq(floats_of(quantiles, buy->n_quantiles), buy->quantiles,
                     buy->n_quantiles * sizeof(float));
    size_t size = pt_test_input_size(PT_TEST_HISTORY);
    const response *again = pt_test_call(fd, infer("trader", floats_of(inputs, size), size));
    ck_assert_float_eq(outputs_of(again)->values[PT_BUY], buy->expected);
    json_decref(lines);
}

START_TEST(a_line_has_the_forecasts_of_its_reply) {
    pt_test_daemon daemon = start_journal(NULL);
    request *r = decide("base", "", some_bars(), 100);
    r->decide->cost_bp = 2.5;
    const Pareto__V1__Decision *d = decision_of(pt_test_call(pt_test_connect(daemon.address), r));
    expect_clean_stop(&daemon);
    json_t *lines = read_lines("journal"), *forecasts;
    int bars_used;
    ck_assert(!json_unpack(lines, "[{so si}!]", "forecasts", &forecasts, "bars_used", &bars_used));
    ck_assert_int_eq(bars_used, 100);
    ck_assert_double_eq(json_real_value(json_object_get(json_array_get(lines, 0), "cost_bp")), 2.5);
    ck_assert_uint_eq(json_array_size(forecasts), 3);
    for (size_t i = 0; i < 3; i++) {
        const Pareto__V1__Forecast *f = d->forecasts[i];
        const json_t *line = json_array_get(forecasts, i);
        ck_assert_int_eq(json_integer_value(json_object_get(line, "horizon")), f->horizon);
        ck_assert_float_eq(json_number_value(json_object_get(line, "expected")), f->expected);
        const char *keys[] = {"levels", "close", "low", "high"};
        const float *sent[] = {f->levels, f->close, f->low, f->high};
        for (size_t k = 0; k < 4; k++)
            ck_assert_mem_eq(floats_of(json_object_get(line, keys[k]), f->n_levels), sent[k],
                             f->n_levels * sizeof(float));
    }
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

/* The balance numbers the decisions. Returns how many lines there are, all in order. */
static size_t count_in_order(const char *name) {
    json_t *lines = read_lines(name);
    size_t count = json_array_size(lines);
    for (size_t i = 0; i < count; i++) {
        json_t *account = json_object_get(json_array_get(lines, i), "account");
        if (json_number_value(json_object_get(account, "balance")) != (double)(i + 1))
            ck_abort_msg("line %zu is another decision's", i + 1);
    }
    json_decref(lines);
    return count;
}

/* Has a new connection make the decisions after the first `done`, eight at a time. */
static void decide_more(const pt_test_daemon *daemon, size_t done, size_t count) {
    enum { AT_ONCE = 8 };
    int fd = pt_test_connect(daemon->address);
    request *requests[AT_ONCE];
    for (size_t i = 0; i < count; i += AT_ONCE) {
        size_t n = count - i < AT_ONCE ? count - i : AT_ONCE;
        for (size_t k = 0; k < n; k++) {
            requests[k] =
                i + k ? decide("trader", "s", some_bars() + NEEDED, 1) : decide_at("s", NEEDED);
            requests[k]->decide->account->balance = (double)(done + i + k + 1);
        }
        decision_of(call_together(fd, requests, n)[n - 1]);
    }
    close(fd);
}

static void crash(const pt_test_daemon *daemon) {
    kill(daemon->pid, SIGKILL);
    waitpid(daemon->pid, NULL, 0);
}

static void limit_files(const pt_test_daemon *daemon, rlim_t bytes) {
    ck_assert(!prlimit(daemon->pid, RLIMIT_FSIZE, &(struct rlimit){bytes, RLIM_INFINITY}, NULL));
}

static void shell(const char *commands) {
    pt_test_result result = pt_test_shell("set -e; cd %s; %s", pt_test_path(""), commands);
    ck_assert_msg(result.status == 0, "%s: %s%s", commands, result.out, result.err);
}

/* _i is whether the spool is so small that it fills up and wraps around. */
START_TEST(kills_neither_lose_nor_double_an_answered_decision) {
    const char *settings = _i ? "journal: {buffer: 64 KiB}" : NULL;
    uint64_t seed = 1;
    size_t done = 0;
    for (int run = 0; run < 8; run++) {
        pt_test_daemon daemon = start_journal(settings);
        size_t count = 1 + pt_random_below(&seed, 600);
        decide_more(&daemon, done, count);
        done += count;
        crash(&daemon);
    }
    pt_test_daemon daemon = start_journal(settings);
    ck_assert_uint_eq(count_in_order("journal"), done);
    expect_clean_stop(&daemon);
    shell("test ! -e .journal.spool");
}

/* Each leaves the journal as a kill during a write of the lines in `all` would. */
static const char *const interrupted_writes[] = {
    "head -c 5 all > journal",
    "head -n 2 all > journal",
    "head -c -7 all > journal",
    "cat all > journal",
    "head -c -7 all > journal; mv journal journal.1",
};

START_TEST(recovery_carries_on_from_an_interrupted_write) {
    pt_test_daemon daemon = start_journal(NULL);
    limit_files(&daemon, 1000); /* Enough for the log, but not for a line. */
    decide_more(&daemon, 0, 5);
    pt_test_daemon_await(&daemon, "decisions wait in", 1);
    kill(daemon.pid, SIGTERM);
    pt_test_daemon_await(&daemon, "5 decisions stay in", 1);
    crash(&daemon);
    shell("cp .journal.spool spool");
    daemon = start_journal(NULL);
    expect_clean_stop(&daemon);
    ck_assert_uint_eq(count_in_order("journal"), 5);
    shell("cp journal all; cp spool .journal.spool; touch journal.1");
    shell(interrupted_writes[_i]);
    daemon = start_journal(NULL);
    expect_clean_stop(&daemon);
    shell("cat journal.1 journal | cmp - all");
}

START_TEST(a_full_disk_loses_only_what_the_spool_cannot_hold) {
    enum { COUNT = 100 };
    pt_test_daemon daemon = start_journal("journal: {buffer: 64 KiB}");
    limit_files(&daemon, 10000);
    decide_more(&daemon, 0, COUNT);
    pt_test_daemon_await(&daemon, "journal: decisions are being lost", 1);
    size_t lost = (size_t)metric(&daemon, "pareto_journal_lost_total");
    ck_assert_double_ge(metric(&daemon, "pareto_journal_waiting"), 10);
    limit_files(&daemon, RLIM_INFINITY);
    pt_test_daemon_await(&daemon, "journal: writing again", 1);
    expect_clean_stop(&daemon);
    expect_lines("journal", COUNT - lost);
}

/* Truncation raises SIGBUS just as a full disk that copies on write does. */
static const char *const mishaps[] = {"rm journal", "rm .journal.spool", ": > .journal.spool",
                                      "touch new; mv new journal"};

START_TEST(files_that_are_taken_away_are_made_again) {
    pt_test_daemon daemon = start_journal(NULL);
    shell(mishaps[_i]);
    decide_more(&daemon, 0, 50);
    eventually(metric(&daemon, "pareto_journal_written_total") == 50);
    eventually(pt_test_shell("test -s %s", pt_test_path(".journal.spool")).status == 0);
    limit_files(&daemon, 1000);
    decide_more(&daemon, 50, 5);
    crash(&daemon);
    start_journal(NULL);
    ck_assert_uint_eq(count_in_order("journal"), 55);
}

static const char *const others[][2] = {
    {"mkfifo journal", "not a regular file"},
    {"mkdir journal", "not a regular file"},
    {"ln -s /dev/null journal", "not a regular file"},
    {"ln -s models/trader.safetensors journal", "not a decision journal"},
    {"echo time,open,high,low,close > journal", "not a decision journal"},
    {"echo '{\"time\":\"2024-01-01\",\"close\":1}' > journal", "not a decision journal"},
    {"printf '{\\n}' > journal", "not a decision journal"},
};

START_TEST(any_other_file_is_refused_and_left_alone) {
    pt_test_save_trader("trader", (pt_test_trader){.seed = 1});
    shell(others[_i][0]);
    shell("stat -L -c %s journal > size");
    pt_test_result result = pt_test_shell(
        "%s",
        pt_test_daemon_command(NULL, pt_test_format("--journal %s", pt_test_path("journal"))));
    ck_assert_int_eq(result.status, 1);
    pt_test_contains(result.err, others[_i][1]);
    shell("stat -L -c %s journal | cmp - size; test ! -e .journal.spool");
}

START_TEST(a_rotation_to_another_kind_of_file_keeps_the_old_one) {
    pt_test_daemon daemon = start_journal(NULL);
    shell("mv journal journal.1; mkfifo journal");
    kill(daemon.pid, SIGHUP);
    pt_test_daemon_await(&daemon, "the old file stays in use", 1);
    decide_more(&daemon, 0, 3);
    expect_clean_stop(&daemon);
    ck_assert_uint_eq(count_in_order("journal.1"), 3);
}

START_TEST(a_second_daemon_may_not_share_it) {
    pt_test_daemon daemon = start_journal(NULL);
    pt_test_result result = pt_test_shell(
        "%s",
        pt_test_daemon_command(NULL, pt_test_format("--journal %s", pt_test_path("journal"))));
    pt_test_contains(result.err, "another paretod");
    shell("test -e .journal.spool");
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
    tcase_add_test(tests, a_line_has_the_forecasts_of_its_reply);
    tcase_add_test(tests, rotation_and_shutdown_lose_nothing);
    tcase_add_loop_test(tests, kills_neither_lose_nor_double_an_answered_decision, 0, 2);
    tcase_add_loop_test(tests, recovery_carries_on_from_an_interrupted_write, 0,
                        sizeof interrupted_writes / sizeof *interrupted_writes);
    tcase_add_test(tests, a_full_disk_loses_only_what_the_spool_cannot_hold);
    tcase_add_loop_test(tests, files_that_are_taken_away_are_made_again, 0,
                        sizeof mishaps / sizeof *mishaps);
    tcase_add_loop_test(tests, any_other_file_is_refused_and_left_alone, 0,
                        sizeof others / sizeof *others);
    tcase_add_test(tests, a_rotation_to_another_kind_of_file_keeps_the_old_one);
    tcase_add_test(tests, a_second_daemon_may_not_share_it);
    tcase_add_test(tests, half_a_line_from_a_crash_does_not_spoil_the_next);
    tcase_add_test(tests, systemd_names_the_place_unless_the_settings_do);
}

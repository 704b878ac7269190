#include "tests/daemon/fixture.h"

/* So that a test passes only if events, rather than rescans, report the change. */
#define EVENTS_ONLY "models: {rescan_ms: 3600000}"

static const float row[] = {1, 2, 3, 4};

/* Runs shell commands in the scratch folder, which holds the model files 1, 2 and 3. Model N has N
 * outputs. */
static void shell(const char *commands) {
    static bool made;
    for (int n = 1; n <= 3 && !made; n++)
        rename(save_dense("new", n, 1), pt_test_path(pt_test_format("%d", n)));
    made = true;
    pt_test_result result = pt_test_shell("set -e; cd %s; %s", pt_test_path(""), commands);
    ck_assert_msg(result.status == 0, "%s: %s", commands, result.err);
}

/* Which of the three is served under a name; 0 for none. */
static size_t served(int fd, const char *name) {
    const response *r = pt_test_call(fd, infer(name, row, 4));
    if (r->result_case == PARETO__V1__RESPONSE__RESULT_OUTPUTS) return r->outputs->n_values;
    expect_error(r, CODE(UNKNOWN_MODEL), name);
    return 0;
}

/* One of `count` model files. */
static const Pareto__V1__Model *listed(int fd, size_t index, size_t count) {
    const Pareto__V1__ModelList *list = pt_test_call(fd, list_models())->model_list;
    ck_assert_uint_eq(list->n_models, count + 1);
    ck_assert_str_eq(list->models[count]->name, "base");
    return list->models[index];
}

START_TEST(follows_additions_replacements_and_removals) {
    pt_test_daemon daemon = pt_test_daemon_start(EVENTS_ONLY, NULL);
    int fd = pt_test_connect(daemon.address);
    shell("for f in m.safetensors.previous m.safetensors.9.tmp .m.safetensors; do cp 2 models/$f; "
          "done; cp 1 models/m.safetensors");
    eventually(served(fd, "m") == 1);
    ck_assert_str_eq(listed(fd, 0, 1)->name, "m");
    ck_assert_int_eq(http_status(&daemon, "/readyz"), 200);
    shell("cat 2 > models/m.safetensors");
    eventually(served(fd, "m") == 2);
    shell("mv 3 models/m.safetensors");
    eventually(served(fd, "m") == 3);
    shell("rm models/m.safetensors");
    eventually(served(fd, "m") == 0);
    expect_clean_stop(&daemon);
}

START_TEST(a_half_written_file_leaves_the_old_version_serving) {
    shell("cp 1 models/m.safetensors");
    pt_test_daemon daemon = pt_test_daemon_start(EVENTS_ONLY, NULL);
    int fd = pt_test_connect(daemon.address);
    shell("head -c -9 2 > models/m.safetensors");
    pt_test_daemon_await(&daemon, "the old version keeps serving", 1);
    ck_assert_uint_eq(served(fd, "m"), 1);
    pt_test_contains(listed(fd, 0, 1)->load_error, "m.safetensors: ");
    ck_assert_double_eq(metric(&daemon, "pareto_model_load_error{model=\"m\"}"), 1);
    shell("tail -c 9 2 >> models/m.safetensors");
    eventually(served(fd, "m") == 2);
    ck_assert_str_eq(listed(fd, 0, 1)->load_error, "");
}

START_TEST(bad_files_stop_nothing_else) {
    shell("cp 1 models/a.safetensors");
    pt_test_daemon daemon = pt_test_daemon_start(EVENTS_ONLY, NULL);
    int fd = pt_test_connect(daemon.address);
    shell("{ head -c -4 2; printf '\\0\\0\\0\\0'; } > bad; mv bad models/b.safetensors; "
          "mkfifo models/pipe.safetensors; cp 1 \"models/$(printf '\\351').safetensors\"");
    pt_test_daemon_await(&daemon, "pipe.safetensors is not a regular file", 1);
    pt_test_daemon_await(&daemon, "the name is not UTF-8", 1);
    const Pareto__V1__Model *bad = listed(fd, 1, 3);
    pt_test_contains(bad->load_error, "checksum");
    pt_test_daemon_await(&daemon, bad->load_error, 1);
    ck_assert_str_eq(bad->version, "");
    expect_error(pt_test_call(fd, infer("b", row, 4)), CODE(UNKNOWN_MODEL), "checksum");
    ck_assert_uint_eq(served(fd, "a"), 1);
    shell("cp 2 models/b.safetensors; cp 3 models/c.safetensors");
    eventually(served(fd, "b") == 2 && served(fd, "c") == 3);
    expect_clean_stop(&daemon);
}

START_TEST(no_answer_fails_or_blends_during_swaps) {
    enum { SWAPS = 50, AT_ONCE = 12 }; /* Enough at once for the workers to get them. */
    pt_test_save_trader("other", (pt_test_trader){.seed = 2});
    pt_test_daemon daemon = start_trader(NULL, NULL);
    int fd = pt_test_connect(daemon.address);
    shell("cp models/trader.safetensors v0; cp models/other.safetensors v1");
    const response *versions[] = {pt_test_call(fd, decide_at("s", NEEDED)),
                                  pt_test_call(fd, decide("other", "", some_bars() + 1, NEEDED))};
    request *requests[AT_ONCE];
    for (size_t i = 0; i < AT_ONCE; i++)
        requests[i] = decide("trader", "s", some_bars() + NEEDED, 1);
    const char *next = pt_test_path("next"), *target = pt_test_path("models/trader.safetensors");
    for (int swap = 1; swap <= SWAPS; swap++) {
        ck_assert(!link(pt_test_path(swap % 2 ? "v1" : "v0"), next) && !rename(next, target));
        for (bool swapped = false; !swapped; usleep(1000)) {
            response **answers = call_together(fd, requests, AT_ONCE);
            for (size_t i = 0; i < AT_ONCE; i++) {
                swapped = same_answer(answers[i], versions[swap % 2]);
                ck_assert(swapped || same_answer(answers[i], versions[!(swap % 2)]));
            }
        }
    }
    expect_clean_stop(&daemon);
}

START_TEST(sees_through_symlinks) {
    shell("mkdir -p a/m b/m far; cp 1 a/m/m.safetensors; cp 2 b/m/m.safetensors; ln -s a current");
    const char *flags = pt_test_format("--models %s", pt_test_path("current/m/"));
    int fd = pt_test_connect(pt_test_daemon_start(EVENTS_ONLY, flags).address);
    ck_assert_uint_eq(served(fd, "m"), 1);
    shell("ln -s b next; mv -T next current");
    eventually(served(fd, "m") == 2);
    shell("cp 3 b/m/m.safetensors");
    eventually(served(fd, "m") == 3);
    shell("cp 1 far/file; ln -sf ../../far/file b/m/m.safetensors");
    eventually(served(fd, "m") == 1);
    shell("cp 2 far/file");
    eventually(served(fd, "m") == 2);
    shell("mv 3 far/file");
    eventually(served(fd, "m") == 3);
}

START_TEST(a_rescan_finds_what_no_event_reports) {
    shell("cp 1 models/m.safetensors");
    int fd = pt_test_connect(pt_test_daemon_start("models: {rescan_ms: 20}", NULL).address);
    size_t size;
    const char *bytes = pt_test_read(pt_test_path("2"), &size);
    FILE *never_closed = fopen(pt_test_path("models/m.safetensors"), "w");
    ck_assert(fwrite(bytes, 1, size, never_closed) == size && !fflush(never_closed));
    eventually(served(fd, "m") == 2);
    fclose(never_closed);
}

START_TEST(an_unreadable_folder_unloads_nothing) {
    shell("cp 1 models/m.safetensors");
    pt_test_daemon daemon = pt_test_daemon_start(EVENTS_ONLY, NULL);
    int fd = pt_test_connect(daemon.address);
    shell("mv models away");
    pt_test_daemon_await(&daemon, "nothing is unloaded", 1);
    ck_assert_uint_eq(served(fd, "m"), 1);
    shell("cp 2 away/m.safetensors; mv away models");
    eventually(served(fd, "m") == 2);
}

START_TEST(a_restart_serves_the_last_good_version) {
    setenv("STATE_DIRECTORY", pt_test_path("state"), 1);
    shell("cp 2 models/m.safetensors; cp 1 models/old.safetensors");
    pt_test_daemon daemon = pt_test_daemon_start(NULL, NULL);
    expect_clean_stop(&daemon);
    shell("echo junk > models/m.safetensors; rm models/old.safetensors");
    daemon = pt_test_daemon_start(NULL, NULL);
    int fd = pt_test_connect(daemon.address);
    ck_assert_uint_eq(served(fd, "m"), 2);
    pt_test_contains(listed(fd, 0, 1)->load_error, "models/m.safetensors");
    pt_test_contains(pt_test_daemon_log(&daemon),
                     "warning: model m: serving the last good version");
    shell("cp 3 models/m.safetensors; test ! -e state/last-good/old.safetensors");
    eventually(served(fd, "m") == 3);
    expect_clean_stop(&daemon);
    daemon = pt_test_daemon_start(NULL, pt_test_format("--models %s", pt_test_path("unmounted")));
    ck_assert_uint_eq(served(pt_test_connect(daemon.address), "m"), 3);
}

static pt_test_daemon start_with_copies(void) {
    return pt_test_daemon_start(NULL, pt_test_format("--state %s", pt_test_path("state")));
}

static void expect_held(const pt_test_daemon *daemon) {
    pt_test_daemon_await(daemon, "is a volume unmounted?", 2);
    int fd = pt_test_connect(daemon->address);
    ck_assert(served(fd, "a") == 1 && served(fd, "b") == 2);
    ck_assert_double_eq(metric(daemon, "pareto_model_load_error{model=\"a\"}"), 1);
    shell("cmp 1 state/last-good/a.safetensors; cmp 2 state/last-good/b.safetensors");
}

/* _i is how many restarts find the volume gone. */
START_TEST(an_unmounted_volume_loses_nothing) {
    shell("cp 1 models/a.safetensors; cp 2 models/b.safetensors");
    pt_test_daemon daemon = start_with_copies();
    shell("mv models volume; mkdir models"); /* As unmounting leaves it. */
    expect_held(&daemon);
    for (int i = 0; i < _i; i++) {
        expect_clean_stop(&daemon);
        daemon = start_with_copies();
        expect_held(&daemon);
    }
    shell("mv -T volume models");
    eventually(metric(&daemon, "pareto_model_load_error{model=\"b\"}") == 0);
    shell("rm models/*");
    pt_test_daemon_await(&daemon, ": removed", 2);
    shell("test -z \"$(find state -name '*.safetensors')\"");
    expect_clean_stop(&daemon);
}

/* _i is whether the folder is swapped for another, rather than emptied while the daemon is down. */
START_TEST(a_model_that_was_retired_unseen_is_kept_but_not_served) {
    shell("cp 1 models/a.safetensors");
    pt_test_daemon daemon = start_with_copies();
    expect_clean_stop(&daemon);
    shell(_i ? "mv models old; mkdir models; cp 2 models/b.safetensors" : "rm models/*");
    daemon = start_with_copies();
    ck_assert_uint_eq(served(pt_test_connect(daemon.address), "a"), 0);
    pt_test_daemon_await(&daemon, "warning: model a: its last good copy is kept as", 1);
    shell("cmp 1 state/last-good/removed/a.safetensors");
}

/* PoCL leaves a file for each thing that it compiles. */
START_TEST(no_request_pays_for_a_compile) {
    setenv("POCL_CACHE_DIR", pt_test_path("cache"), 1);
    shell("mkdir cache; cp 3 models/m.safetensors");
    pt_test_daemon daemon = pt_test_daemon_start(NULL, "--backend opencl");
    shell("find cache -type f | sort > before");
    int fd = pt_test_connect(daemon.address);
    for (size_t rows = 1; rows <= 4096; rows *= 8)
        outputs_of(pt_test_call(fd, infer("m", allocate(rows * sizeof row), rows * 4)));
    shell("find cache -type f | sort | diff before - >&2");
    expect_clean_stop(&daemon);
}

void pt_test_add(TCase *tests) {
    tcase_add_test(tests, follows_additions_replacements_and_removals);
    tcase_add_test(tests, a_half_written_file_leaves_the_old_version_serving);
    tcase_add_test(tests, bad_files_stop_nothing_else);
    tcase_add_test(tests, no_answer_fails_or_blends_during_swaps);
    tcase_add_test(tests, sees_through_symlinks);
    tcase_add_test(tests, a_rescan_finds_what_no_event_reports);
    tcase_add_test(tests, an_unreadable_folder_unloads_nothing);
    tcase_add_test(tests, a_restart_serves_the_last_good_version);
    tcase_add_loop_test(tests, an_unmounted_volume_loses_nothing, 0, 3);
    tcase_add_loop_test(tests, a_model_that_was_retired_unseen_is_kept_but_not_served, 0, 2);
    tcase_add_test(tests, no_request_pays_for_a_compile);
}

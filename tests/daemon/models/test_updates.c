#include "tests/daemon/fake_device.h"

enum { SLOW_COST = 500000000 };

static const float row[] = {1, 2, 3, 4};

/* A small file that takes much arithmetic. */
static void save_slow(const char *name) {
    save_model(name,
               "{\"input\":{\"size\":65536},\"layers\":["
               "{\"type\":\"conv\",\"window\":4096,\"step\":1,\"filters\":4}]}",
               1);
}

static size_t outputs(int fd, const char *name) {
    const response *r = pt_test_call(fd, infer(name, row, 4));
    return r->result_case == PARETO__V1__RESPONSE__RESULT_OUTPUTS ? r->outputs->n_values : 0;
}

START_TEST(slow_models_delay_neither_listening_nor_reloads) {
    enum { SLOW = 10 }; /* More than the loads that may start at once. */
    fake_device_controls()->stall_cost = SLOW_COST;
    for (int i = 0; i < SLOW; i++) save_slow(pt_test_format("a%d", i));
    save_dense("m", 1, 1);
    fake_daemon f = start_fake("engine: {backend: opencl}", true);
    ck_assert_uint_eq(outputs(f.fd, "m"), 1);
    ck_assert_int_eq(http_status(&f.daemon, "/readyz"), 200);
    expect_error(pt_test_call(f.fd, infer("a0", row, 4)), CODE(UNAVAILABLE), "still loading");
    pt_test_contains(pt_test_shell("pareto models --server %s", f.daemon.address).out,
                     "still loading");
    save_dense("m", 2, 1);
    eventually(outputs(f.fd, "m") == 2);
    expect_clean_stop(&f.daemon);
}

START_TEST(a_load_that_is_overtaken_changes_nothing) {
    fake_device_controls()->stall_cost = SLOW_COST;
    const char *names[] = {"kept", "removed", "replaced"};
    for (size_t i = 0; i < 3; i++) save_slow(names[i]);
    fake_daemon f =
        start_fake(pt_test_format("engine: {backend: opencl}\nmodels: {state_folder: %s}",
                                  pt_test_path("state")),
                   true);
    const char *replacement = save_dense("replaced", 3, 1);
    unlink(pt_test_path("models/removed.safetensors"));
    eventually(outputs(f.fd, "replaced") == 3);
    pt_test_daemon_await(&f.daemon, "model removed: removed", 1);
    f.controls->stall_cost = 0;
    pt_test_daemon_await(&f.daemon, "model kept: serving", 1);
    const char *copies = pt_test_path("state/last-good");
    eventually(pt_test_shell("ls -A %s | grep staged", copies).status != 0);
    ck_assert_uint_eq(outputs(f.fd, "replaced"), 3);
    expect_error(pt_test_call(f.fd, infer("removed", row, 4)), CODE(UNKNOWN_MODEL), "no model");
    ck_assert_int_eq(pt_test_shell("cmp %s %s/replaced.safetensors", replacement, copies).status,
                     0);
    expect_clean_stop(&f.daemon);
}

START_TEST(a_model_without_memory_is_not_read_at_every_scan) {
    fake_daemon f = start_fake("engine: {backend: opencl}\nmodels: {rescan_ms: 10}", true);
    f.controls->lack_memory = true;
    save_dense("m", 1, 1);
    pt_test_daemon_await(&f.daemon, "m.safetensors: out of memory", 1);
    f.controls->lack_memory = false;
    for (int version = 1; version <= 3; version++) { /* Each takes a scan. */
        save_dense("other", version, 1);
        eventually(outputs(f.fd, "other") == (size_t)version);
    }
    ck_assert_uint_eq(outputs(f.fd, "m"), 0);
    kill(f.daemon.pid, SIGHUP);
    eventually(outputs(f.fd, "m") == 1);
    expect_clean_stop(&f.daemon);
}

void pt_test_add(TCase *tests) {
    tcase_add_test(tests, slow_models_delay_neither_listening_nor_reloads);
    tcase_add_test(tests, a_load_that_is_overtaken_changes_nothing);
    tcase_add_test(tests, a_model_without_memory_is_not_read_at_every_scan);
}

/* Which device a call goes to beside a GPU, before and after its faults. */
#include "tests/daemon/fake_device.h"

/* The rows that the device is given while one Infer of so many is answered. */
static size_t rows_on_device(const fake_daemon *f, const char *model, size_t rows) {
    size_t before = f->controls->rows;
    outputs_of(pt_test_call(f->fd, infer(model, allocate(4 * rows * sizeof(float)), 4 * rows)));
    return f->controls->rows - before;
}

static const char *backend_of(const fake_daemon *f, const char *model) {
    const Pareto__V1__ModelList *list = pt_test_call(f->fd, list_models())->model_list;
    for (size_t i = 0; i < list->n_models; i++)
        if (!strcmp(list->models[i]->name, model)) return list->models[i]->backend;
    return "";
}

/* A row of this model costs 32: 4 for each of 4 inputs and 2 outputs, and 8 multiply-adds. */
START_TEST(a_calls_own_work_chooses_its_device_whatever_else_waits) {
    enum { CROWD = 50 };
    save_dense("m", 2, 1);
    fake_daemon f = start_fake("engine: {gpu_work: 320}", false);
    ck_assert_uint_eq(rows_on_device(&f, "m", 9), 0);
    ck_assert_uint_eq(rows_on_device(&f, "m", 10), 10);
    request *crowd[CROWD];
    for (size_t i = 0; i < CROWD; i++)
        crowd[i] = infer("m", allocate(40 * sizeof(float)), i % 5 ? 36 : 40);
    response **answers = call_together(f.fd, crowd, CROWD);
    for (size_t i = 0; i < CROWD; i++) outputs_of(answers[i]);
    ck_assert_uint_eq(f.controls->rows, 10 + CROWD / 5 * 10);
    expect_clean_stop(&f.daemon);
}

START_TEST(a_lone_decision_stays_on_the_cpu_unless_the_gpu_is_forced) {
    fake_daemon f = start_fake(
        _i ? "engine: {backend: opencl} # The usual gpu_work." : "# The usual gpu_work.", false);
    decision_of(pt_test_call(f.fd, decide_at("", NEEDED)));
    ck_assert_uint_eq(f.controls->rows, _i);
    ck_assert_str_eq(backend_of(&f, "trader"), _i ? "fake" : "cpu");
}

START_TEST(small_calls_pass_a_gpu_that_is_stuck) {
    save_dense("m", 2, 1);
    fake_daemon f = start_fake("engine: {gpu_work: 320, hang_ms: 600000}", false);
    f.controls->stall_rows = 1;
    pt_test_send(pt_test_connect(f.daemon.address), infer("m", allocate(40 * sizeof(float)), 40));
    eventually(f.controls->batches == 1);
    ck_assert_uint_eq(rows_on_device(&f, "m", 1), 0);
}

START_TEST(batches_of_any_size_are_in_pinned_memory) {
    static const size_t sizes[] = {1, 64, 16384, 16385, 500000};
    save_dense("m", 2, 1);
    fake_daemon f = start_fake("", false);
    for (size_t i = 0; i < 4 * sizeof sizes / sizeof *sizes; i++)
        ck_assert_uint_eq(rows_on_device(&f, "m", sizes[i / 4]), sizes[i / 4]);
    ck_assert_uint_eq(f.controls->unpinned, 0);
    expect_clean_stop(&f.daemon);
}

START_TEST(only_the_model_that_the_gpu_cannot_load_moves_and_it_comes_back) {
    save_dense("old", 2, 1);
    fake_daemon f = start_fake("", false);
    pt_test_daemon_await(&f.daemon, "model old: now on Fake too", 1);
    f.controls->fail_loads = true;
    save_dense("new", 2, 2);
    pt_test_daemon_await(&f.daemon, "new: runs on the CPU alone, as Fake cannot load it: the", 1);
    ck_assert_uint_eq(rows_on_device(&f, "new", 3), 0);
    ck_assert_uint_eq(rows_on_device(&f, "old", 3), 3);
    ck_assert_str_eq(backend_of(&f, "new"), "cpu");
    ck_assert_str_eq(backend_of(&f, "old"), "fake");
    f.controls->fail_loads = false;
    pt_test_daemon_await(&f.daemon, "model new: now on Fake too", 1);
    ck_assert_uint_eq(rows_on_device(&f, "new", 3), 3);
    expect_clean_stop(&f.daemon);
}

START_TEST(a_device_is_used_again_once_its_answers_are_right) {
    save_dense("m", 2, 1);
    fake_daemon f = start_fake(_i ? "engine: {backend: opencl}" : "", false);
    f.controls->wrong = true;
    f.controls->fail_from = 1;
    expect_error(pt_test_call(f.fd, decide_at("", NEEDED)), CODE(UNAVAILABLE), "fell off the bus");
    f.controls->fail_from = 0;
    save_dense("later", 2, 2);
    size_t batches = f.controls->batches;
    eventually(f.controls->batches > batches + 1);
    ck_assert(!strstr(pt_test_daemon_log(&f.daemon), "works again"));
    f.controls->wrong = false;
    pt_test_daemon_await(&f.daemon, "Fake works again", 1);
    ck_assert_int_eq(http_status(&f.daemon, "/readyz"), 200);
    ck_assert_uint_eq(rows_on_device(&f, "m", 3), 3);
    pt_test_daemon_await(&f.daemon, "model later: serving version", 1);
    eventually(!strcmp(backend_of(&f, "later"), "fake"));
    ck_assert_uint_eq(rows_on_device(&f, "later", 3), 3);
    expect_clean_stop(&f.daemon);
}

/* The version that a call waits for is replaced meanwhile. */
START_TEST(only_large_calls_wait_for_the_gpus_first_load) {
    fake_device_controls()->stall_loads = true;
    save_dense("m", 2, 1);
    fake_daemon f = start_fake("engine: {gpu_work: 320, hang_ms: 600000}", false);
    const int fd = pt_test_connect(f.daemon.address);
    pt_test_send(fd, infer("m", allocate(40 * sizeof(float)), 40));
    ck_assert_uint_eq(rows_on_device(&f, "m", 9), 0);
    save_dense("m", 2, 2);
    pt_test_daemon_await(&f.daemon, "model m: serving version", 2);
    ck_assert_uint_eq(rows_on_device(&f, "m", 9), 0);
    f.controls->stall_loads = false;
    outputs_of(pt_test_receive(fd));
    ck_assert_uint_eq(f.controls->rows, 10);
    expect_clean_stop(&f.daemon);
}

START_TEST(a_call_waits_for_a_load_no_longer_than_for_a_batch) {
    fake_device_controls()->stall_loads = true;
    fake_daemon f = start_fake("engine: {hang_ms: 20}", false);
    expect_error(pt_test_call(f.fd, decide_at("", NEEDED)), CODE(UNAVAILABLE), "still loading");
    expect_clean_stop(&f.daemon);
}

START_TEST(a_model_whose_large_batches_fail_leaves_the_gpu_to_the_others) {
    save_dense("bad", 3, 1);
    save_dense("good", 2, 1);
    fake_daemon f = start_fake("", false);
    f.controls->fail_rows = 100;
    expect_error(pt_test_call(f.fd, infer("bad", allocate(400 * sizeof(float)), 400)),
                 CODE(UNAVAILABLE), "fell off the bus");
    pt_test_daemon_await(&f.daemon, "Fake works again", 1);
    pt_test_contains(pt_test_daemon_log(&f.daemon),
                     "bad: runs on the CPU alone, as Fake cannot run");
    ck_assert_uint_eq(rows_on_device(&f, "good", 3), 3);
    expect_clean_stop(&f.daemon);
}

void pt_test_add(TCase *tests) {
    tcase_add_test(tests, only_large_calls_wait_for_the_gpus_first_load);
    tcase_add_test(tests, a_call_waits_for_a_load_no_longer_than_for_a_batch);
    tcase_add_test(tests, a_model_whose_large_batches_fail_leaves_the_gpu_to_the_others);
    tcase_add_test(tests, a_calls_own_work_chooses_its_device_whatever_else_waits);
    tcase_add_loop_test(tests, a_lone_decision_stays_on_the_cpu_unless_the_gpu_is_forced, 0, 2);
    tcase_add_test(tests, small_calls_pass_a_gpu_that_is_stuck);
    tcase_add_test(tests, batches_of_any_size_are_in_pinned_memory);
    tcase_add_test(tests, only_the_model_that_the_gpu_cannot_load_moves_and_it_comes_back);
    tcase_add_loop_test(tests, a_device_is_used_again_once_its_answers_are_right, 0, 2);
}

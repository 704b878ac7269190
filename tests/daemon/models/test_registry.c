#include "core/model/base.h"
#include "tests/daemon/fixture.h"

static const Pareto__V1__Model *last_listed(int fd, size_t count) {
    const Pareto__V1__ModelList *list = pt_test_call(fd, list_models())->model_list;
    ck_assert_uint_eq(list->n_models, count);
    ck_assert_str_eq(list->models[count - 1]->name, "base");
    return list->models[count - 1];
}

static void expect_built_in(int fd) {
    pt_error err;
    pt_model *model = pt_base_model(&err);
    pt_test_ok(model != NULL, &err);
    const Pareto__V1__Decision *d =
        decision_of(pt_test_call(fd, decide("base", "", some_bars(), 64)));
    ck_assert_str_eq(d->model_version, pt_model_version(model));
    ck_assert_int_eq(d->action, PARETO__V1__ACTION__ACTION_HOLD);
    ck_assert_uint_eq(d->n_forecasts, 3);
    pt_model_free(model);
}

static int run_without_settings(void *unused) {
    (void)unused;
    return execl(PT_BUILD_DIR "/bin/paretod", "paretod", "--listen", "127.0.0.1:0", NULL);
}

START_TEST(base_needs_no_settings_and_no_folder) {
    pt_test_daemon daemon = pt_test_daemon_fork(run_without_settings, NULL);
    expect_built_in(pt_test_connect(daemon.address));
    ck_assert_int_eq(http_status(&daemon, "/readyz"), 200);
    expect_clean_stop(&daemon);
}

START_TEST(base_is_listed_last_and_a_file_takes_its_place) {
    save_dense("a", 1, 1);
    pt_test_daemon daemon = start_trader(NULL, NULL);
    int fd = pt_test_connect(daemon.address);
    const Pareto__V1__Model *base = last_listed(fd, 3);
    ck_assert(base->timeframe_seconds == 0 && base->bars_needed <= 64);
    ck_assert(base->bars_wanted >= base->bars_needed && base->bars_wanted <= 8192);
    ck_assert_uint_eq(base->n_horizons, 3);
    ck_assert(base->horizons[0] == 1 && base->horizons[1] == 5 && base->horizons[2] == 24);

    const char *path = save_dense("base", 7, 1);
    eventually(last_listed(fd, 3)->output_size == 7);
    ck_assert_uint_eq(outputs_of(pt_test_call(fd, infer("base", allocate(16), 4)))->n_values, 7);
    unlink(path);
    eventually(last_listed(fd, 3)->output_size != 7);
    expect_built_in(fd);
    expect_clean_stop(&daemon);
}

static const char *const bad_names[] = {"m", "base", "\xe9"};

START_TEST(base_does_not_hide_that_every_file_has_failed) {
    pt_test_models();
    const char *path =
        pt_test_write(pt_test_format("models/%s.safetensors", bad_names[_i]), "junk");
    pt_test_daemon daemon = pt_test_daemon_start(NULL, NULL);
    expect_built_in(pt_test_connect(daemon.address));
    ck_assert_int_eq(http_status(&daemon, "/readyz"), 503);
    unlink(path);
    eventually(http_status(&daemon, "/readyz") == 200);
    expect_clean_stop(&daemon);
}

void pt_test_add(TCase *tests) {
    tcase_add_test(tests, base_needs_no_settings_and_no_folder);
    tcase_add_test(tests, base_is_listed_last_and_a_file_takes_its_place);
    tcase_add_loop_test(tests, base_does_not_hide_that_every_file_has_failed, 0, 3);
}

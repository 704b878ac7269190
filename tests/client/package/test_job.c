/* The package's C side by itself, where the sanitizers can watch it. */
#include "client/package/job.h"
#include "tests/support/suite.h"

#define OK(call) ck_assert_msg((call) == PT_OK, "%s", pt_job_error(job))

static pt_job *start(const char *task, const char *const *options) {
    pt_job *job = pt_job_new(task);
    for (; *options; options += 2) OK(pt_job_set(job, options[0], options[1]));
    return job;
}

static void read_bars(pt_job *job) {
    const char *path = pt_test_path("bars.csv");
    ck_assert_int_eq(pt_test_shell("pareto synth --count 1500 > %s", path).status, 0);
    OK(pt_job_read(job, &(pt_bar_source){.path = path}, 1, &(pt_bar_source){"X", .path = path}, 1));
}

/* A copy that the caller frees. */
static char *result(pt_job *job, const char *name, size_t index, size_t *size) {
    const char *bytes;
    OK(pt_job_bytes(job, name, index, &bytes, size));
    return memcpy(malloc(*size + 1), bytes, *size + 1);
}

static const char *const walk_options[] = {
    "start", "2015-03-10", "every", "200", "steps", "2", "set", "forecasts.steps=2", NULL};

static void train_fold(pt_job *owner, size_t index) {
    size_t size;
    char *fold = result(owner, "fold", index, &size);
    pt_job *job = start("walk_forward", walk_options);
    ck_assert(pt_job_run(job, "train_fold", fold, size - 1));
    pt_test_contains(pt_job_error(job), "cut short");
    OK(pt_job_run(job, "train_fold", fold, size));
    char *model = result(job, "model", 0, &size);
    char *numbered = malloc(size + 3);
    memcpy(numbered + sprintf(numbered, "%zu ", index), model, size + 1);
    ck_assert(!pt_job_run(owner, "take", numbered, size + 2));
    free(numbered);
    free(model);
    free(fold);
    pt_job_free(job);
}

START_TEST(folds_trained_apart_join_as_those_trained_together) {
    char *figures[2];
    for (int apart = 0; apart < 2; apart++) {
        pt_job *job = start("walk_forward", walk_options);
        read_bars(job);
        const char *out = pt_test_path(apart ? "apart" : "together");
        OK(pt_job_run(job, apart ? "plan" : "walk", out, strlen(out)));
        for (size_t i = 0; apart && i < 2; i++) train_fold(job, i);
        if (apart) OK(pt_job_run(job, "join", "", 0));
        figures[apart] = result(job, "json", 0, &(size_t){0});
        pt_sheet sheet;
        OK(pt_job_sheet(job, "forecasts", &sheet));
        ck_assert_uint_gt(sheet.rows, 3 * (size_t)200);
        pt_sheet_free(&sheet);
        pt_job_free(job);
    }
    ck_assert_str_eq(figures[0], figures[1]);
    free(figures[0]);
    free(figures[1]);
}

START_TEST(a_job_that_never_ran_is_freed) {
    const char *const tasks[] = {"read", "forecast", "backtest", "train", "walk_forward", "save"};
    for (size_t i = 0; i < sizeof tasks / sizeof *tasks; i++) {
        pt_job *job = pt_job_new(tasks[i]);
        ck_assert_int_eq(pt_job_set(job, "shift-hours", "1"), PT_JOB_UNKNOWN_KEYWORD);
        ck_assert(pt_job_add_model(job, "none", 4, "m", NULL));
        ck_assert(pt_job_read(job, &(pt_bar_source){.path = pt_test_path("none")}, 1, NULL, 0));
        pt_job_free(job);
    }
}

void pt_test_add(TCase *tests) {
    tcase_add_test(tests, folds_trained_apart_join_as_those_trained_together);
    tcase_add_test(tests, a_job_that_never_ran_is_freed);
}

/* The loop fits w * 1 + b to 3, with b frozen at 1, while a script supplies the held-out losses. */
#include <math.h>

#include "core/train/loop.h"
#include "tests/support/suite.h"

enum { CHECKS = 4 };

static pt_schedule schedule = {.steps = 200,
                               .batch = 1,
                               .checks = CHECKS,
                               .rate = 0.05,
                               .beta1 = 0.9,
                               .beta2 = 0.999,
                               .epsilon = 1e-8,
                               .averaging = 0.1};
static const double *script;
static float params[2] = {0, 1}, checked[CHECKS];
static int checks;
static uint32_t interrupt_at = UINT32_MAX;
static volatile sig_atomic_t interrupted;
static pt_loop_result result;
static pt_error err;

static float next_batch(void *context, uint32_t step, pt_batch *batch) {
    (void)context;
    static const float x = 1, y = 3;
    *batch = (pt_batch){.rows = 1, .inputs = {&x, &y}};
    interrupted = step >= interrupt_at;
    return 1;
}

static pt_code check(void *context, const float *weights, double *loss, pt_error *error) {
    (void)context, (void)error;
    checked[checks] = weights[0];
    *loss = script[checks++];
    return PT_OK;
}

static pt_code fit(const double *losses, uint32_t first_kept) {
    pt_op ops[] = {
        {.kind = PT_OP_INPUT},
        {.kind = PT_OP_INPUT, .input = {1}},
        {.kind = PT_OP_LINEAR, .in = {0}, .weight = 0, .bias = 1, .linear = {1, 1, PT_ACT_NONE}},
        {.kind = PT_OP_SQUARED_ERROR, .in = {2, 1}, .loss_weight = 1},
    };
    pt_program program = {.param_count = 2};
    for (size_t i = 0; i < sizeof ops / sizeof *ops; i++) {
        ops[i].tokens = ops[i].width = 1;
        pt_program_add(&program, ops[i]);
    }
    script = losses;
    pt_run run = {.threads = 1,
                  .device = pt_device_open(&(pt_device_options){.backend = "cpu"}, &err),
                  .interrupted = &interrupted};
    pt_loop loop = {.stage = "fit",
                    .schedule = schedule,
                    .program = &program,
                    .roles = (const pt_role[]){PT_ROLE_PLAIN, PT_ROLE_FROZEN},
                    .first_kept = first_kept,
                    .next_batch = next_batch,
                    .check = losses ? check : NULL};
    pt_code rc = pt_loop_run(&run, &loop, params, &result, &err);
    pt_device_close(run.device);
    pt_program_free(&program);
    return rc;
}

START_TEST(without_checks_the_last_weights_are_kept) {
    pt_test_ok(!fit(NULL, 0), &err);
    ck_assert_float_eq_tol(params[0], 2, 0.01f);
    ck_assert_float_eq(params[1], 1);
    ck_assert_uint_eq(result.kept_step, 200);
}

START_TEST(the_best_checkpoint_is_kept) {
    pt_test_ok(!fit((const double[]){5, 2, 3, 4}, 0), &err);
    ck_assert_uint_eq(result.kept_step, 100);
    ck_assert_double_eq(result.loss, 2);
    ck_assert_float_eq(params[0], checked[1]);
    ck_assert_float_ne(params[0], checked[3]);
}

START_TEST(it_stops_when_validation_stalls) {
    schedule.patience = 2;
    pt_test_ok(!fit((const double[]){1, 2, 3, 0}, 0), &err);
    ck_assert_uint_eq(result.kept_step, 50);
    ck_assert_uint_eq(result.steps, 150);
}

START_TEST(no_early_checkpoint_is_kept) {
    pt_test_ok(!fit((const double[]){1, 2}, 140), &err);
    ck_assert_int_eq(checks, 2);
    ck_assert_uint_eq(result.kept_step, 150);
}

START_TEST(an_interruption_keeps_the_work_so_far) {
    interrupt_at = 20;
    pt_test_ok(!fit((const double[]){1}, 0), &err);
    ck_assert_uint_eq(result.steps, 22);
    ck_assert_float_gt(params[0], 0.3f);
}

START_TEST(divergence_is_an_error) {
    schedule.rate = 1e6;
    ck_assert(fit(NULL, 0));
    pt_test_contains(err.message, "the loss diverged");
}

void pt_test_add(TCase *tests) {
    tcase_add_test(tests, without_checks_the_last_weights_are_kept);
    tcase_add_test(tests, the_best_checkpoint_is_kept);
    tcase_add_test(tests, it_stops_when_validation_stalls);
    tcase_add_test(tests, no_early_checkpoint_is_kept);
    tcase_add_test(tests, an_interruption_keeps_the_work_so_far);
    tcase_add_test(tests, divergence_is_an_error);
}

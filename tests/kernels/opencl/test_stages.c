/* Every stage, under every way of sharing out rows. It is small enough for Oclgrind. */
#include "kernels/opencl/schedule.h"
#include "kernels/opencl/shape.h"
#include "tests/kernels/opencl/opencl.h"

static void mark_stages(bool used[PT_CL_FUNCTIONS], pt_case t, size_t training_rows) {
    pt_cl_plan plan;
    pt_error err;
    pt_test_ok(pt_cl_schedule(&plan, &t.program, training_rows, INT32_MAX, &err) == PT_OK, &err);
    for (size_t i = 0; i < plan.stage_count; i++) used[plan.stages[i].function] = true;
    pt_cl_plan_free(&plan);
    pt_case_free(&t);
}

static const char dense[] = "{\"input\":{\"size\":9},\"layers\":[{\"type\":\"dense\",\"size\":5}]}";

static pt_case tiny_graph(void) {
    pt_case t = pt_case_new(dense, 1);
    pt_case_branch(&t);
    return t;
}

static pt_case tiny_forecast(void) {
    pt_case t = pt_case_new(dense, 1);
    pt_training_case_build(&t, PT_TRAINING_CASE_FORECAST);
    return t;
}

START_TEST(the_models_of_this_suite_use_every_stage) {
    bool used[PT_CL_FUNCTIONS] = {0};
    for (int ragged = 0; ragged < 2; ragged++) {
        mark_stages(used, pt_test_tiny_model(ragged), 0);
        mark_stages(used, pt_test_tiny_training(ragged), 1);
    }
    mark_stages(used, tiny_graph(), 0);
    mark_stages(used, tiny_forecast(), 1);
    for (int i = 0; i < PT_CL_FUNCTIONS; i++) ck_assert_msg(used[i], "stage %d is not used", i);
}

/* Even cases are fused, and odd ones take a launch for each stage. Those are not specialised, so
 * that a simulator or a GPU runs that kernel too. */
static pt_cl_device *device_for(int number) {
    pt_cl_device *device = pt_test_opencl();
    device->units = 1;
    if (number % 2) device->launch_cost = 0, device->specialise = false;
    return device;
}

START_TEST(inference_agrees_with_the_reference_in_few_rows_and_many) {
    pt_cl_device *device = device_for(_i);
    pt_case t = _i < 4 ? pt_test_tiny_model(_i / 2) : tiny_graph();
    size_t sizes[] = {2, pt_cl_few_rows(device) + 1};
    for (size_t k = 0; k < 2; k++) {
        ck_assert(pt_case_draw(&t, sizes[k], PT_ROWS_CLEAR));
        pt_case_check(&t);
    }
    pt_case_free(&t);
}

START_TEST(training_agrees_with_the_cpu) {
    pt_case t = _i < 4 ? pt_test_tiny_training(_i / 2) : tiny_forecast();
    ck_assert(pt_case_draw(&t, pt_cl_few_rows(device_for(_i)) + 1, PT_ROWS_SMOOTH));
    pt_test_gradient_agrees_with_cpu(&t);
    pt_case_free(&t);
}

START_TEST(an_embedding_of_many_ids_has_the_gradient_of_the_cpu) {
    device_for(1);
    pt_case t = pt_case_new("{\"input\":{\"tokens\":30},\"layers\":[{\"type\":\"embedding\","
                            "\"vocabulary\":131,\"width\":3}]}",
                            1);
    pt_training_case_build(&t, PT_TRAINING_CASE_NEXT_TOKEN);
    ck_assert(pt_case_draw(&t, 3, PT_ROWS_ANY));
    pt_test_gradient_agrees_with_cpu(&t);
    pt_case_free(&t);
}

void pt_test_add(TCase *tests) {
    tcase_add_test(tests, the_models_of_this_suite_use_every_stage);
    tcase_add_loop_test(tests, inference_agrees_with_the_reference_in_few_rows_and_many, 0, 5);
    tcase_add_loop_test(tests, training_agrees_with_the_cpu, 0, 5);
    tcase_add_test(tests, an_embedding_of_many_ids_has_the_gradient_of_the_cpu);
}

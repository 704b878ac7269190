/* Every stage, under every way of sharing out rows. It is small enough for Oclgrind. */
#include "kernels/opencl/schedule.h"
#include "kernels/opencl/shape.h"
#include "tests/kernels/opencl/opencl.h"
#include "tests/kernels/support/graph.h"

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

static pt_cl_device *fused(void) {
    pt_cl_device *device = pt_test_opencl();
    device->units = 1;
    return device;
}

/* A launch for each stage, of eight work-groups. It is not specialised, so that a simulator or
 * a GPU runs the general kernel too. Its cases share a test, and so one build. */
static pt_cl_device *spread(void) {
    pt_cl_device *device = fused();
    device->launch_cost = 0;
    if (device->specialise) device->group_size = 5; /* PoCL would compile again for it. */
    device->specialise = false;
    return device;
}

static void check_inference(pt_cl_device *device, pt_case t) {
    ck_assert(pt_case_draw(&t, pt_cl_few_rows(device) + 1, PT_ROWS_CLEAR));
    pt_net *net = pt_test_net(&device->base, &t.program, t.params, 1);
    for (size_t rows = t.batch.rows - 1; rows <= t.batch.rows; rows++) {
        pt_batch batch = pt_case_slice(&t, 0, rows);
        float *out = pt_test_run(net, &t.program, &batch);
        const int last = t.program.count - 1;
        for (size_t row = 0; row < rows; row++) {
            size_t start = pt_test_floats(&t.program, last, &batch, row);
            pt_test_agrees(out + start, t.rows[row].values[last],
                           pt_test_floats(&t.program, last, &batch, row + 1) - start,
                           t.architecture);
        }
        free(out);
    }
    pt_net_free(net);
    pt_case_free(&t);
}

static void check_training(pt_case t, pt_rows kind) {
    ck_assert(pt_case_draw(&t, pt_cl_few_rows(pt_test_opencl()) + 1, kind));
    pt_test_gradient_agrees_with_cpu(&t);
    pt_case_free(&t);
}

START_TEST(fused_inference_agrees_with_the_reference_in_few_rows_and_many) {
    check_inference(fused(), _i < 2 ? pt_test_tiny_model(_i) : tiny_graph());
}

START_TEST(spread_inference_agrees_with_the_reference_in_few_rows_and_many) {
    pt_cl_device *device = spread();
    for (int ragged = 0; ragged < 2; ragged++) check_inference(device, pt_test_tiny_model(ragged));
}

/* Each pair of stages rotates the row, and is quick to compile. */
START_TEST(inference_in_three_parts_agrees_with_the_reference) {
    enum { SLICES = 128 };
    pt_case t = pt_case_new(dense, 1);
    for (int i = 0; i < SLICES; i++) {
        const int x = t.program.count - 1;
        pt_graph_add(&t.program, PT_OP_SLICE, 1, 5,
                     (pt_op){.in = {pt_graph_concat(&t.program, x, x)}, .slice = {1}});
    }
    pt_cl_device *device = fused();
    device->launch_cost = UINT32_MAX;
    check_inference(device, t);
}

START_TEST(fused_training_agrees_with_the_cpu) {
    fused();
    check_training(_i < 2 ? pt_test_tiny_training(_i) : tiny_forecast(), PT_ROWS_SMOOTH);
}

START_TEST(spread_training_agrees_with_the_cpu) {
    spread();
    for (int ragged = 0; ragged < 2; ragged++)
        check_training(pt_test_tiny_training(ragged), PT_ROWS_SMOOTH);
    pt_case many_ids = pt_case_new("{\"input\":{\"tokens\":30},\"layers\":[{\"type\":\"embedding\","
                                   "\"vocabulary\":131,\"width\":3}]}",
                                   1);
    pt_training_case_build(&many_ids, PT_TRAINING_CASE_NEXT_TOKEN);
    check_training(many_ids, PT_ROWS_ANY);
}

void pt_test_add(TCase *tests) {
    tcase_add_test(tests, the_models_of_this_suite_use_every_stage);
    tcase_add_loop_test(tests, fused_inference_agrees_with_the_reference_in_few_rows_and_many, 0,
                        3);
    tcase_add_test(tests, spread_inference_agrees_with_the_reference_in_few_rows_and_many);
    tcase_add_test(tests, inference_in_three_parts_agrees_with_the_reference);
    tcase_add_loop_test(tests, fused_training_agrees_with_the_cpu, 0, 3);
    tcase_add_test(tests, spread_training_agrees_with_the_cpu);
}

/* What is listed, checked and advised; how fast a device is, is not for a test to say. */
#include "tests/client/fixture.h"

START_TEST(an_opencl_device_is_checked_and_timed_on_each_kind_of_model) {
    pt_test_save_models();
    const char *flag = _i ? pt_test_format("--model %s/text.safetensors", pt_test_models()) : "";
    json_t *survey = pt_test_json(pt_test_shell("pareto devices --json --seconds 0 %s", flag));
    json_t *device = json_array_get(json_object_get(survey, "opencl"), 0), *unused, *times;
    int gpu, agrees, rows;
    double error, work, median_us;
    ck_assert(!json_unpack(device, "{sb sb sF so so}", "gpu", &gpu, "agrees", &agrees, "error",
                           &error, "unused", &unused, "times", &times));
    ck_assert(agrees && error >= 0 && error < 1e-4);
    ck_assert(!json_unpack(json_array_get(times, 0), "{si sF sF}", "rows", &rows, "work", &work,
                           "median_us", &median_us));
    ck_assert(rows == 1 && work > 0 && median_us > 0);
    ck_assert_pstr_eq(json_string_value(unused), gpu ? NULL : "it is not a GPU");
    ck_assert_int_eq(json_is_number(json_object_get(survey, "gpu_work")), gpu);
}

START_TEST(without_a_driver_the_cpu_is_still_shown) {
    pt_test_result result =
        pt_test_shell("OCL_ICD_VENDORS=%s pareto devices --seconds 0", pt_test_path(""));
    ck_assert_int_eq(result.status, 0);
    pt_test_contains(result.out, "\nCPU: ");
    pt_test_contains(result.out, "\nNo GPU is used: ");
    pt_test_failed(pt_test_shell("pareto devices --model nothing"), 1, "nothing");
}

void pt_test_add(TCase *tests) {
    tcase_add_loop_test(tests, an_opencl_device_is_checked_and_timed_on_each_kind_of_model, 0, 2);
    tcase_add_test(tests, without_a_driver_the_cpu_is_still_shown);
}

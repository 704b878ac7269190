#include "core/train/preset.h"
#include "tests/support/suite.h"

static pt_error err;
static pt_preset preset;

START_TEST(a_copy_of_a_built_in_preset_reads_the_same) {
    static const char *const names[] = {"default", "article", "long"};
    pt_preset copy;
    pt_test_result printed = pt_test_shell("pareto preset %s", names[_i]);
    pt_test_ok(!pt_preset_load(&preset, names[_i], &err), &err);
    pt_test_ok(!pt_preset_load(&copy, pt_test_write("mine.yaml", printed.out), &err), &err);
    for (const pt_setting *row = pt_preset_keys; row->name; row++)
        ck_assert_msg(pt_setting_equal(row, &preset, &copy), "%s differs", row->name);
    pt_preset_free(&copy);
    pt_preset_free(&preset);
}

START_TEST(settings_survive_a_training_record) {
    pt_preset again;
    pt_test_ok(!pt_preset_load(&preset, "article", &err), &err);
    preset.training.rate = 1.0 / 3;
    json_t *settings = pt_preset_to_json(&preset);
    pt_test_ok(!pt_preset_from_json(&again, settings, &err), &err);
    for (const pt_setting *row = pt_preset_keys; row->name; row++)
        if (row->kind != PT_SETTING_JSON)
            ck_assert_msg(pt_setting_equal(row, &preset, &again), "%s differs", row->name);
    json_decref(settings);
    pt_preset_free(&again);
    pt_preset_free(&preset);
}

START_TEST(a_record_may_hold_settings_that_no_longer_exist) {
    json_t *old = json_pack("{s{ss sf sf}}", "inputs", "use", "better", "jitter", 0.5, "l1", 0.25);
    pt_test_ok(!pt_preset_from_json(&preset, old, &err), &err);
    ck_assert_str_eq(preset.inputs, "screened");
    ck_assert_double_eq(preset.training.l1, 0.25);
    json_decref(old);
    pt_preset_free(&preset);
}

static const struct {
    const char *text, *message;
} faults[] = {
    {"layers: [{type: batch_norm}]\ntraining:\n  step: 5\n", "bad.yaml:3: training.step"},
    {"layers: [{type: batch_norm}]\nmarket:\n  discount: 1\n", "is not a number from 0 to 0.99"},
    {"training:\n  steps: 5\n", "expected a list of layers"},
};

START_TEST(a_fault_is_named) {
    ck_assert(pt_preset_load(&preset, pt_test_write("bad.yaml", faults[_i].text), &err));
    pt_test_contains(err.message, faults[_i].message);
    pt_preset_free(&preset);
}

START_TEST(an_unknown_name_lists_the_presets) {
    ck_assert_int_eq(pt_preset_load(&preset, "defualt", &err), PT_ERR_USAGE);
    pt_test_contains(err.message, "article, default, long");
    pt_preset_free(&preset);
}

START_TEST(the_manual_explains_every_key) {
    const char *manual = pt_test_read(PT_SOURCE_DIR "/docs/training.md", NULL);
    for (const pt_setting *row = pt_preset_keys; row->name; row++) {
        const char *line = pt_test_format("| `%s` | %s | %s |", row->name,
                                          row->default_text ? row->default_text : "", row->help);
        ck_assert_msg(strstr(manual, line), "docs/training.md lacks: %s", line);
    }
}

void pt_test_add(TCase *tests) {
    tcase_add_loop_test(tests, a_copy_of_a_built_in_preset_reads_the_same, 0, 3);
    tcase_add_test(tests, settings_survive_a_training_record);
    tcase_add_test(tests, a_record_may_hold_settings_that_no_longer_exist);
    tcase_add_loop_test(tests, a_fault_is_named, 0, sizeof faults / sizeof *faults);
    tcase_add_test(tests, an_unknown_name_lists_the_presets);
    tcase_add_test(tests, the_manual_explains_every_key);
}

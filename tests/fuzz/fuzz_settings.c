/* A YAML text, as the daemon's settings and as a preset. A preset that is accepted must survive
 * being stored in a model file, from which --resume reads it. */
#include "core/train/preset.h"
#include "daemon/base/config.h"
#include "tests/fuzz/fuzz.h"

static bool parse(const pt_setting *table, void *values, const uint8_t *data, size_t size) {
    pt_error err = {0};
    if (pt_settings_init(table, values, &err) != PT_OK) abort();
    if (pt_settings_parse(table, values, "input", (const char *)data, size, &err) == PT_OK)
        return true;
    pt_fuzz_refused(&err);
    return false;
}

static void check_round_trip(const pt_preset *preset) {
    pt_error err;
    pt_preset again;
    json_t *stored = pt_preset_to_json(preset);
    if (!stored || pt_preset_from_json(&again, stored, &err) != PT_OK) abort();
    for (const pt_setting *row = pt_preset_keys; row->name; row++)
        assert(row->kind == PT_SETTING_JSON || pt_setting_equal(row, preset, &again));
    pt_preset_free(&again);
    json_decref(stored);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    pt_config config = {0};
    parse(pt_config_table, &config, data, size);
    pt_config_free(&config);
    pt_preset preset = {0};
    if (parse(pt_preset_keys, &preset, data, size)) check_round_trip(&preset);
    pt_preset_free(&preset);
    return 0;
}

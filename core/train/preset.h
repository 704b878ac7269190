/* core/train/preset.h: an architecture with the settings that train it, from a YAML file. */
#pragma once

#include <jansson.h>
#include <stdint.h>

#include "base/settings.h"

typedef struct {
    json_t *layers; /* As in a model file. */
    /* training.* */
    uint32_t steps, batch, checks;
    double rate, warmup, final_rate, beta1, beta2, epsilon, decay, clip, averaging;
    /* tokens.* */
    char *token_format;
    uint32_t token_length;
    double token_held_out;
    /* market.* */
    uint32_t history, max_orders, passes;
    double discount;
    bool whole_account;
    /* inputs.* */
    char *inputs;
    double jitter, l1;
    /* loss.* */
    double mean_weight, entropy_weight;
    /* curiosity.* */
    double bonus;
    /* edge.* */
    double significance;
} pt_preset;

/* The keys of a preset, for pt_settings_set. */
extern const pt_setting pt_preset_keys[];

/* Whatever these return, release the preset with pt_preset_free. */

/* Reads the built-in preset of that name, or else the file at that path. */
pt_code pt_preset_load(pt_preset *preset, const char *name, pt_error *err);
/* Reads what pt_preset_to_json wrote. */
pt_code pt_preset_from_json(pt_preset *preset, const json_t *settings, pt_error *err);
void pt_preset_free(pt_preset *preset);

/* Every key but the layers, nested as in the file, which the caller owns; NULL without memory. */
json_t *pt_preset_to_json(const pt_preset *preset);
/* The YAML text of a built-in preset, or NULL with err listing the names that there are. */
const char *pt_preset_text(const char *name, pt_error *err);

/* core/train/preset.h: an architecture with the settings that train it, from a YAML file. */
#pragma once

#include <jansson.h>
#include <stdint.h>

#include "base/settings.h"

enum { PT_MOST_TRAINED_ORDERS = 100 };

/* The settings of one stage's optimiser; docs/training.md explains each. */
typedef struct {
    uint32_t steps, batch, checks, patience, passes;
    double rate, warmup, final_rate, beta1, beta2, epsilon, decay, l1, clip, averaging;
} pt_schedule;

typedef struct {
    json_t *features, *layers; /* As in a model file. */
    pt_schedule training;
    /* forecasts.*; the rest of their schedule is that of training. */
    char *forecasts_start, *horizons;
    json_t *forecasts_read;
    pt_schedule forecasts;
    /* tokens.* */
    char *token_format;
    uint32_t token_length;
    double token_held_out;
    /* market.* */
    uint32_t history, max_orders;
    char *unit;
    double discount;
    bool whole_account;
    /* inputs.* */
    char *inputs;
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
/* Reads what pt_preset_to_json of any release wrote: settings that no longer exist are ignored. */
pt_code pt_preset_from_json(pt_preset *preset, const json_t *settings, pt_error *err);
void pt_preset_free(pt_preset *preset);

/* No more steps than `passes` times through so many samples take. */
pt_schedule pt_schedule_within(const pt_schedule *schedule, size_t samples);
/* The forecasts' whole schedule. It never has more steps than that of the outlooks. */
pt_schedule pt_preset_forecast_schedule(const pt_preset *preset);

/* Every key but those that the architecture holds, nested as in the file, which the caller owns;
 * NULL without memory. */
json_t *pt_preset_to_json(const pt_preset *preset);
/* The YAML text of a built-in preset, or NULL with err listing the names that there are. */
const char *pt_preset_text(const char *name, pt_error *err);

#include "core/train/preset.h"

#include <math.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "core/model/limits.h"

/* The build defines PT_PRESETS as PRESET(NAME) for each file in conf/presets. */
#define PRESET(name) extern const char pt_preset_##name[];
PT_PRESETS
#undef PRESET

static const struct {
    const char *name, *text;
} built_in[] = {
#define PRESET(name) {#name, pt_preset_##name},
    PT_PRESETS
#undef PRESET
};

#define KEY(key, type, member, fallback, least, most)                                              \
    PT_SETTING(key, type, pt_preset, member), .default_text = (fallback), .min = (least),          \
                                              .max = (most)

const pt_setting pt_preset_keys[] = {
    {KEY("features", JSON, features, NULL, 0, 0),
     .help = "The groups of features, as in a model file; if left out, the article's twelve."},
    {KEY("layers", JSON, layers, NULL, 0, 0), .help = "The layers, as in a model file."},

    {KEY("training.steps", UINT, training.steps, "3000", 1, 1e9),
     .help = "Updates of the weights."},
    {KEY("training.batch", UINT, training.batch, "256", 1, 65536), .help = "Samples in each step."},
    {KEY("training.checks", UINT, training.checks, "10", 1, 1e6),
     .help = "Checkpoints scored on held-out data; the best is kept."},
    {KEY("training.patience", UINT, training.patience, "0", 0, 1e6),
     .help = "Stop after so many checkpoints without a better one; 0 never stops early."},
    {KEY("training.rate", NUMBER, training.rate, "0.0015", 1e-12, 1e12),
     .help = "AdamW's highest learning rate."},
    {KEY("training.warmup", NUMBER, training.warmup, "0.05", 0, 1),
     .help = "The share of the steps over which the rate rises."},
    {KEY("training.final_rate", NUMBER, training.final_rate, "0.05", 0, 1),
     .help = "The share of the rate that is left at the end of its cosine decay."},
    {KEY("training.beta1", NUMBER, training.beta1, "0.9", 0, 0.9999), .help = "AdamW's momentum."},
    {KEY("training.beta2", NUMBER, training.beta2, "0.999", 0, 0.99999),
     .help = "AdamW's memory of squared gradients."},
    {KEY("training.epsilon", NUMBER, training.epsilon, "1e-8", 1e-20, 1),
     .help = "AdamW's epsilon."},
    {KEY("training.decay", NUMBER, training.decay, "0.1", 0, 100),
     .help = "Weight decay of the matrices."},
    {KEY("training.clip", NUMBER, training.clip, "0", 0, 1e12),
     .help = "The longest gradient; 0 for no limit."},
    {KEY("training.averaging", NUMBER, training.averaging, "0.02", 1e-6, 1),
     .help = "How fast the averaged weights, which are the target network and the ones saved, "
             "follow the trained ones."},

    {KEY("tokens.format", TEXT, token_format, "auto", 0, 0), PT_CHOICES("auto", "ids", "text"),
     .help = "ids: a sequence on each line. text: bytes. auto: ids if it is mostly digits."},
    {KEY("tokens.length", UINT, token_length, "128", 2, PT_MODEL_MAX_TOKENS),
     .help = "The longest sequence."},
    {KEY("tokens.held_out", NUMBER, token_held_out, "0.1", 0.001, 0.9),
     .help = "The share of the sequences that is held out."},

    {KEY("market.history", UINT, history, "20", 1, PT_MODEL_MAX_TOKENS),
     .help = "Bars in the model's input."},
    {KEY("market.unit", TEXT, unit, "bp", 0, 0), PT_CHOICES("bp", "volatility"),
     .help = "What the network's outputs are in: basis points, or each bar's own volatility."},
    {KEY("market.max_orders", UINT, max_orders, "1", 1, PT_MOST_TRAINED_ORDERS),
     .help = "Orders that may be open at once."},
    {KEY("market.discount", NUMBER, discount, "0.3", 0, 0.99),
     .help = "The weight of each later bar's reward; 0 looks one bar ahead."},
    {KEY("market.passes", UINT, training.passes, "0", 0, 1e6),
     .help = "The most times that a bar is trained on, which can cut the steps; 0 for no limit."},
    {KEY("market.whole_account", FLAG, whole_account, "false", 0, 0),
     .help = "Whether the model sees equity, margin and profits, and not just the order counts."},

    {KEY("inputs.use", TEXT, inputs, "screened", 0, 0), PT_CHOICES("screened", "all"),
     .help = "Which of the bars' values the outlooks see: those that pass feature selection, or "
             "all."},
    {KEY("inputs.l1", NUMBER, training.l1, "0", 0, 1),
     .help = "The penalty that fades useless inputs out."},

    {KEY("forecasts.start", TEXT, forecasts_start, "none", 0, 0), PT_CHOICES("none", "base"),
     .help = "base adds that model's features and layers, and tunes its forecasts."},
    {KEY("forecasts.read", JSON, forecasts_read, NULL, 0, 0),
     .help = "Groups of features, and layers, that the forecasts may read besides."},
    {KEY("forecasts.horizons", TEXT, horizons, "1,5,24", 0, 0), .help = "In bars."},
    {KEY("forecasts.steps", UINT, forecasts.steps, "1000", 1, 1e9),
     .help = "As `training.steps`, which they never exceed."},
    {KEY("forecasts.passes", UINT, forecasts.passes, "6", 0, 1e6), .help = "As `market.passes`."},
    {KEY("forecasts.batch", UINT, forecasts.batch, "256", 1, 65536),
     .help = "As `training.batch`."},
    {KEY("forecasts.checks", UINT, forecasts.checks, "8", 1, 1e6), .help = "As `training.checks`."},
    {KEY("forecasts.rate", NUMBER, forecasts.rate, "0.0005", 1e-12, 1e12),
     .help = "As `training.rate`."},
    {KEY("forecasts.decay", NUMBER, forecasts.decay, "0", 0, 100), .help = "As `training.decay`."},

    {KEY("loss.mean_weight", NUMBER, mean_weight, "1", 0, 1e6),
     .help = "Of the Huber loss on the expected return, beside the quantiles' pinball loss."},
    {KEY("loss.entropy_weight", NUMBER, entropy_weight, "0.1", 0, 1e6),
     .help = "Of the cross-entropy that places the levels."},

    {KEY("curiosity.bonus", NUMBER, bonus, "0", 0, 1e6),
     .help = "The reward for surprise at the start, in typical returns; 0 turns curiosity off."},

    {KEY("edge.significance", NUMBER, significance, "2.5", 0, 100),
     .help = "The standard errors of profit that validation must show for the model to trade; "
             "0 always trades."},
    {0},
};

const char *pt_preset_text(const char *name, pt_error *err) {
    char names[256] = "";
    for (size_t i = 0; i < sizeof built_in / sizeof *built_in; i++) {
        if (!strcmp(built_in[i].name, name)) return built_in[i].text;
        size_t used = strlen(names);
        snprintf(names + used, sizeof names - used, "%s%s", i ? ", " : "", built_in[i].name);
    }
    pt_fail(err, PT_ERR_USAGE, "\"%s\" is not one of the presets %s", name, names);
    return NULL;
}

static pt_code start(pt_preset *preset, pt_error *err) {
    *preset = (pt_preset){0};
    return pt_settings_init(pt_preset_keys, preset, err);
}

pt_code pt_preset_load(pt_preset *preset, const char *name, pt_error *err) {
    if (start(preset, err) != PT_OK) return err->code;
    const char *text = pt_preset_text(name, err);
    if (!text && access(name, F_OK) != 0) return pt_error_prefix(err, "no such preset file");
    pt_code rc = text ? pt_settings_parse(pt_preset_keys, preset, name, text, strlen(text), err)
                      : pt_settings_load(pt_preset_keys, preset, name, err);
    if (rc == PT_OK && !json_array_size(preset->layers))
        return pt_fail(err, PT_ERR_INVALID, "%s: layers: expected a list of layers", name);
    return rc;
}

pt_code pt_preset_from_json(pt_preset *preset, const json_t *settings, pt_error *err) {
    if (start(preset, err) != PT_OK) return err->code;
    const char *section, *key;
    json_t *values, *value;
    json_object_foreach((json_t *)settings, section, values) {
        json_object_foreach(values, key, value) {
            char name[128], *number = json_dumps(value, JSON_ENCODE_ANY);
            if (!number) return pt_fail_memory(err);
            snprintf(name, sizeof name, "%s.%s", section, key);
            pt_settings_set(pt_preset_keys, preset, name,
                            json_is_string(value) ? json_string_value(value) : number,
                            &(pt_error){0});
            free(number);
        }
    }
    return PT_OK;
}

pt_schedule pt_schedule_within(const pt_schedule *schedule, size_t samples) {
    pt_schedule within = *schedule;
    double most = ceil((double)schedule->passes * (double)samples / schedule->batch);
    if (schedule->passes && most < schedule->steps) within.steps = (uint32_t)most;
    return within;
}

pt_schedule pt_preset_forecast_schedule(const pt_preset *preset) {
    const pt_schedule *own = &preset->forecasts;
    pt_schedule schedule = preset->training;
    if (own->steps < schedule.steps) schedule.steps = own->steps;
    schedule.passes = own->passes;
    schedule.batch = own->batch;
    schedule.checks = own->checks;
    schedule.rate = own->rate;
    schedule.decay = own->decay;
    return schedule;
}

void pt_preset_free(pt_preset *preset) { pt_settings_free(pt_preset_keys, preset); }

static json_t *value_of(const pt_setting *row, const pt_preset *preset) {
    const void *field = (const char *)preset + row->offset;
    switch (row->kind) {
    case PT_SETTING_FLAG: return json_boolean(*(const bool *)field);
    case PT_SETTING_UINT: return json_integer(*(const uint32_t *)field);
    case PT_SETTING_NUMBER: return json_real(*(const double *)field);
    default: return json_string(*(char *const *)field);
    }
}

json_t *pt_preset_to_json(const pt_preset *preset) {
    json_t *settings = json_object();
    for (const pt_setting *row = pt_preset_keys; settings && row->name; row++) {
        const char *dot = strchr(row->name, '.');
        if (row->kind == PT_SETTING_JSON) continue;
        json_t *one = json_pack("{s# {so}}", row->name, (int)(dot - row->name), dot + 1,
                                value_of(row, preset));
        if (json_object_update_recursive(settings, one) != 0) {
            json_decref(settings);
            settings = NULL;
        }
        json_decref(one);
    }
    return settings;
}

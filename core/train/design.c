#include "core/train/design.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "core/model/base.h"

/* The layer of base that takes further inputs. */
static const char *const mixing_layer = "mix";

static pt_code read_horizons(json_t *list, const char *text, pt_error *err) {
    char *end;
    for (const char *next = text;; next = end + 1) {
        long bars = strtol(next, &end, 10);
        if (end == next || (*end && *end != ',' && *end != ' ') || bars < 1 ||
            bars > PT_MOST_HORIZON_BARS || json_array_size(list) == PT_MOST_HORIZONS)
            return pt_fail(err, PT_ERR_USAGE,
                           PT_NAMED("horizons") ": \"%s\" is not a list of up to %d numbers of "
                                                "bars from 1 to %d, such as 1,5,24",
                           text, PT_MOST_HORIZONS, PT_MOST_HORIZON_BARS);
        size_t at = 0;
        while (at < json_array_size(list) && json_integer_value(json_array_get(list, at)) < bars)
            at++;
        if (json_integer_value(json_array_get(list, at)) != bars)
            json_array_insert_new(list, at, json_integer(bars));
        if (!*end) return PT_OK;
    }
}

static pt_code append_base(json_t *features, json_t *layers, const pt_model *base,
                           const pt_preset *preset, pt_error *err) {
    json_t *own = json_deep_copy(pt_model_architecture(base)), *horizons = json_array();
    json_t *groups = json_object_get(json_object_get(own, "market"), "features");
    json_t *own_layers = json_object_get(own, "layers");
    for (size_t i = 0; i < json_array_size(groups); i++)
        json_object_set_new(json_array_get(groups, i), "history",
                            json_integer(pt_model_features(base)->groups[i].history));
    json_t *mix = json_array_get(own_layers, (size_t)pt_model_layer_named(base, mixing_layer));
    pt_code rc = read_horizons(horizons, preset->horizons, err);
    if (!rc && preset->forecasts_read &&
        json_array_extend(json_object_get(mix, "from"), preset->forecasts_read))
        rc = pt_fail(err, PT_ERR_INVALID, "forecasts.read: expected a list of names");
    json_object_set_new(json_array_get(own_layers, (size_t)pt_model_head(base, PT_HEAD_FORECASTS)),
                        "horizons", horizons);
    if (!rc && (json_array_extend(features, groups) || json_array_extend(layers, own_layers)))
        rc = pt_fail(err, PT_ERR_INVALID, "features: expected a list of groups");
    json_decref(own);
    return rc;
}

static size_t nearest_horizon(const pt_features *features, uint32_t bars) {
    size_t best = 0;
    for (size_t i = 1; i < features->horizon_count; i++)
        if (fabs(log((double)features->horizons[i] / bars)) <
            fabs(log((double)features->horizons[best] / bars)))
            best = i;
    return best;
}

/* The forecast layer's rows for each horizon are those of base's nearest one. */
static size_t source_row(const pt_model *model, const pt_model *base, const pt_tensor *from,
                         size_t row) {
    if (from->layer != pt_model_head(base, PT_HEAD_FORECASTS)) return row;
    size_t rows = from->shape[0] / pt_model_features(base)->horizon_count;
    uint32_t bars = pt_model_features(model)->horizons[row / rows];
    return nearest_horizon(pt_model_features(base), bars) * rows + row % rows;
}

/* Base's tensors are the model's last, in the same order. */
static void copy_base(pt_model *model, const pt_model *base) {
    size_t count, base_count;
    const pt_tensor *to = pt_model_tensors(model, &count);
    const pt_tensor *from = pt_model_tensors(base, &base_count);
    for (to += count - base_count; base_count--; to++, from++) {
        size_t columns = to->count / to->shape[0], known = from->count / from->shape[0];
        float *values = pt_model_params(model) + to->offset;
        memset(values, 0, to->count * sizeof *values);
        for (size_t row = 0; row < to->shape[0]; row++)
            memcpy(values + row * columns,
                   pt_model_params(base) + from->offset +
                       source_row(model, base, from, row) * known,
                   known * sizeof *values);
    }
}

static pt_model *compose(const pt_preset *preset, const pt_model *base, uint32_t timeframe_seconds,
                         uint64_t seed, pt_error *err) {
    json_t *features =
        preset->features ? json_deep_copy(preset->features) : pt_features_of_article();
    json_t *layers = json_deep_copy(preset->layers);
    json_t *architecture =
        json_pack("{sn s{sI sI ss so} so}", "input", "market", "history",
                  (json_int_t)preset->history, "timeframe", (json_int_t)timeframe_seconds, "unit",
                  preset->unit, "features", features, "layers", layers);
    pt_code rc = architecture ? PT_OK : pt_fail_memory(err);
    if (!rc && base) rc = append_base(features, layers, base, preset, err);
    pt_model *model = rc ? NULL : pt_model_compose(architecture, seed, err);
    json_decref(architecture);
    if (model && pt_model_head(model, PT_HEAD_OUTLOOKS) == PT_NONE) {
        pt_fail(err, PT_ERR_INVALID, "it has no fqf layer");
        pt_model_free(model);
        model = NULL;
    }
    if (!model && err->code != PT_ERR_USAGE) pt_error_prefix(err, "the preset");
    return model;
}

pt_model *pt_design_model(const pt_preset *preset, uint32_t timeframe_seconds, uint64_t seed,
                          pt_error *err) {
    bool from_base = !strcmp(preset->forecasts_start, "base");
    pt_model *base = from_base ? pt_base_model(err) : NULL;
    if (from_base && !base) return NULL;
    pt_model *model = compose(preset, base, timeframe_seconds, seed, err);
    if (model && base) copy_base(model, base);
    pt_model_free(base);
    return model;
}

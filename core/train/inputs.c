#include "core/train/inputs.h"

#include <string.h>

#include "core/train/design.h"
#include "core/train/input_rates.h"
#include "core/train/input_scaling.h"

/* The forecasts read the inputs of so many bars. */
enum { FORECAST_BARS = 3 };

static pt_code check_markets(const pt_basket *basket, const pt_input_names *wanted, pt_error *err) {
    for (size_t i = 0; i < basket->count; i++) {
        const pt_bar_file *file = basket->members[i].file;
        if (pt_input_check(wanted, file, err)) return pt_basket_blame(basket, i, err);
        if (file->input_count == wanted->count) continue;
        pt_fail(err, PT_ERR_INVALID, "the bars have the input %s, but ",
                file->input_names[wanted->count]);
        pt_input_list(wanted, err);
        return pt_basket_blame(basket, i, err);
    }
    return PT_OK;
}

/* The architecture's inputs are the file's, and take their timeframes where those are known. */
static bool add_timeframes(json_t *architecture, const pt_input_names *own) {
    const json_t *groups = json_object_get(json_object_get(architecture, "market"), "features");
    for (size_t g = 0; g < json_array_size(groups); g++) {
        const json_t *values = json_object_get(json_array_get(groups, g), "values");
        for (size_t i = 0; i < json_array_size(values); i++) {
            json_t *value = json_array_get(values, i);
            const char *name = json_string_value(json_object_get(value, "name"));
            const uint32_t seconds = name ? own->timeframes[pt_input_find(own, name)] : 0;
            if (seconds && json_object_set_new(value, "timeframe", json_integer(seconds)))
                return false;
        }
    }
    return true;
}

pt_code pt_inputs_adopt(pt_model **model, const pt_basket *basket, pt_error *err) {
    const pt_input_names *wanted = &pt_model_features(*model)->inputs;
    const pt_input_names own = pt_input_names_of(basket->members->file);
    if (check_markets(basket, wanted, err)) return err->code;
    if (!memcmp(own.timeframes, wanted->timeframes, sizeof own.timeframes)) return PT_OK;
    json_t *architecture = json_deep_copy(pt_model_architecture(*model));
    pt_model *timed = NULL;
    if (architecture && add_timeframes(architecture, &own))
        timed = pt_model_compose(architecture, 0, err);
    else
        pt_fail_memory(err);
    json_decref(architecture);
    if (!timed) return err->code;
    memcpy(pt_model_params(timed), pt_model_params(*model),
           pt_model_program(timed)->param_count * sizeof(float));
    pt_model_set_training(timed, (json_t *)pt_model_training(*model));
    pt_model_free(*model);
    *model = timed;
    return PT_OK;
}

/* A window that was one bar wide would now slide across the bars' borders. */
static pt_code check_layers(const json_t *layers, const pt_feature_group *group, pt_error *err) {
    const json_t *second = json_array_get(layers, 1);
    if (json_integer_value(json_object_get(second, "step")) != group->width &&
        json_integer_value(json_object_get(second, "width")) != group->width)
        return PT_OK;
    return pt_fail(err, PT_ERR_USAGE,
                   "the preset's layer 1 is made for %u values a bar, and own inputs add to those; "
                   "make it a conv without a window and a step, which takes any number",
                   group->width);
}

static pt_code choose_values(json_t *values, const pt_basket *basket, const pt_corpus *corpus,
                             pt_error *err) {
    const pt_input_names names = pt_input_names_of(basket->members->file);
    if (check_markets(basket, &names, err)) return err->code;
    for (size_t i = 0; i < names.count; i++) {
        json_t *name = json_string(names.names[i]);
        const bool is_text = name != NULL;
        json_decref(name);
        if (!is_text)
            return pt_fail(err, PT_ERR_INVALID, "the input's name %s is not UTF-8", names.names[i]);
        if (pt_input_scaling_choose(values, corpus, i, names.names[i], err)) return err->code;
    }
    return PT_OK;
}

/* The preset's features and what its forecasts read are copies, which this changes. */
static bool extend(pt_preset *preset, size_t group, json_t *values, bool forecasts) {
    json_t *own = json_object_get(json_array_get(preset->features, group), "values");
    json_object_del(json_array_get(preset->features, group), "width");
    if (json_array_extend(own, values)) return false;
    if (!forecasts) return true;
    return !json_array_append_new(preset->features,
                                  json_pack("{ss si so}", "name", PT_INPUTS_GROUP, "history",
                                            FORECAST_BARS, "values", json_deep_copy(values))) &&
           !json_array_append_new(preset->forecasts_read, json_string(PT_INPUTS_GROUP));
}

pt_model *pt_inputs_design(const pt_preset *preset, uint64_t seed, const pt_model *plain,
                           const pt_basket *basket, const pt_corpus *corpus, pt_error *err) {
    const pt_feature_group *group = pt_corpus_group(corpus);
    const pt_market *market = pt_model_market(plain);
    if (check_layers(preset->layers, group, err)) return NULL;
    pt_preset own = *preset;
    own.features = preset->features ? json_deep_copy(preset->features) : pt_features_of_article();
    own.forecasts_read =
        preset->forecasts_read ? json_deep_copy(preset->forecasts_read) : json_array();
    json_t *values = json_array();
    pt_code rc = choose_values(values, basket, corpus, err);
    if (!rc && !extend(&own, (size_t)(group - pt_model_features(plain)->groups), values,
                       !strcmp(preset->forecasts_start, "base")))
        rc = pt_fail_memory(err);
    pt_model *model = rc ? NULL : pt_design_model(&own, market->timeframe_seconds, seed, err);
    if (!rc && !model) pt_error_prefix(err, "with own inputs");
    json_decref(values);
    json_decref(own.forecasts_read);
    json_decref(own.features);
    if (model && pt_model_set_market(model, market, err) == PT_OK) return model;
    pt_model_free(model);
    return NULL;
}

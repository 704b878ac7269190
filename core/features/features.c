#include "core/features/features.h"

#include <stdalign.h>
#include <stddef.h>
#include <stdlib.h>
#include <string.h>

enum {
    MOST_HISTORY = 1 << 17,
    /* A model with volatility as its unit is trained on short histories too. It answers from this
     * many bars on, or from half as many beyond its longest history. */
    FEWEST_BARS = 64,
};

const char *const pt_unit_names[] = {"bp", "volatility", NULL};

static const pt_setting group_keys[] = {
    {PT_SETTING("name", CHARS, pt_feature_group, name), .max = PT_NAME_BYTES - 1, .required = true},
    {PT_SETTING("history", UINT, pt_feature_group, history), .min = 1, .max = MOST_HISTORY},
    {PT_SETTING("width", UINT, pt_feature_group, width), .min = 1, .max = UINT32_MAX},
    {.name = "values", .kind = PT_SETTING_NESTED, .required = true},
    {0},
};

json_t *pt_features_of_article(void) {
    return json_pack("[{ss s[ssssssssssss]}]", "name", "bars", "values", "body", "up", "down",
                     "volume", "hour", "weekday", "month", "rsi", "cci", "atr", "macd", "signal");
}

static uint32_t larger(uint32_t a, uint32_t b) { return a > b ? a : b; }

static pt_code add_input(pt_input_names *inputs, pt_own_input *input, pt_error *err) {
    const size_t length = strlen(input->name);
    /* It must fit in a list of columns. */
    if (!length || strchr(input->name, ',') || *input->name == ' ' ||
        input->name[length - 1] == ' ')
        return pt_fail(err, PT_ERR_INVALID,
                       "the input \"%s\" needs a name without a comma or outer spaces",
                       input->name);
    input->index = (uint32_t)pt_input_find(inputs, input->name);
    if (input->index == PT_MOST_INPUTS)
        return pt_fail(err, PT_ERR_TOO_LARGE, "there may be at most %d inputs", PT_MOST_INPUTS);
    if (input->index == inputs->count) inputs->names[inputs->count++] = input->name;
    uint32_t *timeframe = &inputs->timeframes[input->index];
    if (*timeframe && input->timeframe && *timeframe != input->timeframe)
        return pt_fail(err, PT_ERR_INVALID, "the input \"%s\" has two timeframes", input->name);
    if (input->timeframe) *timeframe = input->timeframe;
    return PT_OK;
}

static pt_code add_feature(pt_features *f, pt_feature_group *group, const json_t *json,
                           pt_error *err) {
    pt_feature *feature = &f->all[f->count];
    if (pt_feature_read(json, feature, err)) return err->code;
    const pt_feature_kind *kind = feature->kind;
    if ((kind->needs_volatility || feature->relative) && f->unit != PT_UNIT_VOLATILITY)
        return pt_fail(err, PT_ERR_INVALID, "this %s needs the unit \"volatility\"", kind->name);
    if (kind == &pt_feature_input && add_input(&f->inputs, &feature->input, err)) return err->code;
    feature->column = group->width;
    feature->state_offset = f->state_bytes;
    f->state_bytes += kind->state_bytes ? kind->state_bytes(feature) : 0;
    f->state_bytes += -f->state_bytes % alignof(double);
    const uint32_t bars = group->history + (kind->warm_up ? kind->warm_up(feature) : 0);
    f->bars_wanted = larger(f->bars_wanted, bars);
    /* An input makes do with the history that there is. */
    if (kind != &pt_feature_input) f->bars_needed = larger(f->bars_needed, bars);
    f->count++;
    group->count++;
    group->width += kind->width;
    return PT_OK;
}

static pt_code add_group(pt_features *f, const json_t *json, uint32_t history, pt_error *err) {
    pt_feature_group group = {
        .history = history, .offset = f->account_offset, .features = f->all + f->count};
    if (pt_fields_read(json, group_keys, &group, err)) return err->code;
    if (!strcmp(group.name, "account") || pt_features_group(f, group.name))
        return pt_fail(err, PT_ERR_INVALID, "the name \"%s\" is taken", group.name);
    const json_t *values = json_object_get(json, "values");
    if (!json_array_size(values))
        return pt_fail(err, PT_ERR_INVALID, "\"values\" must be a list of one feature or more");
    uint32_t stated = group.width; /* For readers that do not know the kinds. */
    group.width = 0;
    for (size_t i = 0; i < json_array_size(values); i++)
        if (add_feature(f, &group, json_array_get(values, i), err))
            return pt_error_prefix(err, "value %zu", i);
    if (stated && stated != group.width)
        return pt_fail(err, PT_ERR_INVALID, "\"width\" is %u, but the values are %u", stated,
                       group.width);
    f->account_offset += pt_feature_group_size(&group);
    f->groups[f->group_count++] = group;
    return PT_OK;
}

static void count_bars(pt_features *f) {
    uint32_t history = 0;
    for (size_t i = 0; i < f->group_count; i++) history = larger(history, f->groups[i].history);
    f->bars_needed = larger(f->bars_needed, history);
    if (f->unit != PT_UNIT_VOLATILITY) return;
    f->bars_needed = larger(FEWEST_BARS, history + FEWEST_BARS / 2);
    f->bars_wanted = larger(f->bars_wanted, history + PT_VOLATILITY_BARS);
}

static pt_code read_groups(pt_features *f, const json_t *groups, uint32_t history, pt_error *err) {
    size_t group_count = json_array_size(groups), count = 0;
    if (group_count < 1 || group_count > PT_MOST_GROUPS)
        return pt_fail(err, PT_ERR_INVALID, "must be a list of 1 to %d groups", PT_MOST_GROUPS);
    json_t *definition = json_pack("[s]", pt_unit_names[f->unit]);
    for (size_t i = 0; i < group_count; i++) {
        json_t *values = json_object_get(json_array_get(groups, i), "values");
        json_array_append(definition, values);
        count += json_array_size(values);
    }
    f->definition = json_dumps(definition, JSON_COMPACT | JSON_SORT_KEYS);
    json_decref(definition);
    if (count > PT_MOST_FEATURES)
        return pt_fail(err, PT_ERR_TOO_LARGE, "%zu features pass the limit of %d", count,
                       PT_MOST_FEATURES);
    f->all = calloc(count + 1, sizeof *f->all);
    if (!f->all || !f->definition) return pt_fail_memory(err);
    for (size_t i = 0; i < group_count; i++)
        if (add_group(f, json_array_get(groups, i), history, err))
            return pt_error_prefix(err, "group %zu", i);
    count_bars(f);
    return PT_OK;
}

pt_code pt_features_read(pt_features *f, const json_t *groups, pt_unit unit, uint32_t history,
                         pt_error *err) {
    f->unit = unit;
    f->account_size = unit == PT_UNIT_VOLATILITY ? PT_ACCOUNT_MOST_VALUES : PT_ACCOUNT_VALUES;
    json_t *article = groups ? NULL : pt_features_of_article();
    pt_code rc = read_groups(f, groups ? groups : article, history, err);
    json_decref(article);
    return rc;
}

void pt_features_free(pt_features *f) {
    free(f->all);
    free(f->definition);
}

const pt_feature_group *pt_features_group(const pt_features *f, const char *name) {
    for (const pt_feature_group *g = f->groups; g < f->groups + f->group_count; g++)
        if (!strcmp(g->name, name)) return g;
    return NULL;
}

const pt_feature *pt_feature_group_column(const pt_feature_group *group, size_t column) {
    const pt_feature *feature = group->features;
    while (column >= feature->column + feature->kind->width) feature++;
    return feature;
}

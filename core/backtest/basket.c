#include "core/backtest/basket.h"

#include <stdlib.h>

#include "base/times.h"
#include "core/backtest/timeline.h"

static pt_code check_member(const pt_basket *basket, const pt_member *member, json_t *names,
                            pt_error *err) {
    const pt_member *first = basket->members;
    if (member->file->timeframe_seconds != first->file->timeframe_seconds)
        return pt_fail(err, PT_ERR_INVALID,
                       "the markets must have one timeframe, but %s has bars of %s, and %s of %s",
                       first->name, pt_time_format_span(first->file->timeframe_seconds).text,
                       member->name, pt_time_format_span(member->file->timeframe_seconds).text);
    if (json_object_get(names, member->name))
        return pt_fail(err, PT_ERR_USAGE, "two markets have the name %s", member->name);
    if (json_object_set_new(names, member->name, json_true()) != 0)
        return pt_fail(err, PT_ERR_INVALID, "the market's name %s is not UTF-8", member->name);
    return PT_OK;
}

pt_code pt_basket_check(const pt_basket *basket, pt_error *err) {
    if (!basket->count) return pt_fail(err, PT_ERR_USAGE, PT_NAMED("bars") " holds no market");
    if (basket->count == 1) return PT_OK;
    json_t *names = json_object();
    pt_code rc = names ? PT_OK : pt_fail_memory(err);
    for (size_t i = 0; !rc && i < basket->count; i++)
        rc = check_member(basket, &basket->members[i], names, err);
    json_decref(names);
    return rc;
}

pt_code pt_basket_blame(const pt_basket *basket, size_t index, pt_error *err) {
    return basket->count > 1 ? pt_error_prefix(err, "%s", basket->members[index].name) : err->code;
}

const pt_costs *pt_basket_given_costs(const pt_basket *basket, size_t index) {
    const pt_costs *own = basket->members[index].costs;
    return own ? own : &basket->costs;
}

const json_t *pt_basket_record(const pt_basket *basket, size_t index, const pt_model *model) {
    const json_t *record = pt_model_training(model);
    const json_t *own =
        json_object_get(json_object_get(record, "markets"), basket->members[index].name);
    return own ? own : record;
}

static pt_costs inherit_costs(const pt_basket *basket, size_t index, const pt_model *model,
                              double point) {
    const pt_member *member = &basket->members[index];
    const json_t *record = pt_basket_record(basket, index, model);
    pt_market market = *pt_model_market(model);
    /* Costs that were saved for this very market keep their worth, as those of a symbol do. */
    if (record != pt_model_training(model))
        snprintf(market.symbol, sizeof market.symbol, "%s", member->name);
    return pt_costs_inherit(pt_basket_given_costs(basket, index), json_object_get(record, "costs"),
                            &market, point);
}

pt_costs pt_basket_costs(const pt_basket *basket, size_t index, const pt_model *model,
                         size_t known) {
    const double point = pt_bar_file_point(basket->members[index].file, known);
    pt_costs costs =
        model ? inherit_costs(basket, index, model, point) : *pt_basket_given_costs(basket, index);
    if (isnan(costs.point)) costs.point = point, costs.point_found = true;
    return costs;
}

int64_t *pt_basket_times(const pt_basket *basket, size_t *count) {
    size_t all = 0;
    for (size_t i = 0; i < basket->count; i++) all += basket->members[i].file->count;
    int64_t *times = calloc(all + 1, sizeof *times), *next = times;
    if (!times) return NULL;
    for (size_t i = 0; i < basket->count; i++)
        for (size_t t = 0; t < basket->members[i].file->count; t++)
            *next++ = basket->members[i].file->bars[t].time;
    *count = pt_timeline_make(times, all);
    return times;
}

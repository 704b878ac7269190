#include "core/market/costs.h"

#include <stdio.h>
#include <string.h>

#include "base/charconv.h"
#include "base/json_number.h"
#include "base/words.h"

typedef struct {
    const char *key, *named;
    size_t offset;
    /* A bare number below this was more likely meant as a share of the price, or as a price. */
    double least_points;
    bool optional; /* Not giving it means something other than 0. */
    bool side;     /* Of the swap. */
} cost_kind;

#define KIND(member, option) #member, PT_NAMED(option), offsetof(pt_costs, member)

static const cost_kind kinds[] = {
    {KIND(spread, "spread"), 0.5, .optional = true},
    {KIND(commission, "commission"), .least_points = 0.5},
    {KIND(fee, "fee"), .least_points = 0.5},
    {KIND(slippage, "slippage"), .least_points = 0.5},
    {KIND(swap, "swap"), .least_points = 0.1},
    {KIND(swap_long, "swap-long"), 0.1, .optional = true, .side = true},
    {KIND(swap_short, "swap-short"), 0.1, .optional = true, .side = true},
    {0},
};

enum { BARE, PERCENT, BP, BPS };
static const char *const units[] = {"", "%", "bp", "bps", "pt", "pts", "point", "points", NULL};

static char *text_of(const pt_costs *costs, const cost_kind *kind) {
    return (char *)costs + kind->offset;
}

/* Returns the unit, or -1 if the text is no cost. */
static int parse(const char *text, pt_cost *cost) {
    double amount;
    const char *rest = pt_number_scan(text + (*text == '+'), text + strlen(text), &amount);
    if (!rest || !(fabs(amount) <= 1e12)) return -1;
    int unit = pt_words_find(rest + (*rest == ' '), units);
    *cost = unit == PERCENT             ? (pt_cost){.share = amount / 100}
            : unit == BP || unit == BPS ? (pt_cost){.share = amount / 1e4}
                                        : (pt_cost){.points = amount};
    return fabs(cost->share) < 1 ? unit : -1;
}

pt_cost pt_cost_of(const char *text) {
    pt_cost cost = {0};
    parse(text, &cost);
    return cost;
}

pt_code pt_costs_check(const pt_costs *costs, pt_error *err) {
    for (const cost_kind *kind = kinds; kind->key; kind++) {
        const char *text = text_of(costs, kind);
        pt_cost cost = {0};
        int unit = *text ? parse(text, &cost) : BARE;
        if (unit < 0)
            return pt_fail(err, PT_ERR_USAGE,
                           "%s: \"%s\" is not a cost such as 7 (points), 0.1%% or 2bp", kind->named,
                           text);
        if (unit != BARE || cost.points == 0 || fabs(cost.points) >= kind->least_points) continue;
        pt_fail(err, PT_ERR_USAGE,
                "%s %s is in points, and so next to nothing; which unit is meant? Write ",
                kind->named, text);
        if (fabs(cost.points) < 0.01) /* Nobody charges a larger share. */
            pt_error_append(err, "%g%% for that share of the price, ", 100 * cost.points);
        return pt_error_append(err, "%s%% for per cent, %sbp for basis points, or %spt for points",
                               text, text, text);
    }
    return PT_OK;
}

bool pt_costs_any(const pt_costs *costs) {
    for (const cost_kind *kind = kinds; kind->key; kind++)
        if (*text_of(costs, kind)) return true;
    return false;
}

const char *pt_costs_most_points(const pt_costs *costs, double *points) {
    const char *named = NULL;
    *points = 0;
    for (const cost_kind *kind = kinds; kind->key; kind++) {
        double size = fabs(pt_cost_of(text_of(costs, kind)).points);
        if (size <= *points) continue;
        *points = size;
        named = kind->named;
    }
    return named;
}

bool pt_costs_need_point(const pt_costs *costs, const pt_bar *bars, size_t count) {
    for (size_t t = 0; !*costs->spread && t < count; t++)
        if (bars[t].spread > 0) return true;
    return pt_costs_most_points(costs, &(double){0});
}

json_t *pt_costs_to_json(const pt_costs *costs) {
    json_t *object = json_pack("{so sb}", "point", pt_json_number(costs->point), "point_found",
                               costs->point_found);
    for (const cost_kind *kind = kinds; kind->key; kind++) {
        const char *text = text_of(costs, kind);
        pt_cost cost = pt_cost_of(text);
        json_object_set_new(object, kind->key,
                            cost.share != 0
                                ? json_string(text)
                                : pt_json_number(!*text && kind->optional ? NAN : cost.points));
    }
    return object;
}

static void inherit(char *text, const json_t *saved, double scale) {
    if (json_is_string(saved)) snprintf(text, PT_COST_BYTES, "%s", json_string_value(saved));
    if (json_is_number(saved))
        snprintf(text, PT_COST_BYTES, "%.15gpt", scale * json_number_value(saved));
}

pt_costs pt_costs_inherit(const pt_costs *given, const json_t *saved, const pt_market *market,
                          double point) {
    pt_costs costs = *given;
    double saved_point = json_number_value(json_object_get(saved, "point")), scale = 1;
    if (isnan(costs.point) && json_is_true(json_object_get(saved, "point_found"))) {
        costs.point = point;
        costs.point_found = true;
        if (*market->symbol && saved_point / costs.point > 0) scale = saved_point / costs.point;
    }
    if (isnan(costs.point) && saved_point > 0) costs.point = saved_point;
    for (const cost_kind *kind = kinds; kind->key; kind++)
        if (!*text_of(given, kind) && !(kind->side && *given->swap))
            inherit(text_of(&costs, kind), json_object_get(saved, kind->key), scale);
    return costs;
}

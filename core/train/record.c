#include "core/train/record.h"

#include "base/json_number.h"
#include "base/times.h"

static json_t *result_json(const pt_summary *s, const pt_part *part, const pt_result *result) {
    if (!pt_part_size(part) || !result->statistics.bars || s->interrupted) return json_null();
    return json_pack("{ss ss so sf}", "from", pt_time_format(part->from).text, "to",
                     pt_time_format(part->to).text, "statistics",
                     pt_statistics_to_json(&result->statistics), "pinball_bp",
                     result->calibration.pinball_bp);
}

/* Each market's costs and clock under its name, beside those of markets that were seen earlier. */
static json_t *with_markets(json_t *record, const pt_summary *s, const json_t *earlier) {
    if (s->basket->count == 1 && !earlier) return record;
    json_t *markets = json_is_object(earlier) ? json_deep_copy(earlier) : json_object();
    bool ok = json_object_set_new(record, "markets", markets) == 0;
    for (size_t i = 0; ok && i < s->basket->count; i++) {
        const pt_member *member = &s->basket->members[i];
        if (s->markets[i].trained)
            ok = !json_object_set_new(
                markets, member->name,
                json_pack("{so so}", "costs", pt_costs_to_json(&s->markets[i].costs), "shift_hours",
                          pt_json_number(member->file->shift_hours)));
    }
    if (ok) return record;
    json_decref(record);
    return NULL;
}

/* For a market that the record does not name. A basket's are those given for all its markets. */
static json_t *usual_costs(const pt_summary *s, const json_t *earlier) {
    if (s->basket->count == 1) return pt_costs_to_json(&s->markets->costs);
    pt_costs given = s->basket->costs;
    if (!pt_costs_any(&given) && json_object_get(earlier, "costs"))
        return json_deep_copy(json_object_get(earlier, "costs"));
    given.point_found = isnan(given.point);
    return pt_costs_to_json(&given);
}

static double common_shift_hours(const pt_basket *basket) {
    double shift = basket->members->file->shift_hours;
    for (size_t i = 1; i < basket->count; i++)
        if (basket->members[i].file->shift_hours != shift) return NAN;
    return shift;
}

json_t *pt_record_of(const pt_summary *s, const json_t *earlier) {
    /* clang-format off */
    json_t *record = json_pack("{so so sb so so ss so so sI sI sI sI so so so}",
        "shift_hours", pt_json_number(common_shift_hours(s->basket)),
        "seen", pt_split_seen(&s->parts, json_object_get(earlier, "seen")),
        "past_unknown", s->past_unknown,
        "dates", pt_dates_to_json(&s->dates),
        "costs", usual_costs(s, earlier),
        "inputs", s->inputs,
        "leaks", pt_leaks_to_json(&s->leaks, PT_INPUT_LEAKS),
        "suspects", pt_leaks_to_json(&s->leaks, PT_INPUT_SUSPECT),
        "steps", (json_int_t)s->outlooks.steps,
        "kept_step", (json_int_t)s->outlooks.kept_step,
        "forecast_steps", (json_int_t)s->forecasts.steps,
        "forecast_kept_step", (json_int_t)s->forecasts.kept_step,
        "forecasts", s->interrupted ? json_null() : pt_forecast_check_to_json(&s->forecast_check),
        "validation", result_json(s, &s->parts.validation, &s->validation),
        "test", result_json(s, &s->parts.test, &s->test));
    /* clang-format on */
    return with_markets(record, s, json_object_get(earlier, "markets"));
}

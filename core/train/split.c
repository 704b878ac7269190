#include "core/train/split.h"

#include "base/clamp.h"
#include "base/stamp.h"
#include "base/times.h"
#include "core/market/simulator.h"

enum { DATES = 4 };

static const char *const date_names[DATES] = {"from", "validate-from", "test-from", "to"};

static int64_t nth(const pt_dates *d, int i) {
    return (int64_t[DATES]){d->from, d->validate_from, d->test_from, d->to}[i];
}

bool pt_dates_any(const pt_dates *dates) {
    for (int i = 0; i < DATES; i++)
        if (nth(dates, i) != PT_NO_DATE) return true;
    return false;
}

json_t *pt_dates_to_json(const pt_dates *dates) {
    json_t *object = json_object();
    for (int i = 0; i < DATES; i++)
        if (nth(dates, i) != PT_NO_DATE)
            json_object_set_new(object, date_names[i],
                                json_string(pt_time_format(nth(dates, i)).text));
    return object;
}

pt_dates pt_dates_from_json(const json_t *object) {
    int64_t times[DATES];
    for (int i = 0; i < DATES; i++) {
        const char *text = json_string_value(json_object_get(object, date_names[i]));
        if (!text || !pt_time_parse(text, &times[i])) times[i] = PT_NO_DATE;
    }
    return (pt_dates){times[0], times[1], times[2], times[3]};
}

static size_t bar_at(const pt_bar_file *file, int64_t date, size_t fallback) {
    return date == PT_NO_DATE ? fallback : pt_bars_find(file->bars, file->count, date);
}

static pt_code check_order(const pt_dates *dates, pt_error *err) {
    for (int later = 1; later < DATES; later++)
        for (int i = 0; i < later; i++)
            if (nth(dates, later) != PT_NO_DATE && nth(dates, later) < nth(dates, i))
                return pt_fail(err, PT_ERR_USAGE, "--%s is before --%s", date_names[later],
                               date_names[i]);
    return PT_OK;
}

/* The first bar from `first` on that leaves no seen range before `end`. */
static size_t past_seen(const pt_bar_file *file, const pt_seen *seen, bool validation_too,
                        size_t first, size_t end) {
    for (size_t i = 0; i < seen->count; i++) {
        const pt_seen_range *range = &seen->ranges[i];
        if ((validation_too || !range->validation) && bar_at(file, range->from, 0) < end)
            first = pt_clamp(bar_at(file, range->to, 0), first, end);
    }
    return first;
}

/* Moves the start of a held-out part past what was seen, unless the user chose its date. */
static pt_code hold_out(const pt_bar_file *file, const pt_seen *seen, bool test, int64_t date,
                        size_t *first, size_t end, pt_error *err) {
    size_t unseen = past_seen(file, seen, test, *first, end);
    if (unseen != *first && date != PT_NO_DATE)
        return pt_fail(err, PT_ERR_INVALID,
                       "the resumed model has seen bars after --%s-from, up to %s, so they cannot "
                       "be held out",
                       test ? "test" : "validate", pt_time_format(file->bars[unseen].time).text);
    *first = unseen;
    return PT_OK;
}

static pt_part part_of(const pt_bar_file *file, size_t first, size_t end, size_t spared) {
    return (pt_part){file->bars[first].time, file->bars[end].time, first,
                     end - first > spared ? end - spared : first};
}

static pt_code too_few(const char *name, size_t count, size_t least, const pt_bar_file *file,
                       size_t needed, pt_error *err) {
    return pt_fail(err, PT_ERR_MORE_BARS,
                   "too few bars: the %s part has %zu to decide on and needs %zu; all %zu bars "
                   "end at %s, and the first %zu serve only as history",
                   name, count, least, file->count,
                   pt_time_format(file->bars[file->count - 1].time).text, needed - 1);
}

pt_split_needs pt_split_needs_of(const pt_features *features) {
    if (!features->horizon_count)
        return (pt_split_needs){features->bars_needed, PT_SIM_STEP_BARS, 200, 50};
    /* A model that starts from base forecasts well before it has learned anything. */
    size_t horizon = features->horizons[features->horizon_count - 1];
    return (pt_split_needs){features->bars_needed,
                            horizon > PT_SIM_STEP_BARS ? horizon : PT_SIM_STEP_BARS,
                            PT_FEWEST_TRAINING_BARS, 20};
}

size_t pt_split_least_bars(pt_split_needs needs) {
    return needs.training + needs.validation + 2 * needs.gap + PT_SIM_STEP_BARS;
}

pt_code pt_split_by_time(pt_split *parts, const pt_bar_file *file, pt_split_needs needs,
                         const pt_dates *dates, const pt_seen *seen, pt_error *err) {
    if (check_order(dates, err) != PT_OK) return err->code;
    const size_t needed = needs.history;
    if (!file->count) return pt_fail(err, PT_ERR_MORE_BARS, "there are no bars to train on");
    if (file->count < needed + PT_SIM_STEP_BARS)
        return too_few("training", 0, needs.training, file, needed, err);
    size_t last = file->count - PT_SIM_STEP_BARS;
    size_t first = pt_clamp(bar_at(file, dates->from, 0), needed - 1, last);
    size_t end = pt_clamp(bar_at(file, dates->to, last), first, last);
    size_t test =
        pt_clamp(bar_at(file, dates->test_from, end - (end - first) * 15 / 100), first, end);
    size_t share = pt_clamp((test - first) * 15 / 85, needs.validation + needs.gap, SIZE_MAX);
    size_t validation = bar_at(file, dates->validate_from, test > share ? test - share : 0);
    validation = pt_clamp(validation, first, end);
    if (dates->validate_from != PT_NO_DATE && dates->test_from == PT_NO_DATE)
        test = validation + (end - validation) / 2;
    size_t planned_validation = validation;
    if (hold_out(file, seen, true, dates->test_from, &test, end, err) ||
        hold_out(file, seen, false, dates->validate_from, &validation, test, err))
        return err->code;

    *parts = (pt_split){part_of(file, first, validation, needs.gap),
                        part_of(file, validation, test, needs.gap), part_of(file, test, end, 0)};
    if (pt_part_size(&parts->training) < needs.training)
        return too_few("training", pt_part_size(&parts->training), needs.training, file, needed,
                       err);
    /* Going without validation takes two equal dates, so that it never happens by accident. */
    bool waived = dates->validate_from != PT_NO_DATE &&
                  (dates->validate_from == dates->test_from || dates->validate_from == dates->to);
    if (waived || pt_part_size(&parts->validation) >= needs.validation) return PT_OK;
    if (validation != planned_validation)
        return pt_fail(err, PT_ERR_MORE_BARS,
                       "too few bars to validate on: the resumed model was trained on those up to "
                       "%s; give later ones",
                       pt_time_format(parts->training.to).text);
    return too_few("validation", pt_part_size(&parts->validation), needs.validation, file, needed,
                   err);
}

static pt_part own_part(const pt_part *part, const pt_bar_file *file, size_t history,
                        size_t spared) {
    size_t last = file->count - PT_SIM_STEP_BARS;
    size_t first = pt_clamp(bar_at(file, part->from, 0), history - 1, last);
    pt_part own = part_of(file, first, pt_clamp(bar_at(file, part->to, 0), first, last), spared);
    return (pt_part){part->from, part->to, own.first, own.end};
}

pt_split pt_split_market(const pt_split *parts, const pt_bar_file *file, pt_split_needs needs) {
    if (file->count < needs.history + PT_SIM_STEP_BARS) return (pt_split){0};
    return (pt_split){own_part(&parts->training, file, needs.history, needs.gap),
                      own_part(&parts->validation, file, needs.history, needs.gap),
                      own_part(&parts->test, file, needs.history, 0)};
}

static bool remember(json_t *seen, const char *use, const pt_part *part) {
    if (!pt_part_size(part)) return true;
    json_t *range = json_pack("{ss ss ss}", "use", use, "from", pt_time_format(part->from).text,
                              "to", pt_time_format(part->to).text);
    bool known = false;
    for (size_t i = 0; i < json_array_size(seen); i++)
        known |= json_equal(json_array_get(seen, i), range);
    bool ok = known || json_array_append(seen, range) == 0;
    json_decref(range);
    return ok;
}

json_t *pt_split_seen(const pt_split *parts, const json_t *seen) {
    json_t *all = json_is_array(seen) ? json_deep_copy(seen) : json_array();
    if (remember(all, "training", &parts->training) &&
        remember(all, "validation", &parts->validation))
        return all;
    json_decref(all);
    return NULL;
}

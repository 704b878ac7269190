#include "core/backtest/range.h"

#include <stdlib.h>

#include "base/clamp.h"
#include "base/times.h"

static size_t bars_needed(const pt_study *study) {
    return pt_model_market(study->model)->bars_needed;
}

/* The nearest bar that has its history before it and its fill after it. */
static size_t bar_at(const pt_study *study, const pt_sim *sim, int64_t time) {
    if (sim->count < bars_needed(study) + PT_SIM_STEP_BARS) return 0;
    return pt_clamp(pt_bars_find(sim->bars, sim->count, time), bars_needed(study) - 1,
                    sim->count - PT_SIM_STEP_BARS);
}

/* Says why the first market has no bar to decide on, as none has. */
static pt_code fail_empty(const pt_study *study, pt_error *err) {
    const pt_sim *sim = study->sims;
    size_t needed = bars_needed(study);
    if (sim->count < needed + PT_SIM_STEP_BARS)
        pt_fail(err, PT_ERR_MORE_BARS, "a backtest needs %zu bars, but there are %zu",
                needed + PT_SIM_STEP_BARS, sim->count);
    else
        pt_fail(err, PT_ERR_INVALID,
                "%s and %s leave no bar to decide on; those from %s to %s have the history before "
                "them and the fill after them",
                PT_NAMED("from"), PT_NAMED("to"), pt_time_format(sim->bars[needed - 1].time).text,
                pt_time_format(sim->bars[sim->count - PT_SIM_STEP_BARS - 1].time).text);
    return pt_basket_blame(study->basket, 0, err);
}

typedef struct {
    int64_t from, to;
} span;

static size_t count_bars(const pt_study *study, span times, int64_t *earliest) {
    size_t count = 0;
    for (const pt_sim *sim = study->sims; sim < study->sims + study->basket->count; sim++) {
        size_t first = bar_at(study, sim, times.from), end = bar_at(study, sim, times.to);
        if (first >= end) continue;
        count += end - first;
        if (earliest && sim->bars[first].time < *earliest) *earliest = sim->bars[first].time;
    }
    return count;
}

/* Narrows the times to the gap between seen ranges that holds any market's last unseen bar. */
static bool narrow_to_unseen(const pt_study *study, span *times) {
    int64_t last = INT64_MIN;
    for (const pt_sim *sim = study->sims; sim < study->sims + study->basket->count; sim++) {
        size_t first = bar_at(study, sim, times->from), end = bar_at(study, sim, times->to);
        if (first < end && pt_seen_narrow(&study->seen, sim->bars, &first, &end) &&
            sim->bars[end - 1].time > last)
            last = sim->bars[end - 1].time;
    }
    for (size_t i = 0; last != INT64_MIN && i < study->seen.count; i++) {
        const pt_seen_range *seen = &study->seen.ranges[i];
        if (seen->to <= last && seen->to > times->from) times->from = seen->to;
        if (seen->from > last && seen->from < times->to) times->to = seen->from;
    }
    return last != INT64_MIN;
}

static pt_code add_period(pt_study *study, span times, pt_error *err) {
    pt_period *period = &study->periods[study->period_count++];
    if (!(period->markets = calloc(study->basket->count, sizeof *period->markets)))
        return pt_fail_memory(err);
    for (size_t i = 0; i < study->basket->count; i++) {
        const pt_sim *sim = &study->sims[i];
        size_t first = bar_at(study, sim, times.from), end = bar_at(study, sim, times.to);
        if (first < end)
            period->markets[period->count++] = (pt_market_run){
                i, study->basket->members[i].name, sim, &study->rollovers[i], first, .end = end};
    }
    return PT_OK;
}

pt_code pt_range_choose(pt_study *study, pt_error *err) {
    span asked = {study->options.from, study->options.to}, unseen = asked;
    int64_t earliest = INT64_MAX;
    size_t bars = count_bars(study, asked, &earliest);
    if (!bars) return fail_empty(study, err);
    if (study->walk_forward) return add_period(study, asked, err);
    bool some_unseen = narrow_to_unseen(study, &unseen);
    if (asked.from == INT64_MIN && some_unseen) return add_period(study, unseen, err);
    if (asked.from == INT64_MIN && asked.to == INT64_MAX)
        return pt_fail(err, PT_ERR_INVALID,
                       "the model was trained or validated on all of these bars; give later "
                       "ones, or " PT_NAMED("from") " %s for an in-sample result",
                       pt_time_format(earliest).text);
    if (count_bars(study, unseen, NULL) < bars && add_period(study, unseen, err)) return err->code;
    return add_period(study, asked, err);
}

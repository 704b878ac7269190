#include "core/forecast/live/standing.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

#include "base/times.h"
#include "core/forecast/score.h"

pt_live_score *pt_live_score_at(pt_live_score scores[PT_LIVE_HORIZONS], size_t *count,
                                uint32_t horizon) {
    size_t k = 0;
    while (k < *count && scores[k].horizon < horizon) k++;
    if (k < *count && scores[k].horizon == horizon) return &scores[k];
    if (*count == PT_LIVE_HORIZONS) *count = k = 0;
    memmove(&scores[k + 1], &scores[k], (*count - k) * sizeof *scores);
    ++*count;
    scores[k] = (pt_live_score){.horizon = horizon};
    return &scores[k];
}

uint64_t pt_live_below(const pt_live_score *score, size_t level) {
    uint64_t below = 0;
    for (size_t bin = 0; bin <= level; bin++) below += score->bins[bin];
    return below;
}

double pt_live_held(const pt_live_score *score) {
    return (double)(pt_live_below(score, PT_FORECAST_95) - pt_live_below(score, PT_FORECAST_5)) /
           (double)score->scored;
}

double pt_live_loss_ratio(const pt_live_score *s) {
    return pt_score_stood_still(s->rule_loss_bp, s->scored) ? NAN : s->loss_bp / s->rule_loss_bp;
}

pt_live_words pt_live_market_name(const char *symbol, uint32_t timeframe_seconds) {
    pt_live_words words;
    snprintf(words.text, sizeof words.text, "%.*s on bars of %s", PT_LIVE_SYMBOL_BYTES - 1,
             *symbol ? symbol : "an unnamed symbol", pt_time_format_span(timeframe_seconds).text);
    return words;
}

pt_live_words pt_live_drift_words(const pt_live_market *m) {
    pt_live_words words = pt_live_market_name(m->symbol, m->timeframe_seconds);
    const size_t used = strlen(words.text);
    snprintf(words.text + used, sizeof words.text - used,
             ": forecasts %u bar%s ahead are %s, as of %s", m->drift_horizon,
             m->drift_horizon == 1 ? "" : "s", pt_drift_names[m->drift],
             pt_time_format(m->drift_since).text);
    return words;
}

#include "core/forecast/scorecard.h"

#include <math.h>
#include <string.h>

#include "base/clamp.h"

static bool find_horizon(const pt_model *model, uint32_t horizon, size_t *place) {
    for (*place = 0; *place < pt_model_horizon_count(model); ++*place)
        if (pt_model_features(model)->horizons[*place] == horizon) return true;
    return false;
}

/* The end of the bars whose forecasts at this horizon are scored. */
static size_t settled_end(const pt_scoring *s, uint32_t horizon) {
    return s->count > horizon && s->first < s->end ? pt_clamp(s->count - horizon, s->first, s->end)
                                                   : s->first;
}

void pt_scorer_start(pt_scorer *scorer, pt_scorecard *card, const pt_scoring *s) {
    *scorer = (pt_scorer){.card = card, .scoring = *s};
    *card = (pt_scorecard){.against_rule = !s->rival, .overall = pt_contest_start(1)};
    for (size_t i = 0; i < pt_model_horizon_count(s->model); i++) {
        const uint32_t horizon = pt_model_features(s->model)->horizons[i];
        const size_t k = card->horizon_count;
        if (s->horizon && horizon != s->horizon) continue;
        if (s->rival && !find_horizon(s->rival, horizon, &scorer->places[1][k])) continue;
        scorer->places[0][k] = i;
        for (pt_price price = 0; price < PT_PRICES; price++)
            card->scores[k][price] = pt_score_start(horizon, price);
        card->horizon_count++;
        if (k && settled_end(s, horizon) - s->first < pt_score_bars_needed(horizon)) continue;
        card->overall = pt_contest_start(horizon);
        card->overall_horizons = k + 1;
    }
}

static const pt_forecast *made_by(const pt_scorer *scorer, const pt_sweep_block *block, size_t m,
                                  size_t t, size_t k) {
    const pt_model *model = m ? scorer->scoring.rival : scorer->scoring.model;
    return &block->forecasts[m][(t - block->first) * pt_model_horizon_count(model) +
                                scorer->places[m][k]];
}

static void remember(pt_scorecard *card, int64_t time, const float *quantiles, double outcome_bp) {
    pt_settled *settled = &card->recent[card->overall.bars % PT_RECENT_FORECASTS];
    *settled = (pt_settled){.time = time, .outcome_bp = (float)outcome_bp};
    memcpy(settled->quantiles, quantiles, sizeof settled->quantiles);
}

static void score_bar(pt_scorer *scorer, const pt_sweep_block *block, size_t t) {
    const pt_scoring *s = &scorer->scoring;
    pt_scorecard *card = scorer->card;
    while (!s->rival && scorer->rule_bars <= t)
        pt_baseline_push(&scorer->rule, &s->bars[scorer->rule_bars++]);
    double overall[2] = {0};
    size_t k = 0;
    for (; k < card->horizon_count && t + card->scores[k]->horizon < s->count; k++) {
        const uint32_t horizon = card->scores[k]->horizon;
        pt_forecast rule;
        if (!s->rival) pt_baseline_forecast(&scorer->rule, horizon, &rule);
        const pt_forecast *own = made_by(scorer, block, 0, t, k);
        const pt_forecast *rival = s->rival ? made_by(scorer, block, 1, t, k) : &rule;
        const double weight = k < card->overall_horizons ? 1 / sqrt(horizon) : 0;
        double outcomes[PT_PRICES], losses[2];
        pt_score_outcomes(outcomes, &s->bars[t], horizon);
        if (k == 0)
            remember(card, s->bars[t].time, own->quantiles[PT_PRICE_CLOSE],
                     outcomes[PT_PRICE_CLOSE]);
        for (pt_price price = 0; price < PT_PRICES; price++) {
            pt_score_add(&card->scores[k][price], own->quantiles[price], rival->quantiles[price],
                         outcomes[price], losses);
            overall[0] += weight * losses[0];
            overall[1] += weight * losses[1];
        }
    }
    if (k) pt_contest_add(&card->overall, overall[0], overall[1]);
}

void pt_scorecard_add_close(pt_scorecard *card, uint32_t horizon, int64_t time,
                            const float quantiles[PT_FORECAST_LEVELS],
                            const float rule[PT_FORECAST_LEVELS], double outcome_bp) {
    size_t k = 0;
    while (k < card->horizon_count && card->scores[k]->horizon < horizon) k++;
    if (k == card->horizon_count || card->scores[k]->horizon != horizon) {
        if (card->horizon_count == PT_MOST_HORIZONS) return;
        memmove(card->scores + k + 1, card->scores + k,
                (card->horizon_count++ - k) * sizeof *card->scores);
        card->scores[k][PT_PRICE_CLOSE] = pt_score_start(horizon, PT_PRICE_CLOSE);
        if (k == 0) card->overall = pt_contest_start(horizon);
        card->against_rule = card->closes_only = true;
        card->overall_horizons = 1;
    }
    double losses[2];
    pt_score_add(&card->scores[k][PT_PRICE_CLOSE], quantiles, rule, outcome_bp, losses);
    if (k) return;
    remember(card, time, quantiles, outcome_bp);
    pt_contest_add(&card->overall, losses[0], losses[1]);
}

void pt_scorer_take(pt_scorer *scorer, const pt_sweep_block *block) {
    for (size_t t = block->first; t < block->end; t++)
        if (t >= scorer->scoring.first && t < scorer->scoring.end) score_bar(scorer, block, t);
}

static pt_code take(void *scorer, const pt_sweep_block *block, pt_error *err) {
    (void)err;
    pt_scorer_take(scorer, block);
    return PT_OK;
}

pt_code pt_scorecard_measure(pt_scorecard *card, const pt_scoring *s, pt_error *err) {
    pt_scorer scorer;
    pt_scorer_start(&scorer, card, s);
    if (!card->horizon_count) return PT_OK;
    const pt_sweep sweep = {.models = {s->model, s->rival},
                            .bars = s->bars,
                            .first = s->first,
                            .end = s->end,
                            .threads = s->threads,
                            .interrupted = s->interrupted,
                            .take = take,
                            .context = &scorer};
    return pt_sweep_run(&sweep, err);
}

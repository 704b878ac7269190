#include "core/journal/output.h"

#include <string.h>

#include "base/json_number.h"
#include "base/times.h"
#include "core/forecast/scorecard_output.h"

static json_t *whole(size_t count) { return json_integer((json_int_t)count); }

static json_t *score_json(const pt_live_score *s) {
    json_t *below = json_array();
    for (size_t i = 0; i < PT_FORECAST_LEVELS; i++)
        json_array_append_new(below, whole(pt_live_below(s, i)));
    return json_pack("{so so so so so}", "horizon", whole(s->horizon), "scored", whole(s->scored),
                     "below", below, "forecast_loss_bp", pt_json_number(s->loss_bp),
                     "baseline_loss_bp", pt_json_number(s->rule_loss_bp));
}

static json_t *model_json(const pt_review *r, const char *name, json_t *markets) {
    pt_live_model model;
    pt_scoreboard_model(r->board, name, 0, 0, &model);
    json_t *decisions = json_object(), *scores = json_array();
    for (pt_action a = 0; a < PT_ACTIONS; a++)
        json_object_set_new(decisions, pt_action_names[a], whole(model.decisions[a]));
    for (size_t k = 0; k < model.horizon_count; k++)
        json_array_append_new(scores, score_json(&model.scores[k]));
    return json_pack("{ss so so so so}", "model", name, "decisions", decisions, "out_of_range",
                     whole(model.out_of_range), "scores", scores, "markets", markets);
}

static json_t *market_json(const pt_reviewed_market *m) {
    return json_pack("{ss ss so so so ss? so}", "version", m->version, "symbol", m->symbol,
                     "timeframe_seconds", whole(m->timeframe_seconds), "decisions",
                     whole(m->decisions), "drift_alarms", whole(m->drift_alarms), "drift",
                     m->drifting ? pt_drift_names[m->last_alarm.drift] : NULL, "forecasts",
                     m->card ? pt_scorecard_to_json(m->card) : json_null());
}

static json_t *replay_json(const pt_replay_tally *t) {
    static const char *const keys[PT_REPLAY_OUTCOMES] = {
        "same",      "same_action", "less_history", "other_prices",
        "different", "not_in_file", "other_version"};
    const size_t differing = pt_replay_differing(t);
    json_t *counts = json_object();
    for (size_t i = 0; i < PT_REPLAY_OUTCOMES; i++)
        json_object_set_new(counts, keys[i], whole(t->counts[i]));
    return json_pack("{sb so so so so}", "matches", !differing, "compared",
                     whole(pt_replay_same(t) + differing), "differing", whole(differing),
                     "first_difference",
                     differing ? json_string(pt_time_format(t->first_time).text) : json_null(),
                     "counts", counts);
}

json_t *pt_review_to_json(const pt_review *r) {
    json_t *models = json_array();
    for (size_t i = 0; i < r->market_count;) {
        const char *name = r->markets[i]->model;
        json_t *markets = json_array();
        for (; i < r->market_count && !strcmp(r->markets[i]->model, name); i++)
            if (r->markets[i]->timeframe_seconds)
                json_array_append_new(markets, market_json(r->markets[i]));
        json_array_append_new(models, model_json(r, name, markets));
    }
    return json_pack("{so so so so so so so so}", "decisions", whole(r->lines[PT_ENTRY_DECISION]),
                     "without_stream", whole(r->without_stream), "skipped_trial",
                     whole(r->lines[PT_ENTRY_TRIAL]), "skipped_older",
                     whole(r->lines[PT_ENTRY_OLDER]), "skipped_unreadable",
                     whole(r->lines[PT_ENTRY_UNREADABLE]), "damaged_files", whole(r->damaged_files),
                     "models", models, "backtest",
                     r->has_replay ? replay_json(&r->replayed) : json_null());
}

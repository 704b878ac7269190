#include "core/train/resume.h"

#include <string.h>

#include "base/times.h"

static pt_code apply_changes(pt_preset *preset, const char *changes, pt_error *err) {
    char *copy = strdup(changes), *rest = copy;
    if (!copy) return pt_fail_memory(err);
    pt_code rc = PT_OK;
    while (rest && rc == PT_OK) {
        char *value = strsep(&rest, ","), *key = strsep(&value, "=");
        rc = value ? pt_settings_set(pt_preset_keys, preset, key, value, err)
                   : pt_fail(err, PT_ERR_USAGE, "expected KEY=VALUE");
        if (rc == PT_OK) continue;
        err->code = PT_ERR_USAGE;
        rc = pt_error_prefix(err, PT_NAMED("set") " %s", key);
    }
    free(copy);
    return rc;
}

static pt_code choose_horizons(pt_preset *preset, const char *horizons, bool resumed,
                               pt_error *err) {
    if (resumed || strcmp(preset->forecasts_start, "base") != 0)
        return pt_fail(err, PT_ERR_USAGE, PT_NAMED("horizons") ": %s",
                       resumed ? "a resumed model keeps its own"
                               : "this preset makes no forecasts");
    return pt_settings_set(pt_preset_keys, preset, "forecasts.horizons", horizons, err);
}

pt_code pt_resume_preset(pt_preset *preset, const pt_preset_choice *choice, const pt_model *resumed,
                         pt_error *err) {
    const json_t *own = resumed ? json_object_get(pt_model_training(resumed), "settings") : NULL;
    const pt_market *market = resumed ? pt_model_market(resumed) : NULL;
    if (own && !choice->name
            ? pt_preset_from_json(preset, own, err)
            : pt_preset_load(preset, choice->name ? choice->name : choice->usual, err))
        return err->code;
    if (market) preset->history = market->history;
    if (market && !choice->name) {
        preset->max_orders = market->max_orders;
        preset->discount = market->discount;
    }
    if (!isnan(choice->discount)) preset->discount = choice->discount;
    if (choice->steps) {
        preset->training.steps = (uint32_t)choice->steps;
        preset->training.passes = preset->training.patience = 0;
    }
    if (choice->horizons && choose_horizons(preset, choice->horizons, resumed, err))
        return err->code;
    return choice->changes ? apply_changes(preset, choice->changes, err) : PT_OK;
}

pt_code pt_resume_check(const pt_run *run, pt_market *market, bool symbol_given,
                        const pt_basket *basket, pt_error *err) {
    const pt_market *old = pt_model_market(run->resumed);
    if (!old) return pt_fail(err, PT_ERR_INVALID, "the resumed model is not a trading model");
    if (pt_model_head(run->resumed, PT_HEAD_OUTLOOKS) == PT_NONE)
        return pt_fail(
            err, PT_ERR_INVALID,
            "the resumed model has no outlooks to train; without %s, training starts from base",
            PT_NAMED("resume"));
    if (market->max_orders > PT_MOST_TRAINED_ORDERS)
        return pt_fail(err, PT_ERR_TOO_LARGE,
                       "the resumed model's max_orders is %u, above training's limit of %d",
                       market->max_orders, PT_MOST_TRAINED_ORDERS);
    if (old->timeframe_seconds != market->timeframe_seconds)
        return pt_fail(err, PT_ERR_INVALID, "the resumed model reads bars of %s, not of %s",
                       old->timeframe_seconds ? pt_time_format_span(old->timeframe_seconds).text
                                              : "any timeframe",
                       pt_time_format_span(market->timeframe_seconds).text);
    if (!symbol_given) memcpy(market->symbol, old->symbol, sizeof market->symbol);
    /* Its normalisation and its record of seen bars stay, and are of that market. */
    if (strcasecmp(market->symbol, old->symbol) != 0)
        return pt_fail(err, PT_ERR_INVALID,
                       "the resumed model is for another " PT_NAMED("symbol") ": %s",
                       *old->symbol ? old->symbol : "any");
    if (market->history != old->history)
        return pt_fail(err, PT_ERR_INVALID,
                       "the resumed model's market.history is %u, and stays so", old->history);
    for (size_t i = 0; i < basket->count; i++)
        if (pt_seen_check_shift(pt_basket_record(basket, i, run->resumed), basket->members[i].file,
                                err))
            return pt_basket_blame(basket, i, err);
    return PT_OK;
}

pt_dates pt_resume_dates(const pt_run *run, const pt_dates *given) {
    /* Else the default split would train on what the user had set aside for the test. */
    bool continues = json_is_true(pt_run_recorded(run, "interrupted")) && !pt_dates_any(given);
    return continues ? pt_dates_from_json(pt_run_recorded(run, "dates")) : *given;
}

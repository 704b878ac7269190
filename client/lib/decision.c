#include "client/lib/decision.h"

#include <math.h>

/* The public structure keeps its size, so what is newer lies behind it. */
typedef struct {
    pareto_decision decision;
    uint32_t bars_used;
    size_t forecast_count;
    pareto_forecast forecasts[];
} full_decision;

/* Whether there is one finite value for each of at least one level. */
static bool fills(const float *values, size_t count, size_t levels) {
    bool finite = true;
    for (size_t i = 0; i < count; i++) finite &= isfinite(values[i]) != 0;
    return finite && count && count == levels;
}

static bool outlook_is_whole(const Pareto__V1__Outlook *o) {
    return isfinite(o->expected) && fills(o->levels, o->n_levels, o->n_levels) &&
           fills(o->quantiles, o->n_quantiles, o->n_levels);
}

static bool forecast_is_whole(const Pareto__V1__Forecast *f) {
    return f->horizon && isfinite(f->expected) && fills(f->levels, f->n_levels, f->n_levels) &&
           fills(f->close, f->n_close, f->n_levels) && fills(f->low, f->n_low, f->n_levels) &&
           fills(f->high, f->n_high, f->n_levels);
}

/* Says why nobody should trade on this decision, or returns NULL. */
static const char *find_fault(const Pareto__V1__Decision *decision, int64_t bar_time) {
    if (decision->bar_time != bar_time) return "is about another bar";
    if (decision->n_outlooks != PARETO_ACTIONS) return "does not have four outlooks";
    for (size_t i = 0; i < decision->n_forecasts; i++)
        if (!forecast_is_whole(decision->forecasts[i])) return "has a malformed forecast";
    bool allowed = false;
    for (int i = 0; i < PARETO_ACTIONS; i++) {
        const Pareto__V1__Outlook *outlook = decision->outlooks[i];
        if ((int)outlook->action != PARETO_BUY + i || !outlook_is_whole(outlook))
            return "has a malformed outlook";
        allowed |= outlook->action == decision->action && outlook->allowed;
    }
    return allowed ? NULL : "is not an allowed action";
}

static void copy_decision(pareto_decision *out, const Pareto__V1__Decision *decision) {
    *out = (pareto_decision){.action = (pareto_action)decision->action,
                             .bar_time = decision->bar_time,
                             .model_version = decision->model_version,
                             .out_of_range = decision->out_of_range};
    for (int i = 0; i < PARETO_ACTIONS; i++) {
        const Pareto__V1__Outlook *outlook = decision->outlooks[i];
        out->outlooks[i] = (pareto_outlook){.action = (pareto_action)outlook->action,
                                            .allowed = outlook->allowed,
                                            .expected = outlook->expected,
                                            .count = outlook->n_levels,
                                            .levels = outlook->levels,
                                            .quantiles = outlook->quantiles};
    }
}

const pareto_decision *pt_decision_read(pareto_client *client, const Pareto__V1__Decision *message,
                                        int64_t bar_time, pareto_error *err) {
    const char *fault = find_fault(message, bar_time);
    if (fault) {
        pt_failure(err, PARETO_BAD_ANSWER, "%s: the decision %s", client->server, fault);
        return NULL;
    }
    const size_t count = message->n_forecasts;
    full_decision *full =
        pt_client_alloc(client, 1, sizeof *full + count * sizeof *full->forecasts, err);
    if (!full) return NULL;
    copy_decision(&full->decision, message);
    full->bars_used = message->bars_used;
    full->forecast_count = count;
    for (size_t i = 0; i < count; i++) {
        const Pareto__V1__Forecast *f = message->forecasts[i];
        full->forecasts[i] = (pareto_forecast){.horizon = f->horizon,
                                               .expected = f->expected,
                                               .count = f->n_levels,
                                               .levels = f->levels,
                                               .close = f->close,
                                               .low = f->low,
                                               .high = f->high};
    }
    return &full->decision;
}

const pareto_forecast *pareto_forecasts(const pareto_decision *decision, size_t *count) {
    const full_decision *full = (const full_decision *)decision;
    *count = full->forecast_count;
    return full->forecasts;
}

uint32_t pareto_bars_used(const pareto_decision *decision) {
    return ((const full_decision *)decision)->bars_used;
}

const char *pareto_action_name(pareto_action action) {
    static const char *const names[PARETO_ACTIONS] = {"buy", "sell", "close", "hold"};
    return action >= PARETO_BUY && action <= PARETO_HOLD ? names[action - PARETO_BUY] : "unknown";
}

/* Levels are compared as floats, or the double 0.05 would lie below the level 0.05f. */
static double interpolate(const float *levels, const float *quantiles, size_t count, double level) {
    const float rounded = (float)level;
    if (!count || !(rounded >= levels[0] && rounded <= levels[count - 1])) return NAN;
    size_t above = 0;
    while (levels[above] < rounded) above++;
    if (levels[above] == rounded) return quantiles[above];
    const double share = (level - levels[above - 1]) / ((double)levels[above] - levels[above - 1]);
    return quantiles[above - 1] + share * ((double)quantiles[above] - quantiles[above - 1]);
}

double pareto_quantile(const pareto_outlook *outlook, double level) {
    return interpolate(outlook->levels, outlook->quantiles, outlook->count, level);
}

double pareto_forecast_quantile(const pareto_forecast *forecast, pareto_price price, double level) {
    const float *const quantiles[] = {forecast->close, forecast->low, forecast->high};
    if ((unsigned)price > PARETO_PRICE_HIGH) return NAN;
    return interpolate(forecast->levels, quantiles[price], forecast->count, level);
}

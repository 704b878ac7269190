#include "daemon/calls/decision.h"

#include <string.h>

enum {
    LABEL_LIMIT = 255, /* Streams and the journal keep these texts. */
    /* Its values, its levels, and a tag and a length for each field. */
    FORECAST_WIRE_BYTES = sizeof(pt_forecast) + sizeof pt_forecast_levels + 32,
};

pt_code pt_decision_reserve(pt_call *call, const char *stream, const char *symbol, size_t quantiles,
                            pt_error *err) {
    size_t stream_size = strlen(stream) + 1, symbol_size = strlen(symbol) + 1;
    if (stream_size > LABEL_LIMIT + 1 || symbol_size > LABEL_LIMIT + 1)
        return pt_fail(err, PT_ERR_INVALID, "%s: longer than %d bytes",
                       stream_size > symbol_size ? "stream" : "symbol", LABEL_LIMIT);
    size_t outlook_bytes = 2 * quantiles * PT_ACTIONS * sizeof(float);
    call->work.reply_bytes = outlook_bytes + (size_t)PT_MOST_HORIZONS * FORECAST_WIRE_BYTES;
    pt_decision *d = call->decision =
        pt_call_reserve(call, sizeof *d + outlook_bytes + stream_size + symbol_size, err);
    if (!d) return err->code;
    char *labels = (char *)d->outlook_values + outlook_bytes;
    d->stream = memcpy(labels, stream, stream_size);
    d->symbol = memcpy(labels + stream_size, symbol, symbol_size);
    return PT_OK;
}

/* An answer borrows from its batch's outputs, which the next batch overwrites. */
static void keep(pt_decision *d, const pt_answer *answer) {
    d->answer = *answer;
    size_t count = answer->quantiles;
    float *next = d->outlook_values + PT_ACTIONS * count;
    for (pt_outlook *o = d->answer.outlooks; o < d->answer.outlooks + PT_ACTIONS;
         o++, next += count)
        o->levels = memcpy(next, o->levels, count * sizeof *next);
}

static Pareto__V1__Action encode_action(pt_action action) {
    return (Pareto__V1__Action)(PARETO__V1__ACTION__ACTION_BUY + action);
}

static void encode_outlook(Pareto__V1__Outlook *wire, const pt_answer *answer, pt_action action) {
    const pt_outlook *outlook = &answer->outlooks[action];
    pareto__v1__outlook__init(wire);
    wire->action = encode_action(action);
    wire->allowed = answer->choice.allowed[action];
    wire->expected = outlook->expected;
    wire->n_levels = wire->n_quantiles = answer->quantiles;
    wire->levels = (float *)outlook->levels;
    wire->quantiles = (float *)outlook->quantiles;
}

static void encode_forecast(Pareto__V1__Forecast *wire, const pt_forecast *forecast) {
    pareto__v1__forecast__init(wire);
    wire->horizon = forecast->horizon;
    wire->expected = forecast->expected;
    wire->n_levels = wire->n_close = wire->n_low = wire->n_high = PT_FORECAST_LEVELS;
    wire->levels = (float *)pt_forecast_levels;
    wire->close = (float *)forecast->quantiles[PT_PRICE_CLOSE];
    wire->low = (float *)forecast->quantiles[PT_PRICE_LOW];
    wire->high = (float *)forecast->quantiles[PT_PRICE_HIGH];
}

void pt_decision_reply(pt_call *call, const pt_answer *answer) {
    keep(call->decision, answer);
    Pareto__V1__Outlook outlooks[PT_ACTIONS], *outlook_list[PT_ACTIONS];
    Pareto__V1__Forecast forecasts[PT_MOST_HORIZONS], *forecast_list[PT_MOST_HORIZONS];
    for (pt_action a = 0; a < PT_ACTIONS; a++)
        encode_outlook(outlook_list[a] = &outlooks[a], answer, a);
    for (size_t i = 0; i < answer->forecast_count; i++)
        encode_forecast(forecast_list[i] = &forecasts[i], &answer->forecasts[i]);
    Pareto__V1__Decision decision = PARETO__V1__DECISION__INIT;
    decision.action = encode_action(answer->choice.action);
    decision.out_of_range = answer->choice.out_of_range;
    decision.n_outlooks = PT_ACTIONS;
    decision.outlooks = outlook_list;
    decision.n_forecasts = answer->forecast_count;
    decision.forecasts = forecast_list;
    decision.bars_used = answer->bars_used;
    decision.bar_time = call->decision->bar.time;
    decision.model_version = (char *)pt_model_version(call->work.model->model);
    Pareto__V1__Response response = PARETO__V1__RESPONSE__INIT;
    response.result_case = PARETO__V1__RESPONSE__RESULT_DECISION;
    response.decision = &decision;
    pt_call_reply(call, &response);
}

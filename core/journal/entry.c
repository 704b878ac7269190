#include "core/journal/entry.h"

#include <math.h>
#include <string.h>

#include "base/stamp.h"
#include "core/forecast/live/standing.h"
#include "core/forecast/policy.h"
#include "core/market/check.h"

/* The model's input row is most of a line's parsing, and nothing here reads it. Within a JSON
 * string the key's quotes would be escaped. */
static void blank_inputs(char *line) {
    static const char key[] = ",\"inputs\":[";
    char *values = strstr(line, key);
    if (!values) return;
    values += strlen(key);
    memset(values, ' ', strcspn(values, "]"));
}

static bool read_quantiles(float quantiles[PT_FORECAST_LEVELS], const json_t *list) {
    if (json_array_size(list) != PT_FORECAST_LEVELS) return false;
    for (size_t i = 0; i < PT_FORECAST_LEVELS; i++) {
        const json_t *value = json_array_get(list, i);
        quantiles[i] = (float)json_number_value(value);
        if (!json_is_number(value) || !isfinite(quantiles[i])) return false;
    }
    return true;
}

static bool read_forecasts(pt_entry *e, const json_t *list) {
    e->forecast_count = json_array_size(list);
    if (!json_is_array(list) || e->forecast_count > PT_MOST_HORIZONS) return false;
    for (size_t k = 0; k < e->forecast_count; k++) {
        const json_t *item = json_array_get(list, k);
        const json_int_t horizon = json_integer_value(json_object_get(item, "horizon"));
        if (horizon <= (k ? e->forecasts[k - 1].horizon : 0) || horizon > PT_MOST_HORIZON_BARS)
            return false;
        e->forecasts[k].horizon = (uint32_t)horizon;
        for (pt_price p = 0; p < PT_PRICES; p++)
            if (!read_quantiles(e->forecasts[k].quantiles[p],
                                json_object_get(item, pt_price_names[p])))
                return false;
    }
    return true;
}

static bool read_bar(pt_bar *b, json_t *object) {
    const char *time;
    pt_error err;
    return json_unpack(object, "{ss sF sF sF sF sF}", "time", &time, "open", &b->open, "high",
                       &b->high, "low", &b->low, "close", &b->close, "volume", &b->volume) == 0 &&
           pt_time_parse(time, &b->time) && pt_check_bar(b, &err) == PT_OK;
}

static bool read_account(pt_account *a, json_t *object) {
    pt_error err;
    return json_unpack(object, "{sF sF sF sF sF sF sF sF}", "balance", &a->balance, "equity",
                       &a->equity, "free_margin", &a->free_margin, "order_lots", &a->order_lots,
                       "long_lots", &a->long_lots, "short_lots", &a->short_lots, "long_profit",
                       &a->long_profit, "short_profit", &a->short_profit) == 0 &&
           pt_check_account(a, &err) == PT_OK;
}

static bool read_choice(pt_entry *e, const char *action, const json_t *outlooks) {
    e->action = PT_ACTIONS;
    for (pt_action a = 0; a < PT_ACTIONS; a++) {
        if (!strcmp(action, pt_action_names[a])) e->action = a;
        e->expected[a] =
            (float)json_number_value(json_object_get(json_array_get(outlooks, a), "expected"));
    }
    return e->action != PT_ACTIONS;
}

static bool read_scoring(pt_entry *e, json_t *object) {
    json_int_t turn, due, timeframe, bar, first;
    json_t *closes, *rule;
    if (json_unpack(object, "{ss sI sI sI sI sI so so}", "id", &e->follower, "turn", &turn, "due",
                    &due, "timeframe_seconds", &timeframe, "bar", &bar, "first", &first, "closes",
                    &closes, "baseline", &rule) != 0 ||
        (turn | due | timeframe | bar | first) < 0 || timeframe > UINT32_MAX ||
        json_array_size(closes) > sizeof e->closes / sizeof *e->closes)
        return false;
    e->due = (uint64_t)due;
    e->call = (pt_live_call){.turn = (uint64_t)turn,
                             .timeframe_seconds = (uint32_t)timeframe,
                             .bar = (uint64_t)bar,
                             .time = e->bar.time,
                             .close = e->bar.close,
                             .flat = e->bar.high == e->bar.low,
                             .first = (uint64_t)first,
                             .close_count = json_array_size(closes),
                             .closes = e->closes,
                             .forecasts = e->forecasts};
    for (size_t i = 0; i < e->call.close_count; i++)
        if (!((e->closes[i] = json_number_value(json_array_get(closes, i))) > 0)) return false;
    for (size_t k = 0; k < e->forecast_count; k++)
        if (!read_quantiles(e->call.rule[k], json_array_get(rule, k))) return false;
    return true;
}

pt_entry_kind pt_entry_parse(pt_entry *e, char *line, size_t length) {
    blank_inputs(line);
    *e = (pt_entry){.json = json_loadb(line, length, 0, NULL)};
    const char *action;
    if (json_unpack(e->json, "{ss ss ss ss}", "model", &e->model, "model_version", &e->version,
                    "symbol", &e->symbol, "action", &action) != 0)
        return PT_ENTRY_UNREADABLE;
    if (json_is_true(json_object_get(e->json, "trial"))) return PT_ENTRY_TRIAL;
    if (!json_object_get(e->json, "bar")) return PT_ENTRY_OLDER;
    json_t *bar, *account, *outlooks, *forecasts, *scoring = NULL;
    int bars_used, out_of_range;
    if (json_unpack(e->json, "{so so so so s?o sF si sb}", "bar", &bar, "account", &account,
                    "outlooks", &outlooks, "forecasts", &forecasts, "scoring", &scoring, "cost_bp",
                    &e->cost_bp, "bars_used", &bars_used, "out_of_range", &out_of_range) != 0 ||
        bars_used < 1 || strlen(e->symbol) >= PT_LIVE_SYMBOL_BYTES || !read_bar(&e->bar, bar) ||
        !read_account(&e->account, account) || !read_choice(e, action, outlooks) ||
        !read_forecasts(e, forecasts) || (scoring && !read_scoring(e, scoring)))
        return PT_ENTRY_UNREADABLE;
    e->bars_used = (uint32_t)bars_used;
    e->out_of_range = out_of_range;
    return PT_ENTRY_DECISION;
}

void pt_entry_close(pt_entry *e) { json_decref(e->json); }

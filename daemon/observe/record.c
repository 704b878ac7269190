#include "daemon/observe/record.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>
#include <time.h>

#include "base/number.h"
#include "base/times.h"
#include "daemon/base/utf8.h"
#include "daemon/calls/decision.h"

/* Raise it when a record changes its meaning but not its size. */
enum { LAYOUT_VERSION = 1 };

enum { TEXT_STREAM, TEXT_SYMBOL, TEXT_MODEL, TEXT_VERSION, TEXTS };
static const char *const text_keys[TEXTS] = {"stream", "symbol", "model", "model_version"};

struct pt_record {
    struct timespec time;
    pt_account account;
    int64_t bar_time;
    double open, high, low, close, volume, cost_bp;
    pt_choice choice;
    float expected[PT_ACTIONS];
    uint32_t bars_used, forecast_count, quantiles, input_floats;
    bool on_stream : 1, trial : 1; /* One byte, which is 0 or 1 in a spool without trials. */
    /* On a stream, these are as in pt_live_call. */
    uint32_t timeframe_seconds, close_count;
    uint64_t follower, turn, due, first, bar;
    /* Then the forecasts, each action's levels and quantiles, the inputs, the rule's forecasts,
     * and the texts. */
    double closes[];
};

uint64_t pt_record_layout(void) {
    return (uint64_t)LAYOUT_VERSION << 32 | sizeof(pt_record) << 16 | sizeof(pt_forecast);
}

static void find_texts(const char *texts[TEXTS], const pt_call *call) {
    texts[TEXT_STREAM] = call->decision->stream;
    texts[TEXT_SYMBOL] = call->decision->symbol;
    texts[TEXT_MODEL] = call->work.model->name;
    texts[TEXT_VERSION] = pt_model_version(call->work.model->model);
}

static size_t outlook_floats(size_t quantiles) { return 2 * quantiles * PT_ACTIONS; }

size_t pt_record_size(const pt_call *call) {
    const pt_answer *answer = &call->decision->answer;
    size_t size = sizeof(pt_record) + answer->forecast_count * sizeof(pt_forecast) +
                  (outlook_floats(answer->quantiles) + call->work.input_floats) * sizeof(float);
    if (call->following)
        size += call->decision->live.close_count * sizeof(double) +
                answer->forecast_count * sizeof *call->decision->live.rule;
    const char *texts[TEXTS];
    find_texts(texts, call);
    for (int i = 0; i < TEXTS; i++) size += strlen(texts[i]) + 1;
    return size;
}

static void fill_scoring(pt_record *r, const pt_call *call) {
    const pt_live_call *live = &call->decision->live;
    r->on_stream = true;
    r->timeframe_seconds = live->timeframe_seconds;
    r->follower = call->following->id;
    r->turn = live->turn;
    r->due = call->decision->due;
    r->first = live->first;
    r->bar = live->bar;
    r->close_count = (uint32_t)live->close_count;
    memcpy(r->closes, live->closes, r->close_count * sizeof *r->closes);
}

void pt_record_fill(pt_record *r, const pt_call *call) {
    const pt_decision *d = call->decision;
    const pt_answer *answer = &d->answer;
    *r = (pt_record){.account = d->query.account,
                     .bar_time = d->bar.time,
                     .open = d->bar.open,
                     .high = d->bar.high,
                     .low = d->bar.low,
                     .close = d->bar.close,
                     .volume = d->bar.volume,
                     .cost_bp = d->query.cost_bp,
                     .choice = answer->choice,
                     .bars_used = answer->bars_used,
                     .forecast_count = (uint32_t)answer->forecast_count,
                     .quantiles = (uint32_t)answer->quantiles,
                     .input_floats = (uint32_t)call->work.input_floats,
                     .trial = call->trial};
    clock_gettime(CLOCK_REALTIME, &r->time);
    if (call->following) fill_scoring(r, call);
    char *next = mempcpy(r->closes + r->close_count, answer->forecasts,
                         r->forecast_count * sizeof(pt_forecast));
    for (pt_action a = 0; a < PT_ACTIONS; a++) {
        r->expected[a] = answer->outlooks[a].expected;
        next = mempcpy(next, answer->outlooks[a].levels, r->quantiles * sizeof(float));
        next = mempcpy(next, answer->outlooks[a].quantiles, r->quantiles * sizeof(float));
    }
    next = mempcpy(next, call->work.input, r->input_floats * sizeof(float));
    if (r->on_stream) next = mempcpy(next, d->live.rule, r->forecast_count * sizeof *d->live.rule);
    const char *texts[TEXTS];
    find_texts(texts, call);
    for (int i = 0; i < TEXTS; i++) next = stpcpy(next, texts[i]) + 1;
}

static const char *truth(bool value) { return value ? "true" : "false"; }

static bool put_text(FILE *out, const char *key, const char *text) {
    char copy[NAME_MAX + 1];
    snprintf(copy, sizeof copy, "%s", text);
    json_t *string = json_string(pt_utf8_mend(copy));
    fprintf(out, ",\"%s\":", key);
    bool written = json_dumpf(string, out, JSON_ENCODE_ANY) == 0;
    json_decref(string);
    return written;
}

/* Numbers bypass jansson, whose printf would take nine tenths of a line's time. */
static void put_float(FILE *out, float value) {
    char text[PT_NUMBER_BYTES];
    char *end = isfinite(value) ? pt_number_format_float(text, value) : stpcpy(text, "null");
    fwrite_unlocked(text, 1, (size_t)(end - text), out);
}

static void put_list(FILE *out, const float *values, size_t count) {
    fputc('[', out);
    for (size_t i = 0; i < count; i++) {
        if (i) putc_unlocked(',', out);
        put_float(out, values[i]);
    }
    fputc(']', out);
}

static void put_floats(FILE *out, const char *key, const float *values, size_t count) {
    fprintf(out, ",\"%s\":", key);
    put_list(out, values, count);
}

/* A whole value keeps its point, so that readers take it for a real. */
static void put_real(FILE *out, double value) {
    char text[PT_NUMBER_BYTES + 1];
    *pt_number_format(text, value) = '\0';
    fputs(text, out);
    if (!strpbrk(text, ".eE")) fputs(".0", out);
}

static void put_double(FILE *out, char before, const char *key, double value) {
    fprintf(out, "%c\"%s\":", before, key);
    put_real(out, value);
}

static void put_account(FILE *out, const pt_account *a) {
    fputs(",\"account\":", out);
    put_double(out, '{', "balance", a->balance);
    put_double(out, ',', "equity", a->equity);
    put_double(out, ',', "free_margin", a->free_margin);
    put_double(out, ',', "order_lots", a->order_lots);
    put_double(out, ',', "long_lots", a->long_lots);
    put_double(out, ',', "short_lots", a->short_lots);
    put_double(out, ',', "long_profit", a->long_profit);
    put_double(out, ',', "short_profit", a->short_profit);
    fputc('}', out);
}

static void put_bar(FILE *out, const pt_record *r) {
    fprintf(out, ",\"bar\":{\"time\":\"%s\"", pt_time_format(r->bar_time).text);
    put_double(out, ',', "open", r->open);
    put_double(out, ',', "high", r->high);
    put_double(out, ',', "low", r->low);
    put_double(out, ',', "close", r->close);
    put_double(out, ',', "volume", r->volume);
    fputc('}', out);
}

static void put_outlooks(FILE *out, const pt_record *r, const float *values) {
    fputs(",\"outlooks\":[", out);
    for (pt_action a = 0; a < PT_ACTIONS; a++, values += 2 * (size_t)r->quantiles) {
        fprintf(out, "%s{\"action\":\"%s\",\"allowed\":%s,\"expected\":", a ? "," : "",
                pt_action_names[a], truth(r->choice.allowed[a]));
        put_float(out, r->expected[a]);
        put_floats(out, "levels", values, r->quantiles);
        put_floats(out, "quantiles", values + r->quantiles, r->quantiles);
        fputc('}', out);
    }
    fputc(']', out);
}

static void put_forecasts(FILE *out, const pt_record *r, const pt_forecast *forecasts) {
    fputs(",\"forecasts\":[", out);
    for (uint32_t i = 0; i < r->forecast_count; i++) {
        const pt_forecast *f = &forecasts[i];
        fprintf(out, "%s{\"horizon\":%u,\"expected\":", i ? "," : "", f->horizon);
        put_float(out, f->expected);
        put_floats(out, "levels", pt_forecast_levels, PT_FORECAST_LEVELS);
        for (pt_price p = 0; p < PT_PRICES; p++)
            put_floats(out, pt_price_names[p], f->quantiles[p], PT_FORECAST_LEVELS);
        fputc('}', out);
    }
    fputc(']', out);
}

static void put_scoring(FILE *out, const pt_record *r, const float *rule) {
    fprintf(out,
            ",\"scoring\":{\"id\":\"%016" PRIx64 "\",\"turn\":%" PRIu64 ",\"due\":%" PRIu64
            ",\"timeframe_seconds\":%u,\"bar\":%" PRIu64 ",\"first\":%" PRIu64 ",\"closes\":[",
            r->follower, r->turn, r->due, r->timeframe_seconds, r->bar, r->first);
    for (uint32_t i = 0; i < r->close_count; i++) {
        if (i) fputc(',', out);
        put_real(out, r->closes[i]);
    }
    fputs("],\"baseline\":[", out);
    for (size_t k = 0; k < r->forecast_count; k++) {
        if (k) fputc(',', out);
        put_list(out, rule + k * PT_FORECAST_LEVELS, PT_FORECAST_LEVELS);
    }
    fputs("]}", out);
}

bool pt_record_print(FILE *out, const pt_record *r) {
    const pt_forecast *forecasts = (const pt_forecast *)(r->closes + r->close_count);
    const float *outlooks = (const float *)(forecasts + r->forecast_count);
    const float *inputs = outlooks + outlook_floats(r->quantiles);
    const float *rule = inputs + r->input_floats;
    const char *text =
        (const char *)(rule + (r->on_stream ? (size_t)r->forecast_count * PT_FORECAST_LEVELS : 0));
    bool whole = true;
    fprintf(out, "{\"time\":\"%s.%06ldZ\"", pt_time_format(r->time.tv_sec).text,
            r->time.tv_nsec / 1000);
    for (int i = 0; i < TEXTS; i++, text = strchr(text, '\0') + 1)
        whole &= put_text(out, text_keys[i], text);
    fprintf(out, ",\"bar_time\":\"%s\",\"action\":\"%s\",\"out_of_range\":%s,\"bars_used\":%u",
            pt_time_format(r->bar_time).text, pt_action_names[r->choice.action],
            truth(r->choice.out_of_range), r->bars_used);
    if (r->trial) fputs(",\"trial\":true", out);
    put_double(out, ',', "cost_bp", r->cost_bp);
    put_bar(out, r);
    put_account(out, &r->account);
    put_floats(out, "inputs", inputs, r->input_floats);
    put_outlooks(out, r, outlooks);
    put_forecasts(out, r, forecasts);
    if (r->on_stream) put_scoring(out, r, rule);
    fputs("}\n", out);
    return whole && !ferror(out);
}

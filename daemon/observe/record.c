#include "daemon/observe/record.h"

#include <float.h>
#include <math.h>
#include <string.h>
#include <time.h>

#include "base/number.h"
#include "base/times.h"
#include "daemon/base/utf8.h"
#include "daemon/calls/decision.h"

struct pt_record {
    size_t stride, input_floats, reply_size;
    struct timespec time;
    pt_account account;
    float input[]; /* Then the reply's frame, and the model, stream and symbol as strings. */
};

size_t pt_record_size(const pt_call *call) {
    size_t size = sizeof(pt_record) + call->work.input_floats * sizeof(float) + call->reply_size +
                  strlen(call->work.model->name) + strlen(call->decision->stream) +
                  strlen(call->decision->symbol) + 3;
    return size + -size % _Alignof(pt_record);
}

size_t pt_record_stride(const pt_record *r) { return r->stride; }

void pt_record_fill(pt_record *r, const pt_call *call) {
    *r = (pt_record){.stride = pt_record_size(call),
                     .input_floats = call->work.input_floats,
                     .reply_size = call->reply_size,
                     .account = call->decision->query.account};
    clock_gettime(CLOCK_REALTIME, &r->time);
    char *next = mempcpy(r->input, call->work.input, r->input_floats * sizeof(float));
    next = mempcpy(next, call->reply, r->reply_size);
    next = stpcpy(next, call->work.model->name) + 1;
    next = stpcpy(next, call->decision->stream) + 1;
    stpcpy(next, call->decision->symbol);
}

static const char *action_name(Pareto__V1__Action action) {
    return pt_action_names[action - PARETO__V1__ACTION__ACTION_BUY];
}

static json_t *account(const pt_account *a) {
    return json_pack("{sf sf sf sf sf sf sf sf}", "balance", a->balance, "equity", a->equity,
                     "free_margin", a->free_margin, "order_lots", a->order_lots, "long_lots",
                     a->long_lots, "short_lots", a->short_lots, "long_profit", a->long_profit,
                     "short_profit", a->short_profit);
}

static json_t *describe(const pt_record *r, char *model, const Pareto__V1__Decision *d) {
    char *stream = strchr(model, '\0') + 1, *symbol = strchr(stream, '\0') + 1;
    // clang-format off
    return json_pack("{so ss ss ss ss ss ss sb so}",
        "time", json_sprintf("%s.%06ldZ", pt_time_format(r->time.tv_sec).text, r->time.tv_nsec / 1000),
        "stream", pt_utf8_mend(stream),
        "symbol", pt_utf8_mend(symbol),
        "model", model,
        "model_version", d->model_version,
        "bar_time", pt_time_format(d->bar_time).text,
        "action", action_name(d->action),
        "out_of_range", d->out_of_range,
        "account", account(&r->account));
    // clang-format on
}

/* A line's hundreds of floats bypass jansson, whose printf would take nine tenths of the time. */
static void put_float(FILE *out, float value) {
    char text[PT_NUMBER_BYTES];
    char *end = isfinite(value) ? pt_number_format_float(text, value) : stpcpy(text, "null");
    fwrite_unlocked(text, 1, (size_t)(end - text), out);
}

static void put_floats(FILE *out, const char *key, const float *values, size_t count) {
    fprintf(out, ",\"%s\":[", key);
    for (size_t i = 0; i < count; i++) {
        if (i) putc_unlocked(',', out);
        put_float(out, values[i]);
    }
    fputc(']', out);
}

static void put_outlook(FILE *out, const Pareto__V1__Outlook *o) {
    fprintf(out, "{\"action\":\"%s\",\"allowed\":%s,\"expected\":", action_name(o->action),
            o->allowed ? "true" : "false");
    put_float(out, o->expected);
    put_floats(out, "levels", o->levels, o->n_levels);
    put_floats(out, "quantiles", o->quantiles, o->n_quantiles);
    fputc('}', out);
}

static char *format(const pt_record *r, char *labels, const Pareto__V1__Decision *d) {
    char *line = NULL;
    size_t size;
    FILE *out = open_memstream(&line, &size);
    if (!out) return NULL;
    fputc('{', out);
    json_t *head = describe(r, labels, d);
    bool failed = json_dumpf(head, out, JSON_COMPACT | JSON_EMBED | JSON_REAL_PRECISION(DBL_DIG));
    json_decref(head);
    put_floats(out, "inputs", r->input, r->input_floats);
    fputs(",\"outlooks\":[", out);
    for (size_t i = 0; i < d->n_outlooks; i++) {
        if (i) fputc(',', out);
        put_outlook(out, d->outlooks[i]);
    }
    fputs("]}", out);
    failed |= ferror(out);
    if (fclose(out) == 0 && !failed) return line;
    free(line);
    return NULL;
}

char *pt_record_format(pt_record *r, pt_arena *arena) {
    uint8_t *frame = (uint8_t *)(r->input + r->input_floats);
    pt_error err;
    const Pareto__V1__Response *response =
        pt_frame_unpack(&pareto__v1__response__descriptor, frame + PT_FRAME_HEADER,
                        r->reply_size - PT_FRAME_HEADER, arena, &err);
    char *line = response ? format(r, (char *)frame + r->reply_size, response->decision) : NULL;
    pt_arena_reset(arena);
    return line;
}

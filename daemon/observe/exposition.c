#include "daemon/observe/exposition.h"

#include <ctype.h>
#include <string.h>

static const char *const call_names[PT_CALL_KINDS] = {"other", "hello", "decide", "infer",
                                                      "list_models"};

static void announce(FILE *out, const char *name, const char *help) {
    const char *suffix = strrchr(name, '_');
    bool counter = suffix && !strcmp(suffix, "_total");
    fprintf(out, "# HELP pareto_%s %s\n# TYPE pareto_%s %s\n", name, help, name,
            counter ? "counter" : "gauge");
}

/* labels holds a key and its value in turn, then NULL. */
static void sample(FILE *out, const char *name, const char *const *labels, double value) {
    fprintf(out, "pareto_%s", name);
    for (const char *const *label = labels; *label; label += 2) {
        fprintf(out, "%c%s=\"", label == labels ? '{' : ',', label[0]);
        for (const char *p = label[1]; *p; p++) {
            if (strchr("\\\"\n", *p)) fputc('\\', out);
            fputc(*p == '\n' ? 'n' : *p, out);
        }
        fputs(label[2] ? "\"" : "\"}", out);
    }
    fprintf(out, " %.15g\n", value);
}

#define LABELS(...) ((const char *const[]){__VA_ARGS__, NULL})

static void single(FILE *out, const char *name, const char *help, uint64_t value) {
    announce(out, name, help);
    sample(out, name, LABELS(NULL), (double)value);
}

/* `call` is its one label, or NULL. Values are multiplied by unit. */
static void histogram(FILE *out, const char *name, const char *call, const pt_histogram *h,
                      uint64_t first_bound, double unit) {
    const char *key = call ? "call" : NULL;
    char series[64], bound[32];
    uint64_t count = 0;
    snprintf(series, sizeof series, "%s_bucket", name);
    for (int i = 0; i < PT_HISTOGRAM_BUCKETS; i++) {
        snprintf(bound, sizeof bound, "%.9g", (double)(first_bound << i) * unit);
        count += h->buckets[i];
        sample(out, series, LABELS("le", i == PT_HISTOGRAM_BUCKETS - 1 ? "+Inf" : bound, key, call),
               (double)count);
    }
    snprintf(series, sizeof series, "%s_sum", name);
    sample(out, series, LABELS(key, call), (double)h->sum * unit);
    snprintf(series, sizeof series, "%s_count", name);
    sample(out, series, LABELS(key, call), (double)count);
}

static void write_requests(FILE *out, const pt_metrics *m) {
    announce(out, "requests_total", "Requests answered, errors included.");
    for (int kind = 0; kind < PT_CALL_KINDS; kind++) {
        uint64_t count = 0;
        for (int i = 0; i < PT_HISTOGRAM_BUCKETS; i++) count += m->latency_ns[kind].buckets[i];
        sample(out, "requests_total", LABELS("call", call_names[kind]), (double)count);
    }
    announce(out, "errors_total", "Error replies.");
    for (int code = 1; code < PT_ERROR_CODES; code++) {
        char name[32];
        const ProtobufCEnumValue *value =
            protobuf_c_enum_descriptor_get_value(&pareto__v1__error__code__descriptor, code);
        snprintf(name, sizeof name, "%s", value->name + strlen("CODE_"));
        for (char *p = name; *p; p++) *p = (char)tolower((unsigned char)*p);
        sample(out, "errors_total", LABELS("code", name), (double)m->errors[code]);
    }

    fputs("# HELP pareto_request_seconds From a request's arrival until its reply is ready.\n"
          "# TYPE pareto_request_seconds histogram\n",
          out);
    for (int kind = PT_CALL_DECIDE; kind <= PT_CALL_INFER; kind++)
        histogram(out, "request_seconds", call_names[kind], &m->latency_ns[kind],
                  PT_FIRST_LATENCY_BUCKET_NS, 1e-9);
    fputs("# HELP pareto_batch_rows Rows computed together.\n# TYPE pareto_batch_rows histogram\n",
          out);
    histogram(out, "batch_rows", NULL, &m->batch_rows, 1, 1);
}

typedef struct {
    const char *name;
    pt_live_model live;
} trading_model;

/* A horizon that has no score yet is at zero, so that rate() sees its first. */
static void read_trading_model(trading_model *m, pt_live *live, const pt_served *served) {
    m->name = served->name;
    pt_live_read_model(live, served, &m->live);
    const pt_features *features = served->forecaster.features;
    for (size_t i = 0; i < features->horizon_count; i++)
        pt_live_score_at(m->live.scores, &m->live.horizon_count, features->horizons[i]);
}

static void write_decisions(FILE *out, const trading_model *first, const trading_model *end) {
    announce(out, "decisions_total", "Decisions sent.");
    for (const trading_model *m = first; m < end; m++)
        for (int a = 0; a < PT_ACTIONS; a++)
            sample(out, "decisions_total", LABELS("model", m->name, "action", pt_action_names[a]),
                   (double)m->live.decisions[a]);
    announce(out, "out_of_range_total", "Decisions on a market unlike the training data.");
    for (const trading_model *m = first; m < end; m++)
        sample(out, "out_of_range_total", LABELS("model", m->name), (double)m->live.out_of_range);
    announce(out, "forecast_drift", "Markets on which the forecasts have gone wrong.");
    for (const trading_model *m = first; m < end; m++)
        sample(out, "forecast_drift", LABELS("model", m->name), (double)m->live.drift_count);
}

enum { SCORED, BELOW, LOSS, RULE_LOSS, SCORE_METRICS };

static void write_score(FILE *out, int metric, const char *name, const char *model,
                        const pt_live_score *score) {
    char horizon[16], level[16];
    snprintf(horizon, sizeof horizon, "%u", score->horizon);
    const double values[] = {[SCORED] = (double)score->scored,
                             [LOSS] = score->loss_bp,
                             [RULE_LOSS] = score->rule_loss_bp};
    if (metric != BELOW)
        sample(out, name, LABELS("model", model, "horizon", horizon), values[metric]);
    for (size_t i = 0; metric == BELOW && i < PT_FORECAST_LEVELS; i++) {
        snprintf(level, sizeof level, "%g", pt_forecast_levels[i]);
        sample(out, name, LABELS("model", model, "horizon", horizon, "level", level),
               (double)pt_live_below(score, i));
    }
}

static void write_scores(FILE *out, const trading_model *first, const trading_model *end) {
    static const char *const metrics[SCORE_METRICS][2] = {
        {"forecasts_scored_total", "Forecasts of the close that have met their outcome."},
        {"forecasts_below_total", "Outcomes at or below the quantile."},
        {"forecast_loss_bp_total", "The forecasts' pinball loss."},
        {"baseline_loss_bp_total", "The built-in volatility rule's, on the same bars."}};
    for (int metric = 0; metric < SCORE_METRICS; metric++) {
        announce(out, metrics[metric][0], metrics[metric][1]);
        for (const trading_model *m = first; m < end; m++)
            for (size_t k = 0; k < m->live.horizon_count; k++)
                write_score(out, metric, metrics[metric][0], m->name, &m->live.scores[k]);
    }
}

static void write_trading(FILE *out, pt_live *live, const pt_listing *list, size_t count) {
    trading_model *first = malloc((count + 1) * sizeof *first), *end = first;
    if (!first) return;
    for (size_t i = 0; i < count; i++)
        if (list[i].served && list[i].served->market)
            read_trading_model(end++, live, list[i].served);
    write_decisions(out, first, end);
    write_scores(out, first, end);
    free(first);
}

static void write_models(FILE *out, pt_service *service) {
    size_t count;
    pt_listing *list = pt_registry_list(service->registry, &count);
    announce(out, "model_info", "The version in service.");
    for (size_t i = 0; i < count; i++)
        if (list[i].served)
            sample(
                out, "model_info",
                LABELS("model", list[i].name, "version", pt_model_version(list[i].served->model)),
                1);
    announce(out, "model_load_error", "1 if the file on disk is not what is served.");
    for (size_t i = 0; i < count; i++)
        sample(out, "model_load_error", LABELS("model", list[i].name), list[i].fault.code != PT_OK);
    write_trading(out, service->live, list, count);
    pt_registry_free_list(list, count);
    const pt_metrics *m = &service->metrics;
    single(out, "model_loads_total", "Model versions put into service.", m->loads);
    single(out, "model_load_failures_total", "Model files refused.", m->load_failures);
}

static void write_daemon(FILE *out, pt_service *service) {
    const pt_metrics *m = &service->metrics;
    const pt_device_info *device = pt_engine_describe(&service->engine);
    announce(out, "info", "The daemon's version, and where models run.");
    sample(out, "info",
           LABELS("version", PT_VERSION, "backend", device->backend, "device", device->name), 1);
    single(out, "ready", "1 if /readyz succeeds.", !pt_service_why_unready(service));
    single(out, "device_faults_total", "Devices that failed or hung.", m->device_faults);
    single(out, "connections", "Clients connected.", m->connections);
    single(out, "accept_failures_total", "Pauses in accepting, as for want of descriptors.",
           m->accept_failures);
    single(out, "queue_requests", "Requests waiting for a worker, or running on one.", m->queue);
    single(out, "stream_bytes", "Memory of all streams.", service->stream_memory.used);
    single(out, "large_request_bytes", "Memory of large requests and their replies.",
           service->large_memory.used);
    single(out, "settings_reloads_total", "SIGHUPs that took effect.", m->reloads);
    single(out, "settings_reload_failures_total", "SIGHUPs that left the old settings in force.",
           m->reload_failures);
    single(out, "journal_written_total", "Decisions written to the journal.", m->journal_written);
    single(out, "journal_waiting", "Decisions in the spool, yet to be written.",
           m->journal_waiting);
    single(out, "journal_lost_total", "Decisions that the journal missed.", m->journal_lost);
}

void pt_exposition_write(FILE *out, pt_service *service) {
    write_daemon(out, service);
    write_requests(out, &service->metrics);
    write_models(out, service);
}

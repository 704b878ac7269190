/* daemon/base/metrics.h: what the daemon counts. Any thread may count or read; zero to start. */
#pragma once

#include <stdatomic.h>

#include "proto/pareto.pb-c.h"

typedef enum {
    PT_CALL_OTHER, /* A request that could not be read, or a refused connection. */
    PT_CALL_HELLO,
    PT_CALL_DECIDE,
    PT_CALL_INFER,
    PT_CALL_LIST_MODELS,
    PT_CALL_KINDS
} pt_call_kind;

enum {
    PT_ERROR_CODES = PARETO__V1__ERROR__CODE__CODE_UNAVAILABLE + 1,
    PT_HISTOGRAM_BUCKETS = 20,
    PT_FIRST_LATENCY_BUCKET_NS = 16000,
};

typedef _Atomic uint64_t pt_metric;

/* Each bucket reaches twice as far as the one before; the last has no end. */
typedef struct {
    pt_metric buckets[PT_HISTOGRAM_BUCKETS], sum;
} pt_histogram;

typedef struct {
    pt_histogram latency_ns[PT_CALL_KINDS], batch_rows;
    pt_metric errors[PT_ERROR_CODES];
    pt_metric loads, load_failures, reloads, reload_failures, device_faults, accept_failures;
    pt_metric journal_written, journal_waiting, journal_lost;
    pt_metric connections, queue;
} pt_metrics;

static inline void pt_count(pt_metric *counter) { ++*counter; }

static inline void pt_gauge(pt_metric *gauge, uint64_t value) {
    atomic_store_explicit(gauge, value, memory_order_relaxed);
}

static inline void pt_histogram_add(pt_histogram *h, uint64_t first_bound, uint64_t value) {
    int bucket = 0;
    while (bucket < PT_HISTOGRAM_BUCKETS - 1 && value > first_bound << bucket) bucket++;
    pt_count(&h->buckets[bucket]);
    h->sum += value;
}

static inline void pt_metrics_batch(pt_metrics *m, size_t rows) {
    pt_histogram_add(&m->batch_rows, 1, rows);
}

static inline void pt_metrics_reply(pt_metrics *m, pt_call_kind kind, Pareto__V1__Error__Code error,
                                    uint64_t latency_ns) {
    pt_histogram_add(&m->latency_ns[kind], PT_FIRST_LATENCY_BUCKET_NS, latency_ns);
    if (error) pt_count(&m->errors[error]);
}

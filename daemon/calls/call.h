/* daemon/calls/call.h: one request, from its arrival until its reply is sent.
 *
 * Preparing a call gives it either a reply or work, and running the work gives it a reply. One
 * thread at a time has a call, except for the fields marked as the loop's. */
#pragma once

#include <sys/queue.h>

#include "daemon/base/budget.h"
#include "daemon/base/metrics.h"
#include "daemon/calls/following.h"
#include "daemon/models/served.h"
#include "proto/frame.h"

#define PT_CODE(name) PARETO__V1__ERROR__CODE__CODE_##name
typedef Pareto__V1__Error__Code pt_call_code;

enum {
    /* Work with at most this many floats in, and as many out, can share a batch. */
    PT_CALL_BATCHED_FLOATS = 1 << 16,
    /* The most that a reply holds besides its floats, or an error besides its message. */
    PT_CALL_REPLY_OVERHEAD = 256,
};

typedef struct pt_call pt_call;
typedef struct pt_decision pt_decision;
typedef TAILQ_HEAD(pt_call_list, pt_call) pt_call_list;

typedef struct {
    pt_served *model; /* Acquired until the call is recycled. */
    size_t rows, input_floats, output_floats;
    size_t reply_bytes; /* The most that its reply holds besides PT_CALL_REPLY_OVERHEAD. */
    double cost;        /* Multiply-adds. */
    int device;         /* The dispatcher's choice. */
    bool pinned;        /* The input and the output are in a borrowed block. */
    float *input;
    uint32_t *lengths; /* One for each row of a token model. */
    float *output;     /* NULL if the work can share a batch, whose runner has the room. */
    /* Packs the reply. */
    void (*finish)(pt_call *call, const float *output);
} pt_work;

struct pt_call {
    TAILQ_ENTRY(pt_call) link; /* In whichever queue holds it. */
    bool queued;               /* For the workers, under their lock. */
    uint64_t id, arrived_ns, deadline_ns;
    pt_call_kind kind;
    bool trial; /* Its bars are made up. */
    pt_work work;
    pt_decision *decision;   /* Of a Decide; whole once its reply is a success. */
    pt_following *following; /* Of a Decide on a stream; in use until the call is recycled. */
    uint64_t turn;           /* Among that one's calls. */
    bool followed;           /* Its follower has taken it in. */

    pt_call_code error; /* Unspecified for a success. */
    uint8_t *reply;     /* A whole frame, once reply_size is not 0. */
    size_t reply_size;

    /* The loop's. */
    TAILQ_ENTRY(pt_call) flight;
    void *owner;    /* NULL once nobody waits for the reply. */
    size_t charged; /* To the owner. */

    /* Holds the work's arrays and the reply, and outlives the call's recycling. */
    uint8_t *memory;
    size_t capacity;
    pt_budget *large_memory;
};

/* Recycled calls, so that a steady load allocates nothing. One thread uses it. */
typedef struct {
    pt_budget *large_memory;
    pt_call_list idle;
    size_t idle_bytes;
    /* If set, frees memory that is too large to unmap without a noticeable pause. */
    void (*discard)(void *context, void *memory);
    void *context;
} pt_call_pool;

void pt_call_pool_init(pt_call_pool *pool, pt_budget *large_memory);
void pt_call_pool_free(pt_call_pool *pool);
/* Returns a call without a deadline that has room for any error, or NULL without memory. */
pt_call *pt_call_new(pt_call_pool *pool, uint64_t arrived_ns);
void pt_call_recycle(pt_call_pool *pool, pt_call *call);

/* Lays out the arrays of the work whose model and sizes are set, and room for its reply. Returns
 * `extra` more bytes, aligned for any type, or NULL with err set. */
void *pt_call_reserve(pt_call *call, size_t extra, pt_error *err);
/* Packs a response, with the call's id, as the reply. */
void pt_call_reply(pt_call *call, Pareto__V1__Response *response);
/* These make the reply an error. */
void pt_call_refuse(pt_call *call, pt_call_code code, const char *message);
void pt_call_fail(pt_call *call, const pt_error *err);
void pt_call_expire(pt_call *call);

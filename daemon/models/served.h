/* daemon/models/served.h: one version of a model, warm on the engine's devices. Its weights never
 * change, so a request that holds it is answered by that version alone, whatever is reloaded
 * meanwhile. */
#pragma once

#include <limits.h>

#include "core/forecast/forecaster.h"
#include "daemon/models/engine.h"
#include "kernels/net.h"

typedef struct pt_served {
    char name[NAME_MAX + 1];
    pt_model *model;
    /* The registry gives it a higher one than any before, whenever it goes into service. */
    _Atomic uint64_t generation;
    const pt_market *market;  /* NULL unless it is a trading model. */
    pt_forecaster forecaster; /* Likewise. */
    double row_cost;          /* Multiply-adds; for a token model, those of one token. */
    pt_pinned *pinned;        /* The engine's. */
    /* With a standby, the first is NULL until that device has loaded the model. */
    pt_net *_Atomic nets[PT_DEVICES];
    atomic_bool pending;   /* That has not been tried yet. */
    uint64_t next_load_ns; /* When to try that again; UINT64_MAX for never. */
    unsigned failed_loads;
    atomic_size_t
        failed_rows; /* Of a batch that the device failed on, until that is looked into. */
    bool awaited;    /* The event loop has asked for its load. */
    struct pt_served *next_awaited;
    atomic_size_t users;
    struct pt_served *next_retired;
} pt_served;

/* A route beside the devices: the call waits for the model's first load on the first choice. */
enum { PT_PENDING = PT_DEVICES };

/* Takes over a model, even when it fails, and builds its net on the device of last resort. Returns
 * NULL with err set. */
pt_served *pt_served_new(const pt_engine *engine, const char *name, pt_model *model, pt_error *err);
/* Loads it on the first choice of an engine with a standby, logs the outcome, and after a failure
 * sets next_load_ns. One thread at a time. */
void pt_served_load_first(pt_served *served, const pt_engine *engine);
/* Takes it off an idle first choice, as if its load had failed. From the same thread. */
void pt_served_unload_first(pt_served *served, const pt_engine *engine, const pt_error *why);
/* The device for a call of this cost, or PT_PENDING. Only a fault changes that: the load on the
 * daemon never does, so that an answer has the same bits at any time and on every replica. */
int pt_served_route(const pt_served *served, const pt_engine *engine, double cost);
/* False while it has a net on a device that is out of service. */
bool pt_served_can_free(const pt_served *served, const pt_engine *engine);
/* Ends one use, from any thread. The registry frees what has been replaced and has no users. */
static inline void pt_served_release(pt_served *served) { served->users--; }
/* Accepts NULL. */
void pt_served_free(pt_served *served, const pt_engine *engine);

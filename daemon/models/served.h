/* daemon/models/served.h: one version of a model, warm on the engine's devices. It never changes,
 * so a request that holds it is answered by that version alone, whatever is reloaded meanwhile. */
#pragma once

#include <limits.h>

#include "core/forecast/forecaster.h"
#include "daemon/models/engine.h"
#include "kernels/net.h"

typedef struct pt_served {
    char name[NAME_MAX + 1];
    pt_model *model;
    const pt_market *market;  /* NULL unless it is a trading model. */
    pt_forecaster forecaster; /* Likewise. */
    double row_cost;          /* Multiply-adds; for a token model, those of one token. */
    /* The first is NULL if that device failed before or while the model loaded. */
    pt_net *nets[PT_DEVICES];
    atomic_size_t users;
    struct pt_served *next_retired;
} pt_served;

/* Takes over a model, even when it fails, and builds its nets. Returns NULL with err set. */
pt_served *pt_served_new(const pt_engine *engine, const char *name, pt_model *model, pt_error *err);
/* Ends one use, from any thread. The registry frees what has been replaced and has no users. */
static inline void pt_served_release(pt_served *served) { served->users--; }
/* Accepts NULL. */
void pt_served_free(pt_served *served, const pt_engine *engine);

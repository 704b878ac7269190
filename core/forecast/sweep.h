/* core/forecast/sweep.h: a model's forecasts on a range of bars, a block at a time. It runs on the
 * CPU, in memory that does not grow with the range. Any number of threads gives the bits that a
 * stream of the same bars gives. */
#pragma once

#include <signal.h>

#include "core/forecast/forecast.h"
#include "core/model/model.h"

enum { PT_SWEEP_MODELS = 2 };

/* It is lent for the length of a call. */
typedef struct {
    size_t first, end;                             /* Its bars. */
    const pt_forecast *forecasts[PT_SWEEP_MODELS]; /* Each model's, as [bar][its horizons]. */
    char *scratch;                                 /* For `prepare` to leave something in, */
    size_t scratch_used;                           /* of this many bytes. */
} pt_sweep_block;

typedef struct {
    const pt_model *models[PT_SWEEP_MODELS]; /* That make forecasts; the second may be NULL. */
    const pt_bar *bars;                      /* Checked; those before `first` are history. */
    size_t first, end;
    unsigned threads;                         /* 0 for one on each core. */
    const volatile sig_atomic_t *interrupted; /* If given and set, the sweep fails promptly. */

    /* Optional: work on a block that needs no order, and runs on several threads at once. */
    void (*prepare)(const void *context, pt_sweep_block *block);
    size_t scratch_per_bar;
    /* Gets each block in order, on one thread at a time. A failure ends the sweep. */
    pt_code (*take)(void *context, const pt_sweep_block *block, pt_error *err);
    void *context;
} pt_sweep;

pt_code pt_sweep_run(const pt_sweep *sweep, pt_error *err);

/* How many horizons a model forecasts: 0 for one that makes no forecasts. */
static inline size_t pt_model_horizon_count(const pt_model *model) {
    return pt_model_features(model) ? pt_model_features(model)->horizon_count : 0;
}

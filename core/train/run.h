/* core/train/run.h: what any training run is given. */
#pragma once

#include <signal.h>

#include "base/progress.h"
#include "core/forecast/forecaster.h"
#include "core/train/preset.h"

/* All of it is borrowed. */
typedef struct {
    const pt_preset *preset;
    const pt_model *resumed; /* The model to continue from, or NULL. */
    uint64_t seed;
    unsigned threads;
    pt_device *device;
    void (*progress)(void *context, const pt_progress *progress); /* May be NULL. */
    void *context;
    const volatile sig_atomic_t *interrupted; /* Once it is set, the run winds up. May be NULL. */
} pt_run;

static inline bool pt_run_interrupted(const pt_run *run) {
    return run->interrupted && *run->interrupted;
}

/* As pt_forecaster_open, on the run's device and under its interruption. */
pt_code pt_run_forecaster(const pt_run *run, pt_forecaster *f, const pt_model *model, pt_head head,
                          pt_error *err);
/* A key of the resumed model's training record, or NULL. */
const json_t *pt_run_recorded(const pt_run *run, const char *key);
/* Gives the model `record` as its training record, with the run's seed, its settings and whether it
 * was interrupted. It takes over the reference, and NULL counts as a failed allocation. */
pt_code pt_run_record(const pt_run *run, pt_model *model, json_t *record, pt_error *err);

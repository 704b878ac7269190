/* core/train/run.h: what any training run is given, and how its result reaches the disk. */
#pragma once

#include <signal.h>
#include <stdio.h>

#include "core/model/model.h"
#include "core/train/preset.h"
#include "kernels/device.h"

/* All of it is borrowed. */
typedef struct {
    const pt_preset *preset;
    const pt_model *resumed; /* The model to continue from, or NULL. */
    const char *out;
    uint64_t seed;
    unsigned threads;
    pt_device *device;
    FILE *log;                                /* For progress; NULL for none. */
    const volatile sig_atomic_t *interrupted; /* Once it is set, the run winds up. */
} pt_run;

/* Returns a model that the caller owns, or NULL with err set: a copy of the resumed one, or else
 * the preset's layers with random weights. `frame` holds the architecture's other keys. */
pt_model *pt_run_model(const pt_run *run, const json_t *frame, pt_error *err);
/* Whether there is a file at the output already. */
bool pt_run_replaces(const pt_run *run);
/* Adds the seed, the settings and whether the run was interrupted to `record`, and saves the model
 * with it as NAME.safetensors, keeping the file that it replaces as NAME.previous. With an
 * objection, such as "the model lost money", or after an interruption, it writes NAME.candidate
 * instead and fails, saying so. A failure leaves every earlier file whole. */
pt_code pt_run_publish(const pt_run *run, pt_model *model, json_t *record, const char *objection,
                       pt_error *err);

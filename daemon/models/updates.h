/* daemon/models/updates.h: takes model files that have changed through their loads and into the
 * registry, with the last good copy standing in for one that fails. One thread at a time may use
 * it. */
#pragma once

#include <sys/queue.h>
#include <sys/stat.h>

#include "daemon/base/metrics.h"
#include "daemon/models/copies.h"
#include "daemon/models/registry.h"

/* What is known about one NAME.safetensors. */
typedef struct pt_model_file {
    TAILQ_ENTRY(pt_model_file) link;
    /* The scanner's. */
    struct stat seen;  /* As of the last change; zero before the first, and while it is missing. */
    pt_folder_id home; /* The folder in which it was last found. */

    bool wanted; /* It waits for a load to start. */
    bool serving, copy_tried;
    unsigned loads; /* That are running. */
    /* Loads and faults are numbered as they begin, and an older never overrules a newer. */
    unsigned served_number, fault_number;
    pt_error fault;
    unsigned retries;  /* Since it changed. */
    uint64_t retry_ns; /* When its fault may have passed; 0 for never. */
    char name[];
} pt_model_file;

typedef struct {
    /* Set these, initialise the two lists, and leave the rest zero. */
    const pt_engine *engine;
    pt_registry *registry;
    pt_metrics *metrics;
    char folder[PATH_MAX];
    pt_copies copies;
    int progress_fd; /* An eventfd, raised whenever pt_updates_advance has something to do. */

    TAILQ_HEAD(, pt_model_file) files;
    TAILQ_HEAD(, pt_update) running;
    unsigned last_number;
} pt_updates;

typedef enum { PT_NOTHING_LOADS, PT_SLOW_MODELS_LOAD, PT_QUICK_MODELS_LOAD } pt_activity;

/* Serves what has loaded, and starts the loads that are wanted. Returns what is left. */
pt_activity pt_updates_advance(pt_updates *updates);
/* Records why a file cannot even be tried. */
void pt_updates_fail(pt_updates *updates, pt_model_file *file, const pt_error *fault);
/* Unloads a model and frees its entry. */
void pt_updates_remove(pt_updates *updates, pt_model_file *file);
/* Frees the loads and the entries, or returns false if a load is still running. */
bool pt_updates_stop(pt_updates *updates);

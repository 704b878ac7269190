/* daemon/models/registry.h: which version is served under each name. One thread, the loader,
 * changes it; any thread may read it. */
#pragma once

#include "daemon/models/served.h"

typedef struct pt_registry pt_registry;

typedef struct {
    char name[NAME_MAX + 1];
    pt_served *served; /* NULL if no version has loaded. */
    pt_error fault;    /* Why the file on disk is not what is served; PT_OK if it is, or loads. */
} pt_listing;

/* Returns NULL without memory. */
pt_registry *pt_registry_new(const pt_engine *engine);
/* Call it when no model has a user; accepts NULL. */
void pt_registry_free(pt_registry *registry);

/* Returns the model for pt_served_release, or NULL with why there is none in err: PT_ERR_IO if it
 * is still loading. */
pt_served *pt_registry_acquire(pt_registry *registry, const char *name, pt_error *err);
/* A copy of every entry, by name and with `base` last, each with its model acquired; NULL without
 * memory. */
pt_listing *pt_registry_list(pt_registry *registry, size_t *count);
void pt_registry_free_list(pt_listing *list, size_t count);
/* Whether a model from a file can answer, or the built-in one if there are no files. */
bool pt_registry_is_ready(pt_registry *registry);

/* The rest are the loader's. */

/* Takes over the built-in model, which answers as `base` whenever no file does. Call it once. */
void pt_registry_set_built_in(pt_registry *registry, pt_served *served);
/* Says whether there are model files, whether or not they have an entry yet. */
void pt_registry_expect_files(pt_registry *registry, bool any);
/* Records a name's fault, and takes over `served` unless that is NULL, which keeps the version in
 * service. Without memory it frees `served` and returns false. */
bool pt_registry_put(pt_registry *registry, const char *name, pt_served *served,
                     const pt_error *fault);
void pt_registry_remove(pt_registry *registry, const char *name);
/* Frees the replaced versions that no request uses any more. */
void pt_registry_sweep(pt_registry *registry);

#include "daemon/models/registry.h"

#include <pthread.h>
#include <string.h>

#include "core/model/base.h"
#include "daemon/base/utf8.h"

struct pt_registry {
    const pt_engine *engine;
    pthread_mutex_t lock; /* Over the entries; never held during a load or a free. */
    pt_listing *entries;  /* In the order of compare_names. */
    size_t count;
    uint64_t generations;
    pt_served *built_in;
    atomic_bool expects_files;
    pt_served *retired; /* The loader's alone. */
};

pt_registry *pt_registry_new(const pt_engine *engine) {
    pt_registry *r = malloc(sizeof *r);
    if (r) *r = (pt_registry){.engine = engine, .lock = PTHREAD_MUTEX_INITIALIZER};
    return r;
}

void pt_registry_free(pt_registry *r) {
    if (!r) return;
    for (size_t i = 0; i < r->count; i++) pt_served_free(r->entries[i].served, r->engine);
    pt_served_free(r->built_in, r->engine);
    pt_registry_sweep(r);
    free(r->entries);
    free(r);
}

static bool is_base(const char *name) { return !strcmp(name, PT_BASE_MODEL_NAME); }

static int compare_names(const char *a, const char *b) {
    return is_base(a) != is_base(b) ? is_base(a) - is_base(b) : strcmp(a, b);
}

static int by_name(const void *name, const void *entry) {
    return compare_names(name, ((const pt_listing *)entry)->name);
}

static pt_listing *find(const pt_registry *r, const char *name) {
    return r->count ? bsearch(name, r->entries, r->count, sizeof *r->entries, by_name) : NULL;
}

pt_served *pt_registry_acquire(pt_registry *r, const char *name, pt_error *err) {
    pthread_mutex_lock(&r->lock);
    const pt_listing *entry = find(r, name);
    pt_served *served = entry ? entry->served : NULL;
    if (!served && is_base(name)) served = r->built_in;
    if (served)
        served->users++;
    else if (entry && entry->fault.code == PT_OK)
        pt_fail(err, PT_ERR_IO, "\"%s\" is still loading", name);
    else if (entry)
        pt_fail(err, PT_ERR_INVALID, "\"%s\" has not loaded: %s", name, entry->fault.message);
    else
        pt_fail(err, PT_ERR_INVALID, "there is no model named \"%.*s\"", NAME_MAX, name);
    pthread_mutex_unlock(&r->lock);
    return served;
}

pt_listing *pt_registry_list(pt_registry *r, size_t *count) {
    pthread_mutex_lock(&r->lock);
    pt_listing *list = malloc((r->count + 1) * sizeof *list);
    *count = list ? r->count : 0;
    for (size_t i = 0; i < *count; i++) list[i] = r->entries[i];
    if (list && r->built_in) {
        if (!find(r, PT_BASE_MODEL_NAME))
            list[(*count)++] = (pt_listing){.name = PT_BASE_MODEL_NAME};
        if (!list[*count - 1].served) list[*count - 1].served = r->built_in;
    }
    for (size_t i = 0; i < *count; i++)
        if (list[i].served) list[i].served->users++;
    pthread_mutex_unlock(&r->lock);
    return list;
}

void pt_registry_free_list(pt_listing *list, size_t count) {
    for (size_t i = 0; i < count; i++)
        if (list[i].served) pt_served_release(list[i].served);
    free(list);
}

bool pt_registry_is_ready(pt_registry *r) {
    pthread_mutex_lock(&r->lock);
    bool ready = r->built_in && !r->expects_files;
    for (size_t i = 0; i < r->count && !ready; i++) ready = r->entries[i].served != NULL;
    pthread_mutex_unlock(&r->lock);
    return ready;
}

void pt_registry_set_built_in(pt_registry *r, pt_served *served) {
    pthread_mutex_lock(&r->lock);
    r->built_in = served;
    pthread_mutex_unlock(&r->lock);
}

void pt_registry_expect_files(pt_registry *r, bool any) { r->expects_files = any; }

static void retire(pt_registry *r, pt_served *served) {
    if (!served) return;
    served->next_retired = r->retired;
    r->retired = served;
}

static pt_listing *insert(pt_registry *r, const char *name) {
    pt_listing *grown = realloc(r->entries, (r->count + 1) * sizeof *grown);
    if (!grown) return NULL;
    r->entries = grown;
    size_t at = r->count++;
    for (; at > 0 && compare_names(grown[at - 1].name, name) > 0; at--) grown[at] = grown[at - 1];
    grown[at] = (pt_listing){0};
    snprintf(grown[at].name, sizeof grown[at].name, "%s", name);
    return &grown[at];
}

bool pt_registry_put(pt_registry *r, const char *name, pt_served *served, const pt_error *fault) {
    pt_error mended = *fault;
    pt_utf8_mend(mended.message);
    pthread_mutex_lock(&r->lock);
    pt_listing *entry = find(r, name);
    if (!entry) entry = insert(r, name);
    if (entry) entry->fault = mended;
    if (entry && served) {
        retire(r, entry->served);
        entry->served = served;
        served->generation = ++r->generations;
    }
    pthread_mutex_unlock(&r->lock);
    if (!entry) retire(r, served);
    return entry != NULL;
}

void pt_registry_remove(pt_registry *r, const char *name) {
    pthread_mutex_lock(&r->lock);
    pt_listing *entry = find(r, name);
    if (entry) {
        if (entry->served && is_base(name) && r->built_in)
            r->built_in->generation = ++r->generations;
        retire(r, entry->served);
        memmove(entry, entry + 1, (size_t)(r->entries + --r->count - entry) * sizeof *entry);
    }
    pthread_mutex_unlock(&r->lock);
}

void pt_registry_sweep(pt_registry *r) {
    for (pt_served **link = &r->retired; *link;) {
        pt_served *served = *link;
        if (served->users || !pt_served_can_free(served, r->engine)) {
            link = &served->next_retired;
        } else {
            *link = served->next_retired;
            pt_served_free(served, r->engine);
        }
    }
}

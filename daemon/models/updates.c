#include "daemon/models/updates.h"

#include <stdlib.h>
#include <string.h>

#include "base/clock.h"
#include "daemon/base/log.h"
#include "daemon/base/utf8.h"
#include "daemon/models/load.h"

enum {
    MOST_QUICK_LOADS = 8,
    MOST_LOADS_OF_A_FILE = 2, /* So that a slow version can be taken back at once. */
};

/* The waits before a load that was costly, or lacked memory, is tried again. */
static const unsigned retry_s[] = {30, 300, 3000};

typedef struct pt_update {
    TAILQ_ENTRY(pt_update) link;
    pt_model_file *file; /* NULL once it has been removed. */
    bool of_copy;
    pt_load load;
} pt_update;

static void report(pt_updates *u, pt_model_file *f, unsigned number, const pt_error *fault) {
    f->fault_number = number;
    if (!strcmp(f->fault.message, fault->message)) return;
    f->fault = *fault;
    f->copy_tried = false;
    pt_count(&u->metrics->load_failures);
    if (pt_utf8_valid(f->name)) pt_registry_put(u->registry, f->name, NULL, fault);
    pt_log(LOG_ERR, "model %s: %s%s", f->name, fault->message,
           f->serving ? "; the old version keeps serving" : "");
}

void pt_updates_fail(pt_updates *u, pt_model_file *f, const pt_error *fault) {
    f->wanted = false;
    f->retry_ns = 0;
    report(u, f, ++u->last_number, fault);
}

static uint64_t retry_time(pt_model_file *f, const pt_load *load) {
    pt_code code = load->fault.code;
    if (code != PT_ERR_IO && code != PT_ERR_MEMORY) return 0;
    if (code == PT_ERR_IO && !load->slow) return pt_clock_ns();
    if (f->retries == sizeof retry_s / sizeof *retry_s) return 0;
    return pt_clock_ns() + retry_s[f->retries++] * UINT64_C(1000000000);
}

/* Takes over the load's model. */
static void serve(pt_updates *u, pt_model_file *f, pt_update *update) {
    pt_load *load = &update->load;
    pt_served *served = load->served;
    load->served = NULL;
    if (load->staged) pt_copies_commit(&u->copies, load->number, f->name);
    load->staged = false;
    if (!update->of_copy) f->served_number = load->number;
    if (f->served_number > f->fault_number) f->fault = (pt_error){0};
    if (!pt_registry_put(u->registry, f->name, served, &f->fault)) {
        pt_fail_memory(&load->fault);
        report(u, f, load->number, &load->fault);
        return;
    }
    f->serving = true;
    pt_count(&u->metrics->loads);
    pt_log(f->fault.code == PT_OK ? LOG_INFO : LOG_WARNING, "model %s: serving %sversion %s",
           f->name, f->fault.code == PT_OK ? "" : "the last good ",
           pt_model_version(served->model));
}

static void conclude(pt_updates *u, pt_model_file *f, pt_update *update) {
    const pt_load *load = &update->load;
    if (update->of_copy ? f->serving : load->number < f->served_number) return;
    if (load->served) {
        serve(u, f, update);
    } else if (update->of_copy) {
        pt_log(LOG_ERR, "model %s: its last good copy fails too: %s", f->name, load->fault.message);
    } else if (load->number > f->fault_number) {
        f->retry_ns = retry_time(f, load);
        report(u, f, load->number, &load->fault);
    }
}

static void discard(pt_updates *u, pt_update *update) {
    if (update->file) update->file->loads--;
    if (update->load.staged) pt_copies_commit(&u->copies, update->load.number, NULL);
    pt_served_free(update->load.served, u->engine);
    TAILQ_REMOVE(&u->running, update, link);
    free(update);
}

static void start(pt_updates *u, pt_model_file *f, bool of_copy) {
    pt_update *update = malloc(sizeof *update);
    if (!update) return; /* The next scan tries again. */
    *update = (pt_update){.file = f,
                          .of_copy = of_copy,
                          .load = {.engine = u->engine,
                                   .folder = of_copy ? u->copies.folder : u->folder,
                                   .copies = of_copy ? NULL : &u->copies,
                                   .number = ++u->last_number,
                                   .progress_fd = u->progress_fd}};
    snprintf(update->load.name, sizeof update->load.name, "%s", f->name);
    f->wanted = false;
    f->copy_tried |= of_copy;
    f->loads++;
    TAILQ_INSERT_TAIL(&u->running, update, link);
    pt_load_start(&update->load);
}

static bool needs_copy(const pt_updates *u, const pt_model_file *f) {
    return f->fault.code != PT_OK && !f->serving && !f->copy_tried && !f->loads &&
           pt_utf8_valid(f->name) && pt_copies_have(&u->copies, f->name);
}

pt_activity pt_updates_advance(pt_updates *u) {
    unsigned quick = 0;
    for (pt_update *update = TAILQ_FIRST(&u->running), *next; update; update = next) {
        next = TAILQ_NEXT(update, link);
        pt_model_file *f = update->file;
        if (update->load.done && pt_load_join(&update->load)) {
            if (f) conclude(u, f, update);
            discard(u, update);
        } else if (!update->load.slow) {
            quick++;
        } else if (f && !f->serving) { /* Listed, so that its clients are told to wait. */
            pt_registry_put(u->registry, f->name, NULL, &f->fault);
        }
    }
    pt_model_file *f;
    TAILQ_FOREACH (f, &u->files, link) {
        if (quick >= MOST_QUICK_LOADS) break;
        if (f->wanted ? f->loads == MOST_LOADS_OF_A_FILE : !needs_copy(u, f)) continue;
        start(u, f, !f->wanted);
        quick++;
    }
    pt_registry_sweep(u->registry);
    if (quick) return PT_QUICK_MODELS_LOAD;
    return TAILQ_EMPTY(&u->running) ? PT_NOTHING_LOADS : PT_SLOW_MODELS_LOAD;
}

void pt_updates_remove(pt_updates *u, pt_model_file *f) {
    pt_update *update;
    TAILQ_FOREACH (update, &u->running, link)
        if (update->file == f) update->file = NULL;
    pt_registry_remove(u->registry, f->name);
    pt_log(LOG_INFO, "model %s: removed", f->name);
    TAILQ_REMOVE(&u->files, f, link);
    free(f);
}

bool pt_updates_stop(pt_updates *u) {
    for (pt_update *update = TAILQ_FIRST(&u->running), *next; update; update = next) {
        next = TAILQ_NEXT(update, link);
        if (!pt_load_join(&update->load)) return false;
        discard(u, update);
    }
    for (pt_model_file *f = TAILQ_FIRST(&u->files), *next; f; f = next) {
        next = TAILQ_NEXT(f, link);
        free(f);
    }
    return true;
}

/* A batch goes through in pieces, each a copy in, the launches and a copy out. The copies are
 * straight from and to the caller's memory: the driver stages what is not pinned. */
#include "kernels/opencl/workspace.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { LANES = 2 }; /* One lane copies while the other computes. */

/* The words in each of a lane's buffers. */
typedef struct {
    size_t arena, input, output, starts;
} room;

typedef struct {
    pt_cl_scope scope; /* Its staging holds the starts. */
    pt_cl_buffers buffers;
} lane;

struct pt_cl_workspace {
    pthread_mutex_t lock; /* Over the lanes. */
    lane lanes[LANES];
    room room;
    pt_cl_workspace *next;
};

static size_t larger(size_t a, size_t b) { return a > b ? a : b; }

static room widened(room r, const pt_cl_runner *runner) {
    if (!runner) return r;
    const pt_cl_plan *plan = runner->plan;
    size_t rows = runner->shape.rows, tokens = rows * plan->longest;
    return (room){larger(r.arena, runner->shape.local_rows ? 0 : rows * plan->stride),
                  larger(r.input, tokens * plan->inputs[0].size),
                  larger(r.output, tokens * plan->output_size), larger(r.starts, rows + 1)};
}

/* A driver may allocate only at the first use, which should be now. The NaNs also keep an earlier
 * answer in the same memory from passing a check. */
static bool open_buffer(pt_cl_scope *scope, cl_mem *buffer, size_t words, pt_error *err) {
    return pt_cl_buffer(scope, buffer, words, NULL, err) &&
           (!words || pt_cl_ok(clEnqueueFillBuffer(scope->queue, *buffer, &(float){NAN}, 4, 0,
                                                   4 * words, 0, NULL, NULL),
                               "allocate a buffer", err));
}

static bool open_lane(lane *l, pt_cl_device *device, room r, pt_error *err) {
    pt_cl_scope *scope = &l->scope;
    return pt_cl_scope_open(scope, device, r.starts, err) &&
           open_buffer(scope, &l->buffers.arena, r.arena, err) &&
           open_buffer(scope, &l->buffers.input, r.input, err) &&
           open_buffer(scope, &l->buffers.output, r.output, err) &&
           open_buffer(scope, &l->buffers.starts, r.starts, err) && pt_cl_finish(scope, true, err);
}

/* Batches go on while the new lanes are made, and a failure leaves the old ones. */
static bool resize(pt_cl_workspace *w, pt_cl_device *device, room needed, pt_error *err) {
    if (!memcmp(&needed, &w->room, sizeof needed)) return true;
    lane spare[LANES] = {0};
    bool ok = true;
    for (size_t i = 0; ok && needed.starts && i < LANES; i++)
        ok = open_lane(&spare[i], device, needed, err);
    if (ok) {
        pthread_mutex_lock(&w->lock);
        for (size_t i = 0; i < LANES; i++) {
            lane old = w->lanes[i];
            w->lanes[i] = spare[i];
            spare[i] = old;
        }
        pthread_mutex_unlock(&w->lock);
        w->room = needed;
    }
    for (size_t i = 0; i < LANES; i++) pt_cl_scope_close(&spare[i].scope);
    return ok;
}

pt_cl_workspace *pt_cl_workspace_new(pt_cl_device *device, const pt_cl_runner *runner,
                                     pt_error *err) {
    pt_cl_workspace *w = malloc(sizeof *w);
    if (!w) {
        pt_fail_memory(err);
        return NULL;
    }
    *w = (pt_cl_workspace){.lock = PTHREAD_MUTEX_INITIALIZER};
    if (resize(w, device, widened((room){0}, runner), err)) return w;
    pt_cl_workspace_free(w);
    return NULL;
}

void pt_cl_workspace_free(pt_cl_workspace *w) {
    for (size_t i = 0; w && i < LANES; i++) pt_cl_scope_close(&w->lanes[i].scope);
    free(w);
}

static room claimed(const pt_cl_device *device, size_t slot) {
    room r = {0};
    for (const pt_cl_claim *c = device->claims; c; c = c->next)
        if (slot < c->slot_count) r = widened(widened(r, c->few), c->many);
    return r;
}

/* A workspace that cannot be made smaller now stays as it is until the next change. */
static void withdraw(pt_cl_device *device, const pt_cl_claim *claim) {
    pt_cl_claim **link = &device->claims;
    while (*link && *link != claim) link = &(*link)->next;
    if (!*link) return;
    *link = claim->next;
    size_t slot = 0;
    for (pt_cl_workspace *w = device->workspaces; w; w = w->next)
        resize(w, device, claimed(device, slot++), &(pt_error){0});
}

bool pt_cl_workspaces_claim(pt_cl_device *device, pt_cl_claim *claim, pt_error *err) {
    pthread_mutex_lock(&device->workspace_lock);
    claim->next = device->claims;
    device->claims = claim;
    bool ok = true;
    pt_cl_workspace **link = &device->workspaces;
    for (size_t slot = 0; ok && slot < claim->slot_count; slot++) {
        if (!*link) *link = pt_cl_workspace_new(device, NULL, err);
        ok = (claim->slots[slot] = *link) && resize(*link, device, claimed(device, slot), err);
        if (ok) link = &(*link)->next;
    }
    if (!ok) withdraw(device, claim);
    pthread_mutex_unlock(&device->workspace_lock);
    return ok;
}

void pt_cl_workspaces_release(pt_cl_device *device, pt_cl_claim *claim) {
    pthread_mutex_lock(&device->workspace_lock);
    withdraw(device, claim);
    pthread_mutex_unlock(&device->workspace_lock);
}

void pt_cl_workspaces_free(pt_cl_device *device) {
    for (pt_cl_workspace *w = device->workspaces, *next; w; w = next) {
        next = w->next;
        pt_cl_workspace_free(w);
    }
}

/* Some rows of a batch. */
typedef struct {
    size_t rows;
    const uint32_t *lengths;
    const float *input;
    float *output;
} piece;

/* Enqueues a piece on an idle lane, and moves it on to the rows that follow. */
static bool enqueue_piece(lane *l, pt_cl_runner *runner, piece *p, pt_error *err) {
    const pt_cl_plan *plan = runner->plan;
    pt_cl_scope *scope = &l->scope;
    pt_cl_launch launch = {.rows = p->rows, .longest = 1};
    size_t tokens = p->rows;
    if (plan->ragged) {
        uint32_t *starts = (uint32_t *)scope->staging;
        launch.longest = pt_cl_find_starts(starts, p->lengths, p->rows);
        tokens = starts[p->rows];
        p->lengths += p->rows;
        if (!pt_cl_write(scope, l->buffers.starts, 0, p->rows + 1, starts, err)) return false;
    }
    size_t in = tokens * plan->inputs[0].size, out = tokens * plan->output_size;
    bool ok = pt_cl_write(scope, l->buffers.input, 0, in, p->input, err) &&
              pt_cl_runner_enqueue(runner, scope, &l->buffers, launch, err) &&
              pt_cl_read(scope, l->buffers.output, 0, out, p->output, err);
    p->input += in;
    p->output += out;
    return ok;
}

bool pt_cl_workspace_run(pt_cl_workspace *w, pt_cl_runner *runner, cl_mem weights,
                         const pt_batch *batch, float *out, pt_error *err) {
    size_t pieces = pt_cl_ceil(batch->rows, runner->shape.rows), left = batch->rows;
    piece p = {0, batch->lengths, batch->inputs[0], out};
    bool ok = true;
    pthread_mutex_lock(&w->lock);
    for (size_t i = 0; ok && i < pieces; i++, left -= p.rows) {
        lane *l = &w->lanes[i % LANES];
        l->buffers.weights = weights;
        p.rows = pt_cl_ceil(left, pieces - i);
        ok = (i < LANES || pt_cl_finish(&l->scope, true, err)) &&
             enqueue_piece(l, runner, &p, err) &&
             (pieces == 1 || pt_cl_ok(clFlush(l->scope.queue), "start its work", err));
    }
    for (size_t i = 0; i < LANES && i < pieces; i++) ok = pt_cl_finish(&w->lanes[i].scope, ok, err);
    pthread_mutex_unlock(&w->lock);
    return ok;
}

#include "core/journal/followers.h"

#include <search.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_BYTES = 256 << 20 }; /* Several times those of a daemon at its default limits. */

typedef struct pt_followed {
    uint64_t id;
    TAILQ_ENTRY(pt_followed) by_age;
    pt_follower *follower;
    size_t bytes;
} followed;

static int by_id(const void *a, const void *b) {
    const uint64_t x = ((const followed *)a)->id, y = ((const followed *)b)->id;
    return (x > y) - (x < y);
}

static void release(void *node) {
    if (node) pt_follower_free(((followed *)node)->follower);
    free(node);
}

static void forget(pt_followers *all, followed *f) {
    tdelete(f, &all->tree, by_id);
    TAILQ_REMOVE(&all->by_age, f, by_age);
    all->bytes -= f->bytes;
    release(f);
}

static followed *enter(pt_followers *all, uint64_t id, const pt_follower_key *key) {
    followed **place = tfind(&(followed){.id = id}, &all->tree, by_id), *f = place ? *place : NULL;
    if (f && pt_follower_has_key(f->follower, key)) {
        TAILQ_REMOVE(&all->by_age, f, by_age);
        return f;
    }
    if (f) forget(all, f);
    if (all->bytes > MOST_BYTES) forget(all, TAILQ_FIRST(&all->by_age));
    if ((f = malloc(sizeof *f)))
        *f =
            (followed){.id = id, .follower = pt_follower_new(key), .bytes = pt_follower_bytes(key)};
    if (!f || !f->follower || !tsearch(f, &all->tree, by_id)) {
        release(f);
        return NULL;
    }
    all->bytes += f->bytes;
    return f;
}

void pt_followers_init(pt_followers *all) {
    *all = (pt_followers){0};
    TAILQ_INIT(&all->by_age);
}

bool pt_followers_take(pt_followers *all, const pt_entry *e, pt_settlement_sink sink) {
    uint32_t horizons[PT_MOST_HORIZONS];
    for (size_t k = 0; k < e->forecast_count; k++) horizons[k] = e->forecasts[k].horizon;
    followed *f = enter(all, strtoull(e->follower, NULL, 16),
                        &(pt_follower_key){e->model, e->symbol, horizons, e->forecast_count});
    if (!f) return false;
    TAILQ_INSERT_TAIL(&all->by_age, f, by_age);
    /* The daemon was past the calls that failed, and those whose lines are gone. */
    pt_follower_skip_to(f->follower, e->due, sink);
    pt_follower_take(f->follower, &e->call, sink);
    return true;
}

void pt_followers_free(pt_followers *all) { tdestroy(all->tree, release); }

#include "daemon/calls/parking.h"

#include <search.h>
#include <string.h>

#include "core/market/bar_file.h"

static int by_market(const void *left, const void *right) {
    const pt_following *a = left, *b = right;
    if (a->timeframe_seconds != b->timeframe_seconds)
        return a->timeframe_seconds < b->timeframe_seconds ? -1 : 1;
    const pt_follower_key x = pt_follower_key_of(a->follower), y = pt_follower_key_of(b->follower);
    const int order = strcmp(x.model, y.model);
    return order ? order : strcmp(x.symbol, y.symbol);
}

static size_t bytes_of(const pt_following *f) {
    const pt_follower_key key = pt_follower_key_of(f->follower);
    return pt_following_bytes(&key);
}

static pt_following *find(pt_parking *p, const pt_following *like) {
    pt_following **place = tfind(like, &p->tree, by_market);
    return place ? *place : NULL;
}

static pt_following *take_out(pt_parking *p, pt_following *f) {
    tdelete(f, &p->tree, by_market);
    TAILQ_REMOVE(&p->by_age, f, parked);
    p->bytes -= bytes_of(f);
    return f;
}

/* Of two that end on the same bar, the one that has followed longer has more pending. */
static bool put(pt_parking *p, pt_following *f) {
    pt_following *old = find(p, f);
    if (old && old->newest.time == f->newest.time && old->turns > f->turns) return false;
    if (old) pt_following_release(take_out(p, old));
    if (!p->tree) TAILQ_INIT(&p->by_age);
    if (!tsearch(f, &p->tree, by_market)) return false;
    TAILQ_INSERT_TAIL(&p->by_age, f, parked);
    p->bytes += bytes_of(f);
    while (p->bytes > PT_PARKING_BYTES) pt_following_release(take_out(p, TAILQ_FIRST(&p->by_age)));
    return true;
}

void pt_parking_put(pt_parking *p, pt_following *f) {
    pthread_mutex_lock(&p->lock);
    if (!f->turns || !pt_follower_key_of(f->follower).horizon_count || !put(p, f))
        pt_following_release(f);
    pthread_mutex_unlock(&p->lock);
}

/* A revision leaves the open or the close as it was. If both differ, the prices are another
 * market's, or were adjusted for a split, and would give the pending forecasts false outcomes. */
static bool is_newest(const pt_following *f, const pt_bar *bar) {
    return bar->time == f->newest.time &&
           (bar->open == f->newest.open || bar->close == f->newest.close);
}

pt_following *pt_parking_take(pt_parking *p, const pt_following *like, const pt_bar *bars,
                              size_t count, size_t *at) {
    const pt_follower_key key = pt_follower_key_of(like->follower);
    pthread_mutex_lock(&p->lock);
    pt_following *f = find(p, like);
    *at = f && pt_follower_has_key(f->follower, &key) ? pt_bars_find(bars, count, f->newest.time)
                                                      : count;
    f = f && *at < count && is_newest(f, &bars[*at]) ? take_out(p, f) : NULL;
    pthread_mutex_unlock(&p->lock);
    return f;
}

static void release(void *following) { pt_following_release(following); }

void pt_parking_free(pt_parking *p) {
    tdestroy(p->tree, release);
    p->tree = NULL;
    p->bytes = 0;
}

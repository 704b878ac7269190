#include "daemon/observe/syncer.h"

#include <errno.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "daemon/base/log.h"
#include "daemon/base/thread.h"

enum { GATHER_MS = 1000 }; /* From a write to its sync, which serves those in between too. */

struct pt_syncer {
    pthread_mutex_t lock; /* Over the next two flags. */
    pthread_cond_t change;
    bool marked, stopping;
    atomic_bool failing;
    int fd;
    const char *path;
    pthread_t thread;
};

void pt_syncer_sync(pt_syncer *s) {
    /* EINVAL is from a file system that has no such thing as a sync. */
    const bool failed = TEMP_FAILURE_RETRY(fdatasync(s->fd)) != 0 && errno != EINVAL;
    if (!atomic_exchange(&s->failing, failed) && failed)
        pt_log(LOG_ERR, "journal: sync %s: %s; its newest lines may not be on the disk", s->path,
               strerror(errno));
}

/* False once it is stopping with nothing left to sync. */
static bool await_turn(pt_syncer *s) {
    pthread_mutex_lock(&s->lock);
    while (!s->marked && !s->stopping) pthread_cond_wait(&s->change, &s->lock);
    const struct timespec until = pt_thread_deadline(GATHER_MS);
    while (!s->stopping && pt_thread_wait(&s->change, &s->lock, &until)) continue;
    const bool marked = s->marked;
    s->marked = false;
    pthread_mutex_unlock(&s->lock);
    return marked;
}

static void *run(void *syncer) {
    pt_thread_yield_turn();
    while (await_turn(syncer)) pt_syncer_sync(syncer);
    return NULL;
}

pt_syncer *pt_syncer_start(int fd, const char *path, pt_error *err) {
    pt_syncer *s = malloc(sizeof *s);
    if (!s) {
        pt_fail_memory(err);
        return NULL;
    }
    *s = (pt_syncer){PTHREAD_MUTEX_INITIALIZER, PTHREAD_COND_INITIALIZER, .fd = fd, .path = path};
    if (pt_thread_start(&s->thread, "journal-sync", run, s, err) == PT_OK) return s;
    free(s);
    return NULL;
}

static void raise_flag(pt_syncer *s, bool *flag) {
    pthread_mutex_lock(&s->lock);
    if (!*flag) pthread_cond_signal(&s->change);
    *flag = true;
    pthread_mutex_unlock(&s->lock);
}

void pt_syncer_mark(pt_syncer *s) { raise_flag(s, &s->marked); }

void pt_syncer_stop(pt_syncer *s) {
    raise_flag(s, &s->stopping);
    pthread_join(s->thread, NULL);
    free(s);
}

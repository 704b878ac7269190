#include "daemon/observe/journal.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "daemon/base/log.h"
#include "daemon/base/thread.h"
#include "daemon/observe/journal_file.h"
#include "daemon/observe/record.h"
#include "daemon/observe/syncer.h"

enum {
    REST_US = 10000, /* Between rounds, so that a busy loop seldom has to wake the writer. */
    IDLE_MS = 200,   /* Before disk space is given back, or a failed write is tried again. */
    STALL_MS = 1000, /* The longest that a full spool holds up the answers. */
    BATCH_LINES = 64,
    BATCH_BYTES = 256 << 10,
};

struct pt_journal {
    pthread_mutex_t lock; /* Over the spool and the two flags. */
    pthread_cond_t work, room;
    pt_spool spool;
    bool stalled, closing;
    atomic_bool reopen;
    bool unflushed; /* The event loop's. */
    pt_metrics *metrics;
    pthread_t thread;

    /* The writer's. */
    int fd; /* Its number never changes, since the syncer has it too. */
    pt_syncer *syncer;
    bool failing, losing;
    uint64_t lost_seen;
    char path[PATH_MAX], spool_path[PATH_MAX + 16];
};

/* The lines of the oldest records. The same records always give the same batch. */
typedef struct {
    char *text;
    size_t size, count;
    size_t ends[BATCH_LINES];          /* In the text. */
    pt_spool_place after[BATCH_LINES]; /* In the spool. */
} batch;

/* False without memory. An empty batch means that the oldest record is damaged. */
static bool format_batch(batch *b, const pt_journal *j, pt_spool_place head) {
    b->text = NULL;
    b->size = b->count = 0;
    FILE *out = open_memstream(&b->text, &b->size);
    if (!out) return false;
    bool whole = true;
    pt_spool_place place = j->spool.tail;
    while (place.number != head.number && b->count < BATCH_LINES && ftell(out) < BATCH_BYTES) {
        const pt_record *record = pt_spool_read(&j->spool, &place);
        if (!record) break;
        whole &= pt_record_print(out, record);
        b->ends[b->count] = (size_t)ftell(out);
        b->after[b->count++] = place;
    }
    return fclose(out) == 0 && whole;
}

static void drop(pt_journal *j, pt_spool_place place, pt_metric *counter) {
    pthread_mutex_lock(&j->lock);
    uint32_t count = place.number - j->spool.tail.number;
    pt_spool_drop(&j->spool, place);
    pt_gauge(&j->metrics->journal_waiting, pt_spool_count(&j->spool));
    *counter += count;
    j->stalled = false;
    pthread_mutex_unlock(&j->lock);
    pthread_cond_signal(&j->room);
}

static void drop_written(pt_journal *j, const batch *b, size_t bytes) {
    size_t lines = 0;
    while (lines < b->count && b->ends[lines] <= bytes) lines++;
    if (!lines) return;
    pt_syncer_mark(j->syncer);
    drop(j, b->after[lines - 1], &j->metrics->journal_written);
}

static pt_code reopen(pt_journal *j, pt_error *err) {
    int fd = pt_journal_file_open(j->path, err);
    if (fd < 0) return err->code;
    pt_journal_file_end_line(fd, j->path);
    pt_syncer_sync(j->syncer);
    pt_code rc = PT_OK;
    if (dup3(fd, j->fd, O_CLOEXEC) < 0)
        rc = pt_fail(err, PT_ERR_IO, "open %s: %s", j->path, strerror(errno));
    close(fd);
    return rc;
}

static pt_code append(pt_journal *j, const batch *b, pt_error *err) {
    struct stat info = {0};
    if (fstat(j->fd, &info) != 0 || !info.st_nlink) {
        if (reopen(j, err) != PT_OK) return err->code;
        pt_log(LOG_WARNING, "journal: %s was deleted or replaced; opened it anew", j->path);
        fstat(j->fd, &info);
    }
    pthread_mutex_lock(&j->lock);
    pt_spool_set_target(&j->spool, (pt_spool_target){info.st_ino, (uint64_t)info.st_size});
    pthread_mutex_unlock(&j->lock);
    size_t done = pt_journal_file_append(j->fd, b->text, b->size);
    int cause = errno;
    drop_written(j, b, done);
    if (done == b->size) return PT_OK;
    return pt_fail(err, PT_ERR_IO, "write %s: %s", j->path, strerror(cause));
}

/* Logs the start and the end of a run of failures, and of one of losses. */
static void report(pt_journal *j, const pt_error *failure) {
    uint64_t lost = j->metrics->journal_lost;
    bool losing = lost > j->lost_seen || (j->losing && failure);
    if (failure && !j->failing)
        pt_log(LOG_ERR, "journal: %s; decisions wait in %s", failure->message, j->spool_path);
    if (losing && !j->losing)
        pt_log(LOG_ERR, "journal: decisions are being lost: %s cannot hold them", j->spool_path);
    if (!failure && !losing && (j->failing || j->losing))
        pt_log(LOG_WARNING, "journal: writing again; %" PRIu64 " decisions lost so far", lost);
    j->failing = failure != NULL;
    j->losing = losing;
    j->lost_seen = lost;
}

/* Writes one batch of the records before head. */
static void write_batch(pt_journal *j, pt_spool_place head) {
    batch b;
    pt_error err;
    pt_code rc = format_batch(&b, j, head) ? PT_OK : pt_fail_memory(&err);
    if (rc == PT_OK && b.count)
        rc = append(j, &b, &err);
    else if (rc == PT_OK)
        drop(j, head, &j->metrics->journal_lost);
    free(b.text);
    report(j, rc == PT_OK ? NULL : &err);
}

/* With the lock held, waits until there is something to do. */
static void await_work(pt_journal *j) {
    if (j->failing) {
        j->stalled = true;
        pthread_cond_signal(&j->room);
        struct timespec until = pt_thread_deadline(IDLE_MS);
        while (!j->closing && !j->reopen && pt_thread_wait(&j->work, &j->lock, &until)) continue;
        return;
    }
    for (bool roomy = true; !pt_spool_count(&j->spool) && !j->closing && !j->reopen;) {
        pt_spool_repair(&j->spool);
        struct timespec until = pt_thread_deadline(IDLE_MS);
        if (!roomy)
            pthread_cond_wait(&j->work, &j->lock);
        else if (!pt_thread_wait(&j->work, &j->lock, &until) && !pt_spool_count(&j->spool))
            roomy = pt_mapping_shrink(&j->spool.mapping);
    }
}

static void *run(void *journal) {
    pt_journal *j = journal;
    pt_thread_yield_turn(); /* With less than its share it would fall behind on a busy host. */
    for (;;) {
        pthread_mutex_lock(&j->lock);
        await_work(j);
        pt_spool_place head = j->spool.head;
        bool closing = j->closing;
        pthread_mutex_unlock(&j->lock);

        pt_error err;
        if (atomic_exchange(&j->reopen, false) && reopen(j, &err) != PT_OK)
            pt_log(LOG_ERR, "journal: %s; the old file stays in use", err.message);
        pt_spool_prepare(&j->spool, head);
        if (head.number != j->spool.tail.number) write_batch(j, head);
        bool caught_up = head.number == j->spool.tail.number;
        if (closing && (caught_up || j->failing)) break;
        if (caught_up && !j->metrics->journal_waiting) usleep(REST_US);
    }
    pt_syncer_stop(j->syncer); /* Here, where a disk that hangs cannot hold up the exit. */
    return NULL;
}

/* The last process may have died within a write, or just after it. */
static pt_code recover(pt_journal *j, pt_error *err) {
    uint32_t count = pt_spool_count(&j->spool);
    pt_gauge(&j->metrics->journal_waiting, count);
    pt_spool_target target;
    if (count && pt_spool_get_target(&j->spool, &target)) {
        batch b;
        bool whole = format_batch(&b, j, j->spool.head);
        if (whole) drop_written(j, &b, pt_journal_file_recover(j->path, target, b.text, b.size));
        free(b.text);
        if (!whole) return pt_fail_memory(err);
    }
    pt_journal_file_end_line(j->fd, j->path);
    while (pt_spool_count(&j->spool) && !j->failing) write_batch(j, j->spool.head);
    if (count) pt_log(LOG_INFO, "journal: recovered %" PRIu32 " decisions of the last run", count);
    return PT_OK;
}

static pt_code begin(pt_journal *j, size_t buffer_bytes, pt_error *err) {
    if (pt_spool_open(&j->spool, j->spool_path, buffer_bytes, pt_record_layout(), err) != PT_OK)
        return err->code;
    j->syncer = pt_syncer_start(j->fd, j->path, err);
    if (j->syncer && recover(j, err) == PT_OK &&
        pt_thread_start(&j->thread, "journal", run, j, err) == PT_OK)
        return PT_OK;
    if (j->syncer) pt_syncer_stop(j->syncer);
    pt_spool_close(&j->spool);
    return err->code;
}

pt_journal *pt_journal_open(const char *path, size_t buffer_bytes, pt_metrics *metrics,
                            pt_error *err) {
    pt_journal *j = malloc(sizeof *j);
    if (!j) {
        pt_fail_memory(err);
        return NULL;
    }
    *j = (pt_journal){.lock = PTHREAD_MUTEX_INITIALIZER,
                      .work = PTHREAD_COND_INITIALIZER,
                      .room = PTHREAD_COND_INITIALIZER,
                      .metrics = metrics,
                      .fd = pt_journal_file_open(path, err)};
    snprintf(j->path, sizeof j->path, "%s", path);
    /* Hidden, so that no pattern for the journal's rotated files takes it in. */
    const char *name = basename(path);
    snprintf(j->spool_path, sizeof j->spool_path, "%.*s.%s.spool", (int)(name - path), path, name);
    if (j->fd >= 0 && begin(j, buffer_bytes, err) == PT_OK) return j;
    pt_error_prefix(err, "journal");
    if (j->fd >= 0) close(j->fd);
    free(j);
    return NULL;
}

void pt_journal_record(pt_journal *j, const pt_call *call) {
    size_t size = pt_record_size(call);
    pthread_mutex_lock(&j->lock);
    pt_record *record;
    while (!(record = pt_spool_reserve(&j->spool, size)) && pt_spool_count(&j->spool) &&
           !j->stalled) {
        struct timespec until = pt_thread_deadline(STALL_MS);
        pthread_cond_signal(&j->work);
        if (!pt_thread_wait(&j->room, &j->lock, &until)) j->stalled = true;
    }
    if (record) {
        pt_record_fill(record, call);
        pt_spool_commit(&j->spool);
        pt_gauge(&j->metrics->journal_waiting, pt_spool_count(&j->spool));
        j->unflushed |= pt_spool_count(&j->spool) == 1;
    } else {
        pt_count(&j->metrics->journal_lost);
    }
    pthread_mutex_unlock(&j->lock);
}

void pt_journal_flush(pt_journal *j) {
    if (j->unflushed) pthread_cond_signal(&j->work);
    j->unflushed = false;
}

void pt_journal_reopen(pt_journal *j) {
    pthread_mutex_lock(&j->lock);
    j->reopen = true;
    pthread_cond_signal(&j->work);
    pthread_mutex_unlock(&j->lock);
}

bool pt_journal_close(pt_journal *j, uint32_t wait_ms) {
    if (!j) return true;
    pthread_mutex_lock(&j->lock);
    j->closing = true;
    pthread_cond_signal(&j->work);
    pthread_mutex_unlock(&j->lock);
    bool ended;
    uint64_t written;
    do {
        written = j->metrics->journal_written;
        ended = pt_thread_join(j->thread, wait_ms);
    } while (!ended && j->metrics->journal_written > written);
    if (j->metrics->journal_waiting)
        pt_log(LOG_ERR, "journal: %" PRIu64 " decisions stay in %s until the next start",
               (uint64_t)j->metrics->journal_waiting, j->spool_path);
    if (!ended) return false;
    pt_spool_close(&j->spool);
    close(j->fd);
    free(j);
    return true;
}

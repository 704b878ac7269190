#include "daemon/base/log.h"

#include <errno.h>
#include <poll.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/error.h"
#include "base/text.h"
#include "daemon/base/thread.h"

enum { MESSAGE_BYTES = 1024, LINE_BYTES = 4 * MESSAGE_BYTES + 16, QUEUE_BYTES = 256 << 10 };

static const char *const names[] = {
    [LOG_ERR] = "error", [LOG_WARNING] = "warning", [LOG_INFO] = "info", [LOG_DEBUG] = "debug"};
static atomic_int level = LOG_INFO;

static struct {
    pthread_mutex_t lock;
    pthread_cond_t changed;
    bool started;
    size_t size, dropped;
} queue = {.lock = PTHREAD_MUTEX_INITIALIZER, .changed = PTHREAD_COND_INITIALIZER};
static char queued[QUEUE_BYTES]; /* Lines stay here while they are being written. */

void pt_log_set_level(const char *name) {
    for (int priority = 0; priority <= LOG_DEBUG; priority++)
        if (names[priority] && !strcmp(names[priority], name)) level = priority;
}

/* The test that systemd.exec(5) prescribes: a child may inherit the variable but not the stream. */
static bool goes_to_journal(void) {
    const char *stream = getenv("JOURNAL_STREAM");
    struct stat info;
    if (!stream || fstat(STDERR_FILENO, &info) != 0) return false;
    char ours[48];
    snprintf(ours, sizeof ours, "%ju:%ju", (uintmax_t)info.st_dev, (uintmax_t)info.st_ino);
    return !strcmp(stream, ours);
}

/* Returns the length of the line, which ends with a newline. */
static size_t compose(char line[LINE_BYTES], int priority, char *message) {
    FILE *out = fmemopen(line, LINE_BYTES, "w");
    if (!out) return 0;
    if (goes_to_journal())
        fprintf(out, "<%d>", priority);
    else if (priority <= LOG_WARNING)
        fprintf(out, "%s: ", names[priority]);
    pt_text_print(out, pt_spell_settings(message, PT_SPELL_OPTION));
    fputc('\n', out);
    fclose(out);
    return strlen(line);
}

/* One write for each line, so that readers never see part of one. */
static void write_lines(const char *at, size_t size) {
    for (const char *end = at + size; at < end;) {
        size_t length = (size_t)((const char *)rawmemchr(at, '\n') + 1 - at);
        ssize_t wrote = TEMP_FAILURE_RETRY(write(STDERR_FILENO, at, length));
        if (wrote < 0 && errno == EAGAIN)
            poll(&(struct pollfd){.fd = STDERR_FILENO, .events = POLLOUT}, 1, -1);
        else
            at += wrote > 0 ? (size_t)wrote : length;
    }
}

static void *run(void *unused) {
    (void)unused;
    pthread_mutex_lock(&queue.lock);
    for (;;) {
        while (!queue.size) pthread_cond_wait(&queue.changed, &queue.lock);
        size_t size = queue.size;
        pthread_mutex_unlock(&queue.lock);
        write_lines(queued, size);
        pthread_mutex_lock(&queue.lock);
        memmove(queued, queued + size, queue.size -= size);
        if (queue.dropped && queue.size + LINE_BYTES <= QUEUE_BYTES) {
            char message[MESSAGE_BYTES];
            snprintf(message, sizeof message, "%zu lines were dropped while the log was not read",
                     queue.dropped);
            queue.size += compose(queued + queue.size, LOG_WARNING, message);
            queue.dropped = 0;
        }
        pthread_cond_broadcast(&queue.changed);
    }
    return NULL;
}

pt_code pt_log_start(pt_error *err) {
    pthread_t thread;
    if (pt_thread_start(&thread, "log", run, NULL, err) != PT_OK) return err->code;
    pthread_detach(thread);
    queue.started = true;
    return PT_OK;
}

void pt_log_flush(void) {
    struct timespec until = pt_thread_deadline(1000);
    pthread_mutex_lock(&queue.lock);
    while (queue.size && pt_thread_wait(&queue.changed, &queue.lock, &until)) continue;
    pthread_mutex_unlock(&queue.lock);
}

void pt_log(int priority, const char *format, ...) {
    if (priority > level && priority != LOG_NOTICE) return;
    char message[MESSAGE_BYTES], line[LINE_BYTES];
    va_list args;
    va_start(args, format);
    vsnprintf(message, sizeof message, format, args);
    va_end(args);
    size_t length = compose(line, priority, message);
    if (!queue.started) {
        write_lines(line, length);
        return;
    }
    pthread_mutex_lock(&queue.lock);
    if (length <= QUEUE_BYTES - queue.size) {
        memcpy(queued + queue.size, line, length);
        queue.size += length;
    } else {
        queue.dropped++;
    }
    pthread_cond_broadcast(&queue.changed);
    pthread_mutex_unlock(&queue.lock);
}

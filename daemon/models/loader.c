#include "daemon/models/loader.h"

#include <errno.h>
#include <poll.h>
#include <string.h>
#include <sys/eventfd.h>
#include <unistd.h>

#include "base/clock.h"
#include "core/model/base.h"
#include "daemon/base/log.h"
#include "daemon/base/thread.h"
#include "daemon/models/scanner.h"

/* Lets a burst of events, such as a remove and the rename that follows it, pass as one change. */
enum { SETTLE_MS = 20 };
/* How long the start waits for slow models, and for others on a device or volume that hangs. */
enum { SLOW_START_MS = 1000, LONGEST_START_MS = 60000 };

struct pt_loader {
    pt_updates updates;
    pt_watch watch;
    int rescan_ms, wake_fd;
    bool unreadable, started;
    atomic_bool stopping;
    pthread_t thread;
};

static int64_t now_ms(void) { return (int64_t)(pt_clock_ns() / 1000000); }

static int ms_until(int64_t then_ms) {
    int64_t left = then_ms - now_ms();
    return left > 0 ? (int)left : 0;
}

static pt_code scan(pt_loader *l, bool retry, pt_error *err) {
    pt_watch_clear(&l->watch);
    pt_code rc = pt_scanner_run(&l->updates, &l->watch, retry, err);
    pt_watch_prune(&l->watch);
    pt_registry_expect_files(l->updates.registry, !TAILQ_EMPTY(&l->updates.files));
    return rc;
}

static pt_activity advance(pt_loader *l) {
    eventfd_read(l->updates.progress_fd, &(eventfd_t){0});
    return pt_updates_advance(&l->updates);
}

static void rescan(pt_loader *l) {
    bool poked = eventfd_read(l->wake_fd, &(eventfd_t){0}) == 0;
    pt_error err;
    bool unreadable = scan(l, poked, &err) != PT_OK;
    if (unreadable && !l->unreadable) pt_log(LOG_ERR, "%s; nothing is unloaded", err.message);
    l->unreadable = unreadable;
}

static void *run(void *loader) {
    pt_loader *l = loader;
    pt_thread_yield_priority(); /* The loads that it starts inherit this. */
    for (int64_t due_ms = now_ms() + l->rescan_ms; !l->stopping; advance(l)) {
        struct pollfd fds[] = {{.fd = l->wake_fd, .events = POLLIN},
                               {.fd = l->watch.fd, .events = POLLIN},
                               {.fd = l->updates.progress_fd, .events = POLLIN}};
        poll(fds, 3, ms_until(due_ms));
        if (fds[1].revents) poll(fds, 1, SETTLE_MS);
        if (l->stopping) break;
        if (!fds[0].revents && !fds[1].revents && ms_until(due_ms)) continue;
        rescan(l);
        due_ms = now_ms() + l->rescan_ms;
    }
    return NULL;
}

/* Scripts call a model as soon as the daemon listens, so it waits for all but the slow ones. */
static pt_activity await_first_loads(pt_loader *l) {
    int64_t start_ms = now_ms();
    for (;;) {
        pt_activity activity = advance(l);
        int left_ms = ms_until(
            start_ms + (activity == PT_QUICK_MODELS_LOAD ? LONGEST_START_MS : SLOW_START_MS));
        if (activity == PT_NOTHING_LOADS || !left_ms) return activity;
        poll(&(struct pollfd){.fd = l->updates.progress_fd, .events = POLLIN}, 1, left_ms);
    }
}

/* Its failure must not keep the user's own models from being served. */
static void load_built_in(const pt_updates *u) {
    pt_error err;
    pt_model *model = pt_base_model(&err);
    pt_served *served = model ? pt_served_new(u->engine, PT_BASE_MODEL_NAME, model, &err) : NULL;
    if (!served) pt_log(LOG_ERR, "the built-in model: %s", err.message);
    pt_registry_set_built_in(u->registry, served);
}

/* Nobody asked for the default folder, so it need not exist. */
static bool is_optional(const char *folder) {
    return !strcmp(folder, PT_DEFAULT_MODEL_FOLDER) && access(folder, F_OK) != 0 && errno == ENOENT;
}

static pt_code begin(pt_loader *l, const pt_config *config, pt_error *err) {
    pt_updates *u = &l->updates;
    if ((l->wake_fd = eventfd(0, EFD_NONBLOCK | EFD_CLOEXEC)) < 0 ||
        (u->progress_fd = eventfd(0, EFD_NONBLOCK | EFD_CLOEXEC)) < 0)
        return pt_fail(err, PT_ERR_IO, "eventfd: %s", strerror(errno));
    if (pt_copies_open(&u->copies, config->state_folder, err) != PT_OK ||
        pt_scanner_add_copies(u, err) != PT_OK)
        return err->code;
    l->unreadable = scan(l, false, err) != PT_OK;
    bool empty = TAILQ_EMPTY(&u->files);
    if (l->unreadable && empty && !is_optional(u->folder)) return err->code;
    load_built_in(u);
    if (await_first_loads(l) != PT_NOTHING_LOADS)
        pt_log(LOG_INFO, "some models are still loading, and will be served once they are warm");
    else if (empty)
        pt_log(LOG_INFO,
               "serving only " PT_BASE_MODEL_NAME "; for more, put NAME.safetensors in %s",
               u->folder);
    else if (!pt_registry_is_ready(u->registry))
        pt_log(LOG_WARNING, "not ready: no model in %s has loaded", u->folder);
    if (pt_thread_start(&l->thread, "loader", run, l, err) != PT_OK) return err->code;
    l->started = true;
    return PT_OK;
}

pt_code pt_loader_start(pt_loader **loader, const pt_config *config, const pt_engine *engine,
                        pt_registry *registry, pt_metrics *metrics, pt_error *err) {
    pt_loader *l = *loader = malloc(sizeof *l);
    if (!l) return pt_fail_memory(err);
    *l = (pt_loader){.updates = {.engine = engine,
                                 .registry = registry,
                                 .metrics = metrics,
                                 .progress_fd = -1,
                                 .files = TAILQ_HEAD_INITIALIZER(l->updates.files),
                                 .running = TAILQ_HEAD_INITIALIZER(l->updates.running)},
                     .rescan_ms = (int)config->rescan_ms};
    snprintf(l->updates.folder, sizeof l->updates.folder, "%s", config->models);
    pt_watch_open(&l->watch);
    if (l->watch.fd < 0)
        pt_log(LOG_WARNING, "inotify: %s; only rescans will find new models", strerror(errno));
    return begin(l, config, err);
}

void pt_loader_poke(pt_loader *l) { eventfd_write(l->wake_fd, 1); }

bool pt_loader_stop(pt_loader *l, uint32_t wait_ms) {
    if (!l) return true;
    l->stopping = true;
    pt_loader_poke(l);
    if ((l->started && !pt_thread_join(l->thread, wait_ms)) || !pt_updates_stop(&l->updates))
        return false;
    if (l->wake_fd >= 0) close(l->wake_fd);
    if (l->updates.progress_fd >= 0) close(l->updates.progress_fd);
    pt_watch_close(&l->watch);
    free(l);
    return true;
}

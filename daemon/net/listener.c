#include "daemon/net/listener.h"

#include <errno.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

#include "base/host.h"
#include "daemon/base/log.h"
#include "daemon/base/thread.h"
#include "daemon/net/intake.h"
#include "daemon/net/polling.h"

enum {
    ACCEPTS_A_TURN = 32,
    ACCEPT_PAUSE_MS = 100,
    MOST_REFUSED = 32,  /* Clients past the limit that are told so; more are just closed. */
    RESERVED_FDS = 128, /* For those, and for models, the journal and the metrics. */
};

static void take_client(pt_hub *hub, int fd) {
    bool room_to_refuse = hub->open - hub->served < MOST_REFUSED;
    if (hub->served < hub->most_served || pt_connections_evict(hub, room_to_refuse))
        pt_connection_open(hub, fd, NULL);
    else if (room_to_refuse)
        pt_connection_open(hub, fd, "too many connections (limits.connections)");
    else
        close(fd);
}

/* Returns 0, or why no client could be accepted. */
static int accept_one(pt_hub *hub) {
    int fd = accept4(hub->listener, NULL, NULL, SOCK_NONBLOCK | SOCK_CLOEXEC);
    if (fd < 0) return errno;
    take_client(hub, fd);
    return 0;
}

static void on_arrival(uv_poll_t *poll, int status, int events);

static void on_pause_over(uv_timer_t *timer) {
    pt_hub *hub = timer->data;
    uv_poll_start(&hub->arrivals, UV_READABLE, on_arrival);
}

static void on_arrival(uv_poll_t *poll, int status, int events) {
    (void)status, (void)events;
    pt_hub *hub = poll->data;
    int cause = 0;
    for (int i = 0; i < ACCEPTS_A_TURN && !cause; i++) cause = accept_one(hub);
    if (!cause || cause == EAGAIN || cause == ECONNABORTED) return;
    /* Out of descriptors or memory. The clients stay in the backlog, and would keep us spinning. */
    pt_log(LOG_DEBUG, "accept: %s", strerror(cause));
    pt_count(&hub->service->metrics.accept_failures);
    uv_poll_stop(poll);
    uv_timer_start(&hub->accept_pause, on_pause_over, ACCEPT_PAUSE_MS, 0);
}

static void stay_awake(uv_idle_t *idle) { (void)idle; }

static void on_turn(uv_prepare_t *turn) {
    pt_hub *hub = turn->data;
    hub->large.read = 0;
    pt_dispatch_flush(hub->dispatch);
    pt_polling_advance(hub);
    if (hub->journal) pt_journal_flush(hub->journal);
    if (hub->config->busy_poll || !TAILQ_EMPTY(&hub->touched) ||
        pt_dispatch_holds_back(hub->dispatch))
        uv_idle_start(&hub->awake, stay_awake);
    else
        uv_idle_stop(&hub->awake);
    if (hub->draining && !hub->open) uv_stop(hub->loop);
}

static void on_drain_limit(uv_timer_t *timer) {
    pt_hub *hub = timer->data;
    pt_log(LOG_WARNING, "server.drain_ms is over with %zu connections open", hub->open);
    pt_dispatch_abort(hub->dispatch, "the daemon is stopping");
    pt_polling_advance(hub);
    pt_connections_close(hub);
}

void pt_listener_drain(pt_hub *hub) {
    /* Clients in the backlog count as connected, and may have sent their requests. */
    for (int i = 0; i < SOMAXCONN && !accept_one(hub); i++) continue;
    uv_timer_stop(&hub->accept_pause);
    uv_close((uv_handle_t *)&hub->arrivals, NULL);
    close(hub->listener);
    hub->draining = true;
    pt_connections_touch(hub);
    uv_timer_start(&hub->drain_limit, on_drain_limit, hub->config->drain_ms, 0);
}

/* How many connections the process has descriptors for, after asking for all that it may have. */
static size_t descriptors_for_clients(void) {
    struct rlimit limit = {0};
    getrlimit(RLIMIT_NOFILE, &limit);
    limit.rlim_cur = limit.rlim_max;
    setrlimit(RLIMIT_NOFILE, &limit);
    getrlimit(RLIMIT_NOFILE, &limit);
    return limit.rlim_cur > 2 * RESERVED_FDS ? limit.rlim_cur - RESERVED_FDS : limit.rlim_cur / 2;
}

void pt_listener_configure(pt_hub *hub, const pt_access *access) {
    const pt_limits *limits = &hub->config->limits;
    if (pt_token_revokes(&access->token, &hub->terms.token)) hub->token_changes++;
    hub->terms = (pt_terms){*limits, access->token};
    hub->tls = access->tls;
    hub->service->stream_memory.limit = limits->stream_memory;
    hub->service->large_memory.limit = limits->large_memory;
    size_t possible = descriptors_for_clients();
    hub->most_served = limits->connections < possible ? limits->connections : possible;
    if (possible < limits->connections)
        pt_log(LOG_WARNING, "the limit on open files allows only %zu connections", possible);
    pt_connections_report(hub);
    pt_connections_touch(hub);
}

static void free_memory(uv_work_t *work) {
    pt_thread_yield_priority();
    free(work->data);
}

static void free_work(uv_work_t *work, int status) {
    (void)status;
    free(work);
}

static void discard(void *loop, void *memory) {
    uv_work_t *work = malloc(sizeof *work);
    if (!work) {
        free(memory);
        return;
    }
    work->data = memory;
    uv_queue_work(loop, work, free_memory, free_work);
}

pt_code pt_listener_open(pt_hub *hub, uv_loop_t *loop, int listener, const pt_config *config,
                         pt_service *service, pt_journal *journal, pt_error *err) {
    hub->loop = loop;
    hub->listener = listener;
    hub->config = config;
    hub->service = service;
    hub->journal = journal;
    TAILQ_INIT(&hub->connections);
    TAILQ_INIT(&hub->touched);
    TAILQ_INIT(&hub->silent);
    TAILQ_INIT(&hub->large.waiting);
    hub->large.free_threads = pt_host_cores() + 1;
    pt_call_pool_init(&hub->pool, &service->large_memory);
    hub->pool.discard = discard;
    hub->pool.context = loop;
    if (listen(listener, SOMAXCONN) != 0 || uv_poll_init_socket(loop, &hub->arrivals, listener))
        return pt_fail(err, PT_ERR_IO, "listen on %s: %s", config->listen, strerror(errno));
    hub->dispatch = pt_dispatch_new(loop, config, service, &hub->pool, pt_intake_deliver, err);
    if (!hub->dispatch) return err->code;
    uv_timer_init(loop, &hub->accept_pause);
    uv_timer_init(loop, &hub->drain_limit);
    uv_prepare_init(loop, &hub->turn);
    uv_idle_init(loop, &hub->awake);
    hub->arrivals.data = hub->accept_pause.data = hub->drain_limit.data = hub->turn.data = hub;
    uv_prepare_start(&hub->turn, on_turn);
    uv_poll_start(&hub->arrivals, UV_READABLE, on_arrival);
    return PT_OK;
}

void pt_listener_free(pt_hub *hub) {
    hub->pool.discard = NULL;
    pt_dispatch_free(hub->dispatch);
    pt_call_pool_free(&hub->pool);
    pt_arena_free(&hub->arena);
    free(hub->spare);
}

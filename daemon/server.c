#include "daemon/server.h"

#include <errno.h>
#include <signal.h>
#include <string.h>
#include <systemd/sd-daemon.h>
#include <unistd.h>

#include "daemon/base/log.h"
#include "daemon/base/socket.h"
#include "daemon/models/loader.h"
#include "daemon/net/listener.h"
#include "daemon/observe/http.h"

enum { HTTP_PORT_OFFSET = 2000 };

/* In the order of starting. */
typedef struct {
    const pt_config_source *source;
    pt_config config;
    pt_access access;
    uv_loop_t loop;
    uv_signal_t hangup, terminate, interrupt;
    int listener;
    pt_service service;
    pt_journal *journal;
    pt_http *http;
    pt_loader *loader;
    pt_hub hub;
    uv_timer_t watchdog;
    bool starving; /* The watchdog, since the device has failed. */
} server;

/* A failure leaves nothing to free. */
static pt_code read_settings(const pt_config_source *source, pt_config *config, pt_access *access,
                             pt_error *err) {
    if (pt_config_load(config, source, err) != PT_OK) return err->code;
    if (pt_access_load(access, config, err) == PT_OK) return PT_OK;
    pt_config_free(config);
    return err->code;
}

static void free_settings(pt_config *config, pt_access *access) {
    pt_access_free(access);
    pt_config_free(config);
}

pt_code pt_server_check(const pt_config_source *source, pt_error *err) {
    pt_config config;
    pt_access access;
    if (read_settings(source, &config, &access, err) != PT_OK) return err->code;
    /* No error: the folder may yet be made or mounted, or be meant for another user. */
    if (eaccess(config.models, R_OK | X_OK) != 0)
        pt_log(LOG_WARNING, "models.folder: cannot read %s: %s", config.models, strerror(errno));
    free_settings(&config, &access);
    return PT_OK;
}

static pt_code replace_settings(server *s, pt_error *err) {
    pt_config config;
    pt_access access;
    if (read_settings(s->source, &config, &access, err) != PT_OK) return err->code;
    if (pt_config_check_reload(&s->config, &config, err) != PT_OK) {
        free_settings(&config, &access);
        return err->code;
    }
    free_settings(&s->config, &s->access);
    s->config = config;
    s->access = access;
    pt_log_set_level(config.log_level);
    pt_listener_configure(&s->hub, &s->access);
    return PT_OK;
}

static void reload(server *s) {
    sd_notify(0, "RELOADING=1");
    /* Log rotation must work whatever the settings file holds. */
    if (s->journal) pt_journal_reopen(s->journal);
    pt_loader_poke(s->loader);
    pt_error err;
    if (replace_settings(s, &err) == PT_OK) {
        pt_count(&s->service.metrics.reloads);
        pt_log(LOG_INFO, "settings reloaded");
    } else {
        pt_count(&s->service.metrics.reload_failures);
        pt_log(LOG_ERR, "%s; the old settings stay in force", err.message);
    }
    sd_notify(0, "READY=1");
}

static void on_signal(uv_signal_t *handle, int number) {
    server *s = handle->data;
    if (s->hub.draining) return;
    if (number == SIGHUP) {
        reload(s);
        return;
    }
    s->service.listening = false;
    sd_notify(0, "STOPPING=1");
    pt_listener_drain(&s->hub);
    pt_log(LOG_INFO, "stopping");
}

static void notify_ready(const server *s) {
    sd_notifyf(0, "READY=1\nSTATUS=listening on %s", pt_socket_name(s->listener).text);
}

/* That this runs shows that the loop is alive, and a stuck worker makes the engine fail. */
static void on_watchdog(uv_timer_t *timer) {
    server *s = timer->data;
    if (s->starving && s->service.listening && !s->service.engine.failed) notify_ready(s);
    s->starving = s->service.engine.failed;
    sd_notify(0, s->starving ? "STATUS=the device has failed" : "WATCHDOG=1");
}

static void start_watchdog(server *s) {
    uint64_t limit_us;
    if (sd_watchdog_enabled(0, &limit_us) <= 0) return;
    uv_timer_init(&s->loop, &s->watchdog);
    s->watchdog.data = s;
    uv_timer_start(&s->watchdog, on_watchdog, 0, limit_us / 3000 + 1);
}

static pt_code catch_signal(server *s, uv_signal_t *handle, int number, pt_error *err) {
    int rc = uv_signal_init(&s->loop, handle);
    if (!rc) rc = uv_signal_start(handle, on_signal, number);
    handle->data = s;
    return rc ? pt_fail(err, PT_ERR_IO, "catch signals: %s", uv_strerror(rc)) : PT_OK;
}

static pt_code start_journal(server *s, pt_error *err) {
    const char *path = s->config.journal, *logs = getenv("LOGS_DIRECTORY");
    char automatic[PATH_MAX];
    if (!*path && logs) {
        snprintf(automatic, sizeof automatic, "%s/decisions.jsonl", logs);
        path = automatic;
    }
    if (!*path || !strcmp(path, "off")) return PT_OK;
    s->journal = pt_journal_open(path, s->config.journal_buffer, &s->service.metrics, err);
    return s->journal ? PT_OK : err->code;
}

/* Nobody asked for the automatic address, so its being taken does not stop the daemon. */
static pt_code start_http(server *s, pt_error *err) {
    const char *address = s->config.http_listen;
    if (!strcmp(address, "off")) return PT_OK;
    char automatic[32];
    if (!strcmp(address, "auto")) {
        unsigned port = (unsigned)strtoul(strrchr(s->config.listen, ':') + 1, NULL, 10);
        snprintf(automatic, sizeof automatic, "127.0.0.1:%u", port ? port + HTTP_PORT_OFFSET : 0);
        address = automatic;
    }
    if ((s->http = pt_http_start(address, s->config.http_hosts, &s->service, err))) return PT_OK;
    if (address != automatic) return pt_error_prefix(err, "http.listen");
    pt_log(LOG_WARNING, "no metrics until http.listen is set: %s", err->message);
    return PT_OK;
}

static pt_code start(server *s, pt_device *device, pt_error *err) {
    const pt_config *config = &s->config;
    pt_service *service = &s->service;
    service->stream_memory.key = "limits.stream_memory";
    service->large_memory.key = "limits.large_memory";
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN); /* The journal handles the error instead. */
    if (catch_signal(s, &s->hangup, SIGHUP, err) != PT_OK ||
        (s->listener = pt_socket_bind(config->listen, err)) < 0 ||
        pt_engine_open(&service->engine, config, device, err) != PT_OK)
        return err->code;
    if (!(service->registry = pt_registry_new(&service->engine)) ||
        !(service->live = pt_live_new()) || !(service->trial_live = pt_live_new()))
        return pt_fail_memory(err);
    if (start_journal(s, err) != PT_OK || start_http(s, err) != PT_OK) return err->code;
    if (pt_loader_start(&s->loader, config, &service->engine, service->registry, &service->metrics,
                        err) != PT_OK)
        return err->code;
    /* Only from here on is there anything to drain. */
    if (catch_signal(s, &s->terminate, SIGTERM, err) != PT_OK ||
        catch_signal(s, &s->interrupt, SIGINT, err) != PT_OK ||
        pt_listener_open(&s->hub, &s->loop, s->listener, config, service, s->journal, err) != PT_OK)
        return err->code;
    pt_listener_configure(&s->hub, &s->access);
    start_watchdog(s);
    pt_pulse_start(&service->pulse, &s->loop);

    service->listening = true;
    pt_log(LOG_NOTICE, "listening on %s", pt_socket_name(s->listener).text);
    notify_ready(s);
    return PT_OK;
}

static void close_handle(uv_handle_t *handle, void *unused) {
    (void)unused;
    if (!uv_is_closing(handle)) uv_close(handle, NULL);
}

/* Undoes however much has started. Returns false if a thread is stuck, which keeps it all. */
static bool stop(server *s) {
    bool stopped = pt_dispatch_stop(s->hub.dispatch);
    stopped &= pt_journal_close(s->journal, s->config.drain_ms);
    stopped &= pt_loader_stop(s->loader, 0);
    if (!stopped || pt_engine_gave_up(&s->service.engine, PT_FIRST_CHOICE)) return false;
    pt_http_stop(s->http);
    uv_walk(&s->loop, close_handle, NULL);
    /* That restored the default actions, and a second signal must not spoil the exit status. */
    signal(SIGHUP, SIG_IGN);
    signal(SIGTERM, SIG_IGN);
    signal(SIGINT, SIG_IGN);
    uv_run(&s->loop, UV_RUN_DEFAULT);
    uv_loop_close(&s->loop);
    if (s->listener >= 0 && !s->hub.draining) close(s->listener);
    pt_listener_free(&s->hub);
    pt_parking_free(&s->service.parking);
    pt_parking_free(&s->service.trial_parking);
    pt_live_free(s->service.live);
    pt_live_free(s->service.trial_live);
    pt_registry_free(s->service.registry);
    pt_engine_close(&s->service.engine);
    return true;
}

pt_code pt_server_run(const pt_config_source *source, pt_device *device, bool *stuck,
                      pt_error *err) {
    *stuck = false;
    server *s = calloc(1, sizeof *s);
    if (!s) return pt_fail_memory(err);
    s->source = source;
    s->listener = -1;
    pt_code rc = read_settings(source, &s->config, &s->access, err);
    int uv_rc = rc == PT_OK ? uv_loop_init(&s->loop) : 0;
    if (uv_rc) rc = pt_fail(err, PT_ERR_IO, "start the event loop: %s", uv_strerror(uv_rc));
    if (rc == PT_OK) {
        pt_log_set_level(s->config.log_level);
        if ((rc = start(s, device, err)) == PT_OK) uv_run(&s->loop, UV_RUN_DEFAULT);
        if ((*stuck = !stop(s))) return rc;
    }
    free_settings(&s->config, &s->access);
    free(s);
    return rc;
}

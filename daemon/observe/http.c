#include "daemon/observe/http.h"

#include <errno.h>
#include <microhttpd.h>
#include <netinet/tcp.h>
#include <string.h>
#include <unistd.h>

#include "daemon/base/log.h"
#include "daemon/base/socket.h"
#include "daemon/observe/exposition.h"
#include "daemon/observe/hosts.h"
#include "daemon/observe/status.h"

enum { MOST_CLIENTS = 64, IDLE_S = 5 };
/* Clients that have had to make way, and that the library has yet to close. */
enum { MOST_LEAVING = 8 };

struct pt_http {
    struct MHD_Daemon *daemon;
    int clients[MOST_CLIENTS]; /* Their sockets, oldest first. */
    size_t count;
    pt_service *service;
    char *hosts; /* That browsers may name, besides the address that was reached. */
};

typedef struct {
    unsigned status;
    const char *type;
} reply;

static reply plain(unsigned status) {
    return (reply){status, "text/plain; version=0.0.4; charset=utf-8"};
}

static int socket_of(struct MHD_Connection *client) {
    return MHD_get_connection_info(client, MHD_CONNECTION_INFO_CONNECTION_FD)->connect_fd;
}

static const char *header(struct MHD_Connection *client, const char *name) {
    return MHD_lookup_connection_value(client, MHD_HEADER_KIND, name);
}

/* One sign is too few: Sec-Fetch-Mode is not sent to plain HTTP, and in some browsers a script can
 * replace the User-Agent. */
static bool is_browser(struct MHD_Connection *client) {
    const char *agent = header(client, MHD_HTTP_HEADER_USER_AGENT);
    return (agent && strstr(agent, "Mozilla/")) || header(client, "Sec-Fetch-Mode") ||
           header(client, MHD_HTTP_HEADER_ACCEPT_LANGUAGE);
}

static bool names_this_host(const pt_http *http, struct MHD_Connection *client) {
    return pt_host_is_allowed(header(client, MHD_HTTP_HEADER_HOST),
                              pt_socket_name(socket_of(client)).text, http->hosts);
}

static reply status_page(FILE *out, const pt_http *http) {
    if (pt_status_write(out, http->service))
        return (reply){MHD_HTTP_OK, "text/html; charset=utf-8"};
    fputs("out of memory\n", out);
    return plain(MHD_HTTP_SERVICE_UNAVAILABLE);
}

/* Writes the body. */
static reply route(FILE *out, const pt_http *http, struct MHD_Connection *client,
                   const char *method, const char *path) {
    pt_service *service = http->service;
    if (strcmp(method, MHD_HTTP_METHOD_GET) != 0 && strcmp(method, MHD_HTTP_METHOD_HEAD) != 0) {
        fputs("use GET\n", out);
        return plain(MHD_HTTP_METHOD_NOT_ALLOWED);
    }
    const bool page = !strcmp(path, "/"), metrics = !strcmp(path, "/metrics");
    if ((page || (metrics && is_browser(client))) && !names_this_host(http, client)) {
        fputs("this page does not answer to this host name; add it to http.hosts\n", out);
        return plain(MHD_HTTP_FORBIDDEN);
    }
    if (page) return status_page(out, http);
    if (metrics) {
        pt_exposition_write(out, service);
        return plain(MHD_HTTP_OK);
    }
    bool readiness = !strcmp(path, "/readyz");
    if (!readiness && strcmp(path, "/healthz") != 0) {
        fputs("try /, /metrics, /healthz or /readyz\n", out);
        return plain(MHD_HTTP_NOT_FOUND);
    }
    const char *why = (readiness ? pt_service_why_unready : pt_service_why_unhealthy)(service);
    fprintf(out, "%s\n", why ? why : "ok");
    return plain(why ? MHD_HTTP_SERVICE_UNAVAILABLE : MHD_HTTP_OK);
}

static enum MHD_Result answer(void *http, struct MHD_Connection *client, const char *path,
                              const char *method, const char *version, const char *upload,
                              size_t *upload_size, void **state) {
    (void)version, (void)upload, (void)upload_size, (void)state;
    char *body = NULL;
    size_t size;
    FILE *out = open_memstream(&body, &size);
    if (!out) return MHD_NO;
    const reply r = route(out, http, client, method, path);
    struct MHD_Response *response =
        fclose(out) ? NULL : MHD_create_response_from_buffer(size, body, MHD_RESPMEM_MUST_COPY);
    free(body);
    if (!response) return MHD_NO;
    MHD_add_response_header(response, MHD_HTTP_HEADER_CONTENT_TYPE, r.type);
    MHD_add_response_header(response, MHD_HTTP_HEADER_CACHE_CONTROL, "no-store");
    MHD_add_response_header(response, "X-Content-Type-Options", "nosniff");
    MHD_add_response_header(response, "Content-Security-Policy",
                            "default-src 'none'; style-src 'unsafe-inline'; img-src data:; "
                            "frame-ancestors 'none'");
    enum MHD_Result result = MHD_queue_response(client, r.status, response);
    MHD_destroy_response(response);
    return result;
}

static void forget(pt_http *http, int fd) {
    size_t kept = 0;
    for (size_t i = 0; i < http->count; i++)
        if (http->clients[i] != fd) http->clients[kept++] = http->clients[i];
    http->count = kept;
}

/* The oldest client makes way for a new one, so slow ones can never keep a health probe out. */
static void on_client(void *context, struct MHD_Connection *client, void **state,
                      enum MHD_ConnectionNotificationCode event) {
    (void)state;
    pt_http *http = context;
    int fd = socket_of(client);
    if (event == MHD_CONNECTION_NOTIFY_CLOSED) {
        forget(http, fd);
        return;
    }
    if (http->count == MOST_CLIENTS) {
        shutdown(http->clients[0], SHUT_RDWR);
        forget(http, http->clients[0]);
    }
    http->clients[http->count++] = fd;
}

pt_http *pt_http_start(const char *address, const char *hosts, pt_service *service, pt_error *err) {
    int fd = pt_socket_bind(address, err);
    if (fd < 0) return NULL;
    /* A client then takes a place only once its request has begun to arrive. */
    setsockopt(fd, IPPROTO_TCP, TCP_DEFER_ACCEPT, &(int){IDLE_S}, sizeof(int));
    pt_http *http = calloc(1, sizeof *http);
    if (http) http->service = service;
    if (http && asprintf(&http->hosts, "%s,%s", address, hosts) < 0) http->hosts = NULL;
    if (http && http->hosts && listen(fd, SOMAXCONN) == 0)
        http->daemon =
            MHD_start_daemon(MHD_USE_POLL_INTERNAL_THREAD | MHD_USE_ITC, 0, NULL, NULL, answer,
                             http, MHD_OPTION_LISTEN_SOCKET, fd, MHD_OPTION_CONNECTION_LIMIT,
                             MOST_CLIENTS + MOST_LEAVING, MHD_OPTION_CONNECTION_TIMEOUT, IDLE_S,
                             MHD_OPTION_NOTIFY_CONNECTION, on_client, http, MHD_OPTION_END);
    if (http && http->daemon) {
        pt_log(LOG_NOTICE, "metrics at http://%s/metrics", pt_socket_name(fd).text);
        pt_log(LOG_INFO, "status page at http://%s/", pt_socket_name(fd).text);
        return http;
    }
    pt_fail(err, PT_ERR_IO, "listen on %s: %s", address, strerror(errno));
    close(fd);
    pt_http_stop(http);
    return NULL;
}

void pt_http_stop(pt_http *http) {
    if (!http) return;
    if (http->daemon) MHD_stop_daemon(http->daemon);
    free(http->hosts);
    free(http);
}

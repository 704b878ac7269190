#include "daemon/observe/http.h"

#include <errno.h>
#include <microhttpd.h>
#include <string.h>
#include <unistd.h>

#include "daemon/base/log.h"
#include "daemon/base/socket.h"
#include "daemon/observe/exposition.h"

enum { MOST_CLIENTS = 64, IDLE_S = 5 };

/* Writes the body and returns the status. */
static unsigned route(FILE *out, pt_service *service, const char *method, const char *path) {
    if (strcmp(method, MHD_HTTP_METHOD_GET) != 0 && strcmp(method, MHD_HTTP_METHOD_HEAD) != 0) {
        fputs("use GET\n", out);
        return MHD_HTTP_METHOD_NOT_ALLOWED;
    }
    if (!strcmp(path, "/metrics")) {
        pt_exposition_write(out, service);
        return MHD_HTTP_OK;
    }
    bool readiness = !strcmp(path, "/readyz");
    if (!readiness && strcmp(path, "/healthz") != 0) {
        fputs("try /metrics, /healthz or /readyz\n", out);
        return MHD_HTTP_NOT_FOUND;
    }
    const char *why = (readiness ? pt_service_why_unready : pt_service_why_unhealthy)(service);
    fprintf(out, "%s\n", why ? why : "ok");
    return why ? MHD_HTTP_SERVICE_UNAVAILABLE : MHD_HTTP_OK;
}

static enum MHD_Result answer(void *service, struct MHD_Connection *client, const char *path,
                              const char *method, const char *version, const char *upload,
                              size_t *upload_size, void **state) {
    (void)version, (void)upload, (void)upload_size, (void)state;
    char *body = NULL;
    size_t size;
    FILE *out = open_memstream(&body, &size);
    if (!out) return MHD_NO;
    unsigned status = route(out, service, method, path);
    struct MHD_Response *response =
        fclose(out) ? NULL : MHD_create_response_from_buffer(size, body, MHD_RESPMEM_MUST_COPY);
    free(body);
    if (!response) return MHD_NO;
    MHD_add_response_header(response, MHD_HTTP_HEADER_CONTENT_TYPE,
                            "text/plain; version=0.0.4; charset=utf-8");
    enum MHD_Result result = MHD_queue_response(client, status, response);
    MHD_destroy_response(response);
    return result;
}

pt_http *pt_http_start(const char *address, pt_service *service, pt_error *err) {
    int fd = pt_socket_bind(address, err);
    if (fd < 0) return NULL;
    pt_http *http = NULL;
    if (listen(fd, MOST_CLIENTS) == 0)
        http =
            MHD_start_daemon(MHD_USE_POLL_INTERNAL_THREAD | MHD_USE_ITC, 0, NULL, NULL, answer,
                             service, MHD_OPTION_LISTEN_SOCKET, fd, MHD_OPTION_CONNECTION_LIMIT,
                             MOST_CLIENTS, MHD_OPTION_CONNECTION_TIMEOUT, IDLE_S, MHD_OPTION_END);
    if (http) {
        pt_log(LOG_NOTICE, "metrics at http://%s/metrics", pt_socket_name(fd).text);
        return http;
    }
    pt_fail(err, PT_ERR_IO, "listen on %s: %s", address, strerror(errno));
    close(fd);
    return NULL;
}

void pt_http_stop(pt_http *http) {
    if (http) MHD_stop_daemon(http);
}

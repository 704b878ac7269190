#include "daemon/base/socket.h"

#include <errno.h>
#include <netinet/tcp.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static void set_option(int fd, int level, int name, int value) {
    setsockopt(fd, level, name, &value, sizeof value);
}

struct addrinfo *pt_socket_resolve(const char *address, pt_error *err) {
    pt_address parsed;
    return pt_address_parse(&parsed, address, err) == PT_OK ? pt_address_resolve(&parsed, err)
                                                            : NULL;
}

int pt_socket_bind(const char *address, pt_error *err) {
    struct addrinfo *endpoints = pt_socket_resolve(address, err);
    if (!endpoints) return -1;
    int fd = -1;
    for (const struct addrinfo *e = endpoints; e; e = e->ai_next) {
        fd = socket(e->ai_family, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
        if (fd >= 0) set_option(fd, SOL_SOCKET, SO_REUSEADDR, 1);
        if (fd >= 0 && bind(fd, e->ai_addr, e->ai_addrlen) == 0) break;
        int cause = errno;
        pt_fail(err, PT_ERR_IO, "listen on %s: %s", address, strerror(cause));
        if (fd >= 0) close(fd);
        fd = -1;
        if (cause == EADDRINUSE) break; /* Or two daemons would share one name. */
    }
    freeaddrinfo(endpoints);
    return fd;
}

static pt_endpoint describe(int fd, bool peer) {
    struct sockaddr_storage storage = {0};
    struct sockaddr *address = (struct sockaddr *)&storage;
    socklen_t size = sizeof storage;
    char host[64] = "?", port[8] = "0";
    if ((peer ? getpeername(fd, address, &size) : getsockname(fd, address, &size)) == 0)
        getnameinfo(address, size, host, sizeof host, port, sizeof port,
                    NI_NUMERICHOST | NI_NUMERICSERV);
    pt_endpoint endpoint = {.port = (unsigned)strtoul(port, NULL, 10)};
    snprintf(endpoint.text, sizeof endpoint.text,
             storage.ss_family == AF_INET6 ? "[%s]:%s" : "%s:%s", host, port);
    return endpoint;
}

pt_endpoint pt_socket_name(int fd) { return describe(fd, false); }
pt_endpoint pt_socket_peer(int fd) { return describe(fd, true); }

void pt_socket_tune(int fd, uint32_t keepalive_s) {
    enum { PROBES = 4 };
    int seconds = (int)keepalive_s;
    set_option(fd, IPPROTO_TCP, TCP_NODELAY, 1);
    set_option(fd, SOL_SOCKET, SO_KEEPALIVE, 1);
    set_option(fd, IPPROTO_TCP, TCP_KEEPIDLE, seconds);
    set_option(fd, IPPROTO_TCP, TCP_KEEPINTVL, (seconds + PROBES - 1) / PROBES);
    /* This also ends a peer that never takes its replies, which keepalive alone would not. */
    set_option(fd, IPPROTO_TCP, TCP_USER_TIMEOUT, 2 * 1000 * seconds);
}

#include "client/lib/socket.h"

#include <errno.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <string.h>
#include <unistd.h>

#include "base/clamp.h"
#include "base/clock.h"

/* The socket blocks for this long at a time. Unlike poll, that checks the deadline without adding
 * a system call to an answer that comes promptly. */
static const struct timeval wait_slice = {.tv_usec = 10000};

/* Keepalive finds a connection that died during the hours between two bars. */
static const struct {
    int level, name, value;
} settings[] = {
    {IPPROTO_TCP, TCP_NODELAY, 1},   {SOL_SOCKET, SO_KEEPALIVE, 1},
    {IPPROTO_TCP, TCP_KEEPIDLE, 60}, {IPPROTO_TCP, TCP_KEEPINTVL, 10},
    {IPPROTO_TCP, TCP_KEEPCNT, 3},
};

static bool configure(int fd) {
    for (size_t i = 0; i < sizeof settings / sizeof *settings; i++)
        if (setsockopt(fd, settings[i].level, settings[i].name, &settings[i].value, sizeof(int)))
            return false;
    return !setsockopt(fd, SOL_SOCKET, SO_RCVTIMEO, &wait_slice, sizeof wait_slice) &&
           !setsockopt(fd, SOL_SOCKET, SO_SNDTIMEO, &wait_slice, sizeof wait_slice);
}

/* After a system call failed: whether to make it again. If not, the error is filled in. */
static bool keep_waiting(const pt_socket *sock, uint64_t deadline_ns, const char *doing) {
    if (errno != EAGAIN && errno != EINTR && errno != EINPROGRESS && errno != EALREADY) {
        pt_failure(sock->err, PARETO_UNAVAILABLE, "cannot %s: %s%s", doing, strerror(errno),
                   errno == ECONNREFUSED ? " (is paretod running there?)" : "");
        return false;
    }
    if (pt_clock_ns() < deadline_ns) return true;
    pt_failure(sock->err, PARETO_TIMED_OUT, "timed out waiting to %s", doing);
    return false;
}

static bool connect_to(pt_socket *sock, const struct addrinfo *endpoint, uint64_t deadline_ns) {
    sock->fd = socket(endpoint->ai_family, SOCK_STREAM | SOCK_CLOEXEC, 0);
    if (sock->fd < 0 || !configure(sock->fd)) {
        pt_failure(sock->err, PARETO_UNAVAILABLE, "cannot open a socket: %s", strerror(errno));
        return false;
    }
    while (connect(sock->fd, endpoint->ai_addr, endpoint->ai_addrlen) && errno != EISCONN)
        if (!keep_waiting(sock, deadline_ns, "connect")) return false;
    return true;
}

const struct addrinfo *pt_socket_connect(pt_socket *sock, const struct addrinfo *endpoints) {
    for (const struct addrinfo *endpoint = endpoints; endpoint; endpoint = endpoint->ai_next) {
        /* A silent endpoint may use only half of the time that is left for the others. */
        const uint64_t halfway_ns = pt_clock_ns() / 2 + sock->deadline_ns / 2;
        if (connect_to(sock, endpoint, endpoint->ai_next ? halfway_ns : sock->deadline_ns))
            return endpoint;
        pt_socket_close(sock);
    }
    return NULL;
}

size_t pt_socket_send(const pt_socket *sock, const void *bytes, size_t size) {
    ssize_t sent;
    while ((sent = send(sock->fd, bytes, size, MSG_NOSIGNAL)) < 0)
        if (!keep_waiting(sock, sock->deadline_ns, "send")) return 0;
    return (size_t)sent;
}

/* Sleeping and being woken take longer than a nearby daemon does, so an answer is first waited for
 * awake. That stops while it does not pay: with a far daemon, a slow model, or no core to spare. */
static ssize_t receive(pt_socket *sock, void *bytes, size_t size) {
    enum { SPIN_NS = 400000, FEWEST_SKIPS = 8, MOST_SKIPS = 4096 };
    const bool wanted = sock->spin.wanted;
    sock->spin.wanted = false;
    if (wanted && sock->spin.skips) {
        sock->spin.skips--;
    } else if (wanted) {
        for (const uint64_t until_ns = pt_clock_ns() + SPIN_NS; pt_clock_ns() < until_ns;) {
            const ssize_t received = recv(sock->fd, bytes, size, MSG_DONTWAIT);
            if (received < 0 && errno == EAGAIN) continue;
            sock->spin.distrust -= sock->spin.distrust > 0;
            return received;
        }
        sock->spin.skips = sock->spin.distrust =
            (uint32_t)pt_clamp(4 * (size_t)sock->spin.distrust, FEWEST_SKIPS, MOST_SKIPS);
    }
    return recv(sock->fd, bytes, size, 0);
}

size_t pt_socket_receive(pt_socket *sock, void *bytes, size_t size) {
    ssize_t received;
    while ((received = receive(sock, bytes, size)) < 0)
        if (!keep_waiting(sock, sock->deadline_ns, "receive an answer")) return 0;
    if (!received) pt_failure(sock->err, PARETO_UNAVAILABLE, "the server closed the connection");
    return (size_t)received;
}

void pt_socket_close(pt_socket *sock) {
    if (sock->fd >= 0) close(sock->fd);
    sock->fd = -1;
}

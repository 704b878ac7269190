#include "daemon/net/transport.h"

#include <errno.h>
#include <openssl/err.h>
#include <sys/socket.h>
#include <unistd.h>
#include <uv.h>

#include "daemon/base/log.h"
#include "daemon/base/socket.h"

bool pt_transport_open(pt_transport *t, int fd, SSL_CTX *context) {
    *t = (pt_transport){.fd = fd, .read_event = UV_READABLE, .write_event = UV_WRITABLE};
    if (!context) return true;
    if (!(t->tls = SSL_new(context)) || !SSL_set_fd(t->tls, fd)) return false;
    SSL_set_accept_state(t->tls);
    return true;
}

static ssize_t plain_result(ssize_t result) {
    if (result >= 0) return result;
    return errno == EAGAIN || errno == EINTR ? PT_TRANSPORT_WAIT : PT_TRANSPORT_BROKEN;
}

static ssize_t tls_result(const pt_transport *t, int result, int *event, int usual_event) {
    *event = usual_event;
    switch (SSL_get_error(t->tls, result)) {
    case SSL_ERROR_NONE: return result;
    case SSL_ERROR_ZERO_RETURN: return 0;
    case SSL_ERROR_WANT_READ: *event = UV_READABLE; return PT_TRANSPORT_WAIT;
    case SSL_ERROR_WANT_WRITE: *event = UV_WRITABLE; return PT_TRANSPORT_WAIT;
    default: break;
    }
    const char *why = ERR_reason_error_string(ERR_peek_error());
    if (why) pt_log(LOG_DEBUG, "%s: refused: TLS: %s", pt_socket_peer(t->fd).text, why);
    return PT_TRANSPORT_BROKEN;
}

ssize_t pt_transport_read(pt_transport *t, void *buffer, size_t size) {
    if (!t->tls) return plain_result(recv(t->fd, buffer, size, 0));
    ERR_clear_error();
    return tls_result(t, SSL_read(t->tls, buffer, (int)size), &t->read_event, UV_READABLE);
}

ssize_t pt_transport_write(pt_transport *t, const void *bytes, size_t size) {
    if (!t->tls) return plain_result(send(t->fd, bytes, size, MSG_NOSIGNAL));
    size_t sent = 0;
    while (sent < size) { /* SSL_write returns after each record. */
        ERR_clear_error();
        int wrote = SSL_write(t->tls, (const char *)bytes + sent, (int)(size - sent));
        ssize_t result = tls_result(t, wrote, &t->write_event, UV_WRITABLE);
        if (result == PT_TRANSPORT_WAIT) return sent ? (ssize_t)sent : result;
        if (result <= 0) return PT_TRANSPORT_BROKEN;
        sent += (size_t)result;
    }
    return (ssize_t)sent;
}

size_t pt_transport_tls_bytes(const pt_transport *t) {
    return t->tls ? BIO_number_read(SSL_get_rbio(t->tls)) : 0;
}

void pt_transport_finish(pt_transport *t) {
    if (t->tls && SSL_is_init_finished(t->tls)) SSL_shutdown(t->tls);
    shutdown(t->fd, SHUT_WR);
    t->read_event = UV_READABLE;
}

ssize_t pt_transport_skip(pt_transport *t) {
    char unwanted[64 << 10];
    return plain_result(recv(t->fd, unwanted, sizeof unwanted, 0));
}

void pt_transport_close(pt_transport *t) {
    SSL_free(t->tls);
    close(t->fd);
}

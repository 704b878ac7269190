#include "client/lib/link.h"

#include <stdlib.h>
#include <string.h>

#include "base/clock.h"
#include "client/lib/tls.h"
#include "proto/address.h"
#include "proto/frame.h"

enum {
    INBOX_BYTES = 64 << 10,
    /* Below what the first four bytes of TLS, HTTP or SSH spell, so that they fail at once. */
    MAX_ANSWER_BYTES = 256 << 20,
};

struct pt_link {
    pt_address address;
    char *server_name;
    bool always_tls, secure; /* What was asked for, and what this connection has. */
    pt_socket sock;
    pt_tls *tls; /* Made on first need: that takes longer than a whole plain call. */
    uint8_t *inbox;
    size_t capacity, start, end; /* The unread bytes lie from start to end. */
};

static pareto_code configure(pt_link *link, const pareto_options *options, pareto_error *err) {
    pt_error cause;
    if (pt_address_parse(&link->address, options->server, &cause) != PT_OK)
        return pt_failure(err, PARETO_INVALID, "%s", cause.message);
    link->server_name = strdup(options->server_name ? options->server_name : link->address.host);
    link->inbox = malloc(link->capacity = INBOX_BYTES);
    if (!link->server_name || !link->inbox) return pt_failure_memory(err);
    link->always_tls = options->tls || options->ca_file || options->server_name;
    if (link->always_tls && !(link->tls = pt_tls_new(&link->sock, options->ca_file)))
        return err->code;
    return PARETO_OK;
}

pt_link *pt_link_new(const pareto_options *options, pareto_error *err) {
    pt_link *link = calloc(1, sizeof *link);
    if (!link) {
        pt_failure_memory(err);
        return NULL;
    }
    link->sock = (pt_socket){.fd = -1, .err = err};
    if (configure(link, options, err) == PARETO_OK) return link;
    pt_link_free(link);
    return NULL;
}

void pt_link_free(pt_link *link) {
    if (!link) return;
    pt_link_disconnect(link);
    pt_tls_free(link->tls);
    free(link->server_name);
    free(link->inbox);
    free(link);
}

static void begin(pt_link *link, uint64_t deadline_ns, pareto_error *err) {
    link->sock.deadline_ns = deadline_ns;
    link->sock.err = err;
}

pareto_code pt_link_connect(pt_link *link, uint64_t deadline_ns, pareto_error *err) {
    begin(link, deadline_ns, err);
    pt_error cause;
    struct addrinfo *endpoints = pt_address_resolve(&link->address, &cause);
    if (!endpoints) return pt_failure(err, PARETO_UNAVAILABLE, "%s", cause.message);
    const struct addrinfo *endpoint = pt_socket_connect(&link->sock, endpoints);
    link->secure = endpoint && (link->always_tls || !pt_address_is_loopback(endpoint->ai_addr));
    freeaddrinfo(endpoints);
    if (!pt_link_is_connected(link)) return err->code;
    if (!link->secure) return PARETO_OK;
    if (!link->tls && !(link->tls = pt_tls_new(&link->sock, NULL))) return err->code;
    return pt_tls_start(link->tls, link->server_name);
}

/* A peer that trickles bytes never makes the socket wait, so partial transfers check too. */
static bool out_of_time(const pt_link *link) {
    if (pt_clock_ns() < link->sock.deadline_ns) return false;
    pt_failure(link->sock.err, PARETO_TIMED_OUT, "timed out in the middle of a message");
    return true;
}

pareto_code pt_link_send(pt_link *link, const uint8_t *frames, size_t size, uint64_t deadline_ns,
                         pareto_error *err) {
    begin(link, deadline_ns, err);
    for (size_t sent = 0, count; sent < size; sent += count) {
        if (sent && out_of_time(link)) return err->code;
        count = link->secure ? pt_tls_send(link->tls, frames + sent, size - sent)
                             : pt_socket_send(&link->sock, frames + sent, size - sent);
        if (!count) return err->code;
    }
    return PARETO_OK;
}

/* Moves the unread bytes to the front of an inbox of at least size bytes. */
static bool make_room(pt_link *link, size_t size) {
    memmove(link->inbox, link->inbox + link->start, link->end - link->start);
    link->end -= link->start;
    link->start = 0;
    if (size <= link->capacity) return true;
    uint8_t *larger = realloc(link->inbox, size);
    if (!larger) return false;
    link->inbox = larger;
    link->capacity = size;
    return true;
}

/* Waits until size bytes are unread. */
static pareto_code gather(pt_link *link, size_t size, pareto_error *err) {
    if (link->end - link->start >= size) return PARETO_OK;
    if (!make_room(link, size)) return pt_failure_memory(err);
    do {
        uint8_t *space = link->inbox + link->end;
        const size_t room = link->capacity - link->end;
        const size_t count = link->secure ? pt_tls_receive(link->tls, space, room)
                                          : pt_socket_receive(&link->sock, space, room);
        if (!count) return err->code;
        link->end += count;
    } while (link->end < size && !out_of_time(link));
    return link->end < size ? err->code : PARETO_OK;
}

void pt_link_expect_answer(pt_link *link) { link->sock.spin.wanted = true; }

const uint8_t *pt_link_receive(pt_link *link, size_t *size, uint64_t deadline_ns,
                               pareto_error *err) {
    begin(link, deadline_ns, err);
    if (gather(link, PT_FRAME_HEADER, err) != PARETO_OK) return NULL;
    *size = pt_frame_length(link->inbox + link->start);
    if (*size > MAX_ANSWER_BYTES) {
        pt_failure(err, PARETO_BAD_ANSWER,
                   "the answer claims %zu bytes, and the limit is %d (is this server a paretod?)",
                   *size, MAX_ANSWER_BYTES);
        return NULL;
    }
    if (gather(link, PT_FRAME_HEADER + *size, err) != PARETO_OK) return NULL;
    link->start += PT_FRAME_HEADER + *size;
    return link->inbox + link->start - *size;
}

bool pt_link_is_connected(const pt_link *link) { return link->sock.fd >= 0; }

bool pt_link_is_secure(const pt_link *link) { return link->secure; }

void pt_link_disconnect(pt_link *link) {
    pt_socket_close(&link->sock);
    link->start = link->end = 0;
}

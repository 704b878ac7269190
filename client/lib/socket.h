/* client/lib/socket.h: a TCP connection whose every wait ends at a deadline. */
#pragma once

#include <netdb.h>

#include "client/lib/failure.h"

typedef struct {
    int fd; /* -1 while closed. */
    uint64_t deadline_ns;
    pareto_error *err; /* Where failures go: PARETO_TIMED_OUT or PARETO_UNAVAILABLE. */
    struct {
        bool wanted;       /* The next bytes are an answer, which may be about to come. */
        uint32_t skips;    /* Answers to wait for asleep before the next try. */
        uint32_t distrust; /* Rises quickly with each spin in vain, and falls slowly. */
    } spin;
} pt_socket;

/* Tries the endpoints in turn and returns the one that answered, or NULL. */
const struct addrinfo *pt_socket_connect(pt_socket *sock, const struct addrinfo *endpoints);
/* Both move at least one byte and return how many, or 0 on failure. */
size_t pt_socket_send(const pt_socket *sock, const void *bytes, size_t size);
size_t pt_socket_receive(pt_socket *sock, void *bytes, size_t size);
void pt_socket_close(pt_socket *sock);

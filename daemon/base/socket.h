/* daemon/base/socket.h: listening sockets and the options of accepted ones. */
#pragma once

#include <stdint.h>

#include "proto/address.h"

/* HOST:PORT in numbers. */
typedef struct {
    char text[80];
    unsigned port;
} pt_endpoint;

/* The endpoints of HOST:PORT for freeaddrinfo, or NULL with err set. */
struct addrinfo *pt_socket_resolve(const char *address, pt_error *err);
/* Returns a socket that does not block and is bound but not yet listening, or -1 with err set. */
int pt_socket_bind(const char *address, pt_error *err);
pt_endpoint pt_socket_name(int fd);
pt_endpoint pt_socket_peer(int fd);
/* Sends small replies at once, and drops a peer that has been dead for twice keepalive_s. */
void pt_socket_tune(int fd, uint32_t keepalive_s);

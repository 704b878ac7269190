/* proto/address.h: HOST:PORT, with an IPv6 address in brackets. */
#pragma once

#include <netdb.h>
#include <stdbool.h>

#include "base/error.h"

#define PT_DEFAULT_ADDRESS "127.0.0.1:7437"

typedef struct {
    char host[256]; /* Without brackets. */
    char port[6];
} pt_address;

/* Fails with PT_ERR_INVALID. It looks nothing up. */
pt_code pt_address_parse(pt_address *address, const char *text, pt_error *err);
/* Returns the TCP endpoints, which the caller releases with freeaddrinfo, or NULL with err set. */
struct addrinfo *pt_address_resolve(const pt_address *address, pt_error *err);
/* Whether an endpoint can be reached from this host only. */
bool pt_address_is_loopback(const struct sockaddr *endpoint);

/* daemon/net/access.h: the certificate and the token, and the rule for when they are needed. */
#pragma once

#include <openssl/ssl.h>

#include "daemon/base/config.h"
#include "daemon/calls/token.h"

typedef struct {
    SSL_CTX *tls; /* NULL for plain TCP. */
    pt_token token;
} pt_access;

/* Reads the files that config names. Fails, leaving nothing to free, if server.listen reaches
 * beyond loopback without both TLS and a token. */
pt_code pt_access_load(pt_access *access, const pt_config *config, pt_error *err);
void pt_access_free(pt_access *access);

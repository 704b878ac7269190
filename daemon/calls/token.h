/* daemon/calls/token.h: the secret that clients present. Only its digest is kept. */
#pragma once

#include <stdbool.h>

#include "base/error.h"

/* All zeros: no token is asked for. */
typedef struct {
    bool required;
    unsigned char digest[32];
} pt_token;

/* Reads the token from a file, or from $PARETO_TOKEN if path is NULL. */
pt_code pt_token_load(pt_token *token, const char *path, pt_error *err);
/* Whether clients that `old` admitted have no right to stay under `token`. */
bool pt_token_revokes(const pt_token *token, const pt_token *old);
/* Takes a time that tells nothing about the token. */
bool pt_token_admits(const pt_token *token, const char *presented);

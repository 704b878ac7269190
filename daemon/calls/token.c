#include "daemon/calls/token.h"

#include <openssl/crypto.h>
#include <openssl/sha.h>
#include <string.h>

#include "proto/token.h"

enum { SHORTEST = 16 };

static bool digest_of(const char *text, unsigned char *digest) {
    return SHA256((const unsigned char *)text, strlen(text), digest) != NULL;
}

pt_code pt_token_load(pt_token *token, const char *path, pt_error *err) {
    char text[PT_TOKEN_BYTES];
    if (pt_token_read(text, path, err) != PT_OK) return err->code;
    pt_code rc = PT_OK;
    *token = (pt_token){.required = *text != '\0'};
    if (token->required && strlen(text) < SHORTEST)
        rc = pt_fail(err, PT_ERR_INVALID, "%s: a token needs at least %d characters",
                     path ? path : PT_TOKEN_VARIABLE, SHORTEST);
    else if (token->required && !digest_of(text, token->digest))
        rc = pt_fail_memory(err);
    explicit_bzero(text, sizeof text);
    return rc;
}

bool pt_token_revokes(const pt_token *token, const pt_token *old) {
    return token->required && memcmp(token->digest, old->digest, sizeof old->digest) != 0;
}

bool pt_token_admits(const pt_token *token, const char *presented) {
    unsigned char digest[sizeof token->digest];
    return !token->required ||
           (digest_of(presented, digest) && !CRYPTO_memcmp(digest, token->digest, sizeof digest));
}

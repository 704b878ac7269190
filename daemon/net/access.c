#include "daemon/net/access.h"

#include <limits.h>
#include <openssl/err.h>
#include <string.h>

#include "daemon/base/socket.h"

#define HOW_TO_GET_THEM                                                                            \
    "Make them with `pareto-credentials HOST`, then set access.certificate, access.key and "       \
    "access.token_file"

/* Under systemd, a relative path names one of the unit's credentials. */
static const char *locate(char buffer[PATH_MAX], const char *path) {
    const char *credentials = getenv("CREDENTIALS_DIRECTORY");
    if (!credentials || *path == '/') return path;
    snprintf(buffer, PATH_MAX, "%s/%s", credentials, path);
    return buffer;
}

static pt_code fail_tls(pt_error *err, const char *key, const char *path) {
    unsigned long code = ERR_get_error();
    const char *why =
        ERR_SYSTEM_ERROR(code) ? strerror(ERR_GET_REASON(code)) : ERR_reason_error_string(code);
    return pt_fail(err, PT_ERR_INVALID, "%s: cannot use %s: %s", key, path, why ? why : "unknown");
}

static pt_code load_tls(pt_access *access, const pt_config *config, pt_error *err) {
    if (!*config->certificate && !*config->key) return PT_OK;
    if (!*config->certificate || !*config->key)
        return pt_fail(err, PT_ERR_INVALID, "access.certificate and access.key go together");
    ERR_clear_error();
    SSL_CTX *tls = access->tls = SSL_CTX_new(TLS_server_method());
    if (!tls || !SSL_CTX_set_min_proto_version(tls, TLS1_2_VERSION)) return pt_fail_memory(err);
    /* Frames carry their length, so a missing close_notify cannot cut one short unnoticed. */
    SSL_CTX_set_options(tls, SSL_OP_NO_RENEGOTIATION | SSL_OP_IGNORE_UNEXPECTED_EOF |
                                 SSL_OP_NO_TICKET | SSL_OP_CIPHER_SERVER_PREFERENCE);
    SSL_CTX_set_mode(tls, SSL_MODE_ENABLE_PARTIAL_WRITE | SSL_MODE_ACCEPT_MOVING_WRITE_BUFFER);
    SSL_CTX_clear_mode(tls, SSL_MODE_AUTO_RETRY); /* One record a call, whatever the peer sends. */
    SSL_CTX_set_session_cache_mode(tls, SSL_SESS_CACHE_OFF);
    SSL_CTX_set_num_tickets(tls, 0);
    SSL_CTX_set_default_passwd_cb_userdata(tls, ""); /* Or it would prompt for a passphrase. */
    char buffer[PATH_MAX];
    const char *path = locate(buffer, config->certificate);
    if (!SSL_CTX_use_certificate_chain_file(tls, path))
        return fail_tls(err, "access.certificate", path);
    path = locate(buffer, config->key);
    if (!SSL_CTX_use_PrivateKey_file(tls, path, SSL_FILETYPE_PEM) ||
        !SSL_CTX_check_private_key(tls))
        return fail_tls(err, "access.key", path);
    return PT_OK;
}

static pt_code check_exposure(const pt_access *access, const char *address, pt_error *err) {
    if (access->tls && access->token.required) return PT_OK;
    struct addrinfo *endpoints = pt_socket_resolve(address, err);
    if (!endpoints) return err->code;
    bool exposed = false;
    for (const struct addrinfo *e = endpoints; e; e = e->ai_next)
        exposed |= !pt_address_is_loopback(e->ai_addr);
    freeaddrinfo(endpoints);
    if (!exposed) return PT_OK;
    const char *missing = access->tls              ? "the token is missing"
                          : access->token.required ? "TLS is missing"
                                                   : "both are missing";
    return pt_fail(err, PT_ERR_INVALID,
                   "%s is beyond loopback, which needs TLS and a token; %s. " HOW_TO_GET_THEM,
                   address, missing);
}

pt_code pt_access_load(pt_access *access, const pt_config *config, pt_error *err) {
    *access = (pt_access){0};
    char buffer[PATH_MAX];
    const char *token_file = *config->token_file ? locate(buffer, config->token_file) : NULL;
    if (pt_token_load(&access->token, token_file, err) == PT_OK &&
        load_tls(access, config, err) == PT_OK &&
        check_exposure(access, config->listen, err) == PT_OK)
        return PT_OK;
    pt_access_free(access);
    return err->code;
}

void pt_access_free(pt_access *access) {
    SSL_CTX_free(access->tls);
    access->tls = NULL;
}

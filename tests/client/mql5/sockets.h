/* tests/client/mql5/sockets.h: the terminal's network functions, on one real socket to this
 * machine. */
#pragma once

#include <arpa/inet.h>
#include <functional>
#include <openssl/ssl.h>
#include <unistd.h>

#include "tests/client/mql5/terminal.h"

enum { ERR_FUNCTION_NOT_ALLOWED = 4014, ERR_NETSOCKET_CANNOT_CONNECT = 5272 };

inline struct Network {
    bool allow_listed = true;
    SSL *tls = nullptr;
    int connections = 0;
    size_t bytes_sent = 0;
    std::vector<uchar> sent; /* In the clear. */
    uint most_per_read = UINT_MAX, most_per_send = UINT_MAX;
    std::function<void(std::vector<uchar> &)> on_read; /* May change what has arrived. */
} network;

inline int SocketCreate() {
    return terminal.tester ? INVALID_HANDLE : socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
}

inline void SocketClose(int fd) {
    SSL_free(network.tls);
    network.tls = nullptr;
    close(fd);
}

inline bool SocketConnect(int fd, const string &, uint port, uint) {
    sockaddr_in peer = {AF_INET, htons(port), {htonl(INADDR_LOOPBACK)}, {}};
    if (network.allow_listed && connect(fd, (sockaddr *)&peer, sizeof peer) == 0)
        return ++network.connections;
    terminal.last_error =
        network.allow_listed ? ERR_NETSOCKET_CANNOT_CONNECT : ERR_FUNCTION_NOT_ALLOWED;
    return false;
}

inline void SocketTimeouts(int fd, uint, uint receive_ms) {
    timeval wait = {receive_ms / 1000, receive_ms % 1000 * 1000};
    setsockopt(fd, SOL_SOCKET, SO_RCVTIMEO, &wait, sizeof wait);
}

/* The worst that the reference allows: it takes any certificate. */
inline bool SocketTlsHandshake(int fd, const string &) {
    SSL_CTX *context = SSL_CTX_new(TLS_client_method());
    network.tls = SSL_new(context);
    SSL_CTX_free(context);
    return SSL_set_fd(network.tls, fd) == 1 && SSL_connect(network.tls) == 1;
}

inline bool SocketTlsCertificate(int, string &, string &, string &, string &thumbprint,
                                 datetime &) {
    uchar digest[SHA_DIGEST_LENGTH];
    X509_digest(SSL_get0_peer_certificate(network.tls), EVP_sha1(), digest, nullptr);
    for (uchar byte : digest) thumbprint += StringFormat("%02x", byte);
    return true;
}

inline int SocketSend(int fd, const Array<uchar> &bytes, uint count) {
    count = std::min(count, network.most_per_send);
    network.bytes_sent += count;
    network.sent.insert(network.sent.end(), bytes.items.begin(), bytes.items.begin() + count);
    return (int)write(fd, bytes.items.data(), count);
}

inline int SocketTlsSend(int, const Array<uchar> &bytes, uint count) {
    return SSL_write(network.tls, bytes.items.data(), (int)count);
}

/* Both reads give -1 for a time-out and for an error alike. */
inline int arrived(Array<uchar> &bytes, long count) {
    if (count <= 0) return -1;
    bytes.items.resize(count);
    if (network.on_read) network.on_read(bytes.items);
    return ArraySize(bytes);
}

inline int SocketRead(int fd, Array<uchar> &bytes, uint most, uint timeout_ms) {
    SocketTimeouts(fd, 0, timeout_ms ? timeout_ms : 120000);
    ArrayResize(bytes, (int)std::min(most, network.most_per_read));
    return arrived(bytes, recv(fd, bytes.items.data(), bytes.items.size(), MSG_WAITALL));
}

inline int SocketTlsRead(int, Array<uchar> &bytes, uint most) {
    ArrayResize(bytes, (int)most);
    return arrived(bytes, SSL_read(network.tls, bytes.items.data(), (int)most));
}

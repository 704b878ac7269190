/* client/cli/bench/echo.c: what the system alone charges for a round trip. */
#include <errno.h>
#include <netinet/in.h>
#include <pthread.h>
#include <string.h>
#include <unistd.h>

#include "client/cli/bench/bench.h"

/* About those of two bars with an account, and of four outlooks of 32 quantiles. */
enum { REQUEST_BYTES = 200, ANSWER_BYTES = 1200 };

static void *answer(void *listener) {
    char bytes[ANSWER_BYTES] = {0};
    const int fd = accept(*(int *)listener, NULL, NULL);
    if (fd < 0) return NULL;
    while (recv(fd, bytes, REQUEST_BYTES, MSG_WAITALL) == REQUEST_BYTES &&
           send(fd, bytes, ANSWER_BYTES, MSG_NOSIGNAL) == ANSWER_BYTES)
        continue;
    close(fd);
    return NULL;
}

static pt_code round_trip(void *context, pt_error *err) {
    const int fd = *(int *)context;
    char bytes[ANSWER_BYTES] = {0};
    if (send(fd, bytes, REQUEST_BYTES, MSG_NOSIGNAL) == REQUEST_BYTES &&
        recv(fd, bytes, ANSWER_BYTES, MSG_WAITALL) == ANSWER_BYTES)
        return PT_OK;
    return pt_fail(err, PT_ERR_IO, "the echo broke off");
}

static pt_code time_echo(pt_bench *bench, int listener, int fd, pt_error *err) {
    pthread_t thread;
    const int failure = pthread_create(&thread, NULL, answer, &listener);
    if (failure) return pt_fail(err, PT_ERR_IO, "start a thread: %s", strerror(failure));
    const pt_bench_job job = {
        .name = "echo", .rows = 1, .connections = 1, .call = round_trip, .context = &fd};
    const pt_code rc = pt_bench_time_with_silence(bench, &job, err);
    shutdown(fd, SHUT_WR);
    pthread_join(thread, NULL);
    return rc;
}

pt_code pt_bench_echo(pt_bench *bench, pt_error *err) {
    struct sockaddr_in address = {.sin_family = AF_INET, .sin_addr.s_addr = htonl(INADDR_LOOPBACK)};
    struct sockaddr *endpoint = (struct sockaddr *)&address;
    socklen_t size = sizeof address;
    const int listener = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
    const int fd = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
    pt_code rc;
    if (listener < 0 || fd < 0 || bind(listener, endpoint, size) || listen(listener, 1) ||
        getsockname(listener, endpoint, &size) || connect(fd, endpoint, size))
        rc = pt_fail(err, PT_ERR_IO, "connect to the echo: %s", strerror(errno));
    else
        rc = time_echo(bench, listener, fd, err);
    if (fd >= 0) close(fd);
    if (listener >= 0) close(listener);
    return rc;
}

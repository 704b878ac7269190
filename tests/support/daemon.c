#include "tests/support/daemon.h"

#include <errno.h>
#include <fcntl.h>
#include <netinet/tcp.h>
#include <signal.h>
#include <stdio.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/file.h"
#include "proto/address.h"
#include "tests/support/suite.h"

enum { PATIENCE_S = 120, POLL_US = 5000 };

char *pt_test_models(void) {
    char *folder = pt_test_path("models");
    mkdir(folder, 0755);
    return folder;
}

char *pt_test_daemon_log(const pt_test_daemon *daemon) {
    return pt_test_read(daemon->log_path, NULL);
}

static int count_in_log(const pt_test_daemon *daemon, const char *text) {
    pt_error err;
    size_t size;
    char *log = pt_file_read(daemon->log_path, (size_t)1 << 30, &size, &err);
    int count = 0;
    for (const char *at = log; at && (at = strstr(at, text)); at++) count++;
    free(log);
    return count;
}

static bool has_exited(pid_t pid) {
    siginfo_t info = {0};
    return waitid(P_PID, (id_t)pid, &info, WEXITED | WNOHANG | WNOWAIT) || info.si_pid;
}

void pt_test_daemon_await(const pt_test_daemon *daemon, const char *text, int times) {
    for (int waited = 0; waited < PATIENCE_S * (1000000 / POLL_US); waited++) {
        bool gone = has_exited(daemon->pid);
        if (count_in_log(daemon, text) >= times) return;
        if (gone) break;
        usleep(POLL_US);
    }
    ck_abort_msg("the log lacks \"%s\": %.3000s", text, pt_test_daemon_log(daemon));
}

/* The address that follows a phrase in the log, or NULL. */
static char *logged_address(const pt_test_daemon *daemon, const char *phrase) {
    const char *at = strstr(pt_test_daemon_log(daemon), phrase);
    if (!at) return NULL;
    at += strlen(phrase);
    return pt_test_format("%.*s", (int)strcspn(at, " /\n"), at);
}

pt_test_daemon pt_test_daemon_fork(int (*run)(void *argument), void *argument) {
    static int started;
    pt_test_daemon daemon = {.log_path = pt_test_path(pt_test_format("log%d", started++))};
    int log = open(daemon.log_path, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0644);
    daemon.pid = fork();
    if (daemon.pid == 0) {
        prctl(PR_SET_PDEATHSIG, SIGKILL);
        dup2(log, STDERR_FILENO);
        _exit(run(argument));
    }
    ck_assert_int_gt(daemon.pid, 0);
    close(log);
    pt_test_daemon_await(&daemon, "listening on ", 1);
    daemon.address = logged_address(&daemon, "listening on ");
    daemon.http_address = logged_address(&daemon, "metrics at http://");
    return daemon;
}

static int run_shell(void *command) { return execl("/bin/sh", "sh", "-c", (char *)command, NULL); }

char *pt_test_daemon_command(const char *settings, const char *flags) {
    const char *const usual[][2] = {
        {"--config", pt_test_write("paretod.yaml", settings ? settings : "")},
        {"--listen", "127.0.0.1:0"},
        {"--backend", "cpu"},
        {"--models", pt_test_models()}};
    char *command = pt_test_format("'%s/bin/paretod' %s", PT_BUILD_DIR, flags ? flags : "");
    for (size_t i = 0; i < sizeof usual / sizeof *usual; i++)
        if (!strstr(command, usual[i][0]))
            command = pt_test_format("%s %s %s", command, usual[i][0], usual[i][1]);
    return command;
}

pt_test_daemon pt_test_daemon_start(const char *settings, const char *flags) {
    char *command = pt_test_format("exec %s", pt_test_daemon_command(settings, flags));
    return pt_test_daemon_fork(run_shell, command);
}

int pt_test_daemon_stop(pt_test_daemon *daemon) {
    int status;
    kill(daemon->pid, SIGTERM);
    ck_assert_int_eq(waitpid(daemon->pid, &status, 0), daemon->pid);
    return WIFEXITED(status) ? WEXITSTATUS(status) : -1;
}

int pt_test_connect(const char *address) {
    pt_address parsed;
    pt_error err;
    pt_test_ok(pt_address_parse(&parsed, address, &err) == PT_OK, &err);
    struct addrinfo *peer = pt_address_resolve(&parsed, &err);
    pt_test_ok(peer && pt_address_is_loopback(peer->ai_addr), &err);
    int fd = socket(peer->ai_family, SOCK_STREAM | SOCK_CLOEXEC, 0);
    ck_assert_msg(!connect(fd, peer->ai_addr, peer->ai_addrlen), "connect: %s", strerror(errno));
    freeaddrinfo(peer);
    setsockopt(fd, IPPROTO_TCP, TCP_NODELAY, &(int){1}, sizeof(int));
    setsockopt(fd, SOL_SOCKET, SO_RCVTIMEO, &(struct timeval){.tv_sec = 60},
               sizeof(struct timeval));
    return fd;
}

void pt_test_send(int fd, const Pareto__V1__Request *request) {
    uint8_t *frame = malloc(pt_frame_size(&request->base));
    size_t size = pt_frame_pack(&request->base, frame);
    ssize_t sent = send(fd, frame, size, MSG_NOSIGNAL);
    free(frame);
    ck_assert_int_eq(sent, size);
}

Pareto__V1__Response *pt_test_receive(int fd) {
    static pt_arena arena = {.budget = (size_t)1 << 32};
    uint8_t header[PT_FRAME_HEADER];
    ssize_t got = recv(fd, header, sizeof header, MSG_WAITALL);
    if (got == 0 || (got < 0 && errno == ECONNRESET)) return NULL;
    ck_assert_msg(got == sizeof header, "no response: %s", strerror(errno));
    size_t size = pt_frame_length(header);
    uint8_t *body = pt_arena_alloc(&arena, size);
    ck_assert_int_eq(recv(fd, body, size, MSG_WAITALL), size);
    pt_error err;
    Pareto__V1__Response *response =
        pt_frame_unpack(&pareto__v1__response__descriptor, body, size, &arena, &err);
    pt_test_ok(response != NULL, &err);
    return response;
}

Pareto__V1__Response *pt_test_call(int fd, const Pareto__V1__Request *request) {
    pt_test_send(fd, request);
    Pareto__V1__Response *response = pt_test_receive(fd);
    ck_assert_ptr_nonnull(response);
    ck_assert_uint_eq(response->id, request->id);
    return response;
}

char *pt_test_http_get(const char *address, const char *path) {
    static char reply[1 << 20];
    int fd = pt_test_connect(address);
    dprintf(fd, "GET %s HTTP/1.0\r\n\r\n", path);
    ssize_t size = recv(fd, reply, sizeof reply, MSG_WAITALL);
    close(fd);
    ck_assert_int_gt(size, 0);
    return pt_test_format("%.*s", (int)size, reply);
}

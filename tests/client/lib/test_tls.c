/* TLS and tokens, against the real daemon. */
#include <netinet/in.h>
#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

#include "tests/client/fixture.h"

#define TOKEN "0123456789abcdef0123"

static pt_test_daemon server;
static pareto_options options;
static pareto_error err;

/* Returns the path of a self-signed certificate, with its key beside it in NAME.key. */
static char *certify(const char *name, const char *subjects) {
    char *path = pt_test_path(name);
    const pt_test_result made = pt_test_shell(
        "openssl req -x509 -config /dev/null -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes "
        "-subj /CN=%s -addext subjectAltName=%s -keyout %s.key -out %s",
        name, subjects, path, path);
    ck_assert_msg(made.status == 0, "%s", made.err);
    return path;
}

static void listen_on(const char *address) {
    server = pt_test_daemon_start(
        pt_test_format("access:\n  certificate: %s\n  key: %s.key\n  token_file: %s\n",
                       options.ca_file, options.ca_file, options.token_file),
        pt_test_format("--http off --listen %s", address));
}

static void serve(const char *subjects) {
    unsetenv("PARETO_TOKEN");
    pt_test_save_models();
    options = (pareto_options){.server = pt_test_reserve_port(NULL),
                               .timeout_ms = PT_TEST_PATIENCE_MS,
                               .ca_file = certify("server", subjects),
                               .token_file = pt_test_write("token", TOKEN "\r\n")};
    listen_on(options.server);
}

static void expect_served(void) {
    pareto_client *client = pareto_open(&options, &err);
    pt_test_ok(client && pareto_list_models(client, &err), &err);
    pareto_close(client);
}

static void expect_refused(pareto_code code, const char *text) {
    pt_test_refused(pareto_open(&options, &err), &err, code, text);
    ck_assert_ptr_null(strstr(err.message, TOKEN));
}

START_TEST(the_certificate_must_be_trusted) {
    serve("IP:127.0.0.1");
    expect_served();
    options.ca_file = certify("other", "IP:127.0.0.1");
    expect_refused(PARETO_TLS_FAILED, "not trusted");
    options.ca_file = pt_test_path("absent");
    expect_refused(PARETO_INVALID, "absent: No such file");
    options.ca_file = NULL;
    options.tls = true;
    expect_refused(PARETO_TLS_FAILED, "not trusted");
    options.tls = false;
    expect_refused(PARETO_UNAVAILABLE, "does it want TLS");
}
END_TEST

START_TEST(the_certificate_must_name_the_server) {
    serve("DNS:pareto.test,IP:127.0.0.2");
    expect_refused(PARETO_TLS_FAILED, "not for 127.0.0.1");
    options.server_name = "other.test";
    expect_refused(PARETO_TLS_FAILED, "not for other.test");
    options.server_name = "";
    expect_refused(PARETO_INVALID, "not a server's name");
    options.server_name = "pareto.test";
    expect_served();
}
END_TEST

START_TEST(a_daemon_without_tls_is_never_accepted_instead) {
    options = (pareto_options){.server = pt_test_daemon_start(NULL, NULL).address, .tls = true};
    expect_refused(PARETO_TLS_FAILED, "does the server use TLS");
    /* The system takes this address to the same daemon, but it is not a loopback address. */
    options = (pareto_options){.server = pt_test_format("0.0.0.0%s", strchr(options.server, ':'))};
    expect_refused(PARETO_TLS_FAILED, "does the server use TLS");
}
END_TEST

START_TEST(the_token_comes_from_the_options_a_file_or_the_environment) {
    serve("IP:127.0.0.1");
    options.token = "wrong" TOKEN;
    expect_refused(PARETO_UNAUTHENTICATED, "token");
    options.token = options.token_file = NULL;
    expect_refused(PARETO_UNAUTHENTICATED, "token");
    setenv("PARETO_TOKEN", TOKEN, 1);
    expect_served();
    options.token_file = pt_test_write("blank", "\n");
    expect_refused(PARETO_INVALID, "holds no token");
    options.token_file = pt_test_write("two", TOKEN "\n" TOKEN "\n");
    expect_refused(PARETO_INVALID, "one line");
    options.token_file = "/dev/zero";
    expect_refused(PARETO_INVALID, "at most 1023 bytes");
}
END_TEST

/* Writing much to a dead peer raises SIGPIPE, which would end this test, unless it is prevented. */
START_TEST(a_large_call_survives_a_restart) {
    static float rows[3 << 17];
    signal(SIGPIPE, SIG_DFL);
    serve("IP:127.0.0.1");
    pareto_client *client = pareto_open(&options, &err);
    pt_test_ok(client != NULL, &err);
    kill(server.pid, SIGKILL);
    waitpid(server.pid, NULL, 0);
    listen_on(options.server);
    const pareto_outputs *outputs = pareto_infer(client, "rows", rows, 3 << 17, &err);
    pt_test_ok(outputs && outputs->count == 2 << 17, &err);
    pareto_close(client);
}
END_TEST

/* Each process asks for another number of rows, so an answer shows whose it is. */
static bool gets_its_own_answers(pareto_client *client, size_t rows) {
    static const float zeros[3 * 8];
    for (int call = 0; call < 50; call++) {
        const pareto_outputs *outputs = pareto_infer(client, "rows", zeros, 3 * rows, &err);
        if (!outputs || outputs->count != 2 * rows) return false;
    }
    return true;
}

static int local_port_of_the_one_socket(void) {
    struct sockaddr_in address = {0}, peer = {0};
    for (int fd = 3; fd < 64; fd++)
        if (!getpeername(fd, (struct sockaddr *)&peer, &(socklen_t){sizeof peer}) &&
            peer.sin_family == AF_INET)
            getsockname(fd, (struct sockaddr *)&address, &(socklen_t){sizeof address});
    return address.sin_port;
}

START_TEST(children_of_fork_leave_the_parents_connection_alone) {
    if (_i) {
        serve("IP:127.0.0.1");
    } else {
        pt_test_save_models();
        options = (pareto_options){.server = pt_test_daemon_start(NULL, NULL).address,
                                   .timeout_ms = PT_TEST_PATIENCE_MS};
    }
    pareto_client *client = pareto_open(&options, &err);
    pt_test_ok(client != NULL, &err);
    const int port = local_port_of_the_one_socket();
    pid_t children[4];
    for (size_t i = 0; i < 4; i++) {
        if ((children[i] = fork())) continue;
        const bool right = i == 0 || gets_its_own_answers(client, i); /* The first only closes. */
        pareto_close(client);
        _exit(!right);
    }
    pt_test_ok(gets_its_own_answers(client, 8), &err);
    for (int i = 0, status; i < 4; i++) ck_assert(waitpid(children[i], &status, 0) > 0 && !status);
    pt_test_ok(gets_its_own_answers(client, 8), &err);
    ck_assert(port && local_port_of_the_one_socket() == port);
    pareto_close(client);
}
END_TEST

void pt_test_add(TCase *tests) {
    tcase_add_loop_test(tests, children_of_fork_leave_the_parents_connection_alone, 0, 2);
    tcase_add_test(tests, the_certificate_must_be_trusted);
    tcase_add_test(tests, the_certificate_must_name_the_server);
    tcase_add_test(tests, a_daemon_without_tls_is_never_accepted_instead);
    tcase_add_test(tests, the_token_comes_from_the_options_a_file_or_the_environment);
    tcase_add_test(tests, a_large_call_survives_a_restart);
}

#include <openssl/ssl.h>

#include "tests/daemon/fixture.h"

#define TOKEN "correct-horse-battery"
#define TLS "access: {certificate: certificate.pem, key: key.pem}\n"

static pt_test_daemon start_guarded(const char *settings) {
    setenv("PARETO_TOKEN", TOKEN, 1);
    return start_trader(settings, NULL);
}

static int admitted(const pt_test_daemon *daemon, const char *token) {
    int fd = pt_test_connect(daemon->address);
    ck_assert_int_eq(pt_test_call(fd, hello(token))->result_case,
                     PARETO__V1__RESPONSE__RESULT_WELCOME);
    return fd;
}

static void expect_turned_away(int fd, const request *r, const char *part) {
    if (r) pt_test_send(fd, r);
    expect_error(pt_test_receive(fd), CODE(UNAUTHENTICATED), part);
    ck_assert_ptr_null(pt_test_receive(fd));
}

START_TEST(nothing_is_served_before_the_token) {
    pt_test_daemon d = start_guarded("log: {level: debug}");
    expect_turned_away(pt_test_connect(d.address), list_models(), "Hello with the token first");
    expect_turned_away(pt_test_connect(d.address), decide_at("", NEEDED), "with the token first");
    expect_turned_away(pt_test_connect(d.address), hello(""), "one is required");
    expect_turned_away(pt_test_connect(d.address), hello(TOKEN "!"), "it is wrong");
    int fd = pt_test_connect(d.address);
    send_bytes(fd, "\0\0\x10\0", 4);
    expect_turned_away(fd, NULL, "with the token first");

    request *both[] = {hello(TOKEN), decide("trader", "", some_bars(), BAR_COUNT)};
    decision_of(call_together(pt_test_connect(d.address), both, 2)[1]);
    ck_assert_double_eq(metric(&d, "pareto_errors_total{code=\"unauthenticated\"}"), 5);
    expect_clean_stop(&d);
    pt_test_daemon_await(&d, "refused: a wrong or missing token", 3);
    ck_assert_ptr_null(strstr(pt_test_daemon_log(&d), "horse"));
}

START_TEST(strangers_run_out_of_time_and_clients_do_not) {
    pt_test_daemon d = start_guarded("access: {hello_ms: 1000}");
    int fd = admitted(&d, TOKEN);
    expect_turned_away(pt_test_connect(d.address), NULL, "access.hello_ms");
    decision_of(pt_test_call(fd, decide_at("", NEEDED)));
}

START_TEST(strangers_cannot_keep_clients_out) {
    pt_test_daemon d = start_guarded("access: {hello_ms: 600000}\nlimits: {connections: 2}");
    int first = admitted(&d, TOKEN), stranger = pt_test_connect(d.address);
    admitted(&d, TOKEN);
    ck_assert_ptr_null(pt_test_receive(stranger));
    decision_of(pt_test_call(first, decide_at("", NEEDED)));
}

static void reload(const pt_test_daemon *d, int times) {
    kill(d->pid, SIGHUP);
    pt_test_daemon_await(d, "settings reloaded", times);
}

START_TEST(a_new_token_ends_the_connections_of_the_old_one) {
    pt_test_daemon d = start_trader(NULL, NULL);
    int before_any = admitted(&d, "");
    const char *file = pt_test_write("token", TOKEN "\r\n");
    pt_test_write("paretod.yaml",
                  pt_test_format("access: {token_file: %s, hello_ms: 600000}", file));
    reload(&d, 1);
    expect_turned_away(before_any, NULL, "has changed");

    int stranger = pt_test_connect(d.address), before = admitted(&d, TOKEN);
    reload(&d, 2);
    decision_of(pt_test_call(before, decide_at("", NEEDED)));
    pt_test_write("token", "another-long-token");
    reload(&d, 3);
    expect_turned_away(before, NULL, "has changed");
    expect_turned_away(pt_test_connect(d.address), hello(TOKEN), "it is wrong");
    pt_test_call(stranger, hello("another-long-token"));
    decision_of(pt_test_call(stranger, decide_at("", NEEDED)));

    pt_test_write("paretod.yaml", "");
    reload(&d, 4);
    decision_of(pt_test_call(stranger, decide_at("", NEEDED)));
    expect_clean_stop(&d);
}

static pt_test_daemon start_with_tls(const char *settings) {
    setenv("CREDENTIALS_DIRECTORY", pt_test_path("secrets"), 1);
    pt_test_shell(PT_SOURCE_DIR
                  "/scripts/credentials.sh --folder $CREDENTIALS_DIRECTORY localhost");
    return start_guarded(settings);
}

/* Returns NULL if the handshake fails. */
static SSL *shake_hands(const pt_test_daemon *d, int version) {
    SSL_CTX *context = SSL_CTX_new(TLS_client_method());
    SSL_CTX_set_security_level(context, 0);
    SSL_CTX_set_min_proto_version(context, version);
    SSL_CTX_set_max_proto_version(context, version);
    SSL_CTX_load_verify_file(context, pt_test_path("secrets/certificate.pem"));
    SSL_CTX_set_verify(context, SSL_VERIFY_PEER, NULL);
    SSL *tls = SSL_new(context);
    SSL_CTX_free(context);
    SSL_set_fd(tls, pt_test_connect(d->address));
    if (SSL_connect(tls) == 1) return tls;
    SSL_free(tls);
    return NULL;
}

static uint8_t *read_tls(SSL *tls, size_t size) {
    uint8_t *bytes = allocate(size);
    for (size_t at = 0, got; at < size; at += got)
        ck_assert(SSL_read_ex(tls, bytes + at, size - at, &got));
    return bytes;
}

static response *receive_tls(SSL *tls) {
    static pt_arena arena = {.budget = SIZE_MAX};
    size_t size = pt_frame_length(read_tls(tls, PT_FRAME_HEADER));
    pt_error err;
    return pt_frame_unpack(&pareto__v1__response__descriptor, read_tls(tls, size), size, &arena,
                           &err);
}

START_TEST(tls_carries_large_requests_and_replies) {
    enum { ROWS = 50000, OUTPUTS = 60 }; /* More than the sockets' buffers hold. */
    save_dense("m", OUTPUTS, 1);
    pt_test_daemon d = start_with_tls(TLS);
    SSL *tls = shake_hands(&d, _i ? TLS1_3_VERSION : TLS1_2_VERSION);
    request *requests[] = {hello(TOKEN), decide_at("", NEEDED),
                           infer("m", allocate(4 * ROWS * sizeof(float)), 4 * ROWS)};
    size_t size;
    const uint8_t *bytes = pack_all(requests, 3, &size);
    ck_assert_int_eq(SSL_write(tls, bytes, (int)size), size);
    eventually(metric(&d, "pareto_requests_total{call=\"infer\"}") == 1);
    response *by_id[3] = {0};
    for (int i = 0; i < 3; i++) {
        response *r = receive_tls(tls);
        by_id[r->id - 1] = r;
    }
    decision_of(by_id[1]);
    const Pareto__V1__Outputs *outputs = outputs_of(by_id[2]);
    ck_assert_uint_eq(outputs->n_values, ROWS * OUTPUTS);
    size_t differing = 0;
    for (size_t i = 0; i < outputs->n_values; i++)
        differing += outputs->values[i] != outputs->values[i % OUTPUTS];
    ck_assert_uint_eq(differing, 0);
    expect_clean_stop(&d);
    SSL_free(tls);
}

START_TEST(tls_refuses_old_versions_plain_text_and_endless_handshakes) {
    pt_test_daemon d = start_with_tls(TLS "limits: {connections: 1}\nlog: {level: debug}");
    ck_assert_ptr_null(shake_hands(&d, TLS1_1_VERSION));
    pt_test_daemon_await(&d, "refused: TLS: ", 1);
    int fd = pt_test_connect(d.address);
    pt_test_send(fd, hello(TOKEN));
    eventually(metric(&d, "pareto_connections") == 0);

    enum { RECORD = 5 + 0x4000 }; /* The first two of a ClientHello that claims 128 KiB. */
    uint8_t *records = allocate(2 * RECORD);
    memcpy(records, (uint8_t[]){22, 3, 1, 0x40, 0, 1, 2, 0, 0}, 9);
    memcpy(records + RECORD, records, 5);
    send_bytes(fd = pt_test_connect(d.address), records, 2 * RECORD);
    ck_assert_ptr_null(pt_test_receive(fd));
    ck_assert_double_eq(metric(&d, "pareto_requests_total{call=\"other\"}"), 0);
    ck_assert_double_eq(metric(&d, "pareto_requests_total{call=\"hello\"}"), 0);
    expect_clean_stop(&d);
}

void pt_test_add(TCase *tests) {
    tcase_add_test(tests, nothing_is_served_before_the_token);
    tcase_add_test(tests, strangers_run_out_of_time_and_clients_do_not);
    tcase_add_test(tests, strangers_cannot_keep_clients_out);
    tcase_add_test(tests, a_new_token_ends_the_connections_of_the_old_one);
    tcase_add_loop_test(tests, tls_carries_large_requests_and_replies, 0, 2);
    tcase_add_test(tests, tls_refuses_old_versions_plain_text_and_endless_handshakes);
}

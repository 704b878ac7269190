/* Input past each stated limit is refused with its cause, by programs that would be killed for
 * using much memory or processor time. */
#include <errno.h>
#include <poll.h>
#include <stdio.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <unistd.h>

#include "core/model/model.h"
#include "tests/ops/requests.h"
#include "tests/support/daemon.h"
#include "tests/support/suite.h"

enum { CAP_MIB = 256, CAP_S = 2, DAEMON_CAP_S = 5, LARGE = 16000000 };

/* Writes a model file of a few hundred bytes, with no tensors, that declares an architecture. */
static void declare_model(const char *input, const char *layers) {
    char *text = pt_test_format("{\"input\":{%s},\"layers\":[%s]}", input, layers);
    json_t *header = json_pack("{s{ssssss}}", "__metadata__", "pareto.format", "1", "pareto.sha256",
                               "0", "pareto.architecture", text);
    uint64_t size = json_dumpb(header, NULL, 0, 0);
    FILE *file = fopen(pt_test_path("file"), "wb");
    ck_assert(file && fwrite(&size, sizeof size, 1, file) && !json_dumpf(header, file, 0));
    fclose(file);
    json_decref(header);
}

static void assert_refused(const char *make_file, const char *command, const char *cause) {
    pt_test_result run =
        pt_test_shell("cd %s && { %s; } >>file && ulimit -d %d && ulimit -t %d && %s",
                      pt_test_path(""), make_file, CAP_MIB * 1024, CAP_S, command);
    ck_assert_msg(run.status == 1 && strstr(run.err, cause), "%s: status %d: %.500s", command,
                  run.status, run.err);
}

#define EMBEDDING "{\"type\":\"embedding\",\"vocabulary\":2,\"width\":2}"

static const struct {
    const char *input, *layers, *cause;
} models[] = {
    {"\"size\":16777217", "{\"type\":\"batch_norm\"}", "16777216"},
    {"\"size\":100000", "{\"type\":\"dense\",\"size\":100000}", "parameters"},
    {"\"tokens\":131073", EMBEDDING, "131072"},
    {"\"size\":16000000", "{\"type\":\"conv\",\"window\":1,\"step\":1,\"filters\":1000}", "limit"},
    {"\"tokens\":131072",
     EMBEDDING ",{\"type\":\"attention\",\"width\":2,\"heads\":1,\"head_size\":2,\"hidden\":2}",
     "multiply-adds"},
};

START_TEST(a_small_model_file_that_declares_much) {
    declare_model(models[_i].input, models[_i].layers);
    assert_refused(":", "pareto inspect file", models[_i].cause);
}

START_TEST(a_model_of_too_many_layers) {
    char *layers = "{\"type\":\"batch_norm\"}";
    for (int i = 0; i < 9; i++) layers = pt_test_format("%s,%s", layers, layers);
    declare_model("\"size\":1", layers);
    assert_refused(":", "pareto inspect file", "256");
}

#define REPEAT(text, count) "yes '" text "' | head -n " #count " | tr -d '\\n'"
#define CHECK_SETTINGS "paretod --check --config "

static const struct {
    const char *make_file, *command, *cause;
} files[] = {
    {"truncate -s 300M file", "pareto inspect file", "limit"},
    {"printf '\\0\\0\\120\\0\\0\\0\\0\\0{'; truncate -s 6M file", "pareto inspect file", "limit"},
    {"printf '\\0\\0\\20\\0\\0\\0\\0\\0'; " REPEAT("{\"a\":", 300000), "pareto inspect file",
     "depth"},
    /* As large as a header may be, and as dear to parse. */
    {"printf '\\0\\0\\100\\0\\0\\0\\0\\0{\"a\":['; " REPEAT("{},", 1400000), "pareto inspect file",
     "header"},
    {":", CHECK_SETTINGS "/dev/zero", "limit"},
    {REPEAT("[", 1000000), CHECK_SETTINGS "file", "nest"},
    {REPEAT("{a: ", 250000), CHECK_SETTINGS "file", "nest"},
    {"seq -f 'k%g: 1' 90000", CHECK_SETTINGS "file", "unknown"},
    {"echo 'a: &a [*a, *a]'", CHECK_SETTINGS "file", "alias"},
    {"truncate -s 700M file", "pareto bars file", "limit"},
    {REPEAT(",", 10000), "pareto bars file", "cells"},
    {REPEAT("\"1", 5000000), "pareto bars file", "row is longer"},
    {"yes | head -n 5000000", "pareto bars file", "first 200 lines"},
    {"truncate -s 300M file", "pareto train --tokens file --out model.safetensors", "limit"},
};

START_TEST(a_file_past_a_limit) {
    assert_refused(files[_i].make_file, files[_i].command, files[_i].cause);
}

static void save_model(const char *name, const char *layers) {
    pt_error err;
    pt_model *model =
        pt_model_new(pt_test_format("{\"input\":{\"size\":1},\"layers\":[%s]}", layers), 1, &err);
    pt_test_ok(model && !pt_model_save(model,
                                       pt_test_format("%s/%s.safetensors", pt_test_models(), name),
                                       &err),
               &err);
    pt_model_free(model);
}

static pt_test_daemon server;
static uint8_t frame[LARGE + PT_OPS_FRAME_MOST];

static int start_capped(const char *settings) {
    pt_test_save_trader("model", (pt_test_trader){0});
    server = pt_test_daemon_start(settings, "--workers 1");
    ck_assert(
        !prlimit(server.pid, RLIMIT_DATA, &(struct rlimit){CAP_MIB << 20, CAP_MIB << 20}, NULL));
    ck_assert(!prlimit(server.pid, RLIMIT_CPU, &(struct rlimit){DAEMON_CAP_S, DAEMON_CAP_S}, NULL));
    return pt_test_connect(server.address);
}

static Pareto__V1__Response *exchange(int fd, size_t size) {
    send(fd, frame, size, MSG_NOSIGNAL); /* The daemon may hang up before it has all. */
    Pareto__V1__Response *response = pt_test_receive(fd);
    ck_assert_ptr_nonnull(response);
    return response;
}

static void assert_error(const Pareto__V1__Response *response, const char *cause) {
    ck_assert_int_eq(response->result_case, PARETO__V1__RESPONSE__RESULT_ERROR);
    pt_test_contains(response->error->message, cause);
    ck_assert_int_eq(pt_test_daemon_stop(&server), 0);
}

START_TEST(a_frame_of_four_gigabytes) {
    pt_frame_set_length(frame, UINT32_MAX);
    assert_error(exchange(start_capped(NULL), PT_FRAME_HEADER), "limits.frame");
}

/* Eight million empty bars would unpack to more than the cap. */
START_TEST(a_frame_that_unpacks_to_too_much) {
    static const uint8_t head[] = {0x08, 1,    0x22, 0x80,
                                   0xc8, 0xd0, 0x07}; /* id 1, Decide of LARGE */
    uint8_t *bars = mempcpy(frame + PT_FRAME_HEADER, head, sizeof head);
    for (size_t i = 0; i < LARGE; i += 2) bars[i] = 0x12;
    pt_frame_set_length(frame, sizeof head + LARGE);
    assert_error(exchange(start_capped(NULL), PT_FRAME_HEADER + sizeof head + LARGE), "unpack");
}

#define WIDE "{\"type\":\"dense\",\"size\":1000}"

static const struct {
    const char *layers, *settings;
    size_t rows;
    const char *cause;
} infers[] = {
    {WIDE "," WIDE ",{\"type\":\"dense\",\"size\":1}", NULL, 1000000, "limits.work"},
    {WIDE, NULL, 1000000, "limits.frame"},
    {WIDE, "limits: {large_memory: 1 MiB}", 4000, "limits.large_memory"},
};

START_TEST(an_infer_that_asks_too_much) {
    save_model("rows", infers[_i].layers);
    int fd = start_capped(infers[_i].settings);
    assert_error(exchange(fd, pt_ops_pack_infer(frame, "rows", infers[_i].rows)), infers[_i].cause);
}

START_TEST(too_many_streams) {
    int fd = start_capped(_i ? "limits: {stream_memory: 16 KiB}" : "limits: {streams: 20}");
    const Pareto__V1__Response *response = NULL;
    for (uint64_t id = 1; id < 100; id++)
        response =
            exchange(fd, pt_ops_pack_decide(frame, id, id, PT_OPS_FIRST, PT_TEST_BARS_NEEDED));
    assert_error(response, _i ? "limits.stream_memory" : "limits.streams");
}

START_TEST(too_many_connections) {
    int fd = start_capped("limits: {connections: 20}");
    for (int i = 0; i < 20; i++, fd = pt_test_connect(server.address))
        exchange(fd, pt_ops_pack_decide(frame, 1, 1, PT_OPS_FIRST, PT_TEST_BARS_NEEDED));
    assert_error(exchange(fd, 0), "limits.connections");
}

START_TEST(a_large_frame_before_the_token) {
    setenv("PARETO_TOKEN", "a-token-for-this-test", 1);
    pt_frame_set_length(frame, 100000);
    assert_error(exchange(start_capped(NULL), PT_FRAME_HEADER), "token");
}

/* Each request of 40 bytes earns 20 KB, and none is read. The daemon must stop taking them. */
START_TEST(a_client_that_never_reads) {
    save_model("rows", WIDE);
    int fd = start_capped(NULL);
    size_t size = pt_ops_pack_infer(frame, "rows", 5), at = 0;
    while (poll(&(struct pollfd){fd, POLLOUT, 0}, 1, 300) == 1) {
        ssize_t sent = send(fd, frame + at, size - at, MSG_DONTWAIT | MSG_NOSIGNAL);
        if (sent < 0) ck_abort_msg("send: %s", strerror(errno));
        at = (at + sent) % size;
    }
    ck_assert_int_eq(exchange(pt_test_connect(server.address), size)->result_case,
                     PARETO__V1__RESPONSE__RESULT_OUTPUTS);
    close(fd);
    ck_assert_int_eq(pt_test_daemon_stop(&server), 0);
}

static size_t peak_bytes(void) {
    const char *status = pt_test_read(pt_test_format("/proc/%d/status", server.pid), NULL);
    return strtoul(strstr(status, "VmHWM:") + strlen("VmHWM:"), NULL, 10) << 10;
}

START_TEST(a_reload_takes_little_more_memory_than_the_two_versions) {
    enum { BYTES = 36000000 };
    server = pt_test_daemon_start(NULL, pt_test_format("--state %s", pt_test_path("state")));
    size_t before = peak_bytes();
    for (int version = 1; version <= 2; version++) {
        save_model("large",
                   version == 1
                       ? "{\"type\":\"dense\",\"size\":3000},{\"type\":\"dense\",\"size\":3000}"
                       : "{\"type\":\"dense\",\"size\":3001},{\"type\":\"dense\",\"size\":2999}");
        pt_test_daemon_await(&server, "model large: serving", version);
    }
    ck_assert_double_lt((double)(peak_bytes() - before) / BYTES, 5.25);
}

void pt_test_add(TCase *tests) {
    tcase_add_loop_test(tests, a_small_model_file_that_declares_much, 0,
                        sizeof models / sizeof *models);
    tcase_add_test(tests, a_model_of_too_many_layers);
    tcase_add_loop_test(tests, a_file_past_a_limit, 0, sizeof files / sizeof *files);
    tcase_add_test(tests, a_frame_of_four_gigabytes);
    tcase_add_test(tests, a_frame_that_unpacks_to_too_much);
    tcase_add_loop_test(tests, an_infer_that_asks_too_much, 0, sizeof infers / sizeof *infers);
    tcase_add_loop_test(tests, too_many_streams, 0, 2);
    tcase_add_test(tests, too_many_connections);
    tcase_add_test(tests, a_large_frame_before_the_token);
    tcase_add_test(tests, a_client_that_never_reads);
    tcase_add_test(tests, a_reload_takes_little_more_memory_than_the_two_versions);
}

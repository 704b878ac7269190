#include <math.h>

#include "base/random.h"
#include "core/model/model.h"
#include "kernels/net.h"
#include "tests/daemon/fixture.h"

enum { VOCABULARY = 50, LONGEST = 2048 };

static char *save_transformer(void) {
    return save_model(
        "words",
        "{\"input\":{\"tokens\":2048},\"layers\":[{\"type\":\"embedding\","
        "\"vocabulary\":50,\"width\":8,\"positions\":\"sinusoidal\"},"
        "{\"type\":\"attention\",\"width\":8,\"heads\":2,\"head_size\":4,\"hidden\":8,"
        "\"pattern\":\"local\",\"span\":8},{\"type\":\"dense\",\"size\":50,\"width\":8}]}",
        1);
}

/* Expects the bits that the engine gives in this process. */
static void expect_outputs(const response *r, const char *path, pt_batch batch, size_t count) {
    pt_error err;
    pt_model *model = pt_model_load(path, &err);
    pt_device *cpu = pt_device_open(&(pt_device_options){.backend = "cpu"}, &err);
    pt_net *net = pt_net_new(cpu, pt_model_program(model), pt_model_params(model), 1, &err);
    float *expected = allocate(count * sizeof(float));
    pt_test_ok(pt_net_run(net, 0, &batch, expected, &err) == PT_OK, &err);
    ck_assert_uint_eq(outputs_of(r)->n_values, count);
    ck_assert(!memcmp((void *)r->outputs->values, (void *)expected, count * sizeof(float)));
    ck_assert_str_eq(r->outputs->model_version, pt_model_version(model));
    pt_net_free(net);
    pt_device_close(cpu);
    pt_model_free(model);
}

/* The sizes run inline, in a batch, and alone as a large frame with a reply of many writes. */
START_TEST(rows_of_any_number_come_back_in_order) {
    static const size_t rows[] = {1, 3, 2000, 100000, 2};
    enum { REQUESTS = sizeof rows / sizeof *rows, FLOATS = 4 * 100000 + REQUESTS };
    const char *path = save_dense("m", 9, 1);
    pt_test_daemon daemon = pt_test_daemon_start(NULL, NULL);
    float *values = allocate(FLOATS * sizeof(float));
    uint64_t seed = 1;
    for (size_t i = 0; i < FLOATS; i++) values[i] = (float)pt_random_uniform(&seed);
    request *requests[REQUESTS];
    for (size_t i = 0; i < REQUESTS; i++) requests[i] = infer("m", values + i, 4 * rows[i]);
    response **responses = call_together(pt_test_connect(daemon.address), requests, REQUESTS);
    for (size_t i = 0; i < REQUESTS; i++)
        expect_outputs(responses[i], path, (pt_batch){rows[i], {values + i}, NULL}, 9 * rows[i]);
    eventually(metric(&daemon, "pareto_large_request_bytes") == 0);
    expect_clean_stop(&daemon);
}

START_TEST(sequences_of_different_lengths_share_a_batch) {
    static const uint32_t lengths[][2] = {{1, 5}, {17, 2}, {LONGEST, 3}, {4, 4}};
    enum { REQUESTS = sizeof lengths / sizeof *lengths, IDS = 2 * LONGEST };
    const char *path = save_transformer();
    static uint32_t ids[IDS];
    static float as_floats[IDS];
    uint64_t seed = 1;
    for (size_t i = 0; i < IDS; i++) as_floats[i] = ids[i] = pt_random_below(&seed, VOCABULARY);
    request *requests[REQUESTS];
    for (size_t i = 0; i < REQUESTS; i++) {
        add_sequence(requests[i] = infer("words", NULL, 0), ids + i, lengths[i][0]);
        add_sequence(requests[i], ids + i + lengths[i][0], lengths[i][1]);
    }
    response **responses = call_together(connect_trader(NULL, NULL), requests, REQUESTS);
    for (size_t i = 0; i < REQUESTS; i++)
        expect_outputs(responses[i], path, (pt_batch){2, {as_floats + i}, lengths[i]},
                       (lengths[i][0] + lengths[i][1]) * VOCABULARY);
}

static response *call_with_second(int fd, const char *model, const uint32_t *ids, size_t count) {
    request *r = infer(model, NULL, 0);
    add_sequence(r, (uint32_t[]){1}, 1);
    add_sequence(r, ids, count);
    return pt_test_call(fd, r);
}

START_TEST(bad_input_is_refused_by_name) {
    save_transformer();
    save_dense("m", 100, 1);
    int fd = connect_trader("limits: {frame: 64 KiB, work: 4e5}", NULL);
    static const uint32_t ids[LONGEST + 1] = {[LONGEST] = VOCABULARY};
    expect_error(call_with_second(fd, "words", ids, 0), CODE(INVALID), "sequences[1]: it is empty");
    expect_error(call_with_second(fd, "words", ids, LONGEST + 1), CODE(INVALID),
                 "sequences[1]: 2049 ids are too long; the model takes 2048");
    expect_error(call_with_second(fd, "words", ids + LONGEST - 2, 3), CODE(INVALID),
                 "sequences[1]: ids[2] is 50, outside the vocabulary of 50");
    expect_error(call_with_second(fd, "words", ids, 300), CODE(TOO_LARGE), "limits.work");
    expect_error(call_with_second(fd, "m", ids, 1), CODE(INVALID), "\"m\" takes features");

    static const float zeros[800], largest[] = {3e38f, 3e38f, 3e38f, 3e38f};
    expect_error(pt_test_call(fd, infer("words", zeros, 4)), CODE(INVALID), "takes sequences");
    expect_error(pt_test_call(fd, infer("words", NULL, 0)), CODE(INVALID), "there are none");
    expect_error(pt_test_call(fd, infer("m", zeros, 0)), CODE(INVALID), "rows of 4");
    expect_error(pt_test_call(fd, infer("m", zeros, 5)), CODE(INVALID), "5 values are not");
    expect_error(pt_test_call(fd, infer("m", zeros, 800)), CODE(TOO_LARGE), "limits.frame");
    expect_error(pt_test_call(fd, infer("m", (float[]){0, 0, INFINITY, 0}, 4)), CODE(INVALID),
                 "features[2] is not finite");
    expect_error(pt_test_call(fd, infer("m", largest, 4)), CODE(INVALID),
                 "is not finite for these");
}

START_TEST(list_models_describes_each_kind) {
    save_transformer();
    const response *r = pt_test_call(connect_trader(NULL, NULL), list_models());
    ck_assert_uint_eq(r->model_list->n_models, 3);
    const Pareto__V1__Model *trader = r->model_list->models[0], *words = r->model_list->models[1];
    ck_assert_str_eq(trader->symbol, "EURUSD");
    ck_assert(trader->timeframe_seconds == 3600 && trader->bars_needed == NEEDED);
    ck_assert(trader->max_orders == 1 && trader->input_size == 12 * PT_TEST_HISTORY + 9);
    ck_assert(words->max_tokens == LONGEST && words->vocabulary == VOCABULARY);
    ck_assert(words->output_size == VOCABULARY && !words->bars_needed && !*words->load_error);
}

void pt_test_add(TCase *tests) {
    tcase_add_test(tests, rows_of_any_number_come_back_in_order);
    tcase_add_test(tests, sequences_of_different_lengths_share_a_batch);
    tcase_add_test(tests, bad_input_is_refused_by_name);
    tcase_add_test(tests, list_models_describes_each_kind);
}

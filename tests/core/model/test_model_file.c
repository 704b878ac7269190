#include <math.h>
#include <unistd.h>

#include "base/random.h"
#include "core/model/model.h"
#include "tests/support/suite.h"

static const char trading[] =
    "{\"input\": {\"size\": 21}, \"market\": {\"history\": 1, \"timeframe\": 60}, \"layers\": "
    "[{\"type\": \"batch_norm\"}, {\"type\": \"fqf\", \"actions\": 4, \"quantiles\": 1}]}";

static pt_model *new_model(void) {
    pt_error err;
    pt_model *model = pt_model_new(trading, 7, &err);
    pt_test_ok(model != NULL, &err);
    return model;
}

static char *save(pt_model *model, const char *name, size_t *size) {
    pt_error err;
    pt_test_ok(pt_model_save(model, pt_test_path(name), &err) == PT_OK, &err);
    return pt_test_read(pt_test_path(name), size);
}

static char *sample(size_t *size) {
    pt_model *model = new_model();
    char *bytes = save(model, "sample", size);
    pt_model_free(model);
    return bytes;
}

static void check_refused(const void *bytes, size_t size, const char *cause) {
    pt_error err;
    ck_assert_msg(!pt_model_parse(bytes, size, &err), "accepted despite: %s", cause);
    pt_test_contains(err.message, cause);
}

static size_t header_size(const char *bytes) {
    uint64_t size;
    memcpy(&size, bytes, sizeof size);
    return size;
}

/* Replaces the first `old` in the header, and returns the new file. */
static char *edit(const char *bytes, size_t *size, const char *old, const char *new) {
    size_t before = header_size(bytes), data_size = *size - 8 - before;
    char *header = pt_test_format("%.*s", (int)before, bytes + 8), *at = strstr(header, old);
    ck_assert_msg(at, "no %s in %s", old, header);
    header = pt_test_format("%.*s%s%s", (int)(at - header), header, new, at + strlen(old));
    uint64_t after = strlen(header);
    char *file = pt_test_format("%8s%s%*s", "", header, (int)data_size, "");
    memcpy(file, &after, sizeof after);
    memcpy(file + 8 + after, bytes + 8 + before, data_size);
    *size = 8 + after + data_size;
    return file;
}

START_TEST(a_model_survives_saving_byte_for_byte) {
    pt_model *model = new_model();
    pt_market market = {.history = 1,
                        .timeframe_seconds = 86400,
                        .max_orders = 3,
                        .symbol = "EUR\"USD",
                        .discount = 0.3,
                        .min_edge_bp = 1.0 / 3};
    pt_error err;
    pt_test_ok(pt_model_set_market(model, &market, &err) == PT_OK, &err);
    json_t *record = json_pack("{si sf}", "seed", 5, "loss", 0.1);
    pt_model_set_training(model, record);
    size_t size, size_again;
    char *bytes = save(model, "first", &size);
    ck_assert_uint_eq(header_size(bytes) % 8, 0);

    pt_model *loaded = pt_model_load(pt_test_path("first"), &err);
    pt_test_ok(loaded != NULL, &err);
    ck_assert_str_eq(pt_model_version(loaded), pt_model_version(model));
    ck_assert(json_equal(pt_model_training(loaded), record));
    ck_assert_str_eq(pt_model_market(loaded)->symbol, market.symbol);
    ck_assert_uint_eq(pt_model_market(loaded)->timeframe_seconds, 86400);
    ck_assert_double_eq(pt_model_market(loaded)->min_edge_bp, pt_model_market(model)->min_edge_bp);
    ck_assert_mem_eq(pt_model_params(loaded), pt_model_params(model),
                     pt_model_program(model)->param_count * sizeof(float));
    char *again = save(loaded, "second", &size_again);
    ck_assert(size == size_again && !memcmp(bytes, again, size));
    json_decref(record);
    pt_model_free(loaded);
    pt_model_free(model);
}

START_TEST(a_file_from_another_writer_keeps_its_version) {
    pt_error err;
    pt_model *model = pt_model_load(PT_SOURCE_DIR "/tests/vectors/transformer.safetensors", &err);
    pt_test_ok(model != NULL, &err);
    save(model, "copy", NULL);
    ck_assert_str_eq(pt_model_version(model),
                     "79dbac9692da1b7bc4e78ac318678f55be99be7ae4c754d060024ec67b67602b");
    ck_assert_uint_eq(pt_model_max_tokens(model), 12);
    ck_assert_uint_eq(pt_model_vocabulary(model), 13);
    ck_assert_uint_eq(pt_model_input_size(model), 1);
    ck_assert_uint_eq(pt_model_output_size(model), 13);
    pt_model_free(model);
}

START_TEST(a_bad_market_changes_nothing) {
    pt_model *model = new_model();
    pt_error err;
    ck_assert(pt_model_set_market(model, &(pt_market){.max_orders = 1}, &err));
    ck_assert(pt_model_set_market(model,
                                  &(pt_market){.history = 1,
                                               .timeframe_seconds = 30,
                                               .max_orders = 1,
                                               .symbol = "",
                                               .discount = 0,
                                               .min_edge_bp = NAN},
                                  &err));
    ck_assert(pt_model_set_market(model,
                                  &(pt_market){.history = 1,
                                               .timeframe_seconds = 30,
                                               .max_orders = 1,
                                               .symbol = "\xff",
                                               .discount = 0,
                                               .min_edge_bp = 0},
                                  &err));
    ck_assert_uint_eq(pt_model_market(model)->timeframe_seconds, 60);
    pt_model_free(model);
}

static const struct {
    const char *old, *new, *cause; /* No cause: the file is good. */
} edits[] = {
    {"{", " \n{", NULL}, /* It also leaves the data unaligned. */
    {"\"pareto.format\"", "\"format\":\"pt\",\"pareto.format\"", NULL},
    {"{", "[", "the header is not a JSON object"},
    {"__metadata__\":{", "__metadata__\":{\"a\":1,", "metadata \"a\" must be a string"},
    {"\"pareto.format\":\"2\"", "\"pareto.format\":\"1\"", NULL},
    {"\"pareto.format\":\"2\"", "\"pareto.format\":\"3\"", "unknown pareto.format \"3\""},
    {"pareto.format", "format", "lacks pareto.format"},
    {"pareto.sha256", "sha256", "lacks pareto.sha256"},
    {"\"pareto.format\"", "\"pareto.x\":\"\",\"pareto.format\"", "metadata key \"pareto.x\""},
    {"\"pareto.format\"", "\"pareto.training\":\"{\",\"pareto.format\"", "pareto.training is not"},
    {": 60", ": 61", "wrong checksum"},
    {"layers.0.bias", "layers.0.weight", "duplicate object key"},
    {"layers.0.bias", "layers.0.beta", "tensor \"layers.0.bias\" is missing"},
    {"{", "{\"x\":{\"dtype\":\"F32\",\"shape\":[0],\"data_offsets\":[0,0]},", "extra tensor \"x\""},
    {"[4,21]", "[21,4]", "has the shape [21, 4], and its layer needs [4, 21]"},
    {"\"shape\":[1]", "\"shape\":[]", "has the shape [], and its layer needs [1]"},
    {"F32", "F16", "is F16, and must be F32"},
    {"[21]", "[-21]", "needs a dtype, a shape and two data_offsets"},
    {"[21]", "[22]", "do not fit its shape"},
    {"[21]", "[4611686018427387925]", "do not fit its shape"}, /* 2^62 + 21 */
    {"[0,84]", "[84,0]", "do not fit its shape"},
    {"[0,84]", "[4,88]", "follows a hole"},
    {"[84,168]", "[80,164]", "overlaps another"},
};

START_TEST(a_fault_in_the_header_is_named) {
    size_t whole;
    const char *bytes = sample(&whole);
    for (size_t i = 0; i < sizeof edits / sizeof *edits; i++) {
        size_t size = whole;
        const char *file = edit(bytes, &size, edits[i].old, edits[i].new);
        if (edits[i].cause) {
            check_refused(file, size, edits[i].cause);
            continue;
        }
        pt_error err;
        pt_model *model = pt_model_parse(file, size, &err);
        pt_test_ok(model != NULL, &err);
        pt_model_free(model);
    }
}

START_TEST(a_file_of_the_wrong_length_or_kind_is_refused) {
    size_t size;
    const char *bytes = sample(&size);
    for (size_t cut = 0; cut < size; cut += cut < 16 ? 1 : 13)
        check_refused(bytes, cut, "truncated");
    check_refused(bytes, size + 1, "1 stray bytes");
    check_refused("time,open,high,low,close\n", 25, "not a safetensors file");
    check_refused("\0\0\0\1\0\0\0\0{}", 10, "a header of 16777216 bytes passes the limit");
    check_refused("\2\0\0\0\0\0\0\0{}", 10, "not a pareto model");

    const char *huge = pt_test_write("huge", "");
    ck_assert_int_eq(truncate(huge, 1 << 30), 0);
    pt_error err;
    ck_assert_ptr_null(pt_model_load(huge, &err));
    ck_assert_int_eq(err.code, PT_ERR_TOO_LARGE);
}

START_TEST(a_flipped_bit_never_loads_as_another_model) {
    size_t size;
    char *bytes = sample(&size);
    pt_error err;
    pt_model *good = pt_model_parse(bytes, size, &err);
    uint64_t random = 1;
    for (int i = 0; i < 2000; i++) {
        size_t bit = pt_random_below(&random, 8 * size);
        bytes[bit / 8] ^= (char)(1 << bit % 8);
        pt_model *model = pt_model_parse(bytes, size, &err);
        if (model) ck_assert_str_eq(pt_model_version(model), pt_model_version(good));
        pt_model_free(model);
        bytes[bit / 8] ^= (char)(1 << bit % 8);
    }
    pt_model_free(good);
}

static const struct {
    int layer;
    float value;
    const char *name, *cause;
} bad_values[] = {
    {1, NAN, "value.bias", "\"layers.1.value.bias\" has a value that is not finite"},
    {0, -INFINITY, "weight", "\"layers.0.weight\" has a value that is not finite"},
    {0, -1e-9f, "running_var", "a negative variance"},
    {1, 0, "scale", "a scale that is not positive"},
};

/* Takes the checksum from the refusal of the old one, as a writer without checks would have it. */
static const char *sign(const char *bytes, size_t *size, const char *old) {
    pt_error err;
    ck_assert_ptr_null(pt_model_parse(bytes, *size, &err));
    pt_test_contains(err.message, "wrong checksum: the contents give ");
    return edit(bytes, size, old, pt_test_format("%.64s", strstr(err.message, "give ") + 5));
}

START_TEST(a_bad_value_is_neither_saved_nor_loaded) {
    pt_model *model = new_model();
    size_t size, size_after;
    char *bytes = save(model, "model", &size);
    size_t at = pt_model_tensor(model, bad_values[_i].layer, bad_values[_i].name)->offset;
    pt_model_params(model)[at] = bad_values[_i].value;
    pt_error err;
    ck_assert_int_eq(pt_model_save(model, pt_test_path("model"), &err), PT_ERR_INVALID);
    pt_test_contains(err.message, bad_values[_i].cause);
    ck_assert(!memcmp(pt_test_read(pt_test_path("model"), &size_after), bytes, size));

    memcpy(bytes + 8 + header_size(bytes) + at * sizeof(float), &bad_values[_i].value,
           sizeof(float));
    const char *file = sign(bytes, &size, pt_model_version(model));
    check_refused(file, size, bad_values[_i].cause);
    pt_model_free(model);
}

void pt_test_add(TCase *tests) {
    tcase_add_test(tests, a_model_survives_saving_byte_for_byte);
    tcase_add_test(tests, a_file_from_another_writer_keeps_its_version);
    tcase_add_test(tests, a_bad_market_changes_nothing);
    tcase_add_test(tests, a_fault_in_the_header_is_named);
    tcase_add_test(tests, a_file_of_the_wrong_length_or_kind_is_refused);
    tcase_add_test(tests, a_flipped_bit_never_loads_as_another_model);
    tcase_add_loop_test(tests, a_bad_value_is_neither_saved_nor_loaded, 0,
                        sizeof bad_values / sizeof *bad_values);
}

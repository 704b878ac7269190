/* A model file, whose checksum is put right. Changing a shape would take many matching changes to
 * a file, so an input that starts with { is an architecture, and gets weights that fit. Whatever
 * loads and is small then runs, alone and in a batch. */
#include <stdio.h>

#include "core/model/internal.h"
#include "core/model/model.h"
#include "kernels/net.h"
#include "tests/fuzz/fuzz.h"

enum { ROWS = 3, MOST_PARAMS = 20000, MOST_COST = 200000, DIGEST = 64 };

static pt_model *load_file(char *bytes, size_t size, pt_error *err) {
    static const char key[] = "\"pareto.sha256\":\"";
    pt_model *model = pt_model_parse(bytes, size, err);
    char *stated = memmem(bytes, size, key, strlen(key)), right[DIGEST + 1];
    if (model || strncmp(err->message, "wrong checksum", 14) != 0) return model;
    if (sscanf(err->message, "wrong checksum: the contents give %64[0-9a-f]", right) != 1) abort();
    if (!stated || stated + strlen(key) + DIGEST > bytes + size) return NULL;
    memcpy(stated + strlen(key), right, DIGEST);
    return pt_model_parse(bytes, size, err);
}

static pt_model *load_architecture(const char *text, pt_error *err) {
    pt_model *declared = pt_model_declare(text, err);
    if (!declared || pt_model_program(declared)->param_count > MOST_PARAMS) return declared;
    pt_model_free(declared);
    return pt_model_new(text, 1, err);
}

/* The last row alone must have the bits that it has in the batch. */
static void run(const pt_model *model, pt_net *net, uint32_t length) {
    pt_error err;
    uint32_t vocabulary = pt_model_vocabulary(model), lengths[ROWS] = {length, length, length};
    size_t in = length * pt_model_input_size(model), out = length * pt_model_output_size(model);
    float *inputs = malloc(ROWS * in * sizeof(float));
    float *batched = malloc(ROWS * out * sizeof(float)), *alone = malloc(out * sizeof(float));
    for (size_t i = 0; i < ROWS * in; i++)
        inputs[i] = vocabulary ? (float)((i * 7) % vocabulary) : (float)(i % 7) - 3;
    const uint32_t *ragged = vocabulary ? lengths : NULL;
    if (pt_net_run(net, 0, &(pt_batch){ROWS, {inputs}, ragged}, batched, &err) ||
        pt_net_run(net, 0, &(pt_batch){1, {inputs + (ROWS - 1) * in}, ragged}, alone, &err))
        abort();
    for (size_t i = 0; i < out; i++) {
        float other = batched[(ROWS - 1) * out + i];
        assert(alone[i] == other || (alone[i] != alone[i] && other != other));
    }
    free(inputs), free(batched), free(alone);
}

static void run_if_small(const pt_model *model, size_t variety) {
    static pt_device *device;
    pt_error err;
    const pt_program *program = pt_model_program(model);
    uint32_t longest = pt_model_max_tokens(model);
    if (program->param_count > MOST_PARAMS || pt_program_cost(program, longest) > MOST_COST) return;
    if (!device) device = pt_device_open(&(pt_device_options){.backend = "cpu"}, &err);
    pt_net *net = pt_net_new(device, program, pt_model_params(model), 1, &err);
    assert(net);
    run(model, net, longest ? 1 + variety % longest : 1);
    pt_net_free(net);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    pt_error err = {0};
    bool is_text = size > 1 && data[0] == '{' && data[1] == '"';
    char *copy = calloc(size + is_text, 1); /* No spare byte may hide a read past the end. */
    memcpy(copy, data, size);
    pt_model *model = is_text ? load_architecture(copy, &err) : load_file(copy, size, &err);
    if (model)
        run_if_small(model, size);
    else
        pt_fuzz_refused(&err);
    pt_model_free(model);
    free(copy);
    return 0;
}

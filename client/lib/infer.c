/* client/lib/infer.c: the Infer call, for rows and for token sequences. */
#include "client/lib/call.h"

static const pareto_outputs *call(pareto_client *client, const char *model,
                                  Pareto__V1__Infer *infer, pareto_error *err) {
    infer->model = (char *)model;
    Pareto__V1__Request request = PARETO__V1__REQUEST__INIT;
    request.call_case = PARETO__V1__REQUEST__CALL_INFER;
    request.infer = infer;
    const Pareto__V1__Response *response =
        pt_client_call(client, &request, PARETO__V1__RESPONSE__RESULT_OUTPUTS, err);
    pareto_outputs *outputs = response ? pt_client_alloc(client, 1, sizeof *outputs, err) : NULL;
    if (outputs)
        *outputs = (pareto_outputs){.values = response->outputs->values,
                                    .count = response->outputs->n_values,
                                    .model_version = response->outputs->model_version};
    return outputs;
}

static bool begin(pareto_client *client, const char *model, const void *inputs, pareto_error *err) {
    pt_client_begin(client);
    if (model && inputs) return true;
    pt_failure(err, PARETO_INVALID, "the model and the inputs are required");
    return false;
}

const pareto_outputs *pareto_infer(pareto_client *client, const char *model, const float *features,
                                   size_t count, pareto_error *err) {
    if (!begin(client, model, features, err)) return NULL;
    Pareto__V1__Infer infer = PARETO__V1__INFER__INIT;
    infer.features = (float *)features;
    infer.n_features = count;
    return call(client, model, &infer, err);
}

const pareto_outputs *pareto_infer_tokens(pareto_client *client, const char *model,
                                          const pareto_sequence *sequences, size_t count,
                                          pareto_error *err) {
    if (!begin(client, model, sequences, err)) return NULL;
    Pareto__V1__Infer infer = PARETO__V1__INFER__INIT;
    infer.n_sequences = count;
    infer.sequences = pt_client_alloc(client, count, sizeof(Pareto__V1__Tokens *), err);
    Pareto__V1__Tokens *messages = pt_client_alloc(client, count, sizeof *messages, err);
    if (!infer.sequences || !messages) return NULL;
    for (size_t i = 0; i < count; i++) {
        pareto__v1__tokens__init(&messages[i]);
        messages[i].ids = (uint32_t *)sequences[i].ids;
        messages[i].n_ids = sequences[i].count;
        infer.sequences[i] = &messages[i];
    }
    return call(client, model, &infer, err);
}

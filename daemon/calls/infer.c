#include "daemon/calls/infer.h"

#include <math.h>
#include <string.h>

/* The index of the first value that is not finite, or count. */
static size_t first_not_finite(const float *values, size_t count) {
    size_t i = 0;
    while (i < count && isfinite(values[i])) i++;
    return i;
}

static void finish(pt_call *call, const float *output) {
    size_t count = call->work.output_floats, bad = first_not_finite(output, count);
    if (bad < count) {
        pt_error err;
        pt_fail(&err, PT_ERR_INVALID, "output %zu is not finite for these inputs", bad);
        pt_call_fail(call, &err);
        return;
    }
    Pareto__V1__Outputs outputs = PARETO__V1__OUTPUTS__INIT;
    outputs.n_values = count;
    outputs.values = (float *)output;
    outputs.model_version = (char *)pt_model_version(call->work.model->model);
    Pareto__V1__Response response = PARETO__V1__RESPONSE__INIT;
    response.result_case = PARETO__V1__RESPONSE__RESULT_OUTPUTS;
    response.outputs = &outputs;
    pt_call_reply(call, &response);
}

static pt_code measure_features(pt_work *w, const Pareto__V1__Infer *infer, pt_error *err) {
    size_t size = pt_model_input_size(w->model->model), count = infer->n_features;
    if (infer->n_sequences)
        return pt_fail(err, PT_ERR_INVALID, "sequences: \"%s\" takes features", infer->model);
    if (!count || count % size)
        return pt_fail(err, PT_ERR_INVALID, "features: %zu values are not one or more rows of %zu",
                       count, size);
    size_t bad = first_not_finite(infer->features, count);
    if (bad < count) return pt_fail(err, PT_ERR_INVALID, "features[%zu] is not finite", bad);
    w->rows = count / size;
    w->input_floats = count;
    w->output_floats = w->rows * pt_model_output_size(w->model->model);
    w->cost = (double)w->rows * w->model->row_cost;
    return PT_OK;
}

static pt_code check_sequence(const pt_model *model, const Pareto__V1__Tokens *tokens,
                              pt_error *err) {
    uint32_t longest = pt_model_max_tokens(model), vocabulary = pt_model_vocabulary(model);
    if (!tokens->n_ids) return pt_fail(err, PT_ERR_INVALID, "it is empty");
    if (tokens->n_ids > longest)
        return pt_fail(err, PT_ERR_INVALID, "%zu ids are too long; the model takes %u",
                       tokens->n_ids, longest);
    for (size_t i = 0; i < tokens->n_ids; i++)
        if (tokens->ids[i] >= vocabulary)
            return pt_fail(err, PT_ERR_INVALID, "ids[%zu] is %u, outside the vocabulary of %u", i,
                           tokens->ids[i], vocabulary);
    return PT_OK;
}

static pt_code measure_sequences(pt_work *w, const Pareto__V1__Infer *infer, pt_error *err) {
    const pt_model *model = w->model->model;
    if (infer->n_features)
        return pt_fail(err, PT_ERR_INVALID, "features: \"%s\" takes sequences", infer->model);
    if (!infer->n_sequences) return pt_fail(err, PT_ERR_INVALID, "sequences: there are none");
    for (size_t i = 0; i < infer->n_sequences; i++) {
        const Pareto__V1__Tokens *tokens = infer->sequences[i];
        if (check_sequence(model, tokens, err) != PT_OK)
            return pt_error_prefix(err, "sequences[%zu]", i);
        w->input_floats += tokens->n_ids;
        w->cost += pt_program_cost(pt_model_program(model), (uint32_t)tokens->n_ids);
    }
    w->rows = infer->n_sequences;
    w->output_floats = w->input_floats * pt_model_output_size(model);
    return PT_OK;
}

static void copy_sequences(const pt_work *w, const Pareto__V1__Infer *infer) {
    float *next = w->input;
    for (size_t i = 0; i < infer->n_sequences; i++) {
        const Pareto__V1__Tokens *tokens = infer->sequences[i];
        w->lengths[i] = (uint32_t)tokens->n_ids;
        for (size_t t = 0; t < tokens->n_ids; t++) *next++ = (float)tokens->ids[t];
    }
}

pt_code pt_infer_prepare(pt_call *call, const Pareto__V1__Infer *infer, const pt_limits *limits,
                         pt_error *err) {
    pt_work *w = &call->work;
    bool tokens = pt_model_max_tokens(w->model->model) > 0;
    if ((tokens ? measure_sequences : measure_features)(w, infer, err) != PT_OK) return err->code;
    w->reply_bytes = w->output_floats * sizeof(float);
    size_t reply_bytes = w->reply_bytes + PT_CALL_REPLY_OVERHEAD;
    if (reply_bytes > limits->frame)
        return pt_fail(err, PT_ERR_TOO_LARGE,
                       "the reply would take %zu bytes, and the limit is %zu (limits.frame)",
                       reply_bytes, limits->frame);
    if (w->cost > limits->work)
        return pt_fail(err, PT_ERR_TOO_LARGE,
                       "it would take %.3g multiply-adds, and the limit is %.3g (limits.work)",
                       w->cost, limits->work);
    if (!pt_call_reserve(call, 0, err)) return err->code;
    if (tokens)
        copy_sequences(w, infer);
    else
        memcpy(w->input, infer->features, w->input_floats * sizeof(float));
    w->finish = finish;
    return PT_OK;
}

#include "core/train/tokens.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "core/model/limits.h"
#include "core/train/tokens_split.h"

enum {
    CHECKED_LABELS = 1 << 16, /* About so many choose the checkpoint; the summary scores all. */
    SCORED_LOGITS = 1 << 18,  /* At a time, unless one window has more. */
};

typedef struct {
    double loss, accuracy;
} score;

typedef struct {
    const pt_run *run;
    const pt_tokens *tokens;
    pt_token_part training, held_out;
    pt_model *model;
    pt_program program; /* With dropout and the loss. */
    pt_role *roles;
    pt_net *net;
    uint64_t random;
    /* The batch that is being trained on or scored. */
    float *ids, *labels, *logits;
    uint32_t *lengths;
    size_t rows, filled, scored_rows;
} trainer;

static void add_window(trainer *t, pt_token_window window) {
    memcpy(t->ids + t->filled, window.ids, window.length * sizeof *t->ids);
    memcpy(t->labels + t->filled, window.ids + 1, window.length * sizeof *t->labels);
    t->lengths[t->rows++] = window.length;
    t->filled += window.length;
}

static pt_batch batch_of(const trainer *t) {
    return (pt_batch){.rows = t->rows, .inputs = {t->ids, t->labels}, .lengths = t->lengths};
}

static float next_batch(void *context, uint32_t step, pt_batch *batch) {
    (void)step;
    trainer *t = context;
    for (t->rows = t->filled = 0; t->rows < t->run->preset->training.batch;)
        add_window(t, pt_token_part_draw(&t->training, &t->random));
    *batch = batch_of(t);
    return 1.0f / (float)t->filled;
}

static void score_token(score *sum, const float *logits, size_t classes, size_t label) {
    size_t best = 0;
    for (size_t i = 1; i < classes; i++)
        if (logits[i] > logits[best]) best = i;
    double total = 0;
    for (size_t i = 0; i < classes; i++) total += expf(logits[i] - logits[best]);
    sum->loss += log(total) + logits[best] - logits[label];
    sum->accuracy += best == label;
}

/* Scores every stride-th held-out window. */
static pt_code score_held_out(trainer *t, const float *params, size_t stride, score *result,
                              pt_error *err) {
    if (pt_net_set_params(t->net, params, err) != PT_OK) return err->code;
    size_t classes = pt_model_output_size(t->model), labels = 0;
    score sum = {0};
    for (size_t next = 0; next < t->held_out.count; labels += t->filled) {
        t->rows = t->filled = 0;
        for (; t->rows < t->scored_rows && next < t->held_out.count; next += stride)
            add_window(t, pt_token_part_window(&t->held_out, next));
        pt_batch batch = batch_of(t);
        if (pt_net_run(t->net, 0, &batch, t->logits, err) != PT_OK) return err->code;
        for (size_t i = 0; i < t->filled; i++)
            score_token(&sum, t->logits + i * classes, classes, (size_t)t->labels[i]);
    }
    *result = (score){sum.loss / (double)labels, sum.accuracy / (double)labels};
    return PT_OK;
}

static pt_code check(void *context, const float *params, double *loss, pt_error *err) {
    trainer *t = context;
    score result = {0};
    pt_code rc = score_held_out(t, params, t->held_out.labels / CHECKED_LABELS + 1, &result, err);
    *loss = result.loss;
    return rc;
}

static bool has_type(const json_t *layer, const char *type) {
    const char *name = json_string_value(json_object_get(layer, "type"));
    return name && !strcmp(name, type);
}

/* The file decides the vocabulary where the preset leaves it out. */
static json_t *sized_layers(const json_t *given, uint32_t vocabulary) {
    json_t *layers = json_deep_copy(given);
    json_t *first = json_array_get(layers, 0);
    json_t *last = json_array_get(layers, json_array_size(layers) - 1);
    if (!json_object_get(first, "vocabulary"))
        json_object_set_new(first, "vocabulary", json_integer(vocabulary));
    if (has_type(last, "dense") && !json_object_get(last, "size"))
        json_object_set(last, "size", json_object_get(first, "vocabulary"));
    return layers;
}

static pt_code make_model(trainer *t, pt_error *err) {
    const pt_preset *preset = t->run->preset;
    if (t->run->resumed) {
        t->model = pt_model_copy(t->run->resumed, err);
        return t->model ? PT_OK : err->code;
    }
    if (!has_type(json_array_get(preset->layers, 0), "embedding"))
        return pt_fail(err, PT_ERR_INVALID,
                       "tokens need a preset that starts with an embedding, such as transformer");
    json_t *frame = json_pack("{s{sI} so*}", "input", "tokens", (json_int_t)preset->token_length,
                              "layers", sized_layers(preset->layers, t->tokens->vocabulary));
    t->model = pt_model_compose(frame, t->run->seed, err);
    json_decref(frame);
    return t->model ? PT_OK : pt_error_prefix(err, "the preset");
}

static pt_code check_model(const trainer *t, pt_error *err) {
    const pt_program *program = pt_model_program(t->model);
    uint32_t vocabulary = pt_model_vocabulary(t->model);
    if (t->tokens->vocabulary > vocabulary)
        return pt_fail(err, PT_ERR_INVALID, "the %s needs a vocabulary of %u, and the model has %u",
                       t->tokens->text ? "text" : "file", t->tokens->vocabulary, vocabulary);
    if (pt_model_output_size(t->model) != vocabulary)
        return pt_fail(err, PT_ERR_INVALID,
                       "the last layer gives %zu values a token, and the vocabulary is %u",
                       pt_model_output_size(t->model), vocabulary);
    for (const pt_op *op = program->ops; op < program->ops + program->count; op++)
        if (op->kind == PT_OP_ATTEND && !op->attend.causal)
            return pt_fail(err, PT_ERR_INVALID,
                           "every attention layer needs \"causal: true\", or the model would see "
                           "the token that it is to predict");
    return PT_OK;
}

static pt_code make_program(trainer *t, pt_error *err) {
    pt_op input = pt_model_program(t->model)->ops[0];
    int ids = pt_program_add(&t->program, input);
    int logits = pt_model_append(t->model, &t->program,
                                 &(pt_model_graph){PT_HEADS, PT_PASS_TRAIN, .input = ids})
                     .output;
    input.input.index = 1;
    int labels = pt_program_add(&t->program, input);
    pt_program_add(&t->program, (pt_op){.kind = PT_OP_CROSS_ENTROPY,
                                        .in = {logits, labels},
                                        .tokens = input.tokens,
                                        .width = 1,
                                        .loss_weight = 1});
    t->roles = calloc(t->program.param_count, sizeof *t->roles);
    if (t->program.failed || !t->roles) return pt_fail_memory(err);
    pt_loop_roles(t->roles, t->model, PT_HEADS);
    return PT_OK;
}

static pt_code make_buffers(trainer *t, pt_error *err) {
    size_t rows = t->run->preset->training.batch, longest = pt_model_max_tokens(t->model);
    size_t logits = longest * pt_model_output_size(t->model);
    if (rows * longest > PT_MODEL_MAX_SIZE)
        return pt_fail(err, PT_ERR_TOO_LARGE,
                       "a batch of %zu sequences of %zu passes the limit of %d tokens", rows,
                       longest, PT_MODEL_MAX_SIZE);
    t->scored_rows = (size_t)fmin((double)rows, ceil(SCORED_LOGITS / (double)logits));
    t->ids = calloc(rows * longest, sizeof *t->ids);
    t->labels = calloc(rows * longest, sizeof *t->labels);
    t->lengths = calloc(rows, sizeof *t->lengths);
    t->logits = calloc(t->scored_rows * logits, sizeof *t->logits);
    if (!t->ids || !t->labels || !t->lengths || !t->logits) return pt_fail_memory(err);
    t->net =
        pt_net_new(t->run->device, pt_model_program(t->model), pt_model_params(t->model), 1, err);
    return t->net ? PT_OK : err->code;
}

static pt_code prepare(trainer *t, pt_error *err) {
    const pt_preset *preset = t->run->preset;
    uint32_t longest =
        t->run->resumed ? pt_model_max_tokens(t->run->resumed) : preset->token_length;
    if (!longest) return pt_fail(err, PT_ERR_INVALID, "the resumed model does not read tokens");
    if (pt_tokens_split(t->tokens, longest, preset->token_held_out, &t->training, &t->held_out,
                        err))
        return err->code;
    if (make_model(t, err) || check_model(t, err) || make_program(t, err)) return err->code;
    return make_buffers(t, err);
}

void pt_token_summary_print(const pt_token_summary *s, FILE *out) {
    fprintf(out,
            "trained on         %zu tokens, in windows of up to %u\n"
            "held-out loss      %.4f nats a token (perplexity %.2f; a blind guess loses %.4f)\n"
            "held-out accuracy  %.2f%% of the last %zu tokens\n"
            "kept               step %u of %u, the checkpoint with the lowest held-out loss\n",
            s->trained, s->longest, s->loss, exp(s->loss), log(s->vocabulary), 100 * s->accuracy,
            s->held_out, s->result.kept_step, s->result.steps);
    if (s->trained_before > s->trained)
        fprintf(out,
                "The resumed model was trained on %zu tokens. If they were this file's, it has "
                "seen held-out ones.\n",
                s->trained_before);
}

static json_t *record_of(const trainer *t, const pt_token_summary *s) {
    size_t most = s->trained_before > s->trained ? s->trained_before : s->trained;
    return json_pack("{ss sI sI sI s{sI sf sf}}", "format", t->tokens->text ? "text" : "ids",
                     "tokens", (json_int_t)most, "steps", (json_int_t)s->result.steps, "kept_step",
                     (json_int_t)s->result.kept_step, "held_out", "tokens", (json_int_t)s->held_out,
                     "loss", s->loss, "accuracy", s->accuracy);
}

static pt_code train(trainer *t, pt_token_summary *summary, pt_error *err) {
    const pt_run *run = t->run;
    const pt_loop loop = {.stage = "training",
                          .schedule = run->preset->training,
                          .program = &t->program,
                          .roles = t->roles,
                          .start_counts = run->resumed,
                          .context = t,
                          .next_batch = next_batch,
                          .check = check};
    pt_loop_result result;
    score held_out = {0};
    float *params = pt_model_params(t->model);
    if (pt_loop_run(run, &loop, params, &result, err) ||
        score_held_out(t, params, 1, &held_out, err))
        return err->code;
    *summary = (pt_token_summary){.trained = t->training.labels,
                                  .held_out = t->held_out.labels,
                                  .trained_before =
                                      (size_t)json_integer_value(pt_run_recorded(run, "tokens")),
                                  .longest = t->training.longest,
                                  .vocabulary = pt_model_vocabulary(t->model),
                                  .loss = held_out.loss,
                                  .accuracy = held_out.accuracy,
                                  .result = result};
    return pt_run_record(run, t->model, record_of(t, summary), err);
}

pt_model *pt_train_tokens(const pt_run *run, const pt_tokens *tokens, pt_token_summary *summary,
                          pt_error *err) {
    /* Not the random stream that drew the weights. */
    trainer t = {.run = run, .tokens = tokens, .random = ~run->seed};
    pt_code rc = prepare(&t, err);
    if (rc == PT_OK) rc = train(&t, summary, err);
    free(t.lengths);
    free(t.logits);
    free(t.labels);
    free(t.ids);
    pt_net_free(t.net);
    free(t.roles);
    pt_program_free(&t.program);
    pt_token_part_free(&t.held_out);
    pt_token_part_free(&t.training);
    if (rc == PT_OK) return t.model;
    pt_model_free(t.model);
    return NULL;
}

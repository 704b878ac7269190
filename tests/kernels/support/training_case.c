#include "tests/kernels/support/training_case.h"

#include <math.h>

#include "base/random.h"
#include "tests/kernels/support/graph.h"

static float uniform(pt_case *t) { return (float)pt_random_uniform(&t->random); }

static uint32_t below(pt_case *t, uint32_t n) { return (uint32_t)pt_random_below(&t->random, n); }

static const pt_op *head_of(const pt_case *t) {
    const pt_program *program = pt_model_program(t->model);
    return &program->ops[program->count - 1];
}

static void draw_labels(pt_case *t, const pt_op *input, float *row, size_t count) {
    (void)input;
    uint32_t classes = t->program.ragged ? head_of(t)->width : head_of(t)->quantiles.actions;
    for (size_t i = 0; i < count; i++) row[i] = below(t, 5) ? (float)below(t, classes) : -1;
}

static void draw_targets(pt_case *t, const pt_op *input, float *row, size_t count) {
    size_t atoms = (input->width - PT_TARGET_SIZE) / 2;
    pt_draw_normal(t, input, row, count);
    for (float *target = row; target < row + count; target += input->width) {
        target[PT_TARGET_MEAN_WEIGHT] = below(t, 5) ? 4 * uniform(t) : 0;
        target[PT_TARGET_SHAPE_WEIGHT] = below(t, 5) ? 2 * uniform(t) : 0;
        for (size_t j = 0; j < atoms; j++) {
            target[PT_TARGET_SIZE + j] *= 3;
            target[PT_TARGET_SIZE + atoms + j] = uniform(t) / (float)atoms;
        }
    }
}

/* An outcome of weight 0 is not known. */
static void draw_outcomes(pt_case *t, const pt_op *input, float *row, size_t count) {
    pt_draw_normal(t, input, row, count);
    for (size_t i = 0; i < count; i += 2) {
        row[i + 1] = below(t, 5) ? 2 * uniform(t) : 0;
        if (row[i + 1] == 0) row[i] = NAN;
    }
}

static void draw_levels(pt_case *t, const pt_op *input, float *row, size_t count) {
    (void)input;
    for (size_t i = 0; i < count; i++) row[i] = uniform(t);
}

/* Leaves one next action, at least, allowed. */
static void draw_moves(pt_case *t, const pt_op *input, float *row, size_t count, uint32_t nexts) {
    pt_draw_normal(t, input, row, count);
    for (float *move = row; move < row + count; move += input->width) {
        move[PT_MOVE_MEAN_WEIGHT] = 4 * uniform(t);
        move[PT_MOVE_SHAPE_WEIGHT] = below(t, 5) ? uniform(t) : 0;
        move[PT_MOVE_DISCOUNT] = below(t, 5) ? uniform(t) : 0;
        move[PT_MOVE_NEXT] = (float)below(t, nexts);
        for (size_t b = 0; b < input->tokens; b++)
            move[PT_MOVE_SIZE + b] = below(t, 3) ? -uniform(t) : -1e30f;
        move[PT_MOVE_SIZE + (size_t)(pt_random_uniform(&t->random) * input->tokens)] = -0.3f;
    }
}

static void draw_moves_to_one(pt_case *t, const pt_op *input, float *row, size_t count) {
    draw_moves(t, input, row, count, 1);
}

static void draw_moves_to_two(pt_case *t, const pt_op *input, float *row, size_t count) {
    draw_moves(t, input, row, count, 2);
}

static int add_input(pt_case *t, uint32_t tokens, uint32_t width, pt_draw *draw) {
    uint32_t index = 0;
    while (t->draw[index]) index++;
    t->draw[index] = draw;
    return pt_graph_add(&t->program, PT_OP_INPUT, tokens, width, (pt_op){.input = {index}});
}

static int add_state(pt_case *t) {
    const pt_op *input = pt_model_program(t->model)->ops;
    return add_input(t, input->tokens, input->width,
                     pt_model_vocabulary(t->model) ? pt_draw_ids : pt_draw_normal);
}

static void add_quantile_loss(pt_case *t, pt_model_values head, int targets) {
    pt_op op = {.in = {head.output, head.masses, targets}, .loss_weight = 0.8f};
    op.quantiles = head_of(t)->quantiles;
    op.quantiles.huber_delta = 0.7f;
    op.quantiles.entropy_weight = 0.1f;
    pt_graph_add(&t->program, PT_OP_QUANTILE_LOSS, 1, 1, op);
}

static int add_next_state(pt_case *t, int state) {
    pt_model_values next = pt_model_append(
        t->model, &t->program, &(pt_model_graph){PT_HEADS, PT_PASS_TARGET, .input = state});
    return pt_graph_concat(&t->program, next.output, next.masses);
}

/* Returns the surprise. */
static int add_curiosity(pt_case *t, int encoded, int next_state) {
    int next = pt_model_append(t->model, &t->program,
                               &(pt_model_graph){PT_HEADS, PT_PASS_ENCODE, .input = next_state})
                   .output;
    int action = add_input(t, 1, 1, draw_labels);
    int hidden = pt_graph_dense(&t->program, pt_graph_concat(&t->program, encoded, next), 11,
                                PT_ACT_LEAKY_RELU);
    int logits = pt_graph_dense(&t->program, hidden, head_of(t)->quantiles.actions, PT_ACT_NONE);
    pt_graph_add(&t->program, PT_OP_CROSS_ENTROPY, 1, 1,
                 (pt_op){.in = {logits, action}, .loss_weight = 1.5f});
    int guess = pt_graph_dense(&t->program, pt_graph_concat(&t->program, encoded, action),
                               pt_op_size(&t->program.ops[next]), PT_ACT_TANH);
    return pt_graph_add(&t->program, PT_OP_SQUARED_ERROR, 1, 1,
                        (pt_op){.in = {guess, next}, .loss_weight = 2});
}

static int add_bellman(pt_case *t, int encoded, bool curious) {
    uint32_t actions = head_of(t)->quantiles.actions, count = head_of(t)->quantiles.count;
    int next_state = add_state(t), nexts = add_next_state(t, next_state);
    if (!curious) nexts = pt_graph_concat(&t->program, nexts, add_next_state(t, add_state(t)));
    int surprise = curious ? add_curiosity(t, encoded, next_state) : PT_NONE;
    int moves = add_input(t, actions, PT_MOVE_SIZE + actions,
                          curious ? draw_moves_to_one : draw_moves_to_two);
    return pt_graph_add(
        &t->program, PT_OP_BELLMAN, actions, PT_TARGET_SIZE + 2 * count,
        (pt_op){.in = {moves, nexts, surprise}, .quantiles = head_of(t)->quantiles});
}

/* Beside the model lies a frozen layer, with unused parameters before it. */
static void add_forecast(pt_case *t, int output) {
    pt_program *program = &t->program;
    program->param_count += 5;
    int frozen = pt_graph_dense(program, 0, 6, PT_ACT_TANH);
    program->ops[frozen].target = true;
    int quantiles = pt_graph_branch(program, (int[]){0, output, frozen}, 3, &t->random);
    uint32_t tokens = program->ops[quantiles].tokens, width = program->ops[quantiles].width;
    int outcomes = add_input(t, tokens, 2, draw_outcomes);
    int levels = add_input(t, 1, width, draw_levels);
    pt_graph_add(program, PT_OP_PINBALL, 1, 1,
                 (pt_op){.in = {quantiles, outcomes, levels}, .loss_weight = 1.5f});
}

static void add_losses(pt_case *t, pt_training_case training) {
    pt_model_values model = pt_model_append(
        t->model, &t->program, &(pt_model_graph){PT_HEADS, PT_PASS_TRAIN, .input = add_state(t)});
    const pt_op *head = head_of(t);
    if (training == PT_TRAINING_CASE_REGRESSION) {
        int wanted = add_input(t, head->tokens, head->width, pt_draw_normal);
        pt_graph_add(&t->program, PT_OP_SQUARED_ERROR, 1, 1,
                     (pt_op){.in = {model.output, wanted}, .loss_weight = 3});
    } else if (training == PT_TRAINING_CASE_NEXT_TOKEN) {
        int labels = add_input(t, head->tokens, 1, draw_labels);
        pt_graph_add(&t->program, PT_OP_CROSS_ENTROPY, head->tokens, 1,
                     (pt_op){.in = {model.output, labels}, .loss_weight = 0.5f});
    } else if (training == PT_TRAINING_CASE_FORECAST) {
        add_forecast(t, model.output);
    } else if (training == PT_TRAINING_CASE_QUANTILES) {
        uint32_t width = PT_TARGET_SIZE + 2 * (below(t, 2) ? 1 : 1 + below(t, 20));
        add_quantile_loss(t, model, add_input(t, head->quantiles.actions, width, draw_targets));
    } else {
        add_quantile_loss(t, model,
                          add_bellman(t, model.encoded, training == PT_TRAINING_CASE_CURIOSITY));
    }
}

void pt_training_case_build(pt_case *t, pt_training_case training) {
    size_t own = pt_model_program(t->model)->param_count;
    pt_program_free(&t->program);
    t->draw[0] = NULL;
    add_losses(t, training);
    ck_assert(!t->program.failed);
    size_t count = t->program.param_count;
    free(t->params);
    free(t->averaged);
    t->params = pt_test_alloc(count, sizeof(float));
    t->averaged = pt_test_alloc(count, sizeof(float));
    for (size_t i = 0; i < count; i++)
        t->averaged[i] = t->params[i] =
            i < own ? pt_model_params(t->model)[i] : 0.4f * (uniform(t) - 0.5f);
    pt_param_group groups[PT_TRAINING_CASE_GROUPS];
    for (size_t g = pt_training_case_groups(t, groups); g-- > 0;)
        for (size_t i = 0; i < groups[g].count; i++)
            t->averaged[groups[g].offset + i] *= 0.5f + uniform(t);
}

void pt_training_case_random(pt_case *t, int number, size_t rows, pt_rows kind) {
    uint64_t random = (uint64_t)number;
    pt_training_case training = number % PT_TRAINING_CASES;
    for (;;) {
        pt_family family =
            training == PT_TRAINING_CASE_NEXT_TOKEN ? PT_FAMILY_TOKENS : PT_FAMILY_HEAD;
        if (training <= PT_TRAINING_CASE_FORECAST && pt_random_below(&random, 4))
            family = PT_FAMILY_FLAT;
        int layers = pt_test_on_opencl() ? 3 : 1 + (int)pt_random_below(&random, 3);
        if (training >= PT_TRAINING_CASE_Q_LEARNING)
            layers = 1 + layers / 3; /* The model runs thrice. */
        bool small = number / PT_TRAINING_CASES % 4 != 3;
        const char *text = pt_random_architecture(&random, family, layers, small);
        *t = pt_case_new(text, random);
        pt_training_case_build(t, training);
        if (t->program.param_count < 100000 && pt_case_draw(t, rows, kind)) return;
        pt_case_free(t);
    }
}

size_t pt_training_case_groups(const pt_case *t, pt_param_group groups[PT_TRAINING_CASE_GROUPS]) {
    size_t tensor_count, count = 0, own = pt_model_program(t->model)->param_count;
    const pt_tensor *tensors = pt_model_tensors(t->model, &tensor_count);
    ck_assert_uint_lt(tensor_count, PT_TRAINING_CASE_GROUPS);
    for (const pt_tensor *tensor = tensors; tensor < tensors + tensor_count; tensor++)
        if (tensor->trained)
            groups[count++] = (pt_param_group){tensor->offset, tensor->count, 1, 1, 1};
    if (t->program.param_count > own)
        groups[count++] = (pt_param_group){own, t->program.param_count - own, 1, 1, 1};
    return count;
}

pt_learner *pt_training_case_learner(const pt_case *t, pt_device *device,
                                     pt_learner_options options) {
    pt_param_group groups[PT_TRAINING_CASE_GROUPS];
    if (!options.groups) {
        options.group_count = pt_training_case_groups(t, groups);
        options.groups = groups;
    }
    if (!options.averaged) options.averaged = t->averaged;
    pt_error err;
    pt_learner *learner = pt_learner_new(device, &t->program, t->params, &options, &err);
    pt_test_ok(learner != NULL, &err);
    return learner;
}

pt_step pt_training_case_settings(const pt_case *t) {
    return (pt_step){.loss_scale = 1.0f / (float)t->batch.rows,
                     .rate = 0.01f,
                     .beta1 = 0.8f,
                     .beta2 = 0.95f,
                     .epsilon = 1e-4f,
                     .decay = 0.3f,
                     .l1 = 0.002f,
                     .clip = 0.05f,
                     .averaging = 0.25f,
                     .seed = PT_CASE_SEED};
}

void pt_training_case_step(pt_learner *learner, const pt_batch *batch, pt_step step,
                           double *losses) {
    pt_error err;
    pt_test_ok(pt_learner_step(learner, batch, &step, losses, &err) == PT_OK, &err);
    const char *fault = pt_learner_fault(learner);
    ck_assert_msg(!*fault, "a kernel was rejected: %s", fault);
}

float *pt_training_case_read(const pt_case *t, pt_learner *learner, pt_learner_array which) {
    float *values = pt_test_alloc(t->program.param_count, sizeof *values);
    pt_error err;
    pt_test_ok(pt_learner_read(learner, which, values, &err) == PT_OK, &err);
    return values;
}

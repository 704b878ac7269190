#include "core/train/objective.h"

#include "base/random.h"

_Static_assert((int)PT_INPUTS <= (int)PT_BATCH_INPUTS, "a batch holds every array");

enum { CURIOSITY_HIDDEN = 500 };

/* Small, since both models train the encoder too, which must serve the outlooks above all. */
static const float forward_weight = 0.02f, inverse_weight = 0.08f;
/* In typical returns. A lower one would learn the median, and skewed returns have another mean. */
static const double huber_delta = 4;
/* The preset's entropy_weight is meant for returns of this size. */
static const double usual_return_bp = 10;

static uint32_t size_of(const pt_program *p, int value) {
    return p->failed ? 1 : (uint32_t)pt_op_size(&p->ops[value]);
}

static int add(pt_program *p, size_t tokens, size_t width, pt_op op) {
    op.tokens = (uint32_t)tokens;
    op.width = (uint32_t)width;
    return pt_program_add(p, op);
}

static int input(pt_objective *o, size_t index, size_t width) {
    o->widths[index] = width;
    return add(&o->program, 1, width, (pt_op){.kind = PT_OP_INPUT, .input = {(uint32_t)index}});
}

static int concat(pt_program *p, int x, int y) {
    return add(p, 1, size_of(p, x) + size_of(p, y), (pt_op){.kind = PT_OP_CONCAT, .in = {x, y}});
}

static int dense(pt_program *p, int x, size_t width, pt_act activation) {
    uint32_t window = size_of(p, x);
    pt_op op = {.kind = PT_OP_LINEAR,
                .in = {x},
                .weight = p->param_count,
                .bias = p->param_count + width * window,
                .linear = {window, window, activation}};
    p->param_count = op.bias + width;
    return add(p, 1, width, op);
}

static int predict(pt_program *p, int x, int y, size_t width) {
    int hidden = dense(p, concat(p, x, y), CURIOSITY_HIDDEN, PT_ACT_LEAKY_RELU);
    return dense(p, hidden, width, PT_ACT_NONE);
}

/* The intrinsic curiosity module (Pathak et al., 2017). Returns the forward model's error. */
static int curiosity(pt_objective *o, const pt_model *model, int encoded,
                     const pt_model_graph *next_state) {
    pt_program *p = &o->program;
    pt_model_graph graph = {PT_HEAD_OUTLOOKS, PT_PASS_ENCODE, next_state->input,
                            .account = next_state->account};
    int next = pt_model_append(model, p, &graph).encoded;
    int action = input(o, PT_INPUT_ACTION, PT_ACTIONS), label = input(o, PT_INPUT_LABEL, 1);
    int guessed_action = predict(p, encoded, next, PT_ACTIONS);
    add(p, 1, 1,
        (pt_op){.kind = PT_OP_CROSS_ENTROPY,
                .in = {guessed_action, label},
                .loss_weight = inverse_weight});
    int guessed_next = predict(p, encoded, action, size_of(p, next));
    return add(p, 1, 1,
               (pt_op){.kind = PT_OP_SQUARED_ERROR,
                       .in = {guessed_next, next},
                       .loss_weight = forward_weight});
}

/* Each action's reward plus the discounted value, by the target network, of what follows it. */
static int bellman(pt_objective *o, const pt_model *model, int encoded, bool curious, pt_op op) {
    pt_program *p = &o->program;
    int futures = PT_NONE, surprise = PT_NONE;
    size_t account_size = o->widths[PT_INPUT_ACCOUNT];
    pt_model_graph graph = {PT_HEAD_OUTLOOKS, PT_PASS_TARGET,
                            .input = input(o, PT_INPUT_NEXT_BARS, o->widths[PT_INPUT_BARS])};
    int accounts = input(o, PT_INPUT_NEXT_ACCOUNTS, o->next_states * account_size);
    for (size_t i = 0; i < o->next_states; i++) {
        graph.account = add(p, 1, account_size,
                            (pt_op){.kind = PT_OP_SLICE,
                                    .in = {accounts},
                                    .slice = {(uint32_t)(i * account_size)}});
        if (curious && i == 0) surprise = curiosity(o, model, encoded, &graph);
        pt_model_values next = pt_model_append(model, p, &graph);
        int future = concat(p, next.output, next.masses);
        futures = i == 0 ? future : concat(p, futures, future);
    }
    op.kind = PT_OP_BELLMAN;
    op.in[0] = input(o, PT_INPUT_OUTCOMES, PT_ACTIONS * (PT_MOVE_SIZE + PT_ACTIONS));
    op.in[1] = futures;
    op.in[2] = surprise;
    return add(p, PT_ACTIONS, PT_TARGET_SIZE + 2 * op.quantiles.count, op);
}

static size_t count_next_states(const pt_forecaster *f, const pt_preset *preset) {
    if (preset->bonus > 0) return PT_ACTIONS;
    if (f->market.discount == 0) return 0;
    return pt_forecaster_sees_only_orders(f) && f->market.max_orders == 1 ? 3 : PT_ACTIONS;
}

pt_code pt_objective_build(pt_objective *o, const pt_model *model, const pt_corpus *corpus,
                           const pt_preset *preset, pt_error *err) {
    const pt_forecaster f = pt_forecaster_of(model, NULL);
    *o = (pt_objective){.next_states = count_next_states(&f, preset)};
    pt_program *p = &o->program;
    pt_model_graph graph = {PT_HEAD_OUTLOOKS, .pass = PT_PASS_TRAIN};
    graph.input = input(o, PT_INPUT_BARS, f.features->account_offset);
    graph.account = input(o, PT_INPUT_ACCOUNT, f.features->account_size);
    pt_model_values online = pt_model_append(model, p, &graph);
    double entropy_weight = preset->entropy_weight * corpus->typical_return / usual_return_bp;
    pt_op op = {.quantiles = {PT_ACTIONS, (uint32_t)f.quantiles,
                              huber_delta * corpus->typical_return, entropy_weight}};
    op.in[2] = o->next_states ? bellman(o, model, online.encoded, preset->bonus > 0, op)
                              : input(o, PT_INPUT_OUTCOMES, PT_ACTIONS * (PT_TARGET_SIZE + 2));
    op.kind = PT_OP_QUANTILE_LOSS;
    op.in[0] = online.output;
    op.in[1] = online.masses;
    op.loss_weight = 1;
    add(p, 1, 1, op);
    return p->failed ? pt_fail_memory(err) : PT_OK;
}

void pt_objective_start(const pt_objective *o, const pt_model *model, uint64_t seed, float *params,
                        pt_role *roles) {
    for (const pt_op *op = o->program.ops; op < o->program.ops + o->program.count; op++) {
        if (op->kind != PT_OP_LINEAR || op->weight < pt_model_program(model)->param_count) continue;
        for (size_t i = op->weight; i < op->bias + op->width; i++) {
            params[i] = (float)((2 * pt_random_uniform(&seed) - 1) / sqrt(op->linear.window));
            roles[i] = i < op->bias ? PT_ROLE_DECAYED : PT_ROLE_PLAIN;
        }
    }
}

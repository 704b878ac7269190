#include "core/train/sampler.h"

#include <stdlib.h>

#include "base/random.h"
#include "core/forecast/policy.h"

/* As shares of the steps. */
static const double early_until = 0.3, settled_by = 0.5;
/* With nothing open there is little to learn about the distribution. */
static const float flat_shape_weight = 0.1f;
static const float forbidden = -1e30f;

struct pt_sampler {
    const pt_objective *objective;
    const pt_history *history;
    const pt_preset *preset;
    pt_teaching teaching;
    float early;                /* Falls from 1 at the first step to 0, and stays there. */
    float factor, input_factor; /* On the rewards and prices of the sample being written. */
    uint64_t random;
    size_t *deck, dealt; /* The training part's bars, shuffled as they are dealt. */
    float *arrays[PT_INPUTS];
};

/* What one action does. */
typedef struct {
    pt_position position;
    float reward, mean_weight, shape_weight;
} outcome;

pt_sampler *pt_sampler_new(const pt_objective *objective, const pt_history *history,
                           const pt_preset *preset, pt_teaching teaching, uint64_t seed,
                           pt_error *err) {
    const pt_part *part = &history->parts.training;
    pt_sampler *s = calloc(1, sizeof *s);
    bool ok = s && (s->deck = calloc(pt_part_size(part), sizeof *s->deck));
    for (size_t i = 0; ok && i < PT_INPUTS; i++)
        if (objective->widths[i])
            ok = (s->arrays[i] = calloc(preset->batch, objective->widths[i] * sizeof(float)));
    if (!ok) {
        pt_sampler_free(s);
        pt_fail_memory(err);
        return NULL;
    }
    s->objective = objective;
    s->history = history;
    s->preset = preset;
    s->teaching = teaching;
    s->random = seed;
    for (size_t t = part->first; t < part->end; t++) s->deck[t - part->first] = t;
    return s;
}

void pt_sampler_free(pt_sampler *s) {
    if (!s) return;
    for (size_t i = 0; i < PT_INPUTS; i++) free(s->arrays[i]);
    free(s->deck);
    free(s);
}

uint32_t pt_sampler_settled_step(const pt_sampler *s) {
    bool altered = s->preset->bonus > 0 || s->teaching.noise_bp;
    return altered ? (uint32_t)ceil(settled_by * s->preset->steps) : 0;
}

/* Every bar comes once before any comes again. */
static size_t deal(pt_sampler *s) {
    size_t count = pt_part_size(&s->history->parts.training), top = s->dealt++ % count;
    size_t drawn = top + pt_random_below(&s->random, count - top), t = s->deck[drawn];
    s->deck[drawn] = s->deck[top];
    s->deck[top] = t;
    return t;
}

static float *row_of(const pt_sampler *s, size_t input, size_t row) {
    return s->arrays[input] + row * s->objective->widths[input];
}

/* Also returns which actions the state allows. */
static pt_choice write_state(const pt_sampler *s, const pt_position *position, size_t t,
                             float *state) {
    static const int in_price[] = {PT_FEATURE_BODY, PT_FEATURE_UP,   PT_FEATURE_DOWN,
                                   PT_FEATURE_ATR,  PT_FEATURE_MACD, PT_FEATURE_SIGNAL};
    const pt_market *market = &s->history->market;
    pt_account account = pt_history_state(s->history, position, t, state);
    for (size_t bar = 0; s->input_factor != 1 && bar < market->history; bar++)
        for (size_t i = 0; i < sizeof in_price / sizeof *in_price; i++)
            state[bar * PT_BAR_FEATURES + in_price[i]] *= s->input_factor;
    return pt_policy_choose(market, &account, false, (const float[PT_ACTIONS]){0});
}

/* Errors count in units of the bar's own volatility, or wild spells would drown out the rest. */
static float error_unit(const pt_history *history, size_t t) {
    double relative = pt_history_range(history, t) / history->typical_range_bp;
    return (float)(history->typical_return_bp * fmax(0.5, fmin(4, relative)));
}

/* A buy or sell that is not allowed is never chosen, but it is shown. It is taught as closing
 * everything first, which lets every sample teach both directions. */
static outcome outcome_of(const pt_sampler *s, pt_position position, size_t t, pt_action action,
                          bool allowed) {
    if (!allowed) pt_sim_fill(s->history->sim, &position, t, PT_CLOSE);
    float reward = (float)pt_sim_step(s->history->sim, &position, t, action);
    if (s->teaching.noise_bp)
        reward -= fminf(1, 2 * s->early) * (float)position.orders * s->teaching.noise_bp[t];
    float unit = s->factor * error_unit(s->history, t);
    return (outcome){position, s->factor * reward, (float)s->preset->mean_weight / (unit * unit),
                     (position.orders ? 1 : flat_shape_weight) / unit};
}

static void write_target(float *target, const outcome *o) {
    target[PT_TARGET_MEAN_WEIGHT] = o->mean_weight;
    target[PT_TARGET_SHAPE_WEIGHT] = o->shape_weight;
    target[PT_TARGET_MEAN] = target[PT_TARGET_SIZE] = o->reward;
    target[PT_TARGET_SIZE + 1] = 1; /* The one atom has all the mass. */
}

/* Also writes the state that follows, as number `next` of the row's next states. */
static void write_move(const pt_sampler *s, float *move, const outcome *o, size_t t, size_t row,
                       size_t next, float bonus) {
    pt_choice later = write_state(s, &o->position, t + 1, row_of(s, PT_INPUT_NEXT + next, row));
    move[PT_MOVE_MEAN_WEIGHT] = o->mean_weight;
    move[PT_MOVE_SHAPE_WEIGHT] = o->shape_weight;
    move[PT_MOVE_REWARD] = o->reward;
    move[PT_MOVE_BONUS] = bonus;
    move[PT_MOVE_DISCOUNT] = (float)s->history->market.discount;
    move[PT_MOVE_NEXT] = (float)next;
    for (size_t b = 0; b < PT_ACTIONS; b++)
        move[PT_MOVE_SIZE + b] = later.allowed[b] ? 0 : forbidden;
}

/* Picks the action whose consequences curiosity predicts: any that is allowed. */
static size_t explore(pt_sampler *s, const pt_choice *choice, size_t row) {
    size_t action;
    do action = pt_random_below(&s->random, PT_ACTIONS);
    while (!choice->allowed[action]);
    for (size_t a = 0; a < PT_ACTIONS; a++) row_of(s, PT_INPUT_ACTION, row)[a] = a == action;
    *row_of(s, PT_INPUT_LABEL, row) = (float)action;
    return action;
}

static void draw_factors(pt_sampler *s, size_t t) {
    const pt_bar *bars = s->history->sim->bars, *last = &bars[s->history->parts.training.end];
    s->factor = s->input_factor = (float)exp(s->teaching.jitter * pt_random_normal(&s->random));
    if (s->teaching.at_last_price) s->input_factor *= (float)(last->close / bars[t].close);
}

static void sample(pt_sampler *s, size_t row, float bonus) {
    size_t t = deal(s), next_states = s->objective->next_states;
    pt_position position = pt_history_position(s->history, t, &s->random);
    draw_factors(s, t);
    pt_choice choice = write_state(s, &position, t, row_of(s, PT_INPUT_STATE, row));
    size_t explored = s->arrays[PT_INPUT_ACTION] ? explore(s, &choice, row) : 0;
    for (size_t a = 0; a < PT_ACTIONS; a++) {
        outcome o = outcome_of(s, position, t, (pt_action)a, choice.allowed[a]);
        float *out = row_of(s, PT_INPUT_OUTCOMES, row) +
                     a * s->objective->widths[PT_INPUT_OUTCOMES] / PT_ACTIONS;
        size_t next = next_states == PT_ACTIONS ? (a + PT_ACTIONS - explored) % PT_ACTIONS
                                                : (size_t)(o.position.orders + 1);
        if (next_states)
            write_move(s, out, &o, t, row, next, a == explored ? bonus : 0);
        else
            write_target(out, &o);
    }
}

void pt_sampler_next(pt_sampler *s, uint32_t step, pt_batch *batch) {
    const pt_preset *preset = s->preset;
    s->early = (float)fmax(0, 1 - step / (early_until * preset->steps));
    float bonus = (float)(s->early * preset->bonus * s->history->typical_return_bp);
    for (size_t row = 0; row < preset->batch; row++) sample(s, row, bonus);
    *batch = (pt_batch){.rows = preset->batch};
    for (size_t i = 0; i < PT_INPUTS; i++) batch->inputs[i] = s->arrays[i];
}

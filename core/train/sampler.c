#include "core/train/sampler.h"

#include "core/train/deck.h"
#include "core/train/rewards.h"

static const float forbidden = -1e30f;

struct pt_sampler {
    const pt_objective *objective;
    const pt_corpus *corpus;
    const pt_preset *preset;
    pt_augmentation augmentation;
    uint64_t random;
    pt_deck deck; /* The corpus's samples. */
    float *arrays[PT_INPUTS];
};

typedef struct {
    size_t row, t;
    const pt_dataset *data;
    float cost_bp, noise_bp, bonus;
} sample;

pt_sampler *pt_sampler_new(const pt_objective *objective, const pt_corpus *corpus,
                           const pt_preset *preset, pt_augmentation augmentation, uint64_t seed,
                           pt_error *err) {
    pt_sampler *s = malloc(sizeof *s);
    if (s)
        *s = (pt_sampler){objective,    corpus, preset,
                          augmentation, seed,   .deck = pt_deck_of(corpus->samples)};
    bool ok = s && s->deck.cards;
    for (size_t i = 0; ok && i < PT_INPUTS; i++)
        if (objective->widths[i])
            ok = (s->arrays[i] =
                      calloc(preset->training.batch, objective->widths[i] * sizeof(float)));
    if (ok) return s;
    pt_sampler_free(s);
    pt_fail_memory(err);
    return NULL;
}

void pt_sampler_free(pt_sampler *s) {
    if (!s) return;
    for (size_t i = 0; i < PT_INPUTS; i++) free(s->arrays[i]);
    free(s->deck.cards);
    free(s);
}

static float *row_of(const pt_sampler *s, size_t input, size_t row) {
    return s->arrays[input] + row * s->objective->widths[input];
}

/* Also returns which actions the account allows. */
static pt_choice write_account(const pt_dataset *data, const pt_position *position, size_t t,
                               float cost_bp, float *values) {
    pt_account account = pt_sim_account(&data->sim, position, t);
    pt_forecaster_account(&data->forecaster, data->table, t, &account, cost_bp, values);
    return pt_policy_choose(&data->forecaster.market, &account, false, (float[PT_ACTIONS]){0});
}

static void write_target(float *target, const pt_reward *r) {
    target[PT_TARGET_MEAN_WEIGHT] = r->mean_weight;
    target[PT_TARGET_SHAPE_WEIGHT] = r->shape_weight;
    target[PT_TARGET_MEAN] = target[PT_TARGET_SIZE] = r->reward;
    target[PT_TARGET_SIZE + 1] = 1; /* The one atom has all the mass. */
}

/* Also writes the account that follows, as number `next` of the row's next accounts. */
static void write_move(const pt_sampler *s, const sample *x, const pt_reward *r, size_t next,
                       float bonus, float *move) {
    const pt_dataset *data = x->data;
    float *account =
        row_of(s, PT_INPUT_NEXT_ACCOUNTS, x->row) + next * s->objective->widths[PT_INPUT_ACCOUNT];
    pt_choice later = write_account(data, &r->position, x->t + 1, x->cost_bp, account);
    /* The next bar's outlooks are in that bar's unit, which a gap can make many times larger. */
    float unit = pt_dataset_unit(data, x->t + 1),
          growth = fminf(8, unit / pt_dataset_unit(data, x->t));
    move[PT_MOVE_MEAN_WEIGHT] = r->mean_weight;
    move[PT_MOVE_SHAPE_WEIGHT] = r->shape_weight;
    move[PT_MOVE_REWARD] = r->reward;
    move[PT_MOVE_BONUS] = bonus;
    move[PT_MOVE_DISCOUNT] = (float)data->forecaster.market.discount * growth;
    move[PT_MOVE_NEXT] = (float)next;
    for (pt_action b = 0; b < PT_ACTIONS; b++)
        move[PT_MOVE_SIZE + b] = !later.allowed[b]    ? forbidden
                                 : pt_action_opens(b) ? -x->cost_bp / unit
                                                      : 0;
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

static void write_sample(pt_sampler *s, const sample *x) {
    const pt_dataset *data = x->data;
    const pt_features *features = data->forecaster.features;
    size_t next_states = s->objective->next_states;
    pt_table_row(data->table, features, x->t, row_of(s, PT_INPUT_BARS, x->row));
    if (next_states)
        pt_table_row(data->table, features, x->t + 1, row_of(s, PT_INPUT_NEXT_BARS, x->row));
    pt_position position = pt_dataset_position(data, x->t, &s->random);
    pt_choice choice =
        write_account(data, &position, x->t, x->cost_bp, row_of(s, PT_INPUT_ACCOUNT, x->row));
    size_t explored = s->arrays[PT_INPUT_ACTION] ? explore(s, &choice, x->row) : 0;
    for (pt_action a = 0; a < PT_ACTIONS; a++) {
        pt_reward r = pt_reward_of(data, position, x->t, a, choice.allowed[a], x->noise_bp);
        r.mean_weight *= (float)s->preset->mean_weight;
        float *out = row_of(s, PT_INPUT_OUTCOMES, x->row) +
                     a * s->objective->widths[PT_INPUT_OUTCOMES] / PT_ACTIONS;
        size_t next = next_states == PT_ACTIONS ? (a + PT_ACTIONS - explored) % PT_ACTIONS
                                                : (size_t)(r.position.orders + 1);
        if (next_states)
            write_move(s, x, &r, next, a == explored ? x->bonus : 0, out);
        else
            write_target(out, &r);
    }
}

void pt_sampler_next(pt_sampler *s, uint32_t step, pt_batch *batch) {
    const pt_augmentation *augmentation = &s->augmentation;
    float denoising = pt_augmentation_denoising(augmentation, step);
    sample x = {.bonus = pt_augmentation_bonus(augmentation, step)};
    for (; x.row < s->preset->training.batch; x.row++) {
        size_t index = pt_deck_deal(&s->deck, &s->random);
        x.data = pt_corpus_sample(s->corpus, index, &x.t);
        x.cost_bp = x.data->cost_bp[x.t] * pt_augmentation_cost_factor(&s->random);
        x.noise_bp = denoising > 0 ? denoising * augmentation->noise_bp[index] : 0;
        write_sample(s, &x);
    }
    *batch = (pt_batch){.rows = x.row};
    for (size_t i = 0; i < PT_INPUTS; i++) batch->inputs[i] = s->arrays[i];
}

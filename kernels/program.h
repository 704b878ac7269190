/* kernels/program.h: a computation as a list of operations, which is all that a back end sees.
 *
 * Rows are independent. For each row, operation i yields value i: `tokens` groups of `width`
 * floats, from earlier values (x, y and z below, read flat) and one array of parameters. A value
 * may feed any number of later operations. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "base/error.h"

enum { PT_NONE = -1, PT_OP_INPUTS = 3, PT_NORMALIZE_LIMIT = 10, PT_LADDER_LIMIT = 20 };
#define PT_LEAKY_SLOPE 0.01f
#define PT_NORM_EPSILON 1e-6f
#define PT_LADDER_GAIN 0.25f

typedef enum {
    /* The batch's array number input.index. */
    PT_OP_INPUT,
    /* clamp((x - mean) / sqrt(variance), +-PT_NORMALIZE_LIMIT) * weight + bias; the quotient is 0
     * where the variance is 0. One token. mean and variance get no gradient. */
    PT_OP_NORMALIZE,
    /* Row x[t] of weight [vocabulary, width], plus positions. Ids are valid whole numbers. */
    PT_OP_EMBED,
    /* activation(bias[f] + sum over k of weight[f][k] * x[t * step + k]) for k below window, with
     * zeros past the end of x. This is every conv and dense product. */
    PT_OP_LINEAR,
    /* Attention over x = [token][Q K V][head][head_size]; width is heads * head_size. */
    PT_OP_ATTEND,
    /* The layer norm of x + y over each token, times weight plus bias. */
    PT_OP_ADD_NORM,
    /* The softmax of x over each token. In an fqf head a token is an action. */
    PT_OP_SOFTMAX,
    /* cos(i * pi * level[i]) over each token, for the levels of the masses x. */
    PT_OP_COSINES,
    /* x * y. */
    PT_OP_MULTIPLY,
    /* From raw values x and masses y, both [A][N]: expected [A], level [A][N], quantile [A][N].
     * One token. The scale is at weight, and gets no gradient. */
    PT_OP_QUANTILES,
    /* The floats of x from slice.first on, in any shape. Not for ragged rows. */
    PT_OP_SLICE,
    /* x, then y. One token. Not for ragged rows. */
    PT_OP_CONCAT,
    /* For each token, N = width quantiles that never fall, from N + 1 floats of x. N is odd. With
     * m = N / 2, g = PT_LADDER_GAIN, and both exponents clamped to +-PT_LADDER_LIMIT:
     *   r[m] = g * x[1],  r[j + 1] - r[j] = exp(g * x[2 + j]),  out[i] = exp(x[0]) * r[i] */
    PT_OP_LADDER,

    /* The rest occur only in training. */

    /* x / (1 - rate) where pt_dropout_keeps, else 0. */
    PT_OP_DROPOUT,
    /* The targets of PT_OP_QUANTILE_LOSS with N atoms; tokens is A, and no gradient passes.
     * x is [A][PT_MOVE_SIZE + A], a move for each action (see pt_move_field). y holds one or more
     * next states end to end, each the output of PT_OP_QUANTILES and then its masses. z is one
     * float of surprise, or absent. With b the action of the move's next state that has the highest
     * expected[b] + offset[b] (the first, in a tie) and gain = reward + bonus * surprise:
     *   mean = gain + discount * (expected[b] + offset[b])
     *   atom[j] = gain + discount * (quantile[b][j] + offset[b])
     * and mass[j] is that of b. The two weights are copied. */
    PT_OP_BELLMAN,
    /* One float. x is the output of PT_OP_QUANTILES and y its masses; z is
     * [A][PT_TARGET_SIZE + 2 * M] (see pt_target_field). The sum over actions of
     *   mean_weight * huber(expected - mean)
     *   + shape_weight * sum over j of mass[j] * (mean over i of pinball(i, j)
     *                                             - entropy_weight * log(y[nearest(j)] + 1e-12))
     * where huber(d) is d^2 / 2 up to |d| = huber_delta and linear beyond,
     * pinball(i, j) = u * (level[i] - (u < 0)) for u = atom[j] - quantile[i], and nearest(j) is the
     * first i with the least |u|. No gradient passes to z or through the levels. */
    PT_OP_QUANTILE_LOSS,
    /* -log(softmax(x[t])[y[t]]) for each token, or 0 where the label y[t] is negative. width is 1.
     */
    PT_OP_CROSS_ENTROPY,
    /* One float: the mean of (x - y)^2. No gradient passes to y. */
    PT_OP_SQUARED_ERROR,
    /* One float. x is [T][N] quantiles, y is [T][2] (outcome, weight) and z is [N] levels. The sum
     * over t of weight[t] times the mean over i of u * (z[i] - (u < 0)), for
     * u = outcome[t] - x[t][i]. An outcome of weight 0 is not read. Only x gets a gradient. */
    PT_OP_PINBALL,
    PT_OP_KINDS
} pt_op_kind;

/* A target is these fields, then atom [M], then mass [M]. */
typedef enum {
    PT_TARGET_MEAN_WEIGHT,
    PT_TARGET_SHAPE_WEIGHT,
    PT_TARGET_MEAN,
    PT_TARGET_SIZE
} pt_target_field;

/* A move is these fields, then offset [A]: what each next action adds to its return, such as minus
 * its cost. It is very negative for an action that is not allowed. */
typedef enum {
    PT_MOVE_MEAN_WEIGHT,
    PT_MOVE_SHAPE_WEIGHT,
    PT_MOVE_REWARD,
    PT_MOVE_BONUS,
    PT_MOVE_DISCOUNT,
    PT_MOVE_NEXT, /* Which of the next states follows, from 0. */
    PT_MOVE_SIZE
} pt_move_field;

typedef enum { PT_ACT_NONE, PT_ACT_RELU, PT_ACT_LEAKY_RELU, PT_ACT_TANH, PT_ACT_SIGMOID } pt_act;
typedef enum { PT_PATTERN_ALL, PT_PATTERN_LOCAL, PT_PATTERN_STRIDED, PT_PATTERN_FIXED } pt_pattern;

typedef struct {
    uint32_t heads, head_size, span;
    pt_pattern pattern;
    bool causal, row_max;
    bool interleaved; /* K and V are [head_size][head]. Only pt_cpu_fuse sets it. */
    double keep;
} pt_attention;

typedef struct {
    pt_op_kind kind;
    int in[PT_OP_INPUTS]; /* x, y, z; those that the kind does not read are PT_NONE. */
    uint32_t tokens, width;
    size_t weight, bias; /* Offsets into the parameters. Operations may share parameters. */
    bool target;         /* Reads a learner's averaged parameters; no gradient passes. */
    float loss_weight;   /* Training minimises the sum of each value times this. */
    union {
        struct {
            uint32_t index;
        } input;
        struct {
            size_t mean, variance;
            uint32_t first; /* x is read from this float on. Only pt_cpu_fuse sets it. */
        } normalize;
        struct {
            uint32_t vocabulary;
            bool sinusoidal;
        } embed;
        struct {
            uint32_t window, step;
            pt_act activation;
        } linear;
        pt_attention attend;
        struct {
            uint32_t first;
        } slice;
        struct {
            float rate;
        } dropout;
        struct {
            uint32_t actions, count; /* A and N; also for PT_OP_BELLMAN and PT_OP_QUANTILE_LOSS. */
            float huber_delta, entropy_weight;
        } quantiles;
    };
} pt_op;

/* The output is the last value. Zeroed, it is an empty program. */
typedef struct {
    pt_op *ops;
    int count;
    size_t param_count;
    /* Each row is a sequence with its own length, which replaces `tokens` in every operation.
     * Then a PT_OP_LINEAR has window = step = the width of x. */
    bool ragged;
    bool failed; /* An append ran out of memory. */
} pt_program;

static inline size_t pt_op_size(const pt_op *op) { return (size_t)op->tokens * op->width; }

/* Appends op, with the inputs that its kind does not read set to PT_NONE, and returns its value.
 * Without memory it sets `failed` and returns 0, so that a builder checks once, at the end. */
int pt_program_add(pt_program *program, pt_op op);
/* Makes `to` an independent copy. */
pt_code pt_program_copy(pt_program *to, const pt_program *from, pt_error *err);
void pt_program_free(pt_program *program);
/* About how many multiply-adds one row takes; length counts only if the program is ragged. */
double pt_program_cost(const pt_program *program, uint32_t length);
/* Whether the loss's gradient passes from op to its input number k. */
bool pt_op_passes_gradient(const pt_op *op, int k);
/* Sets live[i] for the values that depend on trained parameters and that a loss depends on: those
 * that the backward pass visits. */
void pt_program_mark_gradients(const pt_program *program, bool *live);

/* An upper bound on the keys that one query may see. */
double pt_attention_most_keys(const pt_attention *attention, double tokens);
/* How many of `visible` keys a query keeps, ties aside. */
uint32_t pt_attention_kept(const pt_attention *attention, uint32_t visible);
/* What a sinusoidal PT_OP_EMBED adds to one channel of one token. */
float pt_position_signal(uint32_t token, uint32_t channel, uint32_t width);

/* Mixes the bits of x, a uint32_t or a vector of them (lowbias32, by Chris Wellons). */
#define PT_MIX(x)                                                                                  \
    ((x) ^= (x) >> 16, (x) *= 0x7feb352dU, (x) ^= (x) >> 15, (x) *= 0x846ca68bU, (x) ^= (x) >> 16)

/* Spreads consecutive numbers apart before they are mixed. */
#define PT_MIX_STEP 0x9e3779b9U

/* The random stream of one PT_OP_DROPOUT for one row of a step's batch. */
static inline uint32_t pt_dropout_key(uint32_t seed, uint32_t op, uint32_t row) {
    uint32_t key = seed + op * PT_MIX_STEP;
    PT_MIX(key);
    key += row;
    return PT_MIX(key);
}

/* Whether the element at a flat index of its row survives. All back ends drop the same ones. */
static inline bool pt_dropout_keeps(uint32_t key, uint32_t element, float rate) {
    uint32_t bits = key + element * PT_MIX_STEP;
    return (float)(PT_MIX(bits) >> 8) >= rate * 0x1p24f;
}

/* kernels/opencl/stage.h: what the host tells the device. It is both C and OpenCL C.
 *
 * A stage is one function of cl/ with the shapes and places that it works on. Within a stage no
 * work-item reads what another writes, so stages can share a launch with barriers between them, or
 * take a launch each. */
#ifdef __OPENCL_C_VERSION__
typedef uint uint32_t;
#else
#pragma once
#include <stdint.h>
#endif

/* clang-format off */
#define PT_CL_INFERENCE_STAGES(X)                                                                  \
    X(take_input) X(give_output) X(normalize_input) X(embed) X(linear) X(linear_sum) X(attend)     \
    X(add_norm) X(softmax) X(cosines) X(multiply) X(rises) X(quantiles) X(slice) X(concat) X(ladder)

#define PT_CL_TRAINING_STAGES(X)                                                                   \
    X(dropout) X(bellman) X(atom_losses) X(quantile_loss) X(cross_entropy) X(pinball)              \
    X(squared_error) X(clear) X(give_loss)                                                         \
    X(normalize_backward) X(activation_backward) X(fold_windows) X(attend_backward_queries)        \
    X(attend_backward_keys) X(add_norm_backward) X(softmax_backward) X(cosines_slopes)             \
    X(cosines_backward) X(multiply_backward) X(quantiles_backward) X(dropout_backward)             \
    X(concat_backward) X(quantile_loss_backward) X(cross_entropy_backward)                         \
    X(squared_error_backward) X(slice_backward) X(ladder_backward) X(pinball_backward)

#define PT_CL_GRADIENT_STAGES(X)                                                                   \
    X(bias_gradient) X(normalize_gradient) X(embed_gradient) X(linear_gradient)                    \
    X(add_norm_gradient)

#define PT_CL_STAGES(X) PT_CL_INFERENCE_STAGES(X) PT_CL_TRAINING_STAGES(X) PT_CL_GRADIENT_STAGES(X)
/* clang-format on */

#define PT_CL_ENUMERATE(function) PT_CL_STAGE_##function,
enum { PT_CL_STAGES(PT_CL_ENUMERATE) PT_CL_FUNCTIONS };

/* An offset to nothing. */
#define PT_CL_ABSENT 0xffffffffU

enum {
    PT_CL_TILE = 8,         /* The most tokens that one work-item multiplies by a weight. */
    PT_CL_DEPTH = 16,       /* Loads of weights that a work-item with a small tile has in flight. */
    PT_CL_KEY_MEMORY = 256, /* The keys of a query whose scores are remembered, not recomputed. */
    PT_CL_FEW_KEYS = 32,    /* Those whose scores registers hold. */
    PT_CL_MOST_RANKED = 16, /* The most kept keys that a selection network finds. */
};

/* What attention leaves for its backward pass, for each head and query. With keep below 1, one bit
 * follows for each remembered key. */
enum {
    PT_CL_NOTE_THRESHOLD,
    PT_CL_NOTE_PIVOT,
    PT_CL_NOTE_FACTOR,
    PT_CL_NOTE_SHARE,
    PT_CL_NOTE_HIGHEST,
    PT_CL_NOTE_HIGHEST_KEY,
    PT_CL_NOTE_HIGHEST_GRADIENT,
    PT_CL_NOTE_MEAN_GRADIENT,
    PT_CL_NOTES
};

/* Only 32-bit words, so that both languages lay it out alike and it can be printed as source. */
typedef struct {
    uint32_t function;
    uint32_t tokens, width, ragged;
    uint32_t stride;         /* The floats that one row takes in the arena. */
    uint32_t out, x, y, z;   /* Offsets in a row, each a multiple of 4. */
    uint32_t aux;            /* What an operation's stages pass to each other. */
    uint32_t dout, dx, dy;   /* The gradients of out, x and y. */
    uint32_t x_size, y_size; /* In floats. */
    uint32_t weight, bias;   /* Offsets in the weights. */
    uint32_t mean, variance; /* Likewise. */
    uint32_t table;          /* Likewise: position signals, or kept counts by visible keys. */
    uint32_t index;          /* An input's or slice's offset; a dropout's or loss's number. */
    uint32_t count;          /* Of quantiles, ids or classes, or of the losses. */
    uint32_t actions, atoms; /* Of an fqf head and of its target. */
    uint32_t window, step;   /* Of a product. */
    uint32_t activation;     /* Likewise. */
    uint32_t tile, round;    /* The tokens and the terms that a work-item takes at once. */
    uint32_t slices, depth;  /* A long sum is cut into slices of `depth` terms. */
    uint32_t heads, head_size, pattern, span, causal, row_max, notes;
    uint32_t keys, kept;               /* The most that a query sees, and that it keeps. */
    uint32_t factor, delta;            /* The bits of floats. */
    uint32_t partial, first, elements; /* Where the slices of a gradient go, and whose it is. */
} pt_cl_stage;

/* What changes from launch to launch. */
typedef struct {
    uint32_t first, count; /* Stages. */
    uint32_t rows, stride;
    uint32_t group_rows; /* Rows that a work-group takes through the stages; 0: all share all. */
    uint32_t longest;    /* Of ragged rows. */
    uint32_t zero;       /* Always 0, which no compiler can know. */
    uint32_t seed;
    float loss_scale;
} pt_cl_launch;

/* One AdamW step. The corrections are the factors that remove the bias of each moment. */
typedef struct {
    float rate, beta1, beta2, epsilon, decay, l1, clip, averaging, correction1, correction2;
} pt_cl_update;

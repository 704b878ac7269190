/* core/features/inputs.h: a user's own inputs, and how each becomes a small number. */
#pragma once

#include "core/market/series.h"

typedef enum {
    PT_SCALING_LEVEL,    /* Its distance from a fixed center, in a fixed scale. */
    PT_SCALING_CHANGE,   /* Since its last value, beside its recent changes. */
    PT_SCALING_DISTANCE, /* From its recent mean, beside its recent distances. */
    PT_SCALING_MISSING,  /* Whether it has no value. */
} pt_scaling;
/* In that order, and then NULL. */
extern const char *const pt_scaling_names[];

/* The parameters of the feature kind `input`. */
typedef struct {
    char name[PT_INPUT_NAME_BYTES];
    int scaling;
    double center, scale; /* Of a level. */
    double reach;         /* A level further than this from its center is out of range; 0 never. */
    uint32_t timeframe;   /* Of another symbol's closes, in seconds; 0 if it is not known. */
    uint32_t index;       /* Within a bar's inputs. */
} pt_own_input;

/* Values are cut off here, so that no difference or sum of them overflows. */
#define PT_INPUT_LARGEST 1e150
/* No input yields more than this, either way. */
#define PT_INPUT_LIMIT 3.0

/* A bar's input, or NAN. */
static inline double pt_input_value(const pt_bar *bar, size_t index) {
    const double x = bar->inputs[index];
    return fabs(x) > PT_INPUT_LARGEST ? copysign(PT_INPUT_LARGEST, x) : x;
}

/* Nearly the identity near 0 and a logarithm beyond, which tames heavy tails. */
static inline double pt_input_squash(double z) {
    return fmax(-PT_INPUT_LIMIT, fmin(PT_INPUT_LIMIT, asinh(z)));
}

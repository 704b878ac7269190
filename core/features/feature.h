/* core/features/feature.h: the kinds of value that a model can read of a bar. */
#pragma once

#include <stdio.h>

#include "base/fields.h"
#include "core/features/inputs.h"
#include "core/features/volatility.h"

enum { PT_FEATURE_MOST_PERIOD = 400 };

typedef struct pt_feature pt_feature;

/* The bar that is being taken in. Nothing later is within reach. */
typedef struct {
    const pt_bar *bar;
    uint64_t count;        /* Of the bars so far, this one included. */
    double previous_close; /* For the first bar, its own close. */
    /* Both have taken this bar in. They are NULL unless the model's unit is volatility. */
    const pt_volatility *volatility;
    const pt_volatility_memory *memory;
    const pt_season *season; /* Around this bar, for `write` of a kind that needs it. */
} pt_feature_bar;

typedef struct {
    const char *name;
    const pt_setting *fields; /* Its parameters, "type" among them. */
    const pt_feature *defaults;
    uint32_t width; /* How many values it yields. */
    bool needs_volatility, needs_season;
    bool calendar; /* An older bar's value follows from the newest's. */
    /* Unless it is relative, its value is a size in the unit of the prices, or of the volume. */
    bool sizes_prices, sizes_volume;
    bool indicator; /* It sums many bars. */
    /* These three may be NULL, for none. The state starts as zeros, and holds no pointer. */
    size_t (*state_bytes)(const pt_feature *feature);
    /* The bars after which it no longer matters where the state began. */
    uint32_t (*warm_up)(const pt_feature *feature);
    void (*update)(const pt_feature *feature, void *state, const pt_feature_bar *in);
    /* Follows the update, but only for the bars whose values will be read. */
    void (*write)(const pt_feature *feature, const void *state, const pt_feature_bar *in,
                  float *values);
    /* Whether the state shows a value that no model should trade on. May be NULL. */
    bool (*out_of_range)(const void *state);
} pt_feature_kind;

/* The parameters of every kind; those that are absent are 0 or their default. */
struct pt_feature {
    const pt_feature_kind *kind;
    uint32_t period, fast, slow;
    bool relative; /* In units of the bar's own volatility or usual volume. */
    pt_own_input input;

    uint32_t column;     /* Of its first value, within its group. */
    size_t state_offset; /* Within the state of all the model's features. */
};

extern const pt_feature_kind pt_feature_input;

/* What people call it: its kind's name, or that of the user's input. */
static inline const char *pt_feature_name(const pt_feature *feature) {
    return feature->kind == &pt_feature_input ? feature->input.name : feature->kind->name;
}

/* Writes that, and after it an input's scaling unless it is the level, as in "interest.change". */
void pt_feature_print(FILE *out, const pt_feature *feature);

/* The keys of a kind without parameters. */
extern const pt_setting pt_feature_no_fields[];

/* Reads a kind's name, or an object with a "type" and that kind's parameters. */
pt_code pt_feature_read(const json_t *json, pt_feature *feature, pt_error *err);

/* core/train/leaks.h: own inputs that tell the coming bars too well to have been known in time.
 *
 * Such an input leaks into validation and test alike, so no held-out result can expose it. */
#pragma once

#include <stdio.h>

#include "core/train/corpus.h"

typedef enum {
    PT_INPUT_SOUND,
    PT_INPUT_CONSTANT, /* Or always missing, in the training parts. */
    PT_INPUT_SUSPECT,  /* It may be honest, or on a wrong clock. */
    PT_INPUT_LEAKS,
} pt_finding;

typedef struct {
    char name[PT_INPUT_NAME_BYTES];
    pt_finding finding;
    double correlation;  /* Of ranks, without its sign, */
    const char *target;  /* with this, */
    uint32_t bars_ahead; /* so many bars later; 0 for the bars on which it keeps its value. */
} pt_input_finding;

typedef struct {
    pt_input_finding inputs[PT_MOST_INPUTS];
    size_t count;
    bool daily; /* The bars are a day or longer. */
} pt_leaks;

/* Looks at each input of the corpus's model on each market's newest training bars. */
pt_code pt_leaks_find(pt_leaks *leaks, const pt_corpus *corpus, pt_error *err);
/* Why a model of these inputs should not be served, or NULL. */
const char *pt_leaks_objection(const pt_leaks *leaks);
/* Writes a warning for each input that is not sound. */
void pt_leaks_print(const pt_leaks *leaks, FILE *out);
/* The names of those with this finding, which the caller owns; NULL without memory. */
json_t *pt_leaks_to_json(const pt_leaks *leaks, pt_finding finding);

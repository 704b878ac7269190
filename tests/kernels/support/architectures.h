/* tests/kernels/support/architectures.h: seeded random architectures at awkward sizes. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

typedef enum {
    PT_FAMILY_FLAT,
    PT_FAMILY_HEAD,  /* Flat, and ends in fqf. */
    PT_FAMILY_GRAPH, /* Flat, for pt_case_branch to add to. */
    PT_FAMILY_TOKENS,
    PT_FAMILIES
} pt_family;

/* Returns JSON text that lives until the test ends. Besides its first or last layer, it has about
 * `layers` others. Small ones suit finite differences. */
const char *pt_random_architecture(uint64_t *random, pt_family family, int layers, bool small);

/* Every pattern, causal or not, keeping all or some, with both kinds of scores. */
enum { PT_ATTENTION_VARIANTS = 32 };

/* A model of `layers` attention layers, which are the variants from `first` on. Its input is token
 * ids if it is ragged. */
const char *pt_attention_architecture(int first, int layers, unsigned tokens, unsigned span,
                                      bool ragged);

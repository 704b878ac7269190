/* core/features/context.h: what the kinds of feature that `base` reads have in common.
 *
 * None has a price's or a volume's scale, or reads the clock's zone. A saved model relies on each
 * value and on their order, so a change needs a new kind. */
#pragma once

#include <assert.h>
#include <math.h>

#include "core/features/feature.h"

/* Added to sums that fade, since arithmetic on numbers next to zero is very slow. */
#define PT_CONTEXT_TINY 1e-20f

static inline float pt_context_limit(float x, float most) {
    return x > most ? most : x < -most ? -most : x;
}

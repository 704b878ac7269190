/* core/train/input_scaling.h: how a user's input is scaled, by the training parts alone. */
#pragma once

#include "core/train/corpus.h"

/* Appends to `values` the features, as a model file lists them, through which a model reads the
 * bars' input number `index`: one to three. */
pt_code pt_input_scaling_choose(json_t *values, const pt_corpus *corpus, size_t index,
                                const char *name, pt_error *err);

/* core/train/inputs.h: a user's own inputs, given a place in a preset's model. */
#pragma once

#include "core/train/corpus.h"
#include "core/train/preset.h"

/* Fails, by name, unless every market's bars carry the model's inputs and no others. May
 * replace the model with one that records their timeframes. */
pt_code pt_inputs_adopt(pt_model **model, const pt_basket *basket, pt_error *err);

/* Returns a new model of the preset that also reads the inputs of the basket's bars, or NULL with
 * err set. `plain` is the preset's model without them, and the corpus is read for that one. */
pt_model *pt_inputs_design(const pt_preset *preset, uint64_t seed, const pt_model *plain,
                           const pt_basket *basket, const pt_corpus *corpus, pt_error *err);

/* core/train/initialization.h: the parameters with which the outlooks start to learn. */
#pragma once

#include "core/train/corpus.h"
#include "core/train/loop.h"

/* `selected` has a flag for each value of pt_dataset_group in an input row: whether the model may
 * use it. The model must read that group through a batch_norm, whose weights act as its gates. */

/* Turns the random weights behind the outlooks into a sensible start, normalised to the training
 * part. */
pt_code pt_initialize_outlooks(pt_model *model, const pt_corpus *corpus, bool whole_account,
                               const bool *selected, uint64_t seed, pt_error *err);
/* Writes the roles of the model's parameters, and lets a trained model use the selected inputs too.
 * Those that it uses already become selected. Whatever would read another input stays 0. */
void pt_initialize_roles(pt_model *model, const pt_corpus *corpus, bool resumed, bool *selected,
                         pt_role *roles);

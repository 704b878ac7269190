/* core/train/initialization.h: the parameters with which a trading model starts to learn. */
#pragma once

#include "core/train/history.h"
#include "core/train/loop.h"

/* `open` has a flag for each of the bars' values in a state row: whether the model may use it. */

/* Turns a model's random weights into a sensible start, normalised to the training part. */
void pt_start_fresh(pt_model *model, const pt_history *history, const pt_preset *preset,
                    const bool *open, uint64_t seed);
/* Lets a trained model use the open inputs as well, and opens those that it uses already. */
void pt_start_resumed(pt_model *model, bool *open);
/* Writes the roles of the model's parameters, with gate_role for the open inputs' batch_norm
 * weights. Whatever would read a closed input stays 0. */
void pt_start_roles(const pt_model *model, const bool *open, pt_role gate_role, pt_role *roles);

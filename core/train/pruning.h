/* core/train/pruning.h: a training program without the work that cannot reach its loss.
 *
 * With no input selected, the layer that joins the bars has only zeros, which stay. All that feeds
 * nothing else, most of a step, then changes no loss and no gradient. */
#pragma once

#include "core/train/role.h"
#include "kernels/program.h"

/* Makes `pruned`, which the caller frees, with the same inputs, parameters and losses. */
pt_code pt_prune_training(pt_program *pruned, const pt_program *program, const float *params,
                          const pt_role *roles, pt_error *err);

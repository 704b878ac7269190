/* core/train/selection.h: feature selection: which of the bars' values tell where the price goes
 * next.
 *
 * Returns are mostly noise, and a network that sees hundreds of inputs learns that noise before it
 * learns a faint rule. Tables of one input, or of two, are quick to test for significance. The
 * markets of a basket share each table. */
#pragma once

#include "core/train/corpus.h"
#include "core/train/run.h"

/* Sets chosen[i], for the inputs i of pt_dataset_group that bear on the direction of the return, by
 * the training parts alone; it clears none, and an interruption ends it early. If two inputs matter
 * together, *noise_bp gets an array that the caller frees: for each sample, the part of its return
 * that the tables do not explain. */
pt_code pt_select_inputs(const pt_run *run, const pt_corpus *corpus, bool *chosen, float **noise_bp,
                         pt_error *err);

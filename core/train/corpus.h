/* core/train/corpus.h: the past of all the markets that one model learns from, split at the same
 * dates. */
#pragma once

#include "core/backtest/basket.h"
#include "core/train/dataset.h"

typedef struct {
    pt_dataset *markets; /* Those of the basket that have enough bars in the training part. */
    size_t count;
    pt_split parts;    /* By the times at which any market has a bar. */
    bool past_unknown; /* The resumed model may have seen bars that its record does not name. */
    /* The bars of all training parts are numbered end to end; each market's stop before ends[]. */
    size_t samples, *ends;
    size_t validation_bars;
    double typical_return;    /* The markets' mean, in the unit of the model's outputs. */
    double calmest_return_bp; /* The least of their typical returns. */
} pt_corpus;

/* Reads a checked basket for a model, which continues `resumed` unless that is NULL. The corpus
 * borrows the bars and the model; free it whatever this returns. */
pt_code pt_corpus_read(pt_corpus *corpus, const pt_basket *basket, const pt_dates *dates,
                       const pt_model *model, const pt_model *resumed, pt_error *err);
void pt_corpus_free(pt_corpus *corpus);

/* The market of a sample, and in *t its bar. */
const pt_dataset *pt_corpus_sample(const pt_corpus *corpus, size_t index, size_t *t);

static inline const pt_feature_group *pt_corpus_group(const pt_corpus *corpus) {
    return pt_dataset_group(corpus->markets);
}

/* The factor that makes a market's returns as large as the calmest one's. */
static inline double pt_corpus_weight(const pt_corpus *corpus, const pt_dataset *market) {
    return corpus->calmest_return_bp / market->typical_return_bp;
}

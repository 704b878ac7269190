/* core/train/binned.h: tables of the mean return by the bins of one input or of two, and how far
 * such a table is from chance. Feature selection is made of them. */
#pragma once

#include "core/train/run.h"

enum {
    PT_BINS = 12, /* Of equal counts, for one input. */
    PT_BINNED_CELLS = 36,
    PT_BINNED_BLOCK = 256,
};

#define PT_BETWEEN_MARKETS UINT32_MAX

/* A table's inputs, each as lag * width + column. They are equal for one input. */
typedef struct {
    uint32_t a, b;
} pt_term;

/* The markets' bars lie end to end. The oldest of each serve only as history, so there a sample has
 * the cluster PT_BETWEEN_MARKETS and a residual of 0. */
typedef struct {
    size_t samples, history, width;
    uint8_t *bins;  /* (width, bars), oldest first, and then PT_BINNED_BLOCK spare bytes. */
    uint8_t *cells; /* Scratch for each sample. */
    float *residual;
    uint32_t *clusters; /* Each sample's span of time. */
    size_t cluster_count;
    float (*cluster_sums)[PT_BINNED_CELLS]; /* Scratch; NULL for one market, which needs none. */
} pt_binned;

static inline size_t pt_binned_bars(const pt_binned *s) { return s->history - 1 + s->samples; }

/* How far the term's cells are from all having a mean residual of 0, as a standard normal score.
 * One that passes the threshold counts markets that move together as one. */
double pt_binned_score(const pt_binned *binned, pt_term term, double threshold);
/* Drops the pairs that plainly fall short, which is nearly all of them and most of the work.
 * Returns how many are left. An interruption ends it early. */
size_t pt_binned_select(const pt_binned *binned, const pt_run *run, pt_term *terms, size_t count,
                        double threshold);
/* Takes the term's table out of the residual. */
void pt_binned_explain(pt_binned *binned, pt_term term);

/* kernels/cpu/ops/block.h: a block of queries, one in each lane, and the keys that they may see.
 * Attention holds the scores of one block at a time, as [key][width]. To fill the vectors of a
 * short row, a query may take a group of lanes, one for each of as many heads. Whole rows that fill
 * their vectors may lie side by side, each with its own keys: a block has a fixed cost. */
#pragma once

#include "kernels/cpu/ops/vector.h"
#include "kernels/program.h"

enum {
    BLOCK_QUERIES = (LANES == 16 ? 2 : 3) * LANES,
    MOST_GROUP = 4,
    MOST_LANES = MOST_GROUP * BLOCK_QUERIES
};

typedef enum { SEE_ALL, SEE_NEAR, SEE_STRIDE, SEE_SEGMENT, SEE_SUMMARIES } pt_sight;

/* The tokens first, first + stride, ... */
typedef struct {
    size_t first, stride, count;
} pt_progression;

typedef struct {
    size_t from, to;
} pt_range;

typedef struct {
    size_t group; /* The caller's to set. */
    size_t rows;
    pt_sight sight;
    size_t tokens;
    pt_progression queries;
    size_t lanes, width; /* Those in use, and those of whole vectors. */
    size_t row_width;
    pt_progression keys[2]; /* The second is empty, or the queries themselves for SEE_SUMMARIES. */
    size_t key_count;
    size_t shared_from, shared_to; /* Every query sees these keys. */
    size_t most_kept;
    bool selects; /* Some query keeps fewer keys than it sees. */
    /* A query sees the keys from `from` to before `to`, and the key `own` (-1: none). */
    float from[MOST_LANES], to[MOST_LANES], own[MOST_LANES];
    float kept[MOST_LANES];
} pt_block;

/* 1 if all heads see the same keys, or 2 if even and odd heads differ. */
#define pt_block_sights PT_NAME(pt_cpu_block_sights)
size_t pt_block_sights(const pt_attention *attention);
/* Sets the block to a head's first queries in rows of `tokens`. All else starts zeroed. */
#define pt_block_start PT_NAME(pt_cpu_block_start)
void pt_block_start(pt_block *block, const pt_attention *attention, size_t head, size_t rows,
                    size_t tokens);
/* Moves on to the next queries; false if there are none. */
#define pt_block_next PT_NAME(pt_cpu_block_next)
bool pt_block_next(pt_block *block, const pt_attention *attention);
/* The most keys that any block has. */
#define pt_block_most_keys PT_NAME(pt_cpu_block_most_keys)
size_t pt_block_most_keys(const pt_attention *attention, size_t tokens);
/* Among the scores of some keys, sets those that their query may not see to minus infinity. */
#define pt_block_hide PT_NAME(pt_cpu_block_hide)
void pt_block_hide(const pt_block *block, float *scores, pt_range keys);

INLINE size_t pt_progression_token(pt_progression run, size_t i) {
    return run.first + i * run.stride;
}

/* The tokens of one of the two runs that are among some of the block's keys. */
INLINE pt_progression pt_block_run(const pt_block *block, size_t which, pt_range keys) {
    const pt_progression run = block->keys[which];
    const size_t before = which ? block->keys[0].count : 0;
    const size_t from = smaller(keys.from - smaller(keys.from, before), run.count);
    const size_t to = smaller(keys.to - smaller(keys.to, before), run.count);
    return (pt_progression){pt_progression_token(run, from), run.stride, to - from};
}

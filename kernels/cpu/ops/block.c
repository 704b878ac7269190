#include "kernels/cpu/ops/block.h"

static const pt_sight sights[][2] = {
    [PT_PATTERN_ALL] = {SEE_ALL, SEE_ALL},
    [PT_PATTERN_LOCAL] = {SEE_NEAR, SEE_NEAR},
    [PT_PATTERN_STRIDED] = {SEE_NEAR, SEE_STRIDE},
    [PT_PATTERN_FIXED] = {SEE_SEGMENT, SEE_SUMMARIES},
};

size_t pt_block_sights(const pt_attention *a) {
    return sights[a->pattern][0] == sights[a->pattern][1] ? 1 : 2;
}

/* Which of the candidates, a run that reaches the row's end, the query at token i sees. */
INLINE pt_range visible(const pt_block *b, const pt_attention *a, pt_progression candidates,
                        size_t i) {
    pt_range r = {0, a->causal ? i + 1 : b->tokens};
    if (b->sight == SEE_NEAR)
        r = (pt_range){i + 1 - smaller(i + 1, a->span), smaller(r.to, i + a->span)};
    if (b->sight == SEE_SEGMENT) {
        r.from = i - i % a->span;
        r.to = smaller(r.to, r.from + a->span);
    }
    if (candidates.stride > 1)
        r.to = (r.to + candidates.stride - 1 - candidates.first) / candidates.stride;
    return r;
}

/* Sets the lanes of the largest group. */
INLINE void fill(float *lanes, int32_t number) { *(quad *)lanes = (float)number - (quad){0}; }

static void place(pt_block *b, const pt_attention *a, size_t first) {
    const size_t stride = b->sight == SEE_STRIDE ? a->span : 1;
    const size_t count = smaller(BLOCK_QUERIES, (b->tokens - first + stride - 1) / stride);
    b->queries = (pt_progression){first, stride, count};
    b->lanes = b->rows * count * b->group;
    b->width = padded(b->lanes);
    b->row_width = padded(count * b->group);
    pt_progression candidates = {first % stride, stride, 0};
    if (b->sight == SEE_SUMMARIES) candidates = (pt_progression){a->span - 1, a->span, 0};

    const pt_range oldest = visible(b, a, candidates, first);
    const pt_range newest = visible(b, a, candidates, pt_progression_token(b->queries, count - 1));
    const size_t base = oldest.from, split = newest.to - base;
    b->keys[0] = (pt_progression){pt_progression_token(candidates, base), candidates.stride, split};
    b->keys[1] = b->sight == SEE_SUMMARIES ? b->queries : (pt_progression){0};
    b->key_count = split + b->keys[1].count;
    b->shared_from = newest.from - base;
    b->shared_to = oldest.to - base;
    b->most_kept = 0;
    b->selects = false;
    for (size_t q = 0, seen_before = 0, kept = 0; q < count; q++) {
        const size_t i = pt_progression_token(b->queries, q);
        const pt_range r = visible(b, a, candidates, i);
        const bool own = b->sight == SEE_SUMMARIES && i % a->span != a->span - 1;
        const size_t seen = r.to - r.from + own;
        if (seen != seen_before) kept = pt_attention_kept(a, seen_before = seen);
        const size_t lane = q * b->group; /* The next query overwrites any excess. */
        fill(b->from + lane, (int32_t)(r.from - base));
        fill(b->to + lane, (int32_t)(r.to - base));
        fill(b->own + lane, own ? (int32_t)(split + q) : -1);
        fill(b->kept + lane, (int32_t)kept);
        b->most_kept = kept > b->most_kept ? kept : b->most_kept;
        b->selects |= kept < seen;
    }
    for (size_t part = count * b->group, lane = part; lane < b->lanes; lane += LANES) {
        float *const arrays[] = {b->from, b->to, b->own, b->kept};
        UNROLLED for (int i = 0; i < 4; i++) store(arrays[i] + lane, load(arrays[i] + lane - part));
    }
}

void pt_block_start(pt_block *b, const pt_attention *a, size_t head, size_t rows, size_t tokens) {
    const pt_sight sight = sights[a->pattern][head % 2];
    if (b->sight == sight && b->rows == rows && b->tokens == tokens && b->queries.first == 0)
        return;
    b->sight = sight;
    b->rows = rows;
    b->tokens = tokens;
    place(b, a, 0);
}

bool pt_block_next(pt_block *b, const pt_attention *a) {
    size_t first = pt_progression_token(b->queries, b->queries.count);
    if (first >= b->tokens) { /* On to the next remainder, if queries go by stride. */
        if (b->queries.stride == 1) return false;
        first = b->queries.first % b->queries.stride + 1;
        if (first == smaller(b->queries.stride, b->tokens)) return false;
    }
    place(b, a, first);
    return true;
}

size_t pt_block_most_keys(const pt_attention *a, size_t tokens) {
    if (a->pattern == PT_PATTERN_ALL) return tokens;
    const size_t far = a->pattern == PT_PATTERN_LOCAL ? 0 : tokens / a->span + 1;
    return smaller(tokens, 2 * (size_t)a->span + far) + BLOCK_QUERIES;
}

static void hide_keys(const pt_block *b, float *scores, size_t from, size_t to) {
    for (size_t q = 0; q < b->width && from < to; q += LANES) {
        const vec first = load(b->from + q), end = load(b->to + q), own = load(b->own + q);
        vec key = splat((float)from);
        for (size_t k = from; k < to; k++, key += 1) {
            const mask seen =
                (less(key, end) & ~less(key, first)) | less(vabs(key - own), splat(1));
            float *score = scores + (k - from) * b->width + q;
            store(score, pick(seen, load(score), splat(-INFINITY)));
        }
    }
}

void pt_block_hide(const pt_block *b, float *scores, pt_range keys) {
    const size_t late = b->shared_to > keys.from ? b->shared_to : keys.from;
    hide_keys(b, scores, keys.from, smaller(smaller(b->shared_from, b->shared_to), keys.to));
    if (late < keys.to) hide_keys(b, scores + (late - keys.from) * b->width, late, keys.to);
}

/* PT_OP_ATTEND, a block of queries at a time, with a query in each lane. Where no choice among the
 * keys needs all their scores at once, they pass in chunks that stay in cache (an online softmax).
 * The backward pass computes the weights again, so no tokens-by-tokens matrix is ever held. */
#include <float.h>

#include "kernels/cpu/ops.h"
#include "kernels/cpu/ops/matrix.h"
#include "kernels/cpu/ops/select.h"
#include "kernels/cpu/ops/transpose.h"

enum {
    CHUNK_KEYS = 192,
    LONG_TOKENS = 256, /* Beyond here, the keys and values of one head pay for a dense copy. */
};

/* For each lane: a weight is exp((score - PIVOT) * FACTOR) / SUM where the score reaches BOUND. */
enum { BOUND, PIVOT, FACTOR, SUM, TOP, STATISTICS };

/* Keys or values, as an operand of pt_multiply. */
typedef struct {
    const float *at;
    size_t token, channel;
} operand;

/* A group of heads of some rows, at its current block. Its arrays begin at the first head. */
typedef struct {
    const pt_attention *attention;
    size_t size;        /* Of a head. */
    float scale;        /* Of the scores. */
    size_t width, wide; /* From one token to the next: in out, and in q, k and v. */
    const float *q, *dout;
    operand k, v;
    float *out, *dq;
    pt_block block;
    float *scores, *weights, *dscores; /* [key][the block's width]; the first two may be one. */
    float *queries, *sums, *dcolumns;  /* [size][the block's width] */
    float *statistics;                 /* [STATISTICS][the block's width] */
} heads;

/* The fewest heads side by side that leave the fewest lanes idle, and more than one vector of them
 * if they can: a block has a fixed cost. */
static size_t group_of(const pt_op *op) {
    const size_t tokens = op->tokens;
    size_t best = 1;
    if (!pt_cpu_heads_may_share(op)) return best;
    for (size_t group = 2; group <= MOST_GROUP && op->attend.heads % group == 0; group *= 2)
        if (tokens * best <= LANES || padded(tokens * group) * best < padded(tokens * best) * group)
            best = group;
    return best;
}

/* The most rows side by side, where all have the full length. */
static size_t rows_of(const pt_op *op, size_t group) {
    const size_t lanes = op->tokens * group;
    const bool fill =
        pt_cpu_heads_may_share(op) && op->tokens <= BLOCK_QUERIES && lanes % LANES == 0;
    return fill ? MOST_LANES / lanes : 1;
}

static size_t most_lanes(const pt_op *op, size_t group) {
    return rows_of(op, group) > 1 ? MOST_LANES : group * BLOCK_QUERIES;
}

/* The floats from one channel to the next in a copy of the keys, or 0 if they are read in place.
 * An odd number of vectors keeps the channels in different cache sets. */
static size_t copy_width(const pt_op *op, size_t group) {
    const bool copies = (group > 1 && !op->attend.interleaved) ||
                        (op->attend.pattern == PT_PATTERN_ALL && op->tokens > LONG_TOKENS);
    return copies ? (vectors_in(rows_of(op, group) * op->tokens * group) | 1) * LANES : 0;
}

static size_t scores_size(const pt_op *op, size_t group) {
    return pt_block_most_keys(&op->attend, op->tokens) * most_lanes(op, group);
}

static pt_cpu_needs needs(const pt_op *op) {
    const size_t size = op->attend.head_size, group = group_of(op);
    return (pt_cpu_needs){.scratch = (STATISTICS + 3 * size) * most_lanes(op, group) +
                                     2 * size * copy_width(op, group) +
                                     (2 + op->attend.row_max) * scores_size(op, group),
                          .saved_per_token = STATISTICS * (size_t)op->attend.heads};
}

INLINE float *statistic(const heads *h, size_t which) {
    return h->statistics + which * h->block.width;
}

/* Where the block's queries are in an array of `stride` floats a token. */
INLINE pt_rows query_rows(const heads *h, size_t stride) {
    return (pt_rows){h->block.lanes, h->size, h->block.group, h->block.queries.stride * stride};
}

INLINE void read_queries(const heads *h, float *columns, const float *from, size_t stride) {
    const pt_rows rows = query_rows(h, stride);
    pt_to_columns(columns, h->block.width, from + h->block.queries.first * stride, &rows);
}

INLINE void write_sums(const heads *h, float *to, size_t stride) {
    const pt_rows rows = query_rows(h, stride);
    pt_to_rows(to + h->block.queries.first * stride, &rows, h->sums, h->block.width);
}

/* Takes a product with keys or values, which is set up for the first row, for each row. */
INLINE void multiply_rows(const heads *h, pt_product p, operand of_keys) {
    p.size.n = h->block.row_width;
    for (size_t row = 0; row < h->block.rows; row++) {
        pt_multiply(&p);
        p.a.at += h->block.tokens * of_keys.token;
        p.b.at += p.size.n;
        p.c.at += p.size.n;
    }
}

/* products[key][lane] = of_keys[key] . columns[lane] */
static void pair_up(const heads *h, pt_range keys, float *products, operand of_keys,
                    const float *columns) {
    const size_t width = h->block.width;
    for (size_t which = 0; which < 2; which++) {
        const pt_progression run = pt_block_run(&h->block, which, keys);
        if (!run.count) continue;
        multiply_rows(
            h,
            (pt_product){.size = {run.count, 0, h->size},
                         .a = {of_keys.at + run.first * of_keys.token, run.stride * of_keys.token,
                               of_keys.channel, h->block.group},
                         .b = {columns, width, 0},
                         .c = {products, width}},
            of_keys);
        products += run.count * width;
    }
}

/* sums[lane] gets the sum over keys of weights[key][lane] * of_keys[key]. */
static void sum_over_keys(const heads *h, pt_range keys, const float *weights, operand of_keys,
                          bool add) {
    const size_t width = h->block.width;
    for (size_t which = 0; which < 2; which++) {
        const pt_progression run = pt_block_run(&h->block, which, keys);
        if (!run.count) continue;
        multiply_rows(h,
                      (pt_product){.size = {h->size, 0, run.count},
                                   .a = {of_keys.at + run.first * of_keys.token, of_keys.channel,
                                         run.stride * of_keys.token, h->block.group},
                                   .b = {weights, width, 0},
                                   .c = {h->sums, width},
                                   .add = add},
                      of_keys);
        weights += run.count * width;
        add = true;
    }
}

/* For each head, sums[key] += the sum over queries of weights[key][query] * rows[query]. */
static void add_over_queries(const heads *h, pt_range keys, float *sums, const float *weights,
                             const float *rows, size_t stride) {
    const pt_block *b = &h->block;
    rows += b->queries.first * stride;
    for (size_t which = 0; which < 2; which++) {
        const pt_progression run = pt_block_run(b, which, keys);
        for (size_t row = 0, token = 0; run.count && row < b->rows; row++, token += b->tokens)
            for (size_t i = 0; i < b->group; i++)
                pt_multiply(&(pt_product){
                    .size = {run.count, h->size, b->queries.count},
                    .a = {weights + row * b->row_width + i, b->width, b->group, 1},
                    .b = {rows + token * stride + i * h->size, b->queries.stride * stride, 0},
                    .c = {sums + (token + run.first) * h->wide + i * h->size, run.stride * h->wide},
                    .add = true});
        weights += run.count * b->width;
    }
}

/* Moves on to the next chunk of keys, and scores them. */
static bool score_next(const heads *h, pt_range *keys) {
    const size_t count = h->block.key_count;
    if (keys->to == count) return false;
    const bool whole = h->block.selects || h->attention->row_max;
    *keys = (pt_range){keys->to, whole ? count : smaller(keys->to + CHUNK_KEYS, count)};
    pair_up(h, *keys, h->scores, h->k, h->queries);
    pt_block_hide(&h->block, h->scores, *keys);
    return true;
}

/* Writes the weights of `count` scores, and returns their sum. */
INLINE vec exponentiate(float *weights, const float *scores, size_t stride, int count,
                        const vec *found) {
    vec x[4], sum = {0};
    UNROLLED for (int i = 0; i < count; i++) {
        x[i] = (load(scores + i * stride) - found[PIVOT]) * (found[FACTOR] * (float)M_LOG2E);
    }
    vexp2_each(x, count);
    UNROLLED for (int i = 0; i < count; i++) {
        x[i] = pick(less(load(scores + i * stride), found[BOUND]), splat(0), x[i]);
        store(weights + i * stride, x[i]);
        sum = i ? sum + x[i] : x[i];
    }
    return sum;
}

INLINE vec exponentiate_all(float *weights, const float *scores, size_t stride, size_t count,
                            const vec *found) {
    vec sum = {0};
    size_t at = 0;
    for (; count >= 4; count -= 4, at += 4 * stride)
        sum += exponentiate(weights + at, scores + at, stride, 4, found);
    for (; count; count--, at += stride)
        sum += exponentiate(weights + at, scores + at, stride, 1, found);
    return sum;
}

INLINE void scale_sums(const heads *h, size_t lane, vec by) {
    const size_t width = h->block.width, end = h->size * width;
    float *sums = h->sums;
    for (size_t i = lane; i < end; i += width) store(sums + i, load(sums + i) * by);
}

INLINE vec highest(const float *scores, size_t stride, size_t count, vec top) {
    for (; count >= 4; count -= 4, scores += 4 * stride)
        top = vmax(vmax(vmax(load(scores), load(scores + stride)),
                        vmax(load(scores + 2 * stride), load(scores + 3 * stride))),
                   top);
    for (; count; count--, scores += stride) top = vmax(load(scores), top);
    return top;
}

/* Turns one vector's scores into weights, not yet divided by their sum. */
INLINE void weigh(const heads *h, pt_range keys, size_t lane) {
    const size_t width = h->block.width;
    float *scores = h->scores + lane, *end = scores + (keys.to - keys.from) * width;
    const vec bound = pt_select_bound(&h->block, h->scores, lane);
    const vec before = keys.from ? load(statistic(h, PIVOT) + lane) : splat(-FLT_MAX);
    const vec top = highest(scores, width, keys.to - keys.from, before);
    vec factor = splat(h->scale);
    vec pivot = top;
    if (h->attention->row_max) { /* A negative top reverses the order of the logits. */
        vec lowest = top;
        for (float *s = scores; s < end; s += width)
            lowest = pick(less(load(s), bound), lowest, vmin(load(s), lowest));
        factor /= pick(less(splat(0), vabs(top)), top, splat(1));
        pivot = pick(less(top, splat(0)), lowest, top);
    }
    vec found[] = {[BOUND] = bound, [PIVOT] = pivot, [FACTOR] = factor, [TOP] = top};
    found[SUM] = exponentiate_all(h->weights + lane, scores, width, keys.to - keys.from, found);
    if (keys.from) {
        const vec faded = vexp((before - pivot) * factor);
        found[SUM] += load(statistic(h, SUM) + lane) * faded;
        scale_sums(h, lane, faded);
    }
    UNROLLED for (size_t i = 0; i < STATISTICS; i++) store(statistic(h, i) + lane, found[i]);
}

static void forward_block(const heads *restrict h, float *saved) {
    const size_t width = h->block.width, lanes = h->block.lanes;
    read_queries(h, h->queries, h->q, h->wide);
    for (pt_range keys = {0}; score_next(h, &keys);) {
        for (size_t lane = 0; lane < width; lane += LANES) weigh(h, keys, lane);
        sum_over_keys(h, keys, h->weights, h->v, keys.from > 0);
    }
    for (size_t lane = 0; lane < width; lane += LANES)
        scale_sums(h, lane, 1 / load(statistic(h, SUM) + lane));
    write_sums(h, h->out, h->width);
    for (size_t i = 0; saved && i < STATISTICS; i++)
        for (size_t lane = 0; lane < width; lane += LANES)
            store(saved + i * lanes + lane, load(statistic(h, i) + lane));
}

/* With row_max every logit was divided by the top score, which gets a gradient for that too. */
static void add_top_gradient(const heads *h, size_t keys, size_t lane, const vec *found) {
    const size_t width = h->block.width;
    vec tilt = {0}, top_key = {0};
    for (size_t k = keys; k-- > 0;) {
        const vec score = load(h->scores + k * width + lane),
                  dscore = load(h->dscores + k * width + lane);
        tilt = pick(less(score, found[BOUND]), tilt, mad(dscore, score - found[PIVOT], tilt));
        top_key = pick(less(score, found[TOP]), top_key, splat((float)k));
    }
    for (size_t i = 0; i < smaller(LANES, h->block.lanes - lane); i++)
        if (found[TOP][i] != 0)
            h->dscores[(size_t)top_key[i] * width + lane + i] -= tilt[i] / found[TOP][i];
}

/* Finds one vector's weights again, and turns their gradients into those of the scores. */
INLINE void weigh_backward(const heads *h, size_t keys, size_t lane, const float *saved) {
    const size_t width = h->block.width, lanes = h->block.lanes;
    float *weights = h->weights + lane, *dscores = h->dscores + lane;
    vec found[STATISTICS];
    UNROLLED for (size_t i = 0; i < STATISTICS; i++) found[i] = load(saved + i * lanes + lane);
    exponentiate_all(weights, h->scores + lane, width, keys, found);
    const vec share = 1 / found[SUM], along = load(h->statistics + lane);
    for (size_t i = 0; i < keys * width; i += width) {
        const vec weight = load(weights + i) * share;
        store(weights + i, weight);
        store(dscores + i, weight * (load(dscores + i) - along) * found[FACTOR]);
    }
    if (h->attention->row_max) add_top_gradient(h, keys, lane, found);
}

static void backward_block(const heads *restrict h, float *saved) {
    const size_t width = h->block.width;
    read_queries(h, h->queries, h->q, h->wide);
    read_queries(h, h->dcolumns, h->dout, h->width);
    read_queries(h, h->sums, h->out, h->width);
    for (size_t lane = 0; lane < width; lane += LANES) {
        vec along = {0}; /* dout . out, which is the weighted mean of the weights' gradients. */
        for (size_t i = lane; i < h->size * width; i += width)
            along = mad(load(h->dcolumns + i), load(h->sums + i), along);
        store(h->statistics + lane, along);
    }
    read_queries(h, h->sums, h->dq, h->wide);
    for (pt_range keys = {0}; score_next(h, &keys);) {
        pair_up(h, keys, h->dscores, h->v, h->dcolumns);
        for (size_t lane = 0; lane < width; lane += LANES)
            weigh_backward(h, keys.to - keys.from, lane, saved);
        sum_over_keys(h, keys, h->dscores, h->k, true);
        add_over_queries(h, keys, h->dq + h->width, h->dscores, h->q, h->wide);
        add_over_queries(h, keys, h->dq + 2 * h->width, h->weights, h->dout, h->width);
    }
    write_sums(h, h->dq, h->wide);
}

/* Points h at the heads from number `index` of the row that begins at a token of the tile. */
static void turn_to(heads *h, const pt_cpu_call *c, size_t token, size_t index) {
    const size_t in = token * h->wide + index * h->size, out = token * h->width + index * h->size;
    h->q = c->in[0] + in;
    h->k = (operand){h->q + h->width, h->wide, 1};
    if (h->attention->interleaved)
        h->k = (operand){h->k.at - index * h->size + index, h->wide, h->attention->heads};
    h->v = (operand){h->k.at + h->width, h->wide, h->k.channel};
    h->out = c->out + out;
    if (c->dout) h->dq = c->din[0] + in, h->dout = c->dout + out;
}

static operand copy_of(const heads *h, operand from, float *columns, size_t width) {
    const size_t group = h->block.group;
    pt_to_columns(columns, width, from.at,
                  &(pt_rows){h->block.rows * h->block.tokens * group, h->size, group, h->wide});
    return (operand){columns, group, width};
}

INLINE void for_each_block(const pt_cpu_call *c, void (*visit)(const heads *, float *)) {
    const pt_attention *attention = &c->op->attend;
    const size_t size = attention->head_size, width = c->op->width, group = group_of(c->op);
    const size_t lanes = most_lanes(c->op, group), copied = copy_width(c->op, group);
    heads h = {.attention = attention,
               .size = size,
               .scale = 1 / sqrtf((float)(int32_t)size),
               .width = width,
               .wide = 3 * width,
               .block.group = group,
               .statistics = c->scratch};
    h.queries = h.statistics + STATISTICS * lanes;
    h.sums = h.queries + size * lanes;
    h.dcolumns = h.sums + size * lanes;
    float *copies = h.dcolumns + size * lanes, *saved = c->saved;
    h.weights = h.scores = copies + 2 * size * copied;
    h.dscores = h.scores + scores_size(c->op, group);
    if (c->dout && attention->row_max) h.weights = h.dscores + scores_size(c->op, group);
    /* Heads that read the same keys in place take each block in turn, so a row is read once. */
    const size_t apart =
        copied ? attention->heads : smaller(attention->heads, group * pt_block_sights(attention));
    const size_t most_rows = c->lengths ? 1 : rows_of(c->op, group);
    for (size_t row = 0, token = 0; row < c->rows; row += most_rows) {
        const size_t rows = smaller(most_rows, c->rows - row), tokens = pt_cpu_row_tokens(c, row);
        for (size_t first = 0; first < apart; first += group) {
            pt_block_start(&h.block, attention, first, rows, tokens);
            if (copied) {
                turn_to(&h, c, token, first);
                h.k = copy_of(&h, h.k, copies, copied);
                h.v = copy_of(&h, h.v, copies + size * copied, copied);
            }
            do {
                for (size_t index = first; index < attention->heads; index += apart) {
                    if (!copied) turn_to(&h, c, token, index);
                    visit(&h, saved);
                    if (saved) saved += STATISTICS * h.block.lanes;
                }
            } while (pt_block_next(&h.block, attention));
        }
        token += rows * tokens;
    }
}

static void forward(const pt_cpu_call *c) { for_each_block(c, forward_block); }
static void backward(const pt_cpu_call *c) { for_each_block(c, backward_block); }

const pt_cpu_op PT_NAME(pt_cpu_attend) = {.needs = needs, .forward = forward, .backward = backward};

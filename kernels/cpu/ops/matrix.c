#include "kernels/cpu/ops/matrix.h"

enum {
    MOST_ROWS = 8,
    MOST_VECTORS = 8,                       /* Of a lone row, which has registers to spare. */
    TILE_VECTORS = REGISTERS == 32 ? 4 : 3, /* Of several rows. */
    GROUP_VECTORS = 3,                      /* Where the elements of A are groups. */
    BAND_ROWS = 96,                         /* Rows of A that stay in cache while B passes. */
};

/* As many rows as leave registers for a row of B and an element of A. */
INLINE int rows_for(int vectors) {
    return vectors > TILE_VECTORS ? 1 : (int)smaller(MOST_ROWS, REGISTERS * 3 / 4 / vectors);
}

/* A strip of C, some vectors wide, with what its tiles share. a and c move down it. */
typedef struct {
    const float *a, *b, *bias;
    float *c;
    size_t panel, last, edge_row; /* The last vector has `last` floats, `edge_row` apart in B. */
} place;

/* The next tile of C, in registers. The last three arguments are constants. */
INLINE void tile(const pt_product *restrict p, place *at, int rows, int vectors, int group) {
    const size_t a_row = p->a.row, c_row = p->c.row, panel = at->panel;
    const float *a = at->a, *b = at->b, *edge = b + (vectors - 1) * panel;
    vec sum[MOST_ROWS][MOST_VECTORS];
    UNROLLED for (int v = 0; v < vectors; v++) {
        const vec start = load(at->bias + v * LANES);
        UNROLLED for (int r = 0; r < rows; r++) sum[r][v] = start;
    }
    for (size_t k = p->size.k; k; k--, a += p->a.step, b += p->b.row, edge += at->edge_row) {
        vec across[MOST_VECTORS];
        UNROLLED for (int v = 0; v < vectors - 1; v++) across[v] = load(b + v * panel);
        across[vectors - 1] = load(edge);
        UNROLLED for (int r = 0; r < rows; r++) {
            const vec x = splat_group(a + r * a_row, group);
            UNROLLED for (int v = 0; v < vectors; v++) sum[r][v] = mad(x, across[v], sum[r][v]);
        }
    }
    at->a += rows * a_row;
    if (group == 1 && p->rectify) {
        UNROLLED for (int r = 0; r < rows; r++) {
            UNROLLED for (int v = 0; v < vectors; v++) {
                sum[r][v] = vmax(sum[r][v] * p->slope, sum[r][v]);
            }
        }
    }
    if (p->add) { /* All loads first: one that overlapped a narrow row's store would wait for it. */
        UNROLLED for (int r = 0; r < rows; r++) {
            UNROLLED for (int v = 0; v < vectors; v++) sum[r][v] +=
                load(at->c + r * c_row + v * LANES);
        }
    }
    UNROLLED for (int r = 0; r < rows; r++, at->c += c_row) {
        float *c = at->c;
        UNROLLED for (int v = 0; v < vectors - 1; v++) store(c + v * LANES, sum[r][v]);
        store_first(c + (vectors - 1) * LANES, sum[r][vectors - 1], at->last);
    }
}

INLINE void strip(const pt_product *restrict p, size_t i, size_t end, size_t j, int vectors,
                  int group) {
    static const float zeros[MOST_VECTORS * LANES];
    const bool plain = group > 1; /* Constants there make a short product much faster. */
    const size_t panel = !plain && p->b.panel ? p->b.panel : LANES;
    const size_t last = plain ? LANES : smaller(LANES, p->size.n - j - (vectors - 1) * LANES);
    place at = {.a = p->a.at + i * p->a.row,
                .b = p->b.at + j / LANES * panel,
                .bias = !plain && p->bias ? p->bias + j : zeros,
                .c = p->c.at + i * p->c.row + j,
                .panel = panel,
                .last = last,
                .edge_row = !plain && p->b.panel ? last : p->b.row};
    const int rows = rows_for(vectors);
    for (; i + rows <= end; i += rows) tile(p, &at, rows, vectors, group);
    if (rows > 4 && i + 4 <= end) tile(p, &at, 4, vectors, group), i += 4;
    if (rows > 2 && i + 2 <= end) tile(p, &at, 2, vectors, group), i += 2;
    if (rows > 1 && i < end) tile(p, &at, 1, vectors, group);
}

typedef void strip_fn(const pt_product *restrict p, size_t i, size_t end, size_t j);
#define STRIP(name, vectors, group)                                                                \
    static void name##_##vectors(const pt_product *restrict p, size_t i, size_t end, size_t j) {   \
        strip(p, i, end, j, vectors, group);                                                       \
    }
/* clang-format off */
STRIP(strip, 1, 1) STRIP(strip, 2, 1) STRIP(strip, 3, 1) STRIP(strip, 4, 1)
STRIP(strip, 5, 1) STRIP(strip, 6, 1) STRIP(strip, 7, 1) STRIP(strip, 8, 1)
STRIP(pairs, 1, 2) STRIP(pairs, 2, 2) STRIP(pairs, 3, 2)
STRIP(quads, 1, 4) STRIP(quads, 2, 4) STRIP(quads, 3, 4)
/* By half the group, and the vectors. */
static strip_fn *const strips[][MOST_VECTORS] = {
    {strip_1, strip_2, strip_3, strip_4, strip_5, strip_6, strip_7, strip_8},
    {pairs_1, pairs_2, pairs_3},
    {quads_1, quads_2, quads_3}};
/* clang-format on */

void pt_multiply(const pt_product *p) {
    size_t widest = p->size.m == 1 ? MOST_VECTORS : TILE_VECTORS;
    if (p->a.group > 1) widest = GROUP_VECTORS;
    for (size_t i = 0; i < p->size.m; i += BAND_ROWS) {
        for (size_t j = 0, left = vectors_in(p->size.n); left;) {
            /* The last two strips share what is left, so that neither is thin. */
            size_t vectors = left <= widest ? left : smaller(widest, (left + 1) / 2);
            strips[p->a.group / 2][vectors - 1](p, i, smaller(i + BAND_ROWS, p->size.m), j);
            j += vectors * LANES;
            left -= vectors;
        }
    }
}

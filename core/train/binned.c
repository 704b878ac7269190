#include "core/train/binned.h"

#include <stdlib.h>
#include <string.h>

#include "base/clamp.h"
#include "base/significance.h"

enum {
    PAIR_BINS = 6, /* For each of two inputs. */
    MERGED = PT_BINS / PAIR_BINS,
    CELLS = PT_BINNED_CELLS,
    SCREENED_AT_ONCE = 3,
    JOINT_CELLS = CELLS * CELLS,
};

_Static_assert(CELLS == PAIR_BINS * PAIR_BINS, "a table of two inputs has the most cells");

static const uint8_t *bins_of(const pt_binned *s, size_t input) {
    size_t feature = input % s->width, lag = input / s->width;
    return s->bins + feature * pt_binned_bars(s) + s->history - 1 - lag;
}

static uint8_t pair_cell(uint8_t a, uint8_t b) { return a / MERGED * PAIR_BINS + b / MERGED; }

/* The sum of some residuals, and of their squares. */
typedef float cell __attribute__((vector_size(2 * sizeof(float))));
enum { SUM, SQUARES };

static void add_to_cell(cell *c, float residual) { *c += (cell){residual, residual * residual}; }

/* How far the cells are from all having mean 0, as a standard normal score. Each cell is measured
 * against its own variance, so that busy hours do not pass for an edge. */
static double score_of_cells(const cell cells[CELLS]) {
    double chi_square = 0, freedom = 0;
    for (size_t c = 0; c < CELLS; c++) {
        if (cells[c][SQUARES] == 0) continue;
        chi_square += (double)cells[c][SUM] * cells[c][SUM] / cells[c][SQUARES];
        freedom++;
    }
    return pt_chi_square_z(chi_square, freedom);
}

static double score(const pt_binned *s, pt_term t) {
    const uint8_t *a = bins_of(s, t.a), *b = bins_of(s, t.b);
    const size_t samples = s->samples;
    const float *residual = s->residual;
    uint8_t *restrict own = s->cells;
    if (t.a == t.b)
        memcpy(own, a, samples);
    else
        for (size_t i = 0; i < samples; i++) own[i] = pair_cell(a[i], b[i]);
    cell cells[CELLS] = {0};
    for (size_t i = 0; i < samples; i++) add_to_cell(&cells[own[i]], residual[i]);
    return score_of_cells(cells);
}

/* The score of the cells that `score` left, where each cluster of time is one observation. Markets
 * that move together then count as one. */
static double clustered_score(const pt_binned *s) {
    memset(s->cluster_sums, 0, s->cluster_count * sizeof *s->cluster_sums);
    for (size_t i = 0; i < s->samples; i++)
        if (s->clusters[i] != PT_BETWEEN_MARKETS)
            s->cluster_sums[s->clusters[i]][s->cells[i]] += s->residual[i];
    cell cells[CELLS] = {0};
    for (size_t k = 0; k < s->cluster_count; k++)
        for (size_t c = 0; c < CELLS; c++) add_to_cell(&cells[c], s->cluster_sums[k][c]);
    return score_of_cells(cells);
}

double pt_binned_score(const pt_binned *s, pt_term t, double threshold) {
    double z = score(s, t);
    return z > threshold && s->cluster_sums ? fmin(z, clustered_score(s)) : z;
}

void pt_binned_explain(pt_binned *s, pt_term t) {
    double sum[CELLS] = {0}, count[CELLS] = {0};
    score(s, t);
    for (size_t i = 0; i < s->samples; i++) {
        sum[s->cells[i]] += s->residual[i];
        count[s->cells[i]] += s->clusters[i] != PT_BETWEEN_MARKETS;
    }
    for (size_t i = 0; i < s->samples; i++)
        if (s->clusters[i] != PT_BETWEEN_MARKETS)
            s->residual[i] -= (float)(sum[s->cells[i]] / count[s->cells[i]]);
}

/* Sums the residuals by the bins of four inputs at once. `lone` has each sample as a cell, and is
 * padded with zeros to whole blocks. */
static void fill_joint(const pt_binned *s, const uint8_t *const bins[1 + SCREENED_AT_ONCE],
                       const cell *lone, cell joint[JOINT_CELLS]) {
    for (size_t first = 0; first < s->samples; first += PT_BINNED_BLOCK, lone += PT_BINNED_BLOCK) {
        const uint8_t *a = bins[0] + first, *b = bins[1] + first, *c = bins[2] + first,
                      *d = bins[3] + first;
        uint16_t places[PT_BINNED_BLOCK];
        for (size_t i = 0; i < PT_BINNED_BLOCK; i++)
            places[i] = (uint16_t)(pair_cell(a[i], b[i]) * CELLS + pair_cell(c[i], d[i]));
#pragma GCC unroll 8
        for (size_t i = 0; i < PT_BINNED_BLOCK; i++) joint[places[i]] += lone[i];
    }
}

/* The tables of the first of those inputs with each of the others. */
static void sum_margins(const cell *joint, cell cells[SCREENED_AT_ONCE][CELLS]) {
    for (size_t ab = 0; ab < CELLS; ab++)
        for (size_t c = 0, row = ab / PAIR_BINS * PAIR_BINS; c < PAIR_BINS; c++) {
            cell all = {0};
            for (size_t d = 0; d < PAIR_BINS; d++, joint++) {
                all += *joint;
                cells[2][row + d] += *joint;
            }
            cells[1][row + c] += all;
            cells[0][ab] += all;
        }
}

/* One pass scores three pairs that share their first input, alike but for rounding. */
size_t pt_binned_select(const pt_binned *s, const pt_run *run, pt_term *terms, size_t listed,
                        double threshold) {
    static const double rounding = 0.01;
    cell *lone = calloc(s->samples + PT_BINNED_BLOCK, sizeof *lone);
    if (!lone) return listed;
    for (size_t i = 0; i < s->samples; i++) add_to_cell(&lone[i], s->residual[i]);
    size_t kept = 0;
    for (size_t i = 0, count; i < listed && !pt_run_interrupted(run); i += count) {
        const pt_term *t = &terms[i];
        for (count = 1; count < SCREENED_AT_ONCE && i + count < listed && t[count].a == t->a;)
            count++;
        const uint8_t *bins[1 + SCREENED_AT_ONCE] = {bins_of(s, t->a)};
        for (size_t k = 0; k < SCREENED_AT_ONCE; k++) bins[1 + k] = bins_of(s, t[k % count].b);
        cell joint[JOINT_CELLS] = {0}, cells[SCREENED_AT_ONCE][CELLS] = {0};
        fill_joint(s, bins, lone, joint);
        sum_margins(joint, cells);
        for (size_t k = 0; k < count; k++) {
            if (score_of_cells(cells[k]) > threshold - rounding) terms[kept++] = t[k];
        }
    }
    free(lone);
    return kept;
}

#include "core/train/selection.h"

#include <stdlib.h>
#include <string.h>

#include "base/clamp.h"
#include "base/significance.h"
#include "core/backtest/pooling.h"

enum {
    BINS = 12,     /* Of equal counts, for one input. */
    PAIR_BINS = 6, /* For each of two. */
    MERGED = BINS / PAIR_BINS,
    CELLS = PAIR_BINS * PAIR_BINS,
    PAIR_INPUTS = 384,    /* Within this many of the newest, every pair is tried. */
    MOST_TERMS = 24,      /* For each search. */
    MOST_SAMPLES = 200000 /* The newest; this bounds the time. */
};

/* A table of the mean residual by the bin of one input, or of two. */
typedef struct {
    uint32_t a, b; /* Equal for one input. */
} term;

#define BETWEEN_MARKETS UINT32_MAX

/* The markets' bars lie end to end. The oldest of each serve only as history, so there a sample
 * has the cluster BETWEEN_MARKETS and a residual of 0. */
typedef struct {
    const pt_run *run;
    const pt_corpus *corpus;
    const pt_feature_group *group;
    size_t samples, history, width;
    uint8_t *bins;  /* (width, history - 1 + samples), oldest first. */
    uint8_t *cells; /* Each sample's cell in the last term that was scored. */
    float *residual;
    uint32_t *clusters; /* Each sample's span of time. */
    size_t cluster_count;
    float (*cluster_sums)[CELLS];
    bool *found; /* The inputs chosen so far. */
    term *terms;
    size_t term_count;
    bool paired; /* A table of two inputs was accepted. */
} selector;

static size_t bars_of(const selector *s) { return s->history - 1 + s->samples; }

static int compare_floats(const void *a, const void *b) {
    return (*(const float *)a > *(const float *)b) - (*(const float *)a < *(const float *)b);
}

/* How many of a market's newest training bars are samples. */
static size_t samples_of(const pt_corpus *corpus, const pt_dataset *data) {
    size_t bars = pt_part_size(&data->parts.training);
    if (corpus->samples <= MOST_SAMPLES) return bars;
    return pt_clamp(bars * MOST_SAMPLES / corpus->samples, 1, bars);
}

static void gather_column(const selector *s, size_t column, float *values) {
    for (const pt_dataset *d = s->corpus->markets; d < s->corpus->markets + s->corpus->count; d++) {
        size_t bars = s->history - 1 + samples_of(s->corpus, d);
        const float *oldest = pt_dataset_values(d, d->parts.training.end - bars);
        for (size_t t = 0; t < bars; t++) *values++ = oldest[t * s->width + column];
    }
}

/* `values` is scratch for one value of every bar. */
static void fill_bins(selector *s, float *values) {
    size_t bars = bars_of(s);
    for (size_t f = 0; f < s->width; f++) {
        float bounds[BINS];
        gather_column(s, f, values);
        qsort(values, bars, sizeof *values, compare_floats);
        for (size_t bin = 1; bin < BINS; bin++) bounds[bin] = values[bars * bin / BINS];
        gather_column(s, f, values);
        /* A value that is many of the bounds takes their middle bin, so a rare flag has its own. */
        for (size_t t = 0; t < bars; t++) {
            unsigned halves = 1;
            for (size_t bin = 1; bin < BINS; bin++)
                halves += (unsigned)(values[t] >= bounds[bin]) + (values[t] > bounds[bin]);
            s->bins[f * bars + t] = (uint8_t)(halves / 2);
        }
    }
}

static const uint8_t *bins_of(const selector *s, size_t input) {
    size_t feature = input % s->width, lag = input / s->width;
    return s->bins + feature * bars_of(s) + s->history - 1 - lag;
}

/* An older bar's calendar follows from the newest's. */
static bool is_candidate(const selector *s, size_t input) {
    return input < s->width || !pt_feature_group_column(s->group, input % s->width)->kind->calendar;
}

typedef struct {
    float sum, squares;
} cell_sums[CELLS];

static void add_to_cell(cell_sums cells, size_t cell, float residual) {
    cells[cell].sum += residual;
    cells[cell].squares += residual * residual;
}

/* How far the cells are from all having mean 0, as a standard normal score. Each cell is measured
 * against its own variance, so that busy hours do not pass for an edge. */
static double score_of_cells(const cell_sums cells) {
    double chi_square = 0, freedom = 0;
    for (size_t c = 0; c < CELLS; c++) {
        if (cells[c].squares == 0) continue;
        chi_square += (double)cells[c].sum * cells[c].sum / cells[c].squares;
        freedom++;
    }
    return pt_chi_square_z(chi_square, freedom);
}

static double score(const selector *s, term t) {
    const uint8_t *a = bins_of(s, t.a), *b = bins_of(s, t.b);
    const size_t samples = s->samples;
    const float *residual = s->residual;
    uint8_t *restrict own = s->cells;
    if (t.a == t.b)
        memcpy(own, a, samples);
    else
        for (size_t i = 0; i < samples; i++) own[i] = a[i] / MERGED * PAIR_BINS + b[i] / MERGED;
    cell_sums cells = {0};
    for (size_t i = 0; i < samples; i++) add_to_cell(cells, own[i], residual[i]);
    return score_of_cells(cells);
}

/* The score of the cells that `score` left, where each cluster of time is one observation. Markets
 * that move together then count as one. */
static double clustered_score(const selector *s) {
    memset(s->cluster_sums, 0, s->cluster_count * sizeof *s->cluster_sums);
    for (size_t i = 0; i < s->samples; i++)
        if (s->clusters[i] != BETWEEN_MARKETS)
            s->cluster_sums[s->clusters[i]][s->cells[i]] += s->residual[i];
    cell_sums cells = {0};
    for (size_t k = 0; k < s->cluster_count; k++)
        for (size_t c = 0; c < CELLS; c++) add_to_cell(cells, c, s->cluster_sums[k][c]);
    return score_of_cells(cells);
}

/* Takes the term's table out of the residual. */
static void accept(selector *s, term t) {
    double sum[CELLS] = {0}, count[CELLS] = {0};
    score(s, t);
    for (size_t i = 0; i < s->samples; i++) {
        sum[s->cells[i]] += s->residual[i];
        count[s->cells[i]] += s->clusters[i] != BETWEEN_MARKETS;
    }
    for (size_t i = 0; i < s->samples; i++)
        if (s->clusters[i] != BETWEEN_MARKETS)
            s->residual[i] -= (float)(sum[s->cells[i]] / count[s->cells[i]]);
    s->found[t.a] = s->found[t.b] = true;
    s->paired |= t.a != t.b;
}

/* Accepts the best of the listed terms again and again, while it beats the best that so many tries
 * would find in pure noise. A term that falls short once is not tried again. */
static void accept_significant(selector *s) {
    double threshold = sqrt(2 * log((double)s->term_count + 1));
    for (int round = 0; round < MOST_TERMS && s->term_count; round++) {
        size_t kept = 0, best = 0;
        double best_score = 0;
        for (size_t i = 0; i < s->term_count && !pt_run_interrupted(s->run); i++) {
            double z = score(s, s->terms[i]);
            if (z > threshold && s->corpus->count > 1) z = fmin(z, clustered_score(s));
            if (z <= threshold) continue;
            if (z > best_score) best = kept;
            best_score = fmax(best_score, z);
            s->terms[kept++] = s->terms[i];
        }
        s->term_count = kept;
        if (kept) accept(s, s->terms[best]);
    }
}

static pt_code list_term(selector *s, size_t a, size_t b, pt_error *err) {
    enum { GROWTH = 4096 };
    if (s->term_count % GROWTH == 0) {
        term *grown = reallocarray(s->terms, s->term_count + GROWTH, sizeof *grown);
        if (!grown) return pt_fail_memory(err);
        s->terms = grown;
    }
    s->terms[s->term_count++] = (term){(uint32_t)a, (uint32_t)b};
    return PT_OK;
}

static pt_code search_singles(selector *s, bool indicators, pt_error *err) {
    s->term_count = 0;
    for (size_t a = 0; a < s->history * s->width; a++)
        if (is_candidate(s, a) &&
            (indicators || !pt_feature_group_column(s->group, a % s->width)->kind->indicator) &&
            list_term(s, a, a, err))
            return err->code;
    accept_significant(s);
    return PT_OK;
}

static bool is_anchor(const selector *s, size_t input) {
    return input < s->width || s->found[input];
}

/* An old input is paired only with anchors, so that the work grows with the history and not with
 * its square. */
static pt_code search_pairs(selector *s, pt_error *err) {
    size_t inputs = s->history * s->width;
    size_t recent = inputs < PAIR_INPUTS ? inputs : PAIR_INPUTS;
    s->term_count = 0;
    for (size_t a = 0; a < inputs; a++) {
        size_t partners = is_anchor(s, a) ? inputs : a < recent ? recent : 0;
        for (size_t b = 0; b < partners && is_candidate(s, a); b++) {
            bool once = is_anchor(s, a) == is_anchor(s, b) ? a < b : is_anchor(s, a);
            if (once && is_candidate(s, b) && list_term(s, a, b, err)) return err->code;
        }
    }
    accept_significant(s);
    return PT_OK;
}

/* Returns in units of the usual move, so that calm years count as much as wild ones. */
static float direction(const pt_dataset *data, size_t t) {
    double range = data->scale_bp[t];
    return range > 0 ? (float)fmax(-2, fmin(2, pt_dataset_return(data, t) / range)) : 0;
}

static void reset_residual(selector *s) {
    const pt_corpus *corpus = s->corpus;
    memset(s->residual, 0, s->samples * sizeof *s->residual);
    double sum = 0, count = 0;
    for (size_t m = 0, i = 0; m < corpus->count; m++, i += s->history - 1) {
        const pt_dataset *data = &corpus->markets[m];
        size_t end = data->parts.training.end;
        for (size_t t = end - samples_of(corpus, data); t < end; t++, count++)
            sum += s->residual[i++] = direction(data, t);
    }
    for (size_t i = 0; i < s->samples; i++)
        if (s->clusters[i] != BETWEEN_MARKETS) s->residual[i] -= (float)(sum / count);
}

static pt_code fill_clusters(selector *s, pt_error *err) {
    const pt_corpus *corpus = s->corpus;
    const pt_part *part = &corpus->parts.training;
    const int64_t seconds = pt_cluster_seconds(part->to - part->from, pt_part_size(part));
    memset(s->clusters, 0xff, s->samples * sizeof *s->clusters);
    for (size_t m = 0, i = 0; m < corpus->count; m++, i += s->history - 1) {
        const pt_dataset *data = &corpus->markets[m];
        size_t end = data->parts.training.end;
        for (size_t t = end - samples_of(corpus, data); t < end; t++)
            s->clusters[i++] = (uint32_t)((data->sim.bars[t].time - part->from) / seconds);
    }
    s->cluster_count = corpus->count > 1 ? (size_t)((part->to - part->from) / seconds) + 1 : 1;
    s->cluster_sums = calloc(s->cluster_count, sizeof *s->cluster_sums);
    return s->cluster_sums ? PT_OK : pt_fail_memory(err);
}

static float *unexplained(const selector *s) {
    const pt_corpus *corpus = s->corpus;
    float *noise_bp = calloc(corpus->samples, sizeof *noise_bp);
    for (size_t m = 0, i = 0; noise_bp && m < corpus->count; m++, i += s->history - 1) {
        const pt_dataset *data = &corpus->markets[m];
        size_t end = data->parts.training.end;
        for (size_t t = end - samples_of(corpus, data); t < end; t++) {
            double explained = direction(data, t) - s->residual[i++];
            noise_bp[corpus->ends[m] - (end - t)] =
                (float)(pt_dataset_return(data, t) - explained * data->scale_bp[t]);
        }
    }
    return noise_bp;
}

static pt_code search(selector *s, float **noise_bp, pt_error *err) {
    if (fill_clusters(s, err)) return err->code;
    fill_bins(s, s->residual);
    /* An indicator sums many bars, and would hide those that it only roughly stands for. */
    reset_residual(s);
    if (search_singles(s, false, err) != PT_OK) return err->code;
    reset_residual(s);
    if (search_singles(s, true, err) || search_pairs(s, err)) return err->code;
    if (s->paired && !(*noise_bp = unexplained(s))) return pt_fail_memory(err);
    return PT_OK;
}

pt_code pt_select_inputs(const pt_run *run, const pt_corpus *corpus, bool *chosen, float **noise_bp,
                         pt_error *err) {
    const pt_feature_group *group = pt_corpus_group(corpus);
    selector s = {.samples = (corpus->count - 1) * (group->history - 1),
                  .run = run,
                  .corpus = corpus,
                  .group = group,
                  .history = group->history,
                  .width = group->width,
                  .found = chosen};
    for (size_t m = 0; m < corpus->count; m++) s.samples += samples_of(corpus, &corpus->markets[m]);
    s.bins = calloc(s.width, bars_of(&s));
    s.cells = calloc(s.samples, sizeof *s.cells);
    s.residual = calloc(bars_of(&s), sizeof *s.residual);
    s.clusters = calloc(s.samples, sizeof *s.clusters);
    pt_code rc = s.bins && s.cells && s.residual && s.clusters ? search(&s, noise_bp, err)
                                                               : pt_fail_memory(err);
    free(s.terms);
    free(s.cluster_sums);
    free(s.clusters);
    free(s.residual);
    free(s.cells);
    free(s.bins);
    return rc;
}

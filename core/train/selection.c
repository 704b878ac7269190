#include "core/train/selection.h"

#include <stdlib.h>
#include <string.h>

#include "base/clamp.h"
#include "core/backtest/pooling.h"
#include "core/train/binned.h"

enum {
    PAIR_INPUTS = 384,    /* Within this many of the newest, every pair is tried. */
    MOST_TERMS = 24,      /* For each search. */
    MOST_SAMPLES = 200000 /* The newest; this bounds the time. */
};

typedef struct {
    const pt_run *run;
    const pt_corpus *corpus;
    const pt_feature_group *group;
    pt_binned data;
    bool *found; /* The inputs chosen so far. */
    pt_term *terms;
    size_t term_count;
    bool paired; /* A table of two inputs was accepted. */
} selector;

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
        size_t bars = s->data.history - 1 + samples_of(s->corpus, d);
        const float *oldest = pt_dataset_values(d, d->parts.training.end - bars);
        for (size_t t = 0; t < bars; t++) *values++ = oldest[t * s->data.width + column];
    }
}

/* `values` is scratch for one value of every bar. */
static void fill_bins(selector *s, float *values) {
    size_t bars = pt_binned_bars(&s->data);
    for (size_t f = 0; f < s->data.width; f++) {
        float bounds[PT_BINS];
        gather_column(s, f, values);
        qsort(values, bars, sizeof *values, compare_floats);
        for (size_t bin = 1; bin < PT_BINS; bin++) bounds[bin] = values[bars * bin / PT_BINS];
        gather_column(s, f, values);
        /* A value that is many of the bounds takes their middle bin, so a rare flag has its own. */
        for (size_t t = 0; t < bars; t++) {
            unsigned halves = 1;
            for (size_t bin = 1; bin < PT_BINS; bin++)
                halves += (unsigned)(values[t] >= bounds[bin]) + (values[t] > bounds[bin]);
            s->data.bins[f * bars + t] = (uint8_t)(halves / 2);
        }
    }
}

/* An older bar's calendar follows from the newest's. */
static bool is_candidate(const selector *s, size_t input) {
    return input < s->data.width ||
           !pt_feature_group_column(s->group, input % s->data.width)->kind->calendar;
}

/* What the best of so many tries would reach in pure noise. */
static double threshold_of(const selector *s) { return sqrt(2 * log((double)s->term_count + 1)); }

/* Accepts the best of the listed terms again and again, while it beats the threshold. A term that
 * falls short once is not tried again. */
static void accept_significant(selector *s, double threshold) {
    for (int round = 0; round < MOST_TERMS && s->term_count; round++) {
        size_t kept = 0, best = 0;
        double best_score = 0;
        for (size_t i = 0; i < s->term_count && !pt_run_interrupted(s->run); i++) {
            double z = pt_binned_score(&s->data, s->terms[i], threshold);
            if (z <= threshold) continue;
            if (z > best_score) best = kept;
            best_score = fmax(best_score, z);
            s->terms[kept++] = s->terms[i];
        }
        s->term_count = kept;
        if (!kept) break;
        const pt_term t = s->terms[best];
        pt_binned_explain(&s->data, t);
        s->found[t.a] = s->found[t.b] = true;
        s->paired |= t.a != t.b;
    }
}

static pt_code list_term(selector *s, size_t a, size_t b, pt_error *err) {
    enum { GROWTH = 4096 };
    if (s->term_count % GROWTH == 0) {
        pt_term *grown = reallocarray(s->terms, s->term_count + GROWTH, sizeof *grown);
        if (!grown) return pt_fail_memory(err);
        s->terms = grown;
    }
    s->terms[s->term_count++] = (pt_term){(uint32_t)a, (uint32_t)b};
    return PT_OK;
}

static pt_code search_singles(selector *s, bool indicators, pt_error *err) {
    s->term_count = 0;
    for (size_t a = 0; a < s->data.history * s->data.width; a++)
        if (is_candidate(s, a) &&
            (indicators ||
             !pt_feature_group_column(s->group, a % s->data.width)->kind->indicator) &&
            list_term(s, a, a, err))
            return err->code;
    accept_significant(s, threshold_of(s));
    return PT_OK;
}

static bool is_anchor(const selector *s, size_t input) {
    return input < s->data.width || s->found[input];
}

/* An old input is paired only with anchors, so that the work grows with the history and not with
 * its square. */
static pt_code search_pairs(selector *s, pt_error *err) {
    size_t inputs = s->data.history * s->data.width;
    size_t recent = inputs < PAIR_INPUTS ? inputs : PAIR_INPUTS;
    s->term_count = 0;
    for (size_t a = 0; a < inputs; a++) {
        size_t partners = is_anchor(s, a) ? inputs : a < recent ? recent : 0;
        for (size_t b = 0; b < partners && is_candidate(s, a); b++) {
            bool once = is_anchor(s, a) == is_anchor(s, b) ? a < b : is_anchor(s, a);
            if (once && is_candidate(s, b) && list_term(s, a, b, err)) return err->code;
        }
    }
    const double threshold = threshold_of(s);
    s->term_count = pt_binned_select(&s->data, s->run, s->terms, s->term_count, threshold);
    accept_significant(s, threshold);
    return PT_OK;
}

/* Returns in units of the usual move, so that calm years count as much as wild ones. */
static float direction(const pt_dataset *data, size_t t) {
    double range = data->scale_bp[t];
    return range > 0 ? (float)fmax(-2, fmin(2, pt_dataset_return(data, t) / range)) : 0;
}

static void reset_residual(selector *s) {
    const pt_corpus *corpus = s->corpus;
    memset(s->data.residual, 0, s->data.samples * sizeof *s->data.residual);
    double sum = 0, count = 0;
    for (size_t m = 0, i = 0; m < corpus->count; m++, i += s->data.history - 1) {
        const pt_dataset *data = &corpus->markets[m];
        size_t end = data->parts.training.end;
        for (size_t t = end - samples_of(corpus, data); t < end; t++, count++)
            sum += s->data.residual[i++] = direction(data, t);
    }
    for (size_t i = 0; i < s->data.samples; i++)
        if (s->data.clusters[i] != PT_BETWEEN_MARKETS) s->data.residual[i] -= (float)(sum / count);
}

static pt_code fill_clusters(selector *s, pt_error *err) {
    const pt_corpus *corpus = s->corpus;
    const pt_part *part = &corpus->parts.training;
    const int64_t seconds = pt_cluster_seconds(part->to - part->from, pt_part_size(part));
    memset(s->data.clusters, 0xff, s->data.samples * sizeof *s->data.clusters);
    for (size_t m = 0, i = 0; m < corpus->count; m++, i += s->data.history - 1) {
        const pt_dataset *data = &corpus->markets[m];
        size_t end = data->parts.training.end;
        for (size_t t = end - samples_of(corpus, data); t < end; t++)
            s->data.clusters[i++] = (uint32_t)((data->sim.bars[t].time - part->from) / seconds);
    }
    if (corpus->count == 1) return PT_OK;
    s->data.cluster_count = (size_t)((part->to - part->from) / seconds) + 1;
    s->data.cluster_sums = calloc(s->data.cluster_count, sizeof *s->data.cluster_sums);
    return s->data.cluster_sums ? PT_OK : pt_fail_memory(err);
}

static float *unexplained(const selector *s) {
    const pt_corpus *corpus = s->corpus;
    float *noise_bp = calloc(corpus->samples, sizeof *noise_bp);
    for (size_t m = 0, i = 0; noise_bp && m < corpus->count; m++, i += s->data.history - 1) {
        const pt_dataset *data = &corpus->markets[m];
        size_t end = data->parts.training.end;
        for (size_t t = end - samples_of(corpus, data); t < end; t++) {
            double explained = direction(data, t) - s->data.residual[i++];
            noise_bp[corpus->ends[m] - (end - t)] =
                (float)(pt_dataset_return(data, t) - explained * data->scale_bp[t]);
        }
    }
    return noise_bp;
}

static pt_code search(selector *s, float **noise_bp, pt_error *err) {
    if (fill_clusters(s, err)) return err->code;
    fill_bins(s, s->data.residual);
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
    selector s = {
        .data = {(corpus->count - 1) * (group->history - 1), group->history, .width = group->width},
        .run = run,
        .corpus = corpus,
        .group = group,
        .found = chosen};
    for (size_t m = 0; m < corpus->count; m++)
        s.data.samples += samples_of(corpus, &corpus->markets[m]);
    s.data.bins = calloc(s.data.width * pt_binned_bars(&s.data) + PT_BINNED_BLOCK, 1);
    s.data.cells = calloc(s.data.samples, sizeof *s.data.cells);
    s.data.residual = calloc(pt_binned_bars(&s.data), sizeof *s.data.residual);
    s.data.clusters = calloc(s.data.samples, sizeof *s.data.clusters);
    pt_code rc = s.data.bins && s.data.cells && s.data.residual && s.data.clusters
                     ? search(&s, noise_bp, err)
                     : pt_fail_memory(err);
    free(s.terms);
    free(s.data.cluster_sums);
    free(s.data.clusters);
    free(s.data.residual);
    free(s.data.cells);
    free(s.data.bins);
    return rc;
}

#include "core/train/selection.h"

#include <stdlib.h>

#include "base/significance.h"

enum {
    BINS = 12,     /* Of equal counts, for one input. */
    PAIR_BINS = 6, /* For each of two. */
    MERGED = BINS / PAIR_BINS,
    CELLS = PAIR_BINS * PAIR_BINS,
    PAIR_BARS = 32,       /* Within this many newest bars, every pair is tried. */
    MOST_TERMS = 24,      /* For each search. */
    MOST_SAMPLES = 200000 /* The newest; this bounds the time. */
};

/* A table of the mean residual by the bin of one input, or of two. */
typedef struct {
    uint32_t a, b; /* Equal for one input. */
} term;

typedef struct {
    const pt_run *run;
    const pt_feature_group *group;
    size_t samples, history, width;
    uint8_t *bins;  /* (width, history - 1 + samples), oldest first. */
    uint8_t *cells; /* Each sample's cell in the last term that was scored. */
    float *residual;
    bool *found; /* The inputs chosen so far. */
    term *terms;
    size_t term_count;
    bool paired; /* A table of two inputs was accepted. */
} selector;

static size_t bars_of(const selector *s) { return s->history - 1 + s->samples; }

static int compare_floats(const void *a, const void *b) {
    return (*(const float *)a > *(const float *)b) - (*(const float *)a < *(const float *)b);
}

/* `oldest` is the first bar's values; `sorted` is scratch for one value of every bar. */
static void fill_bins(selector *s, const float *oldest, float *sorted) {
    size_t bars = bars_of(s);
    for (size_t f = 0; f < s->width; f++) {
        for (size_t t = 0; t < bars; t++) sorted[t] = oldest[t * s->width + f];
        qsort(sorted, bars, sizeof *sorted, compare_floats);
        for (size_t t = 0; t < bars; t++)
            for (size_t bin = 1; bin < BINS; bin++)
                s->bins[f * bars + t] += oldest[t * s->width + f] >= sorted[bars * bin / BINS];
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

/* How far the term's cells are from all having mean 0, as a standard normal score. Each cell is
 * measured against its own variance, so that busy hours do not pass for an edge. */
static double score(const selector *s, term t) {
    const uint8_t *a = bins_of(s, t.a), *b = bins_of(s, t.b);
    struct {
        float sum, squares;
    } cells[CELLS] = {0};
    for (size_t i = 0; i < s->samples; i++) {
        uint8_t cell = t.a == t.b ? a[i] : a[i] / MERGED * PAIR_BINS + b[i] / MERGED;
        s->cells[i] = cell;
        cells[cell].sum += s->residual[i];
        cells[cell].squares += s->residual[i] * s->residual[i];
    }
    double chi_square = 0, freedom = 0;
    for (size_t c = 0; c < CELLS; c++) {
        if (cells[c].squares == 0) continue;
        chi_square += (double)cells[c].sum * cells[c].sum / cells[c].squares;
        freedom++;
    }
    return pt_chi_square_z(chi_square, freedom);
}

/* Takes the term's table out of the residual. */
static void accept(selector *s, term t) {
    double sum[CELLS] = {0}, count[CELLS] = {0};
    score(s, t);
    for (size_t i = 0; i < s->samples; i++) {
        sum[s->cells[i]] += s->residual[i];
        count[s->cells[i]]++;
    }
    for (size_t i = 0; i < s->samples; i++)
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
    size_t recent = s->history < PAIR_BARS ? inputs : (size_t)PAIR_BARS * s->width;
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

static void reset_residual(selector *s, const pt_dataset *data) {
    size_t first = data->parts.training.end - s->samples;
    double sum = 0;
    for (size_t i = 0; i < s->samples; i++) sum += s->residual[i] = direction(data, first + i);
    for (size_t i = 0; i < s->samples; i++) s->residual[i] -= (float)(sum / (double)s->samples);
}

static float *unexplained(const selector *s, const pt_dataset *data) {
    size_t end = data->parts.training.end, first = end - s->samples;
    float *noise_bp = calloc(end, sizeof *noise_bp);
    for (size_t t = first; noise_bp && t < end; t++) {
        double explained = direction(data, t) - s->residual[t - first];
        noise_bp[t] = (float)(pt_dataset_return(data, t) - explained * data->scale_bp[t]);
    }
    return noise_bp;
}

static pt_code search(selector *s, const pt_dataset *data, float **noise_bp, pt_error *err) {
    fill_bins(s, pt_dataset_values(data, data->parts.training.end - bars_of(s)), s->residual);
    /* An indicator sums many bars, and would hide those that it only roughly stands for. */
    reset_residual(s, data);
    if (search_singles(s, false, err) != PT_OK) return err->code;
    reset_residual(s, data);
    if (search_singles(s, true, err) || search_pairs(s, err)) return err->code;
    if (s->paired && !(*noise_bp = unexplained(s, data))) return pt_fail_memory(err);
    return PT_OK;
}

pt_code pt_select_inputs(const pt_run *run, const pt_dataset *data, bool *chosen, float **noise_bp,
                         pt_error *err) {
    const pt_feature_group *group = pt_dataset_group(data);
    size_t samples = pt_part_size(&data->parts.training);
    selector s = {.samples = samples < MOST_SAMPLES ? samples : MOST_SAMPLES,
                  .run = run,
                  .group = group,
                  .history = group->history,
                  .width = group->width,
                  .found = chosen};
    s.bins = calloc(s.width, bars_of(&s));
    s.cells = calloc(s.samples, sizeof *s.cells);
    s.residual = calloc(bars_of(&s), sizeof *s.residual);
    pt_code rc =
        s.bins && s.cells && s.residual ? search(&s, data, noise_bp, err) : pt_fail_memory(err);
    free(s.terms);
    free(s.residual);
    free(s.cells);
    free(s.bins);
    return rc;
}

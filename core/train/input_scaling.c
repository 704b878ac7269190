#include "core/train/input_scaling.h"

#include "base/clamp.h"
#include "base/sort.h"

enum {
    MOST_STATES = 12, /* An input with no more distinct values is a flag or a state. */
    MOST_BLOCKS = 8,  /* Of one market, in the test for drift, */
    BLOCK_BARS = 50,  /* each with at least so many values. */
    FEWEST_GAPS = 3,  /* With fewer, being missing only tells the date. */
};

/* Of the variance, the share that lies between blocks of time. A random walk has about 0.85. */
static const double drifting_share = 0.3;
/* Of one value's level with the next's, above which its changes say something of their own. */
static const double persistent_correlation = 0.8;
/* Times the furthest value in training. Even with Cauchy's tails, a value beyond it comes once in
 * ten training parts. */
static const double reach_factor = 10;

/* The values that are not missing, market after market. */
typedef struct {
    double *values, *scratch;
    size_t count, gaps;
    size_t *ends, markets;
} sample;

typedef struct {
    double center, scale, furthest;
    double tied; /* The share of the values that are the center. */
    size_t distinct;
} level;

static void gather(sample *s, const pt_corpus *corpus, size_t index) {
    for (const pt_dataset *d = corpus->markets; d < corpus->markets + corpus->count; d++) {
        bool missing = true;
        for (size_t t = d->parts.training.first; t < d->parts.training.end; t++) {
            const double x = pt_input_value(&d->sim.bars[t], index);
            s->gaps += isnan(x) && !missing;
            if (!(missing = isnan(x))) s->values[s->count++] = x;
        }
        s->ends[s->markets++] = s->count;
    }
}

/* The scale is the median of the distances from the median that are not 0, since most may be. */
static level measure_level(const sample *s) {
    level l = {.scale = 1};
    if (!s->count) return l;
    double *sorted = s->scratch;
    for (size_t i = 0; i < s->count; i++) sorted[i] = s->values[i];
    pt_sort_doubles(sorted, s->count);
    l.center = sorted[s->count / 2];
    for (size_t i = 0; i < s->count; i++) l.distinct += !i || sorted[i] != sorted[i - 1];
    size_t apart = 0;
    for (size_t i = 0; i < s->count; i++)
        if (sorted[i] != l.center) sorted[apart++] = fabs(sorted[i] - l.center);
    l.tied = 1 - (double)apart / (double)s->count;
    if (!apart) return l;
    pt_sort_doubles(sorted, apart);
    l.furthest = sorted[apart - 1];
    /* An event is to stand out. Anything else gets its deviation, were it normal. */
    l.scale = sorted[apart / 2] * (l.tied >= 0.25 ? 1.0 / 3 : 1.48);
    l.scale = fmax(l.scale, 1 / PT_INPUT_LARGEST);
    return l;
}

/* The share of the variance of y that lies between the markets and their stretches of time. */
static double share_between_blocks(const sample *s, const double *y) {
    double sum = 0, squares = 0, between = 0;
    for (size_t m = 0, i = 0; m < s->markets; m++) {
        const size_t first = i, count = s->ends[m] - first;
        const size_t blocks = pt_clamp(count / BLOCK_BARS, 1, MOST_BLOCKS);
        for (size_t block = 1; count && block <= blocks; block++) {
            double own = 0, size = 0;
            for (; i < first + count * block / blocks; i++, size++) {
                own += y[i];
                squares += y[i] * y[i];
            }
            between += own * own / size;
            sum += own;
        }
    }
    const double of_mean = sum * sum / (double)s->count;
    return squares - of_mean > 1e-9 * squares ? (between - of_mean) / (squares - of_mean) : 0;
}

static double autocorrelation(const double *y, size_t count) {
    double sum = 0, squares = 0, steps = 0;
    for (size_t i = 0; i < count; i++) {
        sum += y[i];
        squares += y[i] * y[i];
        if (i) steps += (y[i] - y[i - 1]) * (y[i] - y[i - 1]);
    }
    return 1 - steps / (2 * (squares - sum * sum / (double)count));
}

typedef enum { STEADY, PERSISTENT, DRIFTING } behaviour;

/* It drifts if its level or its spread differs from time to time, or from market to market. */
static behaviour behaviour_of(const sample *s, const level *l) {
    if (l->distinct <= MOST_STATES) return STEADY;
    double *y = s->scratch;
    for (size_t i = 0; i < s->count; i++)
        y[i] = pt_input_squash((s->values[i] - l->center) / l->scale);
    const behaviour steady =
        autocorrelation(y, s->count) > persistent_correlation ? PERSISTENT : STEADY;
    if (l->tied >= 0.5) return steady; /* It has a resting value, so the level is what matters. */
    if (share_between_blocks(s, y) > drifting_share) return DRIFTING;
    for (size_t i = 0; i < s->count; i++) y[i] = fabs(y[i]);
    return share_between_blocks(s, y) > drifting_share ? DRIFTING : steady;
}

static json_t *feature(const char *name, pt_scaling scaling) {
    return json_pack("{ss ss ss}", "type", "input", "name", name, "scaling",
                     pt_scaling_names[scaling]);
}

static bool append_features(json_t *values, const sample *s, const char *name) {
    const level l = measure_level(s);
    const behaviour b = behaviour_of(s, &l);
    json_t *first = feature(name, b == DRIFTING ? PT_SCALING_DISTANCE : PT_SCALING_LEVEL);
    int failed = json_array_append_new(values, first);
    if (!failed && b != DRIFTING)
        failed =
            json_object_update_new(first, json_pack("{sf sf sf}", "center", l.center, "scale",
                                                    l.scale, "reach", reach_factor * l.furthest));
    if (b != STEADY) failed |= json_array_append_new(values, feature(name, PT_SCALING_CHANGE));
    if (s->gaps >= FEWEST_GAPS)
        failed |= json_array_append_new(values, feature(name, PT_SCALING_MISSING));
    return !failed;
}

pt_code pt_input_scaling_choose(json_t *values, const pt_corpus *corpus, size_t index,
                                const char *name, pt_error *err) {
    sample s = {.values = calloc(corpus->samples, sizeof *s.values),
                .scratch = calloc(corpus->samples, sizeof *s.scratch),
                .ends = calloc(corpus->count, sizeof *s.ends)};
    bool ok = s.values && s.scratch && s.ends;
    if (ok) gather(&s, corpus, index);
    ok = ok && append_features(values, &s, name);
    free(s.ends);
    free(s.scratch);
    free(s.values);
    return ok ? PT_OK : pt_fail_memory(err);
}

/* A split divides the price overnight, which a backtest would take for a crash. Earlier prices are
 * brought to the newest scale. */
#include <stdlib.h>

#include "base/times.h"
#include "base/words.h"
#include "core/market/check.h"
#include "core/market/file/reading.h"

typedef enum { ASK = -1, SPLITS, REAL } jump_rule;

static const char *const jump_rules[] = {"splits", "real", NULL};
static const double usual_splits[] = {2, 2.5, 3, 4, 5, 6, 7, 8, 10, 12, 15};
static const double small_split = 1.15;

enum {
    VOLUME_BARS = 20,
    FEWEST_TRADED_BARS = 64, /* No model decides on fewer. */
};

/* Of a jump and its inverse, the one above 1. */
static double size_of(double ratio) { return ratio < 1 ? 1 / ratio : ratio; }

/* Real crashes come near a halving too, so the band is narrow. */
static bool is_suspect(double jump) {
    if (jump > 0.6 && jump < 1.9) return false;
    return fabs(jump / 0.5 - 1) <= 0.02 || fabs(jump / 2 - 1) <= 0.02 || size_of(jump) > 2.5;
}

/* Prices that are already adjusted may still list their splits. */
static bool explains(double ratio, double jump) {
    return ratio > 0 && fabs(log(jump * ratio)) < fabs(log(jump)) / 2;
}

/* An adjusted close is rounded, so it gives 4:1 or 3:2 only nearly. */
static double nearest_fraction(double ratio) {
    double size = size_of(ratio);
    for (int old = 1; old <= 10; old++)
        if (fabs(rint(size * old) / (size * old) - 1) < 0.002)
            return ratio < 1 ? old / rint(size * old) : rint(size * old) / old;
    return ratio;
}

/* The adjusted close also steps at each cash dividend, but by less than most splits, and not by
 * just 9:8 or 5% as at a small split or a dividend in shares. */
static double split_of_step(double step) {
    static const double in_shares[] = {21. / 20, 11. / 10, 10. / 9, 9. / 8, 8. / 7, 23. / 20};
    if (size_of(step) > small_split) return nearest_fraction(step);
    for (size_t i = 0; i < sizeof in_shares / sizeof *in_shares; i++)
        if (fabs(size_of(step) - in_shares[i]) < 3e-4)
            return step > 1 ? in_shares[i] : 1 / in_shares[i];
    return 1;
}

/* The adjusted close over the close, on either side of a bar's open. Cells may be empty. */
typedef struct {
    double before, after;
    size_t next; /* The bar after the one that gave `after`. */
} adjustment;

static void move_to(adjustment *a, const pt_bar_file *file, size_t t) {
    if (a->next > t) return;
    a->before = a->after;
    for (a->after = NAN; !(a->after > 0) && a->next < file->count; a->next++) {
        const pt_bar *bar = &file->bars[a->next];
        a->after = bar->inputs[file->input_count + PT_EXTRA_ADJUSTED] / bar->close;
    }
}

/* New shares for each old one by the file's own columns, or 1. A step explains only one jump. */
static double stated_split(const pt_bar_file *file, size_t t, adjustment *a, double jump) {
    double listed = file->bars[t].inputs[file->input_count + PT_EXTRA_SPLIT];
    double step = a->after / a->before;
    double ratio = listed > 0 && explains(listed, jump)           ? listed
                   : listed > 0 && explains(1 / listed, jump)     ? 1 / listed
                   : size_of(step) > 1.04 && explains(step, jump) ? split_of_step(step)
                                                                  : 1;
    if (ratio != 1) a->before = a->after;
    return ratio;
}

static double guessed_split(double jump) {
    double size = size_of(jump), unit = size < 55 ? 5 : pow(10, floor(log10(size))),
           best = fmax(20, rint(size / unit) * unit);
    for (size_t i = 0; i < sizeof usual_splits / sizeof *usual_splits; i++)
        if (size_of(usual_splits[i] / size) < size_of(best / size)) best = usual_splits[i];
    return jump < 1 ? best : 1 / best;
}

/* A volume in shares steps with the split; one in ticks or money, or an adjusted one, does not.
 * The step of a small split is lost in the volume's noise. */
static bool volume_follows(const pt_bar_file *file, size_t t, double ratio) {
    double step = 0, pairs = 0;
    for (size_t i = 0; i < VOLUME_BARS && i < t && t + i < file->count; i++) {
        double after = file->bars[t + i].volume, before = file->bars[t - 1 - i].volume;
        if (after == 0 || before == 0) continue;
        step += log(after / before);
        pairs++;
    }
    return size_of(ratio) > small_split && pairs > 0 && step / pairs / log(ratio) > 0.5;
}

static void rescale(pt_bar *bar, double prices, double volumes) {
    bar->open /= prices;
    bar->high /= prices;
    bar->low /= prices;
    bar->close /= prices;
    bar->volume *= volumes;
}

static pt_code refuse_jump(const pt_bar *bar, pt_error *err) {
    return pt_fail(err, PT_ERR_INVALID,
                   "the bar of %s opens at %.10g after a close of %.10g, and nothing in the file "
                   "explains that; give %s splits if it is a split, or %s real if the market "
                   "moved so, or correct the price",
                   pt_time_format(bar->time).text, bar->open, bar[-1].close, PT_NAMED("jumps"),
                   PT_NAMED("jumps"));
}

typedef struct {
    size_t bar;
    double ratio, volume_ratio;
} split;

/* A vendor may leave the open of a split's bar on the old scale, and with it the high or the low.
 */
static void mend_split_bar(pt_bar *bar, double ratio) {
    double *prices[] = {&bar->open, &bar->high, &bar->low};
    for (size_t i = 0; i < 3; i++)
        if (size_of(*prices[i] / ratio / bar->close) < size_of(*prices[i] / bar->close))
            *prices[i] /= ratio;
    bar->high = fmax(bar->high, fmax(bar->open, bar->close));
    bar->low = fmin(bar->low, fmin(bar->open, bar->close));
}

static bool is_wild(const pt_bar *bar) {
    return bar->high > 1.6 * bar->low && (is_suspect(bar->close / bar->open) ||
                                          is_suspect(bar->high / fmax(bar->open, bar->close)) ||
                                          is_suspect(bar->low / fmin(bar->open, bar->close)));
}

static pt_code find_splits(const pt_file_reading *reading, pt_bar_file *file, jump_rule rule,
                           split **splits, size_t *count, pt_error *err) {
    bool stated = reading->extra_count > file->input_count;
    bool doubts = rule != REAL && file->count >= FEWEST_TRADED_BARS;
    adjustment adjusted = {.after = NAN};
    for (size_t t = 0; t < file->count; t++) {
        pt_bar *bar = &file->bars[t];
        if (stated) move_to(&adjusted, file, t);
        double jump = t > 0 ? bar->open / bar[-1].close : 1;
        double ratio = stated ? stated_split(file, t, &adjusted, jump) : 1;
        if (rule != REAL && is_suspect(jump * ratio)) {
            if (rule == ASK) return refuse_jump(bar, err);
            ratio *= guessed_split(jump * ratio);
        }
        /* The newest close may simply be wrong: no later bar bears it out. */
        if (ratio == 1 && (stated || rule == SPLITS) && t > 0 && t + 1 < file->count) {
            jump = bar->close / bar->open;
            if (stated) ratio = stated_split(file, t, &adjusted, jump);
            if (ratio == 1 && rule == SPLITS && is_suspect(jump)) ratio = guessed_split(jump);
            if (ratio != 1) mend_split_bar(bar, ratio);
        }
        if (doubts && is_wild(bar) && file->wild_bar.open == 0) file->wild_bar = *bar;
        if (ratio == 1) continue;
        if (!*splits && !(*splits = calloc(file->count, sizeof **splits)))
            return pt_fail_memory(err);
        (*splits)[(*count)++] = (split){t, ratio, volume_follows(file, t, ratio) ? ratio : 1};
    }
    return PT_OK;
}

pt_code pt_reading_adjust_splits(pt_file_reading *reading, pt_bar_file *file, pt_error *err) {
    const char *name = reading->options->jumps;
    jump_rule rule = name ? (jump_rule)pt_words_find(name, jump_rules) : ASK;
    if (name && rule == ASK)
        return pt_fail(err, PT_ERR_USAGE, PT_NAMED("jumps") " takes splits or real");
    split *splits = NULL;
    size_t count = 0;
    pt_code rc = find_splits(reading, file, rule, &splits, &count, err);
    if (!rc && count && !(file->splits = calloc(count, sizeof *file->splits))) {
        free(splits);
        return pt_fail_memory(err);
    }
    double prices = 1, volumes = 1;
    for (size_t i = count; !rc && i-- > 0;) {
        prices *= splits[i].ratio;
        volumes *= splits[i].volume_ratio;
        file->splits[i] = (pt_undone_split){splits[i].bar, prices};
        for (size_t t = i > 0 ? splits[i - 1].bar : 0; !rc && t < splits[i].bar; t++) {
            rescale(&file->bars[t], prices, volumes);
            if (pt_check_bar(&file->bars[t], err)) rc = pt_error_prefix(err, "adjusted for splits");
        }
        if (i < PT_SPLITS_LISTED)
            reading->splits[i] = (pt_share_split){file->bars[splits[i].bar].time, splits[i].ratio};
    }
    reading->split_count = file->split_count = count;
    free(splits);
    return rc;
}

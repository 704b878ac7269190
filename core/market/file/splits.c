/* A split divides the price overnight, which a backtest would take for a crash. Earlier prices are
 * brought to the newest scale. */
#include <stdlib.h>

#include "base/times.h"
#include "base/words.h"
#include "core/market/check.h"
#include "core/market/file/reading.h"
#include "core/market/tick.h"

typedef enum { ASK = -1, SPLITS, REAL } jump_rule;

static const char *const jump_rules[] = {"splits", "real", NULL};
static const double usual_splits[] = {2, 2.5, 3, 4, 5, 6, 7, 8, 10, 12, 15};
static const double small_split = 1.15;

enum { VOLUME_BARS = 20 };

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
 * just 5% or 10% as at a dividend in shares. */
static double split_of_step(double step) {
    double in_shares = rint(20 * step) / 20;
    if (size_of(step) > small_split) return nearest_fraction(step);
    return in_shares > 1 && fabs(step - in_shares) < 3e-4 ? in_shares : 1;
}

/* New shares for each old one by the file's own columns, or 1. */
static double stated_split(const pt_bar *bar, size_t inputs, double jump) {
    const double *extras = bar->inputs + inputs, *before = bar[-1].inputs + inputs;
    double listed = extras[PT_EXTRA_SPLIT];
    if (listed > 0 && explains(listed, jump)) return listed;
    if (listed > 0 && explains(1 / listed, jump)) return 1 / listed;
    double step =
        extras[PT_EXTRA_ADJUSTED] / bar->close / (before[PT_EXTRA_ADJUSTED] / bar[-1].close);
    return explains(step, jump) ? split_of_step(step) : 1;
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

static pt_code find_splits(const pt_file_reading *reading, const pt_bar_file *file, jump_rule rule,
                           split **splits, size_t *count, pt_error *err) {
    bool stated = reading->extra_count > file->input_count;
    for (size_t t = 1; t < file->count; t++) {
        const pt_bar *bar = &file->bars[t];
        double jump = bar->open / bar[-1].close;
        double ratio = stated ? stated_split(bar, file->input_count, jump) : 1;
        if (rule != REAL && is_suspect(jump * ratio)) {
            if (rule == ASK) return refuse_jump(bar, err);
            ratio *= guessed_split(jump * ratio);
        }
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
    double prices = 1, volumes = 1;
    for (size_t i = count; !rc && i-- > 0;) {
        prices *= splits[i].ratio;
        volumes *= splits[i].volume_ratio;
        for (size_t t = i > 0 ? splits[i - 1].bar : 0; !rc && t < splits[i].bar; t++) {
            rescale(&file->bars[t], prices, volumes);
            if (pt_check_bar(&file->bars[t], err)) rc = pt_error_prefix(err, "adjusted for splits");
        }
        if (i < PT_SPLITS_LISTED)
            reading->splits[i] = (pt_split){file->bars[splits[i].bar].time, splits[i].ratio};
    }
    reading->split_count = count;
    if (count) { /* Nobody quoted the digits that the rescaled prices have. */
        const size_t since = splits[count - 1].bar;
        file->point = pt_tick_point(file->bars + since, file->count - since);
    }
    free(splits);
    return rc;
}

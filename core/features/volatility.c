#include "core/features/volatility.h"

#include <math.h>

#include "base/clamp.h"

/* What each mean keeps of itself at a bar: half-lives of 8, 64, 32 and 40 bars. */
static const float FAST = 0.917f, SLOW = 0.98923f, RAW = 0.97857f, VOLUME = 0.98282f;
/* A hundredth of a basis point is added to each range, so that a flat market has a unit. */
static const float LEAST_RANGE = 1e-6f;
/* A ring of ranges, each counted up to this, sums to less than 2^32 in fixed point. */
static const float MOST_TOTALLED = 0.3f, TOTAL_ONE = 0x1p22f;
/* The most that one bar counts, in mean ranges: with its season, and with that divided out. */
static const float MOST_RANGES = 24, MOST_SURPRISE = 8;
static const float LEAST_SEASON = 0.1f;
/* The bars that stand for "the last few days". With the season's reach, and time for the averages
 * of seasons to fade, the most of them make up PT_VOLATILITY_BARS. */
enum { FEWEST_RECENT = 64, MOST_RECENT = 576 };

static float least(float a, float b) { return a < b ? a : b; }
static float most(float a, float b) { return a > b ? a : b; }

static float fade_in(pt_fading_mean *mean, float keep, float value, float weight) {
    mean->sum = keep * mean->sum + weight * value;
    mean->weight = keep * mean->weight + weight;
    return mean->sum / mean->weight;
}

/* Close to the log of to / from, but within 2 however wrong a price is. */
static float move(double from, double to) { return (float)((to - from) / (to + from) * 2); }

static pt_moves moves_of(const pt_bar *bar, double before) {
    double top = bar->high > before ? bar->high : before;
    double bottom = bar->low < before ? bar->low : before;
    /* The open and the close may lie a little outside the bar. */
    pt_moves m = {.change = move(before, bar->close),
                  .gap = move(before, bar->open),
                  .up = most(0, move(bar->close, top)),
                  .down = most(0, move(bottom, bar->close))};
    m.range = most(m.up + m.down, fabsf(m.gap)) + LEAST_RANGE;
    return m;
}

static void scale(pt_moves *m, float by) {
    m->range *= by, m->change *= by, m->gap *= by, m->up *= by, m->down *= by;
}

/* What outliers are measured against. It lags, so that a stray close cannot excuse the bar that
 * returns from it; and it is not limited itself, so that it follows a real change at once. */
static float reference_range(pt_volatility *v, float range) {
    float late = v->late_ranges[v->clock.count % 2];
    v->late_ranges[v->clock.count % 2] = range;
    if (v->clock.count <= 2) return range;
    float reference = v->raw.weight > 0 ? v->raw.sum / v->raw.weight : range;
    fade_in(&v->raw, RAW, late, 1);
    return reference;
}

static float relative_volume(pt_volatility *v, double volume) {
    v->volume_sum = VOLUME * v->volume_sum + (1 - VOLUME) * volume;
    v->volume_weight = VOLUME * v->volume_weight + (1 - VOLUME);
    if (!(volume > 0 && v->volume_sum > 0)) return 0; /* None was reported. */
    return logf((float)(volume / v->volume_sum * v->volume_weight) + 0.05f);
}

float pt_volatility_mean_range(const pt_volatility *v, const pt_volatility_memory *memory,
                               uint32_t bars) {
    uint32_t count = (uint32_t)pt_clamp(bars, 0, pt_season_known(&v->clock) + 1);
    uint32_t before =
        count < v->clock.count ? memory->range_totals[pt_season_place(&v->clock, count)] : 0;
    return (float)(memory->range_totals[v->clock.place] - before) / (TOTAL_ONE * (float)count);
}

/* The season gets each bar in ranges of the last few days, so that wild weeks do not outweigh calm
 * ones. Whole days keep the time of day out of that measure. */
static void remember(pt_volatility *v, pt_volatility_memory *memory, const pt_moves *m) {
    const pt_season_clock *clock = &v->clock;
    uint32_t before = clock->count > 1 ? memory->range_totals[pt_season_place(clock, 1)] : 0;
    memory->range_totals[clock->place] =
        before + (uint32_t)(least(m->range, MOST_TOTALLED) * TOTAL_ONE + 1);
    uint32_t bars = clock->timeframe ? 3 * PT_DAY / clock->timeframe : 0;
    bars = (uint32_t)pt_clamp(bars, FEWEST_RECENT, MOST_RECENT);
    float per_range = 1 / pt_volatility_mean_range(v, memory, bars);
    pt_season_store(clock, &memory->season,
                    (pt_season_bar){m->range * per_range, m->change * per_range,
                                    (m->down - m->change) * per_range, fabsf(m->gap) / m->range,
                                    m->volume});
}

void pt_volatility_push(pt_volatility *v, pt_volatility_memory *memory, const pt_bar *bar) {
    if (!v->clock.count) v->close = bar->open, v->next.range = 1;
    pt_season_clock_push(&v->clock, &memory->season.links, bar->time);
    pt_moves m = moves_of(bar, v->close);
    v->close = bar->close;
    float reference = reference_range(v, m.range);
    scale(&m, least(1, MOST_RANGES * reference / m.range));
    m.volume = relative_volume(v, bar->volume);
    remember(v, memory, &m);

    m.season = most(v->next.range, LEAST_SEASON);
    /* The first bars have no reference, and may be outliers: they count only until others come. */
    m.weight = v->clock.count > 3 ? least(m.season, 1) : 1e-6f;
    scale(&m, least(1 / m.season, MOST_SURPRISE * reference / m.range));
    if (bar->volume > 0) m.volume -= v->next.volume;
    v->last = m;
    v->next = pt_season_of_next(&v->clock, &memory->season);
    v->level_before = v->clock.count > 1 ? v->level : m.range;
    v->level = sqrtf(fade_in(&v->fast, FAST, m.range, m.weight) *
                     fade_in(&v->slow, SLOW, m.range, m.weight));
}

double pt_volatility_unit(const pt_volatility *v, const pt_volatility_memory *memory,
                          const pt_season *season, uint32_t horizon) {
    pt_season later;
    float variance = 0;
    for (uint32_t done = 0; done < horizon; done += PT_SEASON_AHEAD) {
        if (done) pt_season_around(&v->clock, &memory->season, done, &later);
        const float *range = (done ? &later : season)->week.range + PT_SEASON_BEHIND;
        for (uint32_t k = 0; k < PT_SEASON_AHEAD && done + k < horizon; k++)
            variance += range[k] * range[k] + LEAST_SEASON * LEAST_SEASON;
    }
    return v->level * sqrtf(variance);
}

double pt_volatility_step_unit(const pt_volatility *v, const pt_season *season) {
    /* A range is about twice the move from its open to its close, so a gap counts double. */
    const float *range = season->week.range + PT_SEASON_BEHIND;
    const float *gap = season->week.gap + PT_SEASON_NEXT;
    float within = range[0] * (1 - gap[0] * gap[0]), across = 2 * range[1] * gap[1];
    return v->level * sqrtf(within * within + across * across + LEAST_SEASON * LEAST_SEASON);
}

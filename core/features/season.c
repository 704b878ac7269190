#include "core/features/season.h"

#include <math.h>
#include <stdbool.h>

#include "base/clamp.h"

/* The stored whole numbers that stand for 1. */
enum { RANGE_ONE = 1024, CHANGE_ONE = 32, VOLUME_ONE = 32, GAP_ONE = 255 };
/* How many days and weeks a mean runs over at most. */
enum { QUICK_DAYS = 24, QUICK_WEEKS = 12, DAYS = 96, WEEKS = 56 };
/* The quick estimate goes into long averages, which must forget in time too. */
enum { QUICK_BARS = 2048 };
enum { QUARTER_WEEKS = 13, YEAR_WEEKS = 52 };
/* How many bars' worth of trust is put in there being no season. */
static const float TRUST_IN_NONE = 0.7f;

static int32_t quantise(float x, int32_t one, int32_t least, int32_t most) {
    float steps = x * (float)one + (x < 0 ? -0.5f : 0.5f);
    return steps < (float)least ? least : steps > (float)most ? most : (int32_t)steps;
}

void pt_season_store(const pt_season_clock *clock, pt_season_memory *m, pt_season_bar bar) {
    for (size_t i = clock->place; i < PT_SEASON_RING + PT_SEASON_SPAN; i += PT_SEASON_RING) {
        m->range[i] = (uint16_t)quantise(bar.range, RANGE_ONE, 0, 24 * RANGE_ONE);
        m->change[i] = (int8_t)quantise(bar.change, CHANGE_ONE, -INT8_MAX, INT8_MAX);
        m->volume[i] = (int8_t)quantise(bar.volume, VOLUME_ONE, -INT8_MAX, INT8_MAX);
        m->gap[i] = (uint8_t)quantise(bar.gap, GAP_ONE, 0, GAP_ONE);
    }
}

/* A walk back through the bars of one time of the day or of the week. */
typedef struct {
    const uint16_t *back;
    uint32_t left, place, ago, oldest;
    float per_link, per_bar, weight;
} chain;

/* Its weights reach zero after so many links, or so many bars. */
static inline chain chain_of(const pt_season_clock *clock, const uint16_t *back, uint32_t links,
                             uint32_t bars) {
    return (chain){.back = back,
                   .left = links,
                   .place = clock->place,
                   .oldest = (uint32_t)pt_clamp(pt_season_known(clock), 0, bars),
                   .per_link = 1 / (float)links,
                   .per_bar = 1 / (float)bars};
}

/* Steps to the next older bar, and sets its weight; false at the end. */
static inline bool chain_step(chain *c) {
    uint32_t back = c->back[c->place];
    c->ago += back;
    if (!back || !c->left || c->ago > c->oldest) return false;
    c->place = c->place >= back ? c->place - back : c->place + PT_SEASON_RING - back;
    float age = (float)c->ago * c->per_bar;
    c->weight = (float)c->left-- * c->per_link * (1 - age * age);
    return true;
}

/* How many bars' worth of trust the day's season has against the week's. Weekdays differ little
 * in daily bars, but the hours of a week can differ much, as at its opening. */
static float trust_in_day(const pt_season_clock *clock) {
    return clock->timeframe < PT_DAY / 2 ? 4 : 30;
}

static inline pt_season_next quick_mean(chain c, const pt_season_memory *m, pt_season_next prior,
                                        float trust) {
    float range = 0, volume = 0, weight = trust;
    while (chain_step(&c)) {
        range += c.weight * (float)m->range[c.place + 1];
        volume += c.weight * (float)m->volume[c.place + 1];
        weight += c.weight;
    }
    return (pt_season_next){(range / RANGE_ONE + trust * prior.range) / weight, prior.range,
                            (volume / VOLUME_ONE + trust * prior.volume) / weight};
}

pt_season_next pt_season_of_next(const pt_season_clock *clock, const pt_season_memory *m) {
    pt_season_next day = quick_mean(chain_of(clock, m->links.day_back, QUICK_DAYS, QUICK_BARS), m,
                                    (pt_season_next){.range = 1}, TRUST_IN_NONE);
    return quick_mean(chain_of(clock, m->links.week_back, QUICK_WEEKS, QUICK_BARS), m, day,
                      trust_in_day(clock));
}

/* Adds the stored numbers of the span that begins at `first`. */
static inline void add_span(pt_season_profile *restrict sums, const pt_season_memory *restrict m,
                            size_t first, float weight) {
    for (size_t k = 0; k < PT_SEASON_SPAN; k++) sums->range[k] += weight * m->range[first + k];
    size_t next = first + PT_SEASON_BEHIND - PT_SEASON_NEXT;
    for (size_t k = 0; k < PT_SEASON_NEAR; k++) {
        float change = weight * m->change[next + k];
        sums->change[k] += change;
        sums->size[k] += fabsf(change);
        sums->gap[k] += weight * m->gap[next + k];
        sums->volume[k] += weight * m->volume[next + k];
    }
    sums->weight += weight;
}

/* Turns sums into means, as if `trust` further bars had been like the prior. */
static void shrink(pt_season_profile *restrict p, const pt_season_profile *restrict prior,
                   float trust) {
    float own = 1 / (p->weight + trust), other = trust * own;
    for (size_t k = 0; k < PT_SEASON_SPAN; k++)
        p->range[k] = p->range[k] * (own / RANGE_ONE) + other * prior->range[k];
    for (size_t k = 0; k < PT_SEASON_NEAR; k++) {
        p->change[k] = p->change[k] * (own / CHANGE_ONE) + other * prior->change[k];
        p->size[k] = p->size[k] * (own / CHANGE_ONE) + other * prior->size[k];
        p->gap[k] = p->gap[k] * (own / GAP_ONE) + other * prior->gap[k];
        p->volume[k] = p->volume[k] * (own / VOLUME_ONE) + other * prior->volume[k];
    }
}

/* Sets where the span around the chain's bar begins; false unless all of it has been seen. */
static bool find_span(const pt_season_clock *clock, const chain *c, uint32_t later, size_t *first) {
    if (c->ago < later + PT_SEASON_AHEAD || c->ago + PT_SEASON_BEHIND > clock->count) return false;
    *first = pt_season_place(clock, c->ago - later + PT_SEASON_BEHIND - 1);
    return true;
}

static void sum_days(const pt_season_clock *clock, const pt_season_memory *m, uint32_t later,
                     pt_season *s) {
    size_t first;
    for (chain c = chain_of(clock, m->links.day_back, DAYS, PT_SEASON_REACH); chain_step(&c);)
        if (find_span(clock, &c, later, &first)) add_span(&s->day, m, first, c.weight);
}

static void sum_weeks(const pt_season_clock *clock, const pt_season_memory *m, uint32_t later,
                      pt_season *s) {
    size_t first;
    for (chain c = chain_of(clock, m->links.week_back, WEEKS, PT_SEASON_REACH); chain_step(&c);) {
        if (!find_span(clock, &c, later, &first)) continue;
        add_span(&s->week, m, first, c.weight);
        uint32_t weeks = (pt_season_age(clock, &m->links, c.ago) + PT_DAY) / PT_SEASON_WEEK;
        if (weeks % QUARTER_WEEKS) continue;
        /* These few count in full, until the last quarter of the ring. */
        float weight = fminf(1, 4 - 4 * (float)c.ago / PT_SEASON_REACH);
        add_span(&s->quarter, m, first, weight);
        if (weeks == YEAR_WEEKS) add_span(&s->year, m, first, weight);
    }
}

void pt_season_around(const pt_season_clock *clock, const pt_season_memory *m, uint32_t later,
                      pt_season *s) {
    *s = (pt_season){0};
    sum_days(clock, m, later, s);
    sum_weeks(clock, m, later, s);
    pt_season_profile none = {0};
    for (size_t k = 0; k < PT_SEASON_SPAN; k++) none.range[k] = 1;
    for (size_t k = 0; k < PT_SEASON_NEAR; k++) none.size[k] = 0.5f;
    shrink(&s->day, &none, TRUST_IN_NONE);
    shrink(&s->week, &s->day, 1.5f * trust_in_day(clock));
    shrink(&s->quarter, &s->week, 1);
    shrink(&s->year, &s->week, 1);
}

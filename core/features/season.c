#include "core/features/season.h"

#include <math.h>
#include <stdbool.h>
#include <string.h>

#include "base/clamp.h"
#include "base/prefetch.h"

/* The stored whole numbers that stand for 1. */
enum { RANGE_ONE = 16, CHANGE_ONE = 32, VOLUME_ONE = 32, GAP_ONE = 255 };
/* How many days and weeks a mean runs over at most. */
enum { QUICK_DAYS = 16, QUICK_WEEKS = 8, DAYS = 96, WEEKS = 56 };
/* The quick estimate goes into long averages, which must forget in time too. */
enum { QUICK_BARS = 2048 };
enum { QUARTER_WEEKS = 13, YEAR_WEEKS = 52 };
/* Weights fall from this to 1 in equal steps, so that sums of bytes fit in 16 bits. */
enum { FULL_WEIGHT = 4 };
_Static_assert(DAYS *(FULL_WEIGHT + 1) / 2 <= 256 && WEEKS <= DAYS, "the sums would overflow");
/* How many bars' worth of trust is put in there being no season. */
static const float TRUST_IN_NONE = 0.7f;

static long quantise(float x, float one, long least, long most) {
    long steps = lrintf(x * one);
    steps = steps < least ? least : steps;
    return steps > most ? most : steps;
}

void pt_season_store(const pt_season_clock *clock, pt_season_memory *m, pt_season_bar bar) {
    for (size_t i = clock->place; i < PT_SEASON_RING + PT_SEASON_SPAN; i += PT_SEASON_RING) {
        m->range[i] = (uint8_t)quantise(bar.range, RANGE_ONE, 0, UINT8_MAX);
        m->drop[i] = (uint8_t)quantise(bar.drop, RANGE_ONE, 0, UINT8_MAX);
        m->change[i] = (int8_t)quantise(bar.change, CHANGE_ONE, -INT8_MAX, INT8_MAX);
        m->volume[i] = (int8_t)quantise(bar.volume, VOLUME_ONE, -INT8_MAX, INT8_MAX);
        m->gap[i] = (uint8_t)quantise(bar.gap, GAP_ONE, 0, UINT8_MAX);
    }
}

void pt_season_prefetch(const pt_season_memory *m) {
    const size_t from = offsetof(pt_season_memory, links.day_back);
    pt_prefetch((const char *)m + from, sizeof *m - from);
}

/* A walk back through the bars of one time of the day or of the week. */
typedef struct {
    const uint16_t *back;
    uint32_t links, left, place, ago, oldest;
    uint16_t weight;
} chain;

/* It ends after so many links, or so many bars. */
static inline chain chain_of(const pt_season_clock *clock, const uint16_t *back, uint32_t links,
                             uint32_t bars) {
    return (chain){back, links, links, clock->place,
                   .oldest = (uint32_t)pt_clamp(pt_season_known(clock), 0, bars)};
}

/* Steps to the next older bar, and sets its weight; false at the end. */
static inline bool chain_step(chain *c) {
    uint32_t back = c->back[c->place];
    c->ago += back;
    if (!back || !c->left || c->ago > c->oldest) return false;
    c->place = c->place >= back ? c->place - back : c->place + PT_SEASON_RING - back;
    c->weight = (uint16_t)(1 + --c->left * FULL_WEIGHT / c->links);
    return true;
}

/* How many bars' worth of trust the day's season has against the week's. Weekdays differ little
 * in daily bars, but the hours of a week can differ much, as at its opening. */
static float trust_in_day(const pt_season_clock *clock) {
    return clock->timeframe < PT_DAY / 2 ? 4 : 30;
}

static inline pt_season_next quick_mean(chain c, const pt_season_memory *m, pt_season_next prior,
                                        float trust) {
    int range = 0, volume = 0, weight = 0;
    while (chain_step(&c)) {
        range += c.weight * m->range[c.place + 1];
        volume += c.weight * m->volume[c.place + 1];
        weight += c.weight;
    }
    float own = 1 / ((float)weight + trust * FULL_WEIGHT), other = trust * FULL_WEIGHT * own;
    return (pt_season_next){(float)range * own / RANGE_ONE + other * prior.range, prior.range,
                            (float)volume * own / VOLUME_ONE + other * prior.volume};
}

pt_season_next pt_season_of_next(const pt_season_clock *clock, const pt_season_memory *m) {
    pt_season_next day = quick_mean(chain_of(clock, m->links.day_back, QUICK_DAYS, QUICK_BARS), m,
                                    (pt_season_next){.range = 1}, TRUST_IN_NONE);
    return quick_mean(chain_of(clock, m->links.week_back, QUICK_WEEKS, QUICK_BARS), m, day,
                      trust_in_day(clock));
}

typedef uint16_t lanes __attribute__((vector_size(2 * PT_SEASON_NEAR)));
typedef int16_t signed_lanes __attribute__((vector_size(2 * PT_SEASON_NEAR)));

/* So many stored numbers, each twice in its lane, so that a shift extends either kind. */
static inline lanes load(const void *from) {
    typedef uint8_t bytes __attribute__((vector_size(sizeof(lanes))));
    typedef uint64_t halves __attribute__((vector_size(sizeof(lanes))));
    uint64_t eight;
    memcpy(&eight, from, sizeof eight);
    bytes x = (bytes)(halves){eight};
    return (lanes)__builtin_shufflevector(x, x, 0, 0, 1, 1, 2, 2, 3, 3, 4, 4, 5, 5, 6, 6, 7, 7);
}

/* A profile's weighted sums of the stored numbers. */
typedef struct {
    lanes range[PT_SEASON_SPAN / PT_SEASON_NEAR], drop, gap;
    signed_lanes change, size, volume;
    uint32_t weight;
} sums;

/* Adds the span around the chain's bar, if all of it has been seen. */
static inline __attribute__((always_inline)) void add_span(sums *s, const pt_season_clock *clock,
                                                           const pt_season_memory *m,
                                                           const chain *c, uint32_t later,
                                                           uint16_t weight) {
    if (c->ago < later + PT_SEASON_AHEAD || c->ago + PT_SEASON_BEHIND > clock->count) return;
    size_t first = pt_season_place(clock, c->ago - later + PT_SEASON_BEHIND - 1);
#pragma GCC unroll 4
    for (size_t k = 0; k < PT_SEASON_SPAN / PT_SEASON_NEAR; k++)
        s->range[k] += (load(m->range + first + k * PT_SEASON_NEAR) >> 8) * weight;
    size_t near = first + PT_SEASON_BEHIND - PT_SEASON_NEXT;
    signed_lanes change = ((signed_lanes)load(m->change + near) >> 8) * (int16_t)weight;
    signed_lanes negative = change < 0;
    s->change += change;
    s->size += (change ^ negative) - negative;
    s->drop += (load(m->drop + near) >> 8) * weight;
    s->gap += (load(m->gap + near) >> 8) * weight;
    s->volume += ((signed_lanes)load(m->volume + near) >> 8) * (int16_t)weight;
    s->weight += weight;
}

/* The mean of the sums, plus a share of the prior's. */
#define BLEND(into, sums, one, prior)                                                              \
    do {                                                                                           \
        for (size_t k = 0; k < PT_SEASON_NEAR; k++)                                                \
            (into)[k] = (float)(sums)[k] * (own / (one)) + other * (prior)[k];                     \
    } while (0)

/* Turns sums into means, as if `trust` further bars had been like the prior. */
static void shrink(pt_season_profile *restrict p, const sums *restrict s,
                   const pt_season_profile *restrict prior, float trust) {
    p->weight = (float)s->weight / FULL_WEIGHT;
    float other = trust / (p->weight + trust), own = other / (trust * FULL_WEIGHT);
    for (size_t i = 0, first = 0; first < PT_SEASON_SPAN; i++, first += PT_SEASON_NEAR)
        BLEND(p->range + first, s->range[i], RANGE_ONE, prior->range + first);
    BLEND(p->change, s->change, CHANGE_ONE, prior->change);
    BLEND(p->size, s->size, CHANGE_ONE, prior->size);
    BLEND(p->drop, s->drop, RANGE_ONE, prior->drop);
    BLEND(p->gap, s->gap, GAP_ONE, prior->gap);
    BLEND(p->volume, s->volume, VOLUME_ONE, prior->volume);
}

void pt_season_around(const pt_season_clock *clock, const pt_season_memory *m, uint32_t later,
                      pt_season *season) {
    sums day = {0}, week = {0}, quarter = {0}, year = {0};
    for (chain c = chain_of(clock, m->links.day_back, DAYS, PT_SEASON_REACH); chain_step(&c);)
        add_span(&day, clock, m, &c, later, c.weight);
    for (chain c = chain_of(clock, m->links.week_back, WEEKS, PT_SEASON_REACH); chain_step(&c);) {
        add_span(&week, clock, m, &c, later, c.weight);
        uint32_t weeks = (pt_season_age(clock, &m->links, c.ago) + PT_DAY) / PT_SEASON_WEEK;
        if (weeks % QUARTER_WEEKS == 0) add_span(&quarter, clock, m, &c, later, FULL_WEIGHT);
        if (weeks == YEAR_WEEKS) add_span(&year, clock, m, &c, later, FULL_WEIGHT);
    }
    pt_season_profile none = {0};
    for (size_t k = 0; k < PT_SEASON_SPAN; k++) none.range[k] = 1;
    for (size_t k = 0; k < PT_SEASON_NEAR; k++) none.size[k] = none.drop[k] = 0.5f;
    shrink(&season->day, &day, &none, TRUST_IN_NONE);
    shrink(&season->week, &week, &season->day, 1.5f * trust_in_day(clock));
    shrink(&season->quarter, &quarter, &season->week, 1);
    shrink(&season->year, &year, &season->week, 1);
}

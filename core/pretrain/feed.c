#include "core/pretrain/feed.h"

#include "base/times.h"
#include "core/pretrain/draw.h"
#include "core/pretrain/price_walk.h"

typedef struct {
    pt_laws laws;
    uint64_t random;
    double size; /* A usual bar's standard deviation, as a log return. */
    double dip;  /* How far the last close's bid was below its usual place. */
    int halted;  /* Bars for which the feed stands still. */
} feed;

/* Bars are bids. The spread widens around the day's end, so they dip and then come back. */
static void widen_spread(feed *f, const pt_moment *m, pt_path_bar *bar) {
    const pt_laws *laws = &f->laws;
    double dip =
        laws->rollover * sqrt(bar->level / (24 * laws->days)) * pt_draw_factor(&f->random, 0.4);
    int end = m->second + laws->timeframe;
    bar->open -= m->second ? f->dip : 2 * f->dip;
    f->dip = end <= PT_HOUR || end >= laws->hours * PT_HOUR ? dip : 0;
    bar->close -= f->dip;
    if (m->second < PT_HOUR)
        bar->low -= dip * laws->rollover_wick * (m->second ? 0.3 : 1) *
                    pt_draw_between(&f->random, 0.3, 1.7);
    if (end <= PT_HOUR) bar->high -= f->dip;
    if (m->second == 0) bar->volume += laws->rollover_volume;
    bar->high = fmax(bar->high, fmax(bar->open, bar->close));
    bar->low = fmin(bar->low, fmin(bar->open, bar->close));
}

static void add_stray_print(feed *f, pt_path_bar *bar) {
    double distance = fmin(0.7 / f->size, bar->level * exp(pt_draw_between(&f->random, 1, 4.5)));
    if (pt_draw_chance(&f->random, 0.5))
        bar->high += distance;
    else
        bar->low -= distance;
}

static double price_of(const feed *f, double log_price) {
    double tick = f->laws.tick;
    return 100 * exp(f->size * (tick > 0 ? round(log_price / tick) * tick : log_price));
}

/* Some feeds count the minutes of a bar that had a trade. */
static double volume_of(const feed *f, double log_volume) {
    if (f->laws.no_volume > 0) return 0;
    if (f->laws.volume_cap == 0) return 1000 * exp(log_volume);
    return ceil(60 * fmin(1, exp(log_volume / 2) / f->laws.volume_cap));
}

static pt_bar show(feed *f, const pt_moment *m, pt_path_bar bar) {
    if (f->laws.rollover > 0) widen_spread(f, m, &bar);
    if (pt_draw_chance(&f->random, f->laws.strays)) add_stray_print(f, &bar);
    if (f->laws.closes_only > 0) bar.open = bar.high = bar.low = bar.close;
    return (pt_bar){.time = m->time,
                    .open = price_of(f, bar.open),
                    .high = price_of(f, bar.high),
                    .low = price_of(f, bar.low),
                    .close = price_of(f, bar.close),
                    .volume = volume_of(f, bar.volume)};
}

/* Most are a few bars, so that a stall is no reason to expect more of it. The market goes on. */
static int halt_length(feed *f) {
    return (int)fmin(100, 2 * exp(pt_draw_exponential(&f->random) / 1.6) - 1);
}

void pt_feed_simulate(uint64_t seed, pt_bar *bars, size_t count) {
    feed f = {.random = pt_random_next(&seed)};
    f.laws = pt_laws_draw(&f.random);
    f.size = f.laws.volatility / 100 * sqrt(f.laws.days);
    pt_timetable timetable;
    pt_price_walk walk;
    pt_timetable_init(&timetable, &f.laws, &f.random);
    pt_price_walk_init(&walk, &f.laws, &f.random);
    double close = 100;
    for (pt_bar *bar = bars; bar < bars + count;) {
        pt_moment m = pt_timetable_next(&timetable);
        const pt_bar still = {m.time, close, close, close, close, .volume = 0};
        *bar = m.closed ? still : show(&f, &m, pt_price_walk_next(&walk, &m));
        if (pt_draw_chance(&f.random, f.laws.halts)) f.halted = halt_length(&f);
        if (f.halted) {
            const double volume = f.laws.halted_volume * bar->volume;
            f.halted--;
            *bar = still;
            bar->volume = volume;
        }
        close = bar->close;
        bar += !pt_draw_chance(&f.random, f.laws.missing);
    }
}

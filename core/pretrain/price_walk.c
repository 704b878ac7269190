#include "core/pretrain/price_walk.h"

#include "core/pretrain/draw.h"

enum { PARTS = 4, YEAR_DAYS = 252, QUICK_FACTORS = 3 };

/* The mean range of a random walk whose end has a standard deviation of 1. */
static const double USUAL_RANGE = 1.6;

static double limit(double x, double most) { return fmax(-most, fmin(most, x)); }

/* Half-lives that grow by a ratio, with like deviations, give volatility its long memory. */
void pt_price_walk_init(pt_price_walk *w, const pt_laws *laws, uint64_t *random) {
    *w = (pt_price_walk){laws, random, .drift = laws->sharpe * sqrt(laws->days / YEAR_DAYS)};
    w->swing_keep = pt_draw_between(random, 0.6, 0.95);
    w->chop_keep = pt_draw_between(random, 0.45, 0.88);
    double half_life = pt_draw_between(random, 0.7, 1.8);
    for (int i = 0; i < PT_WALK_FACTORS; i++, half_life *= pt_draw_between(random, 3.5, 6)) {
        double days = half_life * laws->days;
        double deviation = days < 0.1  ? 0.7 * laws->fast
                           : days < 2  ? laws->fast
                           : days < 12 ? (laws->intraday ? 0.27 : 0.22) * (laws->fast + laws->slow)
                           : days < 1500 ? laws->slow
                                         : 0;
        double leverage = laws->leverage * (days < 2 ? 0.4 : days < 150 ? 1 : 0.8);
        w->factors[i].keep = pow(0.5, 1 / half_life);
        w->factors[i].deviation =
            deviation * (i ? 1 : laws->first) * pt_draw_between(random, 0.7, 1.3);
        w->factors[i].leverage = leverage;
        w->factors[i].feedback = fmin(laws->feedback, sqrt(0.95 - leverage * leverage));
        w->factors[i].value = w->factors[i].deviation * pt_random_normal(random);
    }
}

/* Each part's extremes are those of a Brownian bridge between its ends. */
static void trace(pt_price_walk *w, pt_path_bar *bar, double volatility, double mean,
                  double wicks) {
    const pt_laws *laws = w->laws;
    double jump_size = laws->jump_size * volatility, moved = 0;
    mean += laws->jumps * jump_size * laws->skew; /* What the jumps take away. */
    for (int part = 0; part < PARTS; part++) {
        double from = w->price;
        double deviation = volatility / sqrt(PARTS) *
                           exp(-laws->skew * limit(moved / volatility, 2)) *
                           pt_draw_factor(w->random, laws->bursts);
        double step = deviation * pt_random_normal(w->random);
        moved += step;
        if (pt_draw_chance(w->random, laws->jumps / PARTS)) {
            double jump = jump_size * (pt_draw_heavy(w->random, 0.5) - laws->skew);
            step += jump;
            w->aftershock += laws->aftershocks * log1p(fabs(jump) / volatility);
            deviation += fabs(jump) / 4;
        }
        step += mean / PARTS;
        w->price += step;
        double spread = 2 * wicks * wicks * deviation * deviation;
        double above = sqrt(step * step + spread * pt_draw_exponential(w->random));
        double below =
            sqrt(step * step + spread * (1 + laws->skew) * pt_draw_exponential(w->random));
        bar->high = fmax(bar->high, (from + w->price + above) / 2);
        bar->low = fmin(bar->low, (from + w->price - below) / 2);
    }
}

/* A crash or a squeeze, after which the market stays wild. */
static void strike(pt_price_walk *w, pt_path_bar *bar) {
    double size = pt_draw_between(w->random, 0.3, 1);
    for (int i = 0; i <= QUICK_FACTORS; i++)
        w->factors[i].value += 2 * size * w->factors[i].deviation;
    bool falls = pt_draw_chance(w->random, 0.5 - 0.6 * w->laws->leverage);
    w->price += (falls ? -5 : 5) * size * bar->level;
    bar->high = fmax(bar->high, w->price);
    bar->low = fmin(bar->low, w->price);
}

/* `change` and `surprise` have a variance of about 1. */
static void push_factors(pt_price_walk *w, double change, double chased, double surprise) {
    w->leaning = pt_draw_wander(w->random, w->leaning, 0.999, 0.15);
    for (int i = 0; i < PT_WALK_FACTORS; i++) {
        double keep = w->factors[i].keep, deviation = w->factors[i].deviation;
        double leverage = w->factors[i].leverage, feedback = w->factors[i].feedback;
        double own =
            sqrt(1 - leverage * leverage - feedback * feedback) * pt_random_normal(w->random);
        double push = (leverage + w->leaning) * change + chased + feedback * surprise + own;
        w->factors[i].value = limit(
            keep * w->factors[i].value + deviation * sqrt(1 - keep * keep) * push, 3.5 * deviation);
    }
}

/* Volume follows volatility and the range, but also has a life of its own. */
static double volume_of(pt_price_walk *w, const pt_moment *m, double shock, double surprise) {
    const pt_laws *laws = w->laws;
    double volume = m->volume + laws->volume_level * shock + laws->volume_range * surprise +
                    0.4 * m->earnings + w->chop + laws->volume_noise * pt_random_normal(w->random);
    for (int i = 0; i < PT_WALK_FACTORS; i++) {
        w->factors[i].volume = pt_draw_wander(w->random, w->factors[i].volume, w->factors[i].keep,
                                              laws->volume_wander);
        volume += w->factors[i].volume + laws->volume_level * w->factors[i].value *
                                             (i < QUICK_FACTORS ? 1 : laws->volume_slow);
    }
    return volume;
}

static void open_bar(pt_price_walk *w, const pt_moment *m, pt_path_bar *bar) {
    const pt_laws *laws = w->laws;
    if (m->gap > 0) w->price += m->gap * bar->level * pt_draw_heavy(w->random, laws->gap_tails);
    if (m->earnings) {
        w->price += laws->earnings * sqrt(bar->level / laws->days) * pt_draw_heavy(w->random, 0.3);
        w->aftermath = 0.27 * laws->earnings / fmax(1, laws->days / 2);
    }
    bar->open = bar->high = bar->low = w->price;
}

pt_path_bar pt_price_walk_next(pt_price_walk *w, const pt_moment *m) {
    const pt_laws *laws = w->laws;
    w->upheaval *= w->upheaval_keep;
    if (pt_draw_chance(w->random, laws->breaks)) {
        w->upheaval = pt_draw_between(w->random, log(3), log(30));
        w->upheaval_keep = pow(0.5, exp(-pt_draw_between(w->random, log(10), log(1000))));
    }
    double before = w->price, sum = w->upheaval;
    for (int i = 0; i < PT_WALK_FACTORS; i++) sum += w->factors[i].value;
    pt_path_bar bar = {.level = exp(sum)};
    open_bar(w, m, &bar);

    double shock = m->news + m->today + w->aftermath + w->aftershock +
                   laws->noise * pt_random_normal(w->random);
    w->aftershock = 0.6 * w->aftershock + laws->aftershocks * m->news;
    w->aftermath *= pow(0.25, laws->days);
    w->chop = pt_draw_wander(w->random, w->chop, w->chop_keep, laws->chop);
    w->slow_chop = pt_draw_wander(w->random, w->slow_chop, 0.995, laws->chop / 3);
    double drift = w->drift + m->pull * bar.level;
    double carried = laws->echo * w->change - laws->fade * w->overshoot -
                     laws->reversion * (1 - w->swing_keep) * w->swing;
    double purpose =
        (pt_draw_chance(w->random, laws->churn) ? 0.5 : 1) / sqrt(1 - 0.75 * laws->churn);
    trace(w, &bar, bar.level * m->season * exp(shock) * purpose, drift + carried,
          laws->wicks * m->wicks * exp(w->chop + w->slow_chop) / purpose);
    if (pt_draw_chance(w->random, laws->crises * sqrt(laws->days))) strike(w, &bar);
    bar.close = w->price;

    double expected = bar.level * hypot(m->season, m->gap), change = bar.close - before - drift;
    double ranges = (fmax(bar.high, before) - fmin(bar.low, before)) / (USUAL_RANGE * expected);
    double surprise = 0.4 * log(ranges + 0.1) + 0.6 * fmin(ranges - 1, 4) - w->usual_surprise;
    w->usual_surprise += 0.01 * surprise;
    bar.volume = volume_of(w, m, shock, surprise);
    double standard = limit(change / expected, 4) * fmin(1.5, expected / bar.level);
    w->long_swing = 0.9 * w->long_swing + sqrt(1 - 0.9 * 0.9) * standard;
    double chased = laws->chasing * (fabs(w->long_swing) - 0.8);
    /* Earnings say little about the weeks after them. */
    push_factors(w, standard, chased, fmin(2.2 * surprise, m->earnings ? 1.5 : 8));
    w->change = limit(change, 3 * expected);
    w->swing = w->swing_keep * w->swing + w->change;
    w->overshoot = limit(bar.close + bar.open - bar.high - bar.low, 3 * expected);
    return bar;
}

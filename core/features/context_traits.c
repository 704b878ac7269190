/* What kind of market this is: how its bars follow one another, and when and how much it moves. */
#include "base/clamp.h"
#include "core/features/context.h"

/* Long averages of products. A swing is the last few changes, and a surprise a range's excess. */
enum {
    ECHO,         /* A change times the one before. */
    TREND,        /* A change times the swing before. */
    LEVERAGE,     /* A surprise times the swing before. */
    CLUSTERING,   /* A surprise times the one before. */
    DRIFT,        /* A change. */
    DIRECTION,    /* Its sign, which tells where the median lies. */
    SCATTER,      /* A surprise's size. From here on, they are not shrunk to zero. */
    SIZE,         /* A change's size, */
    SMALL,        /* and whether that is small: together, how peaked changes are. */
    VOLUME_SIZE,  /* An unusual volume's size. */
    VOLUME_RANGE, /* That volume times the surprise. */
    SEASON_POWER, /* The square of the season, which a horizon's unit sums. */
    SHORT_TRAVEL, /* How far the price really gets in a few bars, the season included, */
    LONG_TRAVEL,  /* and in a few dozen. Wicks at the rollover add to the unit, but not to these. */
    PRODUCTS,
};

enum { WIDTH = PRODUCTS + 14, SHRINKING_BARS = 100, OPEN_SHARE_BARS = 2016 };

/* What each keeps of itself at a bar: half-lives of 300, 5, 17 and 34 bars. */
static const float PRODUCT = 0.9977f, SWING = 0.87f, LONG_SWING = 0.96f, EXTREME = 0.98f;

typedef struct {
    float sums[PRODUCTS], weight;
    float change, surprise, swing;
    float travel[2];
    float below_peak, above_trough; /* How far the close is from extremes that fade towards it. */
} traits;

static size_t traits_bytes(const pt_feature *feature) {
    (void)feature;
    return sizeof(traits);
}

static float positive(float x) { return x > PT_CONTEXT_TINY ? x : 0; }

static void update_traits(const pt_feature *feature, void *state, const pt_feature_bar *in) {
    (void)feature;
    traits *t = state;
    const pt_moves *m = &in->volatility->last;
    float per_level = 1 / in->volatility->level_before;
    float change = pt_context_limit(m->change * per_level, 2);
    float surprise = pt_context_limit(m->range * per_level - 1, 2);
    float step = pt_context_limit(m->change * m->season * per_level, 6) + PT_CONTEXT_TINY;
    t->travel[0] = SWING * t->travel[0] + step;
    t->travel[1] = LONG_SWING * t->travel[1] + step;
    const float products[PRODUCTS] = {[ECHO] = change * t->change,
                                      [TREND] = change * t->swing,
                                      [LEVERAGE] = surprise * t->swing,
                                      [CLUSTERING] = surprise * t->surprise,
                                      [DRIFT] = change,
                                      [DIRECTION] = pt_context_limit(20 * change, 1),
                                      [SIZE] = fabsf(change),
                                      [SMALL] = positive(1 - 2.5f * fabsf(change)),
                                      [SCATTER] = fabsf(surprise),
                                      [VOLUME_SIZE] = fabsf(m->volume),
                                      [VOLUME_RANGE] = m->volume * surprise,
                                      [SEASON_POWER] = m->season * m->season,
                                      [SHORT_TRAVEL] = fabsf(t->travel[0]),
                                      [LONG_TRAVEL] = fabsf(t->travel[1])};
    for (size_t k = 0; k < PRODUCTS; k++)
        t->sums[k] = PRODUCT * t->sums[k] + (products[k] + PT_CONTEXT_TINY);
    t->weight = PRODUCT * t->weight + 1;
    t->change = change;
    t->surprise = surprise;
    t->swing = SWING * t->swing + (0.5f * change + PT_CONTEXT_TINY);
    t->below_peak = positive(EXTREME * t->below_peak - m->change * m->season);
    t->above_trough = positive(EXTREME * t->above_trough + m->change * m->season);
}

static float *write_products(const traits *t, float *y) {
    for (size_t k = 0; k < PRODUCTS; k++)
        y[k] = t->sums[k] / (t->weight + (k < SCATTER ? SHRINKING_BARS : 0));
    const float per_season = 1 / sqrtf(y[SEASON_POWER]);
    y[SEASON_POWER] = logf(y[SEASON_POWER]);
    y[SHORT_TRAVEL] *= per_season;
    y[LONG_TRAVEL] *= per_season;
    /* What each would foretell. */
    y[PRODUCTS] = y[ECHO] * t->change;
    y[PRODUCTS + 1] = y[TREND] * t->swing;
    y[PRODUCTS + 2] = y[LEVERAGE] * t->swing;
    return y + PRODUCTS + 3;
}

static void write_traits(const pt_feature *feature, const void *state, const pt_feature_bar *in,
                         float *y) {
    (void)feature;
    const traits *t = state;
    const pt_volatility *v = in->volatility;
    const float *end = y + WIDTH;
    y = write_products(t, y);
    *y++ = sqrtf(t->below_peak / v->level);
    *y++ = sqrtf(t->above_trough / v->level);

    static const uint32_t windows[] = {120, 480, 1200, 3000};
    float range = 0;
    for (size_t k = 0; k < sizeof windows / sizeof *windows; k++) {
        range = pt_volatility_mean_range(v, in->memory, windows[k]);
        *y++ = logf(range / v->level + 0.02f);
    }

    /* A day's range in percent, and the share of the time that it is open, tell a currency from a
     * stock or a coin. */
    float timeframe = (float)pt_clamp(v->clock.timeframe, PT_MINUTE, PT_SEASON_WEEK);
    uint32_t known = pt_season_known(&v->clock);
    uint32_t bars = (uint32_t)pt_clamp(known, 0, OPEN_SHARE_BARS);
    float elapsed = (float)pt_season_age(&v->clock, &in->memory->season.links, bars);
    *y++ = pt_context_limit(logf(100 * range * sqrtf(PT_DAY / timeframe)), 2.5f);
    *y++ = fminf(1, (float)(bars + 1) * timeframe / (elapsed + timeframe));
    *y++ = logf(timeframe / PT_HOUR);
    *y++ = (float)(2 * timeframe > PT_DAY);
    *y++ = 1 / sqrtf((float)known + 16);
    assert(y == end);
}

const pt_feature_kind pt_feature_traits = {"traits",
                                           pt_feature_no_fields,
                                           .width = WIDTH,
                                           .needs_volatility = true,
                                           .state_bytes = traits_bytes,
                                           .update = update_traits,
                                           .write = write_traits};

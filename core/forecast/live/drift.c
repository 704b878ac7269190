#include "core/forecast/live/drift.h"

#include "core/forecast/score.h"

const char *const pt_drift_names[PT_DRIFT_KINDS] = {
    "as they should be", "too wide", "too narrow",
    "too high",          "too low",  "worse than the built-in rule's"};

/* The log of how much likelier each bin is when forecasts of a real market are 1.4 times too wide,
 * as much too narrow, or off by a fifth of their middle half, than when they are right. */
static const float log_ratios[PT_OUTCOME_BINS][PT_DRIFT_LOSS] = {
    {0, -1.22f, 1.28f, 0.83f, -0.6f},  {0, -1.22f, 0.79f, 0.85f, -0.88f},
    {0, -0.97f, 0.48f, 0.77f, -0.92f}, {0, -0.62f, 0.22f, 0.67f, -0.83f},
    {0, -0.14f, -0.08f, 0.44f, -0.7f}, {0, 0.27f, -0.28f, 0.06f, -0.36f},
    {0, 0.27f, -0.28f, -0.36f, 0.06f}, {0, -0.14f, -0.08f, -0.7f, 0.44f},
    {0, -0.62f, 0.22f, -0.83f, 0.67f}, {0, -0.97f, 0.48f, -0.92f, 0.77f},
    {0, -1.22f, 0.79f, -0.88f, 0.85f}, {0, -1.22f, 1.28f, -0.6f, 0.83f}};

/* Independent outcomes would need about 9. Real ones run in spells. The cap keeps a long fault from
 * being remembered long after it has ended. */
static const float alarm_level = 13, most_evidence = 20;

pt_graded pt_grade(uint32_t horizon, const float quantiles[PT_FORECAST_LEVELS],
                   const float rule[PT_FORECAST_LEVELS], double outcome_bp) {
    uint32_t bin = 0;
    for (size_t i = 0; i < PT_FORECAST_LEVELS; i++) bin += outcome_bp > quantiles[i];
    return (pt_graded){horizon,
                       bin,
                       quantiles,
                       rule,
                       pt_score_loss(quantiles, outcome_bp),
                       pt_score_loss(rule, outcome_bp)};
}

static float within(float value, float least, float most) {
    return value > most ? most : value > least ? value : least;
}

/* The extra loss as a share of the loss to be expected, less what is tolerated. It is limited, so
 * that no single crash decides. */
static float loss_evidence(const pt_graded *g) {
    static const float loss_per_band = 0.055f, tolerated = 0.05f, weight = 2;
    const float band = (g->quantiles[PT_FORECAST_95] - g->quantiles[PT_FORECAST_5] +
                        g->rule[PT_FORECAST_95] - g->rule[PT_FORECAST_5]) /
                       2;
    const float extra = (float)(g->loss_bp - g->rule_loss_bp) / (loss_per_band * band);
    return weight * (within(extra, -1, 1) - tolerated);
}

/* Wrong coverage says more than the loss that it brings. */
static pt_drift_kind likeliest(const pt_drift *d) {
    pt_drift_kind best = PT_DRIFT_WIDE;
    for (pt_drift_kind kind = PT_DRIFT_NARROW; kind < PT_DRIFT_LOSS; kind++)
        if (d->evidence[kind] > d->evidence[best]) best = kind;
    return 2 * d->evidence[best] >= alarm_level ? best : PT_DRIFT_LOSS;
}

void pt_drift_add(pt_drift *d, const pt_graded *g) {
    if (pt_score_stood_still(g->rule_loss_bp, 1)) return;
    const float share = 4 / (float)(1 + 3 * g->horizon); /* Forecasts that overlap say less. */
    bool alarm = false;
    for (pt_drift_kind kind = PT_DRIFT_WIDE; kind < PT_DRIFT_KINDS; kind++) {
        const float step = kind == PT_DRIFT_LOSS ? loss_evidence(g) : log_ratios[g->bin][kind];
        d->evidence[kind] = within(d->evidence[kind] + share * step, 0, most_evidence);
        alarm |= d->evidence[kind] >= alarm_level;
    }
    if (d->evidence[d->kind] == 0) d->kind = alarm ? likeliest(d) : PT_NO_DRIFT;
}

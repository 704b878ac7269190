/* The season of the bars to come. The units hold one estimate of it; these values let the network
 * weigh that against smoother, newer and more particular ones. */
#include "core/features/context.h"

enum {
    WIDTH = 45,
    NOW = PT_SEASON_BEHIND,
    NEXT = PT_SEASON_NEXT,
    SOON = 5,
    AHEAD = PT_SEASON_AHEAD
};

static float mean(const float *x, int count) {
    float sum = 0;
    for (int i = 0; i < count; i++) sum += x[i];
    return sum / (float)count;
}

/* The root of the mean square, kept away from zero. */
static float typical(const float *x, int count) {
    float sum = 0;
    for (int i = 0; i < count; i++) sum += x[i] * x[i];
    return sqrtf(sum / (float)count + 0.01f);
}

/* The typical ranges of a profile, from the next bar on. */
typedef struct {
    float next, soon, ahead;
} ranges;

static ranges ranges_of(const pt_season_profile *p) {
    const float *range = p->range + NOW;
    return (ranges){typical(range, 1), typical(range, SOON), typical(range, AHEAD)};
}

static float *write_ranges(const pt_season *s, const pt_volatility *v, ranges week, ranges day,
                           float *y) {
    const float *range = s->week.range + NOW, *first = y;
    *y++ = week.next;
    *y++ = week.soon;
    *y++ = week.ahead;
    *y++ = day.next / week.next;
    *y++ = day.soon / week.soon;
    *y++ = day.ahead / week.ahead;
    /* The neighbours, which say most where there are many bars to a day and so few days. */
    *y++ = typical(range + 1, 1) / week.next;
    *y++ = typical(range - 1, 1) / week.next;
    *y++ = typical(range - 4, 4);
    *y++ = typical(range - 8, 8);
    /* Whether a few bars carry the move. */
    *y++ = mean(range, SOON) / week.soon + 0.05f;
    *y++ = mean(range, AHEAD) / week.ahead + 0.05f;
    /* The last few weeks beside all. */
    *y++ = typical(&v->next.day_range, 1) / day.next;
    *y++ = typical(&v->next.range, 1) / week.next;
    *y++ = typical(&v->last.season, 1) / typical(range - 1, 1);
    /* How much of a range its close keeps. */
    *y++ = s->week.size[NEXT] / week.next + 0.05f;
    *y++ = s->day.size[NEXT] / day.next + 0.05f;
    *y++ = s->day.size[NEXT - 1] / typical(s->day.range + NOW - 1, 1) + 0.05f;
    *y++ = typical(s->week.size + NEXT, SOON) / week.soon;
    for (float *ratio = y; ratio-- > first;) *ratio = logf(*ratio);
    return y;
}

/* A bid that dips when the spread widens comes back at a known time. */
static float *write_changes(const pt_season *s, const pt_volatility *v, ranges week, float *y) {
    const float *change = s->day.change + NEXT;
    float trust = s->day.weight / (s->day.weight + 30);
    *y++ = trust * change[0] / (s->day.size[NEXT] + 0.02f);
    *y++ = trust * (change[-1] + change[-2]) / week.next;
    *y++ = trust * mean(change, SOON) / week.soon;
    *y++ = (s->week.change[NEXT] - change[0]) / week.next;
    float last = v->last.change * v->last.season / v->level;
    *y++ = pt_context_limit(last / typical(s->week.size + NEXT, 1), 6);
    *y++ = s->day.drop[NEXT] / typical(s->day.range + NOW, 1);
    *y++ = typical(s->day.drop + NEXT, SOON) / typical(s->day.range + NOW, SOON);
    *y++ = typical(s->day.drop + NEXT + 1, 1) / typical(s->day.range + NOW + 1, 1);
    *y++ = s->day.gap[NEXT - 1];
    *y++ = s->week.gap[NEXT];
    *y++ = mean(s->week.gap + NEXT, SOON);
    return y;
}

static float *write_volumes(const pt_season *s, const pt_volatility *v, float *y) {
    float next = s->week.volume[NEXT], soon = mean(s->week.volume + NEXT, SOON);
    *y++ = next;
    *y++ = soon;
    *y++ = s->day.volume[NEXT] - next;
    *y++ = v->next.volume - next;
    *y++ = s->quarter.volume[NEXT] - next;
    *y++ = mean(s->quarter.volume + NEXT, SOON) - soon;
    *y++ = s->year.volume[NEXT] - next;
    *y++ = mean(s->year.volume + NEXT, SOON) - soon;
    return y;
}

/* Earnings come each quarter, and holidays each year. */
static float *write_quarters(const pt_season *s, ranges week, float *y) {
    const float *quarter = s->quarter.range, *usual = s->week.range;
    float whole = typical(quarter, PT_SEASON_SPAN) / typical(usual, PT_SEASON_SPAN);
    *y++ = logf(whole);
    *y++ = logf(typical(quarter + NOW, 1) / (week.next * whole));
    *y++ = logf(typical(quarter + NOW, SOON) / (week.soon * whole));
    *y++ = logf(typical(quarter + NOW - 4, 4) / (typical(usual + NOW - 4, 4) * whole));
    *y++ = logf(typical(s->year.range + NOW, 1) / week.next);
    return y;
}

static void write_season(const pt_feature *feature, const void *state, const pt_feature_bar *in,
                         float *y) {
    (void)feature, (void)state;
    const pt_season *s = in->season;
    const float *end = y + WIDTH;
    ranges week = ranges_of(&s->week);
    *y++ = 1 / sqrtf(1 + s->day.weight);
    *y++ = 1 / sqrtf(1 + s->week.weight);
    y = write_ranges(s, in->volatility, week, ranges_of(&s->day), y);
    y = write_changes(s, in->volatility, week, y);
    y = write_volumes(s, in->volatility, y);
    y = write_quarters(s, week, y);
    assert(y == end);
}

const pt_feature_kind pt_feature_season = {"season",
                                           pt_feature_no_fields,
                                           .width = WIDTH,
                                           .needs_volatility = true,
                                           .needs_season = true,
                                           .write = write_season};

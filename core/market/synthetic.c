#include "core/market/synthetic.h"

#include <stdlib.h>

#include "base/random.h"
#include "base/times.h"

enum { FIRST_MONDAY = 1420416000, HOURS_A_WEEK = 120, PER_UNIT = 100000, SPREAD = 5 };

/* In points. The pull toward the start keeps prices near it for any length, too weakly to trade. */
static const double start = 120000, noise = 90, drift = 24, wick = 25, pull = 2e-5;

static int sign(double x) { return (x > 0) - (x < 0); }
static double body(const pt_bar *bar) { return bar->close - bar->open; }

/* Which way the bar after t drifts. */
static int signal_of(const pt_synthetic *market, const pt_bar *bars, size_t t) {
    if (market->edge == PT_EDGE_LAG && t >= market->lag) return sign(body(&bars[t - market->lag]));
    if (market->edge != PT_EDGE_SESSION || t == 0) return 0;
    int hour = pt_time_split(bars[t].time).hour;
    int trend = sign(body(&bars[t]) + body(&bars[t - 1]));
    return hour >= 8 && hour <= 16 ? trend : -trend;
}

pt_bar *pt_synthetic_bars(const pt_synthetic *market, size_t count) {
    pt_bar *bars = calloc(count, sizeof *bars);
    uint64_t random = market->seed;
    double open = start;
    for (size_t t = 0; bars && t < count; t++) {
        double mean = (t ? drift * signal_of(market, bars, t - 1) : 0) + pull * (start - open);
        double close = open + round(mean + noise * pt_random_normal(&random));
        double high = fmax(open, close) + round(wick * fabs(pt_random_normal(&random)));
        double low = fmin(open, close) - round(wick * fabs(pt_random_normal(&random)));
        bars[t] = (pt_bar){
            .time = FIRST_MONDAY + (int64_t)(t / HOURS_A_WEEK) * 7 * PT_DAY +
                    (int64_t)(t % HOURS_A_WEEK) * PT_HOUR,
            .open = open / PER_UNIT,
            .high = high / PER_UNIT,
            .low = low / PER_UNIT,
            .close = close / PER_UNIT,
            .volume = (double)(500 + pt_random_below(&random, 4000)),
            .spread = SPREAD,
        };
        open = close;
    }
    return bars;
}

double pt_synthetic_oracle(const pt_synthetic *market, const pt_sim *sim, size_t first,
                           size_t end) {
    pt_position position = PT_POSITION_START;
    double points = 0;
    for (size_t t = first; t <= end; t++) {
        int wanted = t < end ? signal_of(market, sim->bars, t) : -position.orders;
        if (wanted == 0 || wanted == position.orders) continue;
        if (position.orders)
            points += pt_sim_profit(sim, &position, t + 1) / position.units / sim->costs.point;
        pt_sim_fill(sim, &position, t, position.orders ? PT_CLOSE : wanted > 0 ? PT_BUY : PT_SELL);
    }
    return points;
}

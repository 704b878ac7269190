#include "core/market/candles.h"

#include <math.h>
#include <stdbool.h>

/* A file may turn to such candles part of the way through, so each stretch is judged alone. */
enum { STRETCH_BARS = 500, FEWEST_BODIES = 30, FEWEST_TURNS = 5 };

static double body(const pt_bar *bar) { return bar->close - bar->open; }

/* Each opens midway along the body before it. A real bar does so by chance at most one time in
 * five, as it opens near the last close. */
static bool is_heikin_ashi(const pt_bar *bars, size_t count) {
    size_t bodies = 0, midway = 0;
    for (const pt_bar *last = bars; last + 1 < bars + count; last++) {
        bodies += body(last) != 0;
        midway += fabs(last[1].open - (last->open + last->close) / 2) < 0.17 * fabs(body(last));
    }
    return bodies >= FEWEST_BODIES && 2 * midway > bodies;
}

/* All are of one size. Each goes on from the last one's close, or turns back from its open. */
static bool is_renko(const pt_bar *bars, size_t count) {
    size_t bricks = 0, turns = 0;
    for (const pt_bar *last = bars, *bar = bars + 1; bar < bars + count; last = bar++) {
        bool turned = body(bar) * body(last) < 0;
        double within = 0.01 * fabs(body(last));
        bool brick = fabs(fabs(body(bar)) - fabs(body(last))) < within &&
                     fabs(bar->open - (turned ? last->open : last->close)) < within;
        bricks += brick;
        turns += brick && turned;
    }
    return turns >= FEWEST_TURNS && bricks >= FEWEST_BODIES && 10 * bricks > 9 * count;
}

pt_code pt_candles_check_tradable(const pt_bar *bars, size_t count, pt_error *err) {
    for (size_t first = 0; first < count; first += STRETCH_BARS) {
        size_t length = count - first < STRETCH_BARS ? count - first : STRETCH_BARS;
        const char *kind = is_heikin_ashi(bars + first, length) ? "Heikin-Ashi candles"
                           : is_renko(bars + first, length)     ? "Renko bricks"
                                                                : NULL;
        if (kind)
            return pt_fail(err, PT_ERR_INVALID,
                           "the bars are %s, and nobody can trade at those prices; switch the "
                           "chart to ordinary candles and save it again",
                           kind);
    }
    return PT_OK;
}

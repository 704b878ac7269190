#include "core/market/candles.h"

#include <math.h>
#include <stdbool.h>

/* A file may turn to such candles part of the way through, so each stretch is judged alone. */
enum {
    STRETCH_BARS = 500,
    FEWEST_BODIES = 30,
    FEWEST_TURNS = 5,
    FEWEST_VOTES = 100,
    MOST_ROWS_LATE = 4
};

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

/* Each goes on from the last one's close, or turns back from its open. */
static bool is_renko(const pt_bar *bars, size_t count) {
    size_t bricks = 0, turns = 0;
    for (const pt_bar *last = bars, *bar = bars + 1; bar < bars + count; last = bar++) {
        bool turned = body(bar) * body(last) < 0;
        double within = 0.01 * fabs(body(last));
        bool brick = fabs(bar->open - (turned ? last->open : last->close)) < within;
        bricks += brick;
        turns += brick && turned;
    }
    return turns >= FEWEST_TURNS && bricks >= FEWEST_BODIES && 10 * bricks > 9 * count;
}

/* A real bar opens nearer the last close than any before it, or at worst as near. */
static bool opens_late(const pt_bar *bars, size_t count) {
    for (size_t late = 1; late <= MOST_ROWS_LATE; late++) {
        size_t older = 0, newer = 0;
        for (size_t t = late + 1; t < count; t++) {
            double from_last = fabs(bars[t].open - bars[t - 1].close),
                   from_older = fabs(bars[t].open - bars[t - 1 - late].close);
            older += from_older < from_last;
            newer += from_older > from_last;
        }
        if (older >= FEWEST_VOTES && older > 3 * newer) return true;
    }
    return false;
}

static double sign(double x) { return (x > 0) - (x < 0); }

/* An average lags the price, so the next fills follow its body. So do those of a market with
 * momentum, but that closes in the middle third of its range only about one time in three. */
static bool is_averaged(const pt_bar *bars, size_t count) {
    double votes = 0, central = 0, bodies = 0, moves = 0, agreement = 0;
    for (const pt_bar *bar = bars; bar + 2 < bars + count; bar++) {
        double way = sign(body(bar)), next = sign(bar[2].open - bar[1].open);
        votes++;
        central += 6 * fabs(bar->close - (bar->high + bar->low) / 2) < bar->high - bar->low;
        bodies += way;
        moves += next;
        agreement += way * next;
    }
    return votes >= FEWEST_VOTES && 2 * central > votes &&
           agreement - bodies * moves / votes > fmax(0.2 * votes, 4.5 * sqrt(votes));
}

static const char switch_chart[] = "switch the chart to ordinary candles and save it again";

static const struct {
    bool (*shows)(const pt_bar *bars, size_t count);
    const char *fault, *remedy;
} shapes[] = {
    {is_heikin_ashi, "the bars are Heikin-Ashi candles", switch_chart},
    {is_renko, "the bars are Renko bricks or line breaks", switch_chart},
    {is_averaged, "the bars' prices are averages", "use the prices as they were quoted"},
    {opens_late, "the opens are those of earlier bars", "put each open on its own bar's row"},
};

pt_code pt_candles_check_tradable(const pt_bar *bars, size_t count, pt_error *err) {
    for (size_t i = 0; i < sizeof shapes / sizeof *shapes; i++)
        for (size_t first = 0; first < count; first += STRETCH_BARS) {
            size_t length = count - first < STRETCH_BARS ? count - first : STRETCH_BARS;
            if (shapes[i].shows(bars + first, length))
                return pt_fail(err, PT_ERR_INVALID, "%s, and nobody can trade at those prices; %s",
                               shapes[i].fault, shapes[i].remedy);
        }
    return PT_OK;
}

#include "core/market/tick.h"

#include <math.h>
#include <stdbool.h>

#include "base/sort.h"

enum {
    NEWEST_BARS = 1000,
    FEWEST_CHANGES = 48,
    MOST_DIGITS = 8,
    FEWEST_MOVES = 32,
    MOST_MOVES = 256
};

/* A digit that is really in use is not 0 in half of the prices or more. Among a few, each counts.
 */
static bool only_strays(size_t misfits, size_t count) {
    return misfits == 0 || 10 * misfits + 10 <= count;
}

/* Some vendors keep prices in single precision, and so write 185.64 as 185.639999. */
static bool is_whole(double points) {
    return fabs(points - rint(points)) <= fmin(1.2e-7 * points, 0.02) + 1e-13 * points;
}

/* A price that stands still counts once. */
static bool is_point(const pt_bar *bars, size_t count, double per_unit, size_t fewest_changes) {
    size_t changes = 0, misfits = 0;
    double last[4] = {0};
    for (const pt_bar *bar = bars; bar < bars + count; bar++) {
        const double prices[] = {bar->open, bar->high, bar->low, bar->close};
        for (size_t i = 0; i < 4; i++) {
            changes += prices[i] != last[i];
            misfits += prices[i] != last[i] && !is_whole(prices[i] * per_unit);
            last[i] = prices[i];
        }
    }
    return changes >= fewest_changes && only_strays(misfits, changes);
}

/* Before a recent split, a vendor's adjusted prices have more digits, so fewer bars may show it. */
static bool is_newest_point(const pt_bar *bars, size_t count, double per_unit) {
    const size_t most = count < NEWEST_BARS ? count : NEWEST_BARS;
    for (size_t judged = most; judged > 0; judged /= 2)
        if (is_point(bars + count - judged, judged, per_unit, judged < most ? FEWEST_CHANGES : 0))
            return true;
    return false;
}

double pt_tick_divided_point(const pt_bar *bars, size_t count, double divisor) {
    if (count == 0) return NAN;
    const double quoted = bars[count - 1].close * divisor;
    for (int digits = -(int)floor(log10(quoted)); digits <= MOST_DIGITS; digits++)
        if (is_newest_point(bars, count, pow(10, digits) * divisor))
            return pow(10, -digits) / divisor;
    return NAN;
}

double pt_tick_point(const pt_bar *bars, size_t count) {
    return pt_tick_divided_point(bars, count, 1);
}

/* Adjusted prices are rounded, so their moves are only near a multiple. */
static bool divides(double tick, const double *moves, size_t count) {
    size_t misfits = 0;
    for (size_t i = 0; i < count; i++)
        misfits += moves[i] < tick / 2 || fabs(moves[i] / tick - rint(moves[i] / tick)) > 0.1;
    return only_strays(misfits, count);
}

double pt_tick_size(const pt_bar *bars, size_t count) {
    double moves[MOST_MOVES];
    size_t moved = 0;
    for (size_t age = 1; age < count && age < NEWEST_BARS && moved + 4 <= MOST_MOVES; age++) {
        const pt_bar *bar = &bars[count - age];
        const double sizes[] = {bar->open - bar[-1].close, bar->close - bar->open,
                                bar->high - fmax(bar->open, bar->close),
                                fmin(bar->open, bar->close) - bar->low};
        for (size_t i = 0; i < 4; i++)
            if (fabs(sizes[i]) > 1e-6 * bar->open) moves[moved++] = fabs(sizes[i]);
    }
    if (moved < FEWEST_MOVES) return 0;
    pt_sort_doubles(moves, moved);
    /* The tick is among the smallest moves, though those of stray prices may be smaller still. */
    for (size_t rank = moved / 10;; rank /= 2) {
        if (divides(moves[rank], moves, moved)) return moves[rank];
        if (rank == 0) return 0;
    }
}

/* Roll's estimate: a bounce over a spread s gives successive moves a covariance of -s^2 / 4, and a
 * correlation of up to -0.5. Real markets reach -0.2 for other reasons, and more in a crash, so
 * large moves are clipped. Trades inside the quotes lower the estimate, so half as much again is
 * added. */
double pt_tick_bounce(const pt_bar *bars, size_t count) {
    if (count < FEWEST_CHANGES) return 0;
    const pt_bar *end = bars + count, *first = count > NEWEST_BARS ? end - NEWEST_BARS : bars;
    double sizes = 0, moved = 0, products = 0, squares = 0, last = 0;
    for (const pt_bar *bar = first + 1; bar < end; bar++) {
        sizes += fabs(bar->open - bar[-1].open);
        moved += bar->open != bar[-1].open;
    }
    if (moved < FEWEST_MOVES) return 0;
    const double most = 2 * sizes / moved;
    for (const pt_bar *bar = first + 1; bar < end; bar++) {
        double move = bar->open - bar[-1].open;
        move = move > most ? most : move < -most ? -most : move;
        products += move * last;
        squares += move * move;
        last = move;
    }
    const double moves = (double)(end - first - 1);
    if (-products / squares < fmax(0.25, 5.5 / sqrt(moves))) return 0;
    return 1.5 * 2 * sqrt(-products / moves);
}

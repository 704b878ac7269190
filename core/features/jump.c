#include "core/features/jump.h"

#include <stddef.h>

/* A true range is a jump if it passes both limits of a row. An ordinary overnight gap can be many
 * times a one-minute range, and a wild market's ordinary day a tenth of its price. */
static const struct { double usual_ranges, share; } limits[] = {{40, 0.02}, {8, 0.2}};

enum { LEAST_BARS = 4, USUAL_BARS = 24, MOST_RANGES = 4 };

/* A thin market often stands still, so a stall must last twice as long as its runs lately did. Each
 * run raises that only a little, since a feed that has stalled once will do so again. */
static void follow_stall(pt_jump *jump, bool still) {
    static const float least_usual = 4, keep = 0.998f, most_growth = 1.2f;
    const float usual = jump->usual_still_bars > least_usual ? jump->usual_still_bars : least_usual;
    jump->stall_bars_left -= jump->stall_bars_left > 0;
    if (still) {
        if ((float)++jump->still_bars >= 2 * usual && jump->moving_bars == USUAL_BARS)
            jump->stall_bars_left = PT_JUMP_BARS;
        return;
    }
    const float run = (float)jump->still_bars, most = most_growth * usual;
    jump->usual_still_bars = run <= usual ? keep * usual : run < most ? run : most;
    jump->still_bars = 0;
}

void pt_jump_push(pt_jump *jump, const pt_bar *bar, double previous_close) {
    double lowest = bar->low < previous_close ? bar->low : previous_close;
    double range = pt_bar_true_range(bar, previous_close) / lowest;
    jump->bars_left -= jump->bars_left > 0;
    follow_stall(jump, range == 0 || (range == jump->last_range && bar->close == previous_close));
    jump->last_range = range;
    if (range == 0) return; /* A market that stands still says nothing of how it moves. */
    if (jump->moving_bars >= LEAST_BARS) {
        for (size_t i = 0; i < sizeof limits / sizeof *limits; i++)
            if (range > limits[i].share && range > limits[i].usual_ranges * jump->usual_range)
                jump->bars_left = PT_JUMP_BARS;
        /* One jump must not hide the next. */
        if (range > MOST_RANGES * jump->usual_range) range = MOST_RANGES * jump->usual_range;
    }
    jump->moving_bars += jump->moving_bars < USUAL_BARS;
    jump->usual_range += (range - jump->usual_range) / jump->moving_bars;
}

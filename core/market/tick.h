/* core/market/tick.h: the steps in which prices are quoted. A few stray prices change neither. */
#pragma once

#include <stddef.h>

#include "core/market/market.h"

/* The last digit of the newest prices: a power of ten down to 1e-8, or NAN if there is none. Older
 * ones may have more digits, from being adjusted for splits. */
double pt_tick_point(const pt_bar *bars, size_t count);
/* The same for prices that were divided by `divisor` after they were quoted, on their new scale. */
double pt_tick_divided_point(const pt_bar *bars, size_t count, double divisor);
/* The step by which the newest prices move, such as 0.25; 0 if they show none. */
double pt_tick_size(const pt_bar *bars, size_t count);
/* The spread that the newest opens show by bouncing between a bid and an ask, on the tick or off
 * it; 0 unless they plainly do. */
double pt_tick_bounce(const pt_bar *bars, size_t count);

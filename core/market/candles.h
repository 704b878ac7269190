/* core/market/candles.h: charts' computed candles, whose prices were never quoted. */
#pragma once

#include <stddef.h>

#include "base/error.h"
#include "core/market/market.h"

/* Fails for Heikin-Ashi candles, Renko bricks, averaged prices and stale opens, on which any trend
 * follower seems to win. */
pt_code pt_candles_check_tradable(const pt_bar *bars, size_t count, pt_error *err);

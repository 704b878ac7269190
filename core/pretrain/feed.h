/* core/pretrain/feed.h: simulated markets of many kinds, as a broker's feed would show them. */
#pragma once

#include <stddef.h>

#include "core/market/market.h"

/* Writes the bars of the market that this seed stands for. More begin with the same ones. */
void pt_feed_simulate(uint64_t seed, pt_bar *bars, size_t count);

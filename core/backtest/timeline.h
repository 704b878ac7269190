/* core/backtest/timeline.h: the times of several markets' bars, as one rising list. */
#pragma once

#include <stddef.h>
#include <stdint.h>

/* Sorts the times and drops repeats. Returns how many are left. */
size_t pt_timeline_make(int64_t *times, size_t count);
/* The index of the first time at or after this one; count if there is none. */
size_t pt_timeline_find(const int64_t *times, size_t count, int64_t time);

#include "core/backtest/timeline.h"

#include <stdlib.h>

static int compare_times(const void *a, const void *b) {
    const int64_t x = *(const int64_t *)a, y = *(const int64_t *)b;
    return (x > y) - (x < y);
}

size_t pt_timeline_make(int64_t *times, size_t count) {
    size_t rising = 1;
    while (rising < count && times[rising - 1] < times[rising]) rising++;
    if (rising >= count) return count; /* As one market's are. */
    qsort(times, count, sizeof *times, compare_times);
    size_t kept = 0;
    for (size_t i = 0; i < count; i++)
        if (!kept || times[i] != times[kept - 1]) times[kept++] = times[i];
    return kept;
}

size_t pt_timeline_find(const int64_t *times, size_t count, int64_t time) {
    size_t low = 0;
    while (low < count) {
        size_t middle = low + (count - low) / 2;
        if (times[middle] < time)
            low = middle + 1;
        else
            count = middle;
    }
    return low;
}

/* client/cli/progress_bar.h: a bar with the time left, redrawn on a terminal and line by line in a
 * file. */
#pragma once

#include <stdio.h>

#include "core/train/run.h"

/* Set `out` and leave the rest zero. */
typedef struct {
    FILE *out;
    uint64_t started_ns, drawn_ns;
} pt_progress_bar;

/* A pt_run's `progress`, with the bar as its context. A file gets a line only for a milestone. */
void pt_progress_bar_show(void *bar, const pt_progress *progress);

/* client/lib/history.h: the bars that a stream remembers, and how a call's bars join them. */
#pragma once

#include "client/lib/pareto.h"

/* Borrowed bars, each with `width` inputs. */
typedef struct {
    const pareto_bar *bars;
    size_t count;
    const double *inputs;
    size_t width;
} pt_bar_span;

/* All zeros is empty. */
typedef struct {
    pareto_bar *bars;
    double *inputs;
    size_t count, width, capacity;
} pt_bar_history;

/* The newest `depth` bars that the history would hold with the given ones: some of its own in
 * *older, then given ones in *newer. */
void pt_bar_history_join(const pt_bar_history *history, pt_bar_span given, size_t depth,
                         pt_bar_span *older, pt_bar_span *newer);
/* The given bars from one of the history's two newest on, if those before say nothing new: what a
 * daemon needs that has the newest `depth` bars of this history. Otherwise none. */
pt_bar_span pt_bar_history_news(const pt_bar_history *history, pt_bar_span given, size_t depth);
/* Joins the given bars, and keeps at least the newest `depth`. Without memory it forgets all. */
void pt_bar_history_remember(pt_bar_history *history, pt_bar_span given, size_t depth);
void pt_bar_history_free(pt_bar_history *history);

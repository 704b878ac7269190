#include "client/lib/history.h"

#include <stdlib.h>
#include <string.h>

static size_t smaller(size_t a, size_t b) { return a < b ? a : b; }

static pt_bar_span slice(pt_bar_span span, size_t first, size_t count) {
    if (count) span.bars += first;
    if (count && span.width) span.inputs += first * span.width;
    span.count = count;
    return span;
}

static pt_bar_span newest(pt_bar_span span, size_t limit) {
    const size_t count = smaller(span.count, limit);
    return slice(span, span.count - count, count);
}

/* The remembered bars, unless the given ones carry other inputs and so cannot join them. */
static pt_bar_span comparable(const pt_bar_history *history, pt_bar_span given) {
    const size_t count = history->width == given.width ? history->count : 0;
    return (pt_bar_span){history->bars, count, history->inputs, history->width};
}

/* Of two spans with the same count and width. */
static bool equal(pt_bar_span a, pt_bar_span b) {
    return memcmp(a.bars, b.bars, a.count * sizeof *a.bars) == 0 &&
           (!a.width || memcmp(a.inputs, b.inputs, a.count * a.width * sizeof *a.inputs) == 0);
}

/* The index of the bar with this time, or span.count. It is nearly always close to the end. */
static size_t find(pt_bar_span span, int64_t time) {
    size_t end = span.count;
    while (end > 0 && span.bars[end - 1].time > time) end--;
    return end > 0 && span.bars[end - 1].time == time ? end - 1 : span.count;
}

/* The remembered bars that stay before the given ones. Without a bar in common none do, or a
 * skipped bar could pass for a holiday. */
static pt_bar_span staying(const pt_bar_history *history, pt_bar_span given) {
    const pt_bar_span known = comparable(history, given);
    const size_t at = find(known, given.bars[0].time);
    return slice(known, 0, at < known.count ? at : 0);
}

void pt_bar_history_join(const pt_bar_history *history, pt_bar_span given, size_t depth,
                         pt_bar_span *older, pt_bar_span *newer) {
    *newer = newest(given, depth);
    *older = newest(staying(history, given), depth - newer->count);
}

pt_bar_span pt_bar_history_news(const pt_bar_history *history, pt_bar_span given, size_t depth) {
    const pt_bar_span known = comparable(history, given);
    for (size_t back = 1; back <= smaller(2, known.count); back++) {
        const size_t anchor = known.count - back, at = find(given, known.bars[anchor].time);
        if (at == given.count) continue;
        const size_t news = given.count - at;
        if (at > anchor && anchor + news < depth) break; /* Older bars that the daemon lacks. */
        const size_t shared = smaller(at, anchor);
        if (equal(slice(given, at - shared, shared), slice(known, anchor - shared, shared)))
            return newest(given, news);
    }
    return (pt_bar_span){0};
}

static bool reserve(pt_bar_history *history, size_t capacity, size_t width) {
    if (capacity <= history->capacity && width == history->width) return true;
    pareto_bar *bars = reallocarray(history->bars, capacity, sizeof *bars);
    if (bars) history->bars = bars;
    double *inputs = width ? reallocarray(history->inputs, capacity, width * sizeof *inputs) : NULL;
    if (inputs) history->inputs = inputs;
    history->capacity = capacity;
    history->width = width;
    return bars && (inputs || !width);
}

static void append(pt_bar_history *history, pt_bar_span span) {
    if (!span.count) return;
    memmove(history->bars + history->count, span.bars, span.count * sizeof *span.bars);
    if (span.width)
        memmove(history->inputs + history->count * span.width, span.inputs,
                span.count * span.width * sizeof *span.inputs);
    history->count += span.count;
}

/* There is room beyond the depth, so that old bars are dropped in bulk. */
void pt_bar_history_remember(pt_bar_history *history, pt_bar_span given, size_t depth) {
    const size_t kept = staying(history, given).count;
    history->count = kept;
    if (!reserve(history, depth + depth / 4, given.width)) {
        pt_bar_history_free(history);
        return;
    }
    if (kept + given.count > history->capacity) {
        given = newest(given, depth);
        const pt_bar_span older = newest(comparable(history, given), depth - given.count);
        history->count = 0;
        append(history, older);
    }
    append(history, given);
}

void pt_bar_history_free(pt_bar_history *history) {
    free(history->bars);
    free(history->inputs);
    *history = (pt_bar_history){0};
}

#include "core/forecast/live/spans.h"

#include <string.h>

static void join_closest(pt_spans *s) {
    uint32_t best = 1;
    for (uint32_t i = 2; i < s->count; i++)
        if (s->spans[i].first - s->spans[i - 1].last <
            s->spans[best].first - s->spans[best - 1].last)
            best = i;
    s->spans[best - 1].last = s->spans[best].last;
    s->count--;
    memmove(&s->spans[best], &s->spans[best + 1], (s->count - best) * sizeof *s->spans);
}

bool pt_spans_add(pt_spans *s, int64_t before, int64_t time) {
    uint32_t at = s->count;
    while (at && s->spans[at - 1].first > time) at--;
    if (at && time <= s->spans[at - 1].last) return false;
    if (at && before <= s->spans[at - 1].last) {
        s->spans[at - 1].last = time;
        return true;
    }
    memmove(&s->spans[at + 1], &s->spans[at], (s->count - at) * sizeof *s->spans);
    s->spans[at].first = s->spans[at].last = time;
    if (++s->count > PT_MOST_SPANS) join_closest(s);
    return true;
}

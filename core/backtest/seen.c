#include "core/backtest/seen.h"

#include <stdlib.h>
#include <string.h>

#include "base/stamp.h"

pt_code pt_seen_read(pt_seen *seen, const pt_model *model, pt_error *err) {
    const json_t *record = pt_model_training(model), *list = json_object_get(record, "seen");
    *seen = (pt_seen){.ranges = calloc(json_array_size(list) + 1, sizeof *seen->ranges),
                      .partial = !json_array_size(list) ||
                                 json_is_true(json_object_get(record, "past_unknown"))};
    if (!seen->ranges) return pt_fail_memory(err);
    for (; seen->count < json_array_size(list); seen->count++) {
        pt_seen_range *range = &seen->ranges[seen->count];
        const char *use, *from, *to;
        if (json_unpack(json_array_get(list, seen->count), "{ss ss ss}", "use", &use, "from", &from,
                        "to", &to) != 0 ||
            !pt_time_parse(from, &range->from) || !pt_time_parse(to, &range->to))
            return pt_fail(err, PT_ERR_INVALID,
                           "pareto.training: seen[%zu] needs a use, and times from and to",
                           seen->count);
        range->validation = strcmp(use, "validation") == 0;
    }
    return PT_OK;
}

void pt_seen_free(pt_seen *seen) {
    free(seen->ranges);
    *seen = (pt_seen){0};
}

static bool has_seen(const pt_seen *seen, const pt_bar *bar) {
    for (size_t i = 0; i < seen->count; i++)
        if (bar->time >= seen->ranges[i].from && bar->time < seen->ranges[i].to) return true;
    return false;
}

size_t pt_seen_count(const pt_seen *seen, const pt_bar *bars, size_t first, size_t end) {
    size_t count = 0;
    for (size_t t = first; t < end; t++) count += has_seen(seen, &bars[t]);
    return count;
}

bool pt_seen_narrow(const pt_seen *seen, const pt_bar *bars, size_t *first, size_t *end) {
    size_t stop = *end;
    while (stop > *first && has_seen(seen, &bars[stop - 1])) stop--;
    if (stop == *first) return false;
    size_t start = stop;
    while (start > *first && !has_seen(seen, &bars[start - 1])) start--;
    *first = start;
    *end = stop;
    return true;
}

/* Nothing in a file tells a vendor's clock from the broker's, and the hour is an input. */
pt_code pt_seen_check_hours(double shift, const pt_bar_file *file, pt_error *err) {
    if (shift == 0 || !isnan(file->shift_hours)) return PT_OK;
    return pt_fail(err, PT_ERR_USAGE,
                   "the model was trained with %s %g; give the same for bars from that vendor, "
                   "or 0 for bars on the broker's clock",
                   PT_NAMED("shift-hours"), shift);
}

pt_code pt_seen_check_shift(const json_t *record, const pt_bar_file *file, pt_error *err) {
    return pt_seen_check_hours(json_number_value(json_object_get(record, "shift_hours")), file,
                               err);
}

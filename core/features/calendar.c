/* When a bar opened, on the broker's clock. */
#include "base/times.h"
#include "core/features/feature.h"

enum { HOURS = 24, WEEKDAYS = 7 };

static int hour_of(const pt_feature_bar *in) {
    return (int)((in->bar->time - PT_TIME_FIRST) % PT_DAY / PT_HOUR);
}

/* Sunday is 0, and the year 1 began on a Monday. */
static int weekday_of(const pt_feature_bar *in) {
    return (int)(((in->bar->time - PT_TIME_FIRST) / PT_DAY + 1) % WEEKDAYS);
}

static void one_hot(float *y, int count, int hot) {
    for (int i = 0; i < count; i++) y[i] = (float)(i == hot);
}

#define CALENDAR(kind, values, statement)                                                          \
    static void write_##kind(const pt_feature *f, const void *state, const pt_feature_bar *in,     \
                             float *y) {                                                           \
        (void)f, (void)state;                                                                      \
        (statement);                                                                               \
    }                                                                                              \
    const pt_feature_kind pt_feature_##kind = {#kind, pt_feature_no_fields, .width = (values),     \
                                               .calendar = true, .write = write_##kind}

CALENDAR(hour, 1, *y = (float)hour_of(in));
CALENDAR(weekday, 1, *y = (float)weekday_of(in));
CALENDAR(month, 1, *y = (float)pt_time_split(in->bar->time).month);
CALENDAR(hour_flags, HOURS, one_hot(y, HOURS, hour_of(in)));
CALENDAR(weekday_flags, WEEKDAYS, one_hot(y, WEEKDAYS, weekday_of(in)));

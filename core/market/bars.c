/* Finding and writing bars. They are apart from the reader so that a program can use them without
 * linking a text decoder. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "base/number.h"
#include "base/times.h"
#include "core/market/bar_file.h"

size_t pt_bars_find(const pt_bar *bars, size_t count, int64_t time) {
    size_t low = 0, high = count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (bars[middle].time < time)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

enum { BLOCK_BYTES = 1 << 16, ROW_BYTES = (7 + PT_MOST_WRITTEN_COLUMNS) * (PT_NUMBER_BYTES + 1) };

static char *put(char *at, char c) {
    *at = c;
    return at + 1;
}

/* Many bars share a day, whose text is worked out once. */
typedef struct {
    int64_t number;
    char text[sizeof "2023-03-01" - 1];
} day;

static char *format_row(char *at, day *today, const pt_bar *bar, const float *extra, size_t count) {
    int64_t number = (bar->time - PT_TIME_FIRST) / PT_DAY;
    if (number != today->number) pt_time_write_day(today->text, bar->time);
    today->number = number;
    at = pt_time_write_clock(mempcpy(at, today->text, sizeof today->text), bar->time);
    const double values[] = {bar->open, bar->high, bar->low, bar->close, bar->volume, bar->spread};
    for (size_t i = 0; i < sizeof values / sizeof *values; i++)
        at = pt_number_format(put(at, ','), values[i]);
    for (size_t i = 0; i < count; i++) at = pt_number_format_float(put(at, ','), extra[i]);
    return put(at, '\n');
}

pt_code pt_bars_write(FILE *out, const pt_bar *bars, size_t count, const pt_bar_columns *extra,
                      pt_error *err) {
    size_t columns = extra ? extra->count : 0;
    fputs("time,open,high,low,close,volume,spread", out);
    for (size_t i = 0; i < columns; i++) fprintf(out, ",%s", extra->names[i]);
    fputc('\n', out);
    day today = {.number = -1};
    for (size_t t = 0; t < count && !ferror(out);) {
        char block[BLOCK_BYTES + ROW_BYTES], *at = block;
        for (; t < count && at < block + BLOCK_BYTES; t++)
            at = format_row(at, &today, &bars[t], extra ? extra->values + t * columns : NULL,
                            columns);
        fwrite(block, 1, (size_t)(at - block), out);
    }
    if (fflush(out) == 0 && !ferror(out)) return PT_OK;
    return pt_fail(err, PT_ERR_IO, "write the bars: %s", strerror(errno));
}

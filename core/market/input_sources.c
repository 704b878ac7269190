#include "core/market/input_sources.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "base/times.h"
#include "core/market/bar_file.h"
#include "core/market/timeframe.h"

size_t pt_input_find(const pt_input_names *inputs, const char *name) {
    size_t i = 0;
    while (i < inputs->count && strcmp(inputs->names[i], name) != 0) i++;
    return i;
}

pt_code pt_input_list(const pt_input_names *wanted, pt_error *err) {
    pt_error_append(err, "the model reads%s", wanted->count ? "" : " no inputs of your own");
    for (size_t i = 0; i < wanted->count; i++)
        pt_error_append(err, "%s %s", i ? "," : "", wanted->names[i]);
    return err->code;
}

pt_input_names pt_input_names_of(const pt_bar_file *file) {
    pt_input_names own = {.count = file->input_count};
    for (size_t i = 0; i < own.count; i++) own.names[i] = file->input_names[i];
    memcpy(own.timeframes, file->input_timeframes, sizeof own.timeframes);
    return own;
}

/* Closes of another timeframe change at other times, unless both divide the file's own. */
static pt_code check_timeframe(const pt_bar_file *file, size_t input, uint32_t wanted,
                               pt_error *err) {
    const int64_t given = file->input_timeframes[input], own = file->timeframe_seconds;
    if (!given || !wanted || pt_timeframe_same(given, wanted) ||
        (own % given == 0 && own % wanted == 0))
        return PT_OK;
    return pt_fail(err, PT_ERR_INVALID,
                   "the timeframe of the input %s is %s, but the model was trained on %s",
                   file->input_names[input], pt_time_format_span(given).text,
                   pt_time_format_span(wanted).text);
}

pt_code pt_input_check(const pt_input_names *wanted, const pt_bar_file *file, pt_error *err) {
    const pt_input_names own = pt_input_names_of(file);
    for (size_t i = 0; i < wanted->count; i++) {
        const size_t at = pt_input_find(&own, wanted->names[i]);
        if (at != i || i == own.count) {
            pt_fail(err, PT_ERR_INVALID, "the input %s is %s; ", wanted->names[i],
                    at == own.count ? "missing" : "in another place");
            return pt_input_list(wanted, err);
        }
        if (check_timeframe(file, i, wanted->timeframes[i], err)) return err->code;
    }
    return PT_OK;
}

static pt_code check_wanted(const pt_input_names *wanted, const char *setting, const char *name,
                            size_t length, pt_error *err) {
    for (size_t i = 0; i < wanted->count; i++)
        if (strlen(wanted->names[i]) == length && !strncmp(wanted->names[i], name, length))
            return PT_OK;
    pt_fail(err, PT_ERR_USAGE, "%s names %.*s, but ", setting, (int)length, name);
    return pt_input_list(wanted, err);
}

static pt_code check_sources(const pt_input_sources *s, pt_error *err) {
    for (const pt_other_symbol *o = s->others; o && o < s->others + s->other_count; o++)
        if (check_wanted(s->wanted, PT_NAMED("with"), o->name, strlen(o->name), err))
            return err->code;
    for (const char *at = s->columns; at && *(at += strspn(at, " ,")); at += strcspn(at, ",")) {
        size_t length = strcspn(at, ",");
        while (at[length - 1] == ' ') length--;
        if (check_wanted(s->wanted, PT_NAMED("inputs"), at, length, err)) return err->code;
    }
    return PT_OK;
}

static bool is_other_symbol(const pt_input_sources *s, const char *name) {
    for (size_t i = 0; i < s->other_count; i++)
        if (!strcmp(s->others[i].name, name)) return true;
    return false;
}

char *pt_input_columns(const pt_input_sources *s, pt_error *err) {
    if (s->wanted && check_sources(s, err)) return NULL;
    char *list = NULL;
    size_t size, count = 0;
    FILE *out = open_memstream(&list, &size);
    if (out && !s->wanted && s->columns) fputs(s->columns, out);
    for (size_t i = 0; out && s->wanted && i < s->wanted->count; i++)
        if (!is_other_symbol(s, s->wanted->names[i]))
            fprintf(out, "%s%s", count++ ? "," : "", s->wanted->names[i]);
    if (out && fclose(out) == 0) return list;
    free(list);
    pt_fail_memory(err);
    return NULL;
}

static void describe_gaps(FILE *out, const pt_bar_file *file, const pt_other_symbol *symbol) {
    const pt_bar_file *other = symbol->file;
    const int64_t last = other->bars[other->count - 1].time;
    const int64_t overdue = last + 2 * other->timeframe_seconds +
                            pt_bar_file_lead(file, other, last) -
                            pt_bar_file_lead(other, file, last);
    const size_t stale = file->count - pt_bars_find(file->bars, file->count, overdue);
    size_t missing = 0;
    while (missing < file->count && isnan(file->bars[missing].inputs[file->input_count - 1]))
        missing++;
    if (missing) fprintf(out, "; missing on the first %zu bars", missing);
    if (!stale) return;
    fputs("\nwarning: ", out);
    pt_text_print(out, symbol->name);
    fprintf(out, " ends at %s, so the last %zu bars repeat that close", pt_time_format(last).text,
            stale);
}

static pt_code describe(pt_bar_file *file, const pt_other_symbol *other, pt_error *err) {
    char *summary = NULL;
    size_t size;
    FILE *out = open_memstream(&summary, &size);
    if (!out) return pt_fail_memory(err);
    fprintf(out, "%swith ", file->summary ? file->summary : "");
    pt_text_print(out, other->name);
    const pt_bar_file *bars = other->file;
    if (pt_timeframe_fits(bars->bars, bars->count, bars->timeframe_seconds))
        fprintf(out, ": the closes of %zu bars of %s", bars->count,
                pt_time_format_span(bars->timeframe_seconds).text);
    else
        fprintf(out, ": %zu values at irregular times", bars->count);
    describe_gaps(out, file, other);
    fputc('\n', out);
    const bool failed = fclose(out) != 0;
    free(file->summary);
    file->summary = summary;
    return failed ? pt_fail_memory(err) : PT_OK;
}

static pt_code join(pt_bar_file *file, const pt_other_symbol *other, pt_error *err) {
    if (!file->zones != !other->file->zones && isnan(file->shift_hours))
        return pt_fail(
            err, PT_ERR_USAGE,
            "%.64s: only one of the two files has epochs or a zone, so it may show the "
            "future; put both on one clock, or if they are, say 0 as " PT_NAMED("shift-hours"),
            other->name);
    if (pt_bar_file_join(file, other->name, other->file, err)) return err->code;
    return describe(file, other, err);
}

/* The file has the wanted inputs, and no others. */
static void reorder(pt_bar_file *file, const pt_input_names *wanted) {
    const pt_input_names own = pt_input_names_of(file);
    size_t from[PT_MOST_INPUTS];
    for (size_t i = 0; i < wanted->count; i++) from[i] = pt_input_find(&own, wanted->names[i]);
    for (size_t t = 0; t < file->count; t++) {
        double values[PT_MOST_INPUTS], *row = (double *)file->bars[t].inputs;
        for (size_t i = 0; i < wanted->count; i++) values[i] = row[from[i]];
        memcpy(row, values, wanted->count * sizeof *row);
    }
    for (size_t i = 0; i < wanted->count; i++) {
        snprintf(file->input_names[i], PT_INPUT_NAME_BYTES, "%s", wanted->names[i]);
        file->input_timeframes[i] = own.timeframes[from[i]];
    }
}

pt_code pt_input_join(pt_bar_file *file, const pt_input_sources *s, pt_error *err) {
    for (size_t i = 0; i < s->other_count; i++)
        if (join(file, &s->others[i], err)) return err->code;
    if (!s->wanted || !s->other_count) return PT_OK;
    const pt_input_names own = pt_input_names_of(file);
    for (size_t i = 0; i < s->wanted->count; i++)
        if (pt_input_find(&own, s->wanted->names[i]) == own.count)
            return pt_input_check(s->wanted, file, err);
    reorder(file, s->wanted);
    return pt_input_check(s->wanted, file, err);
}

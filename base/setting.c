#include "base/setting.h"

#include <assert.h>
#include <ctype.h>
#include <math.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include "base/stamp.h"

/* An open bound must hold in single precision too, or a dropout of 0.99999999 would become 1. */
static bool in_range(const pt_setting *row, long double value) {
    return (row->above_min ? (float)value > row->min : value >= row->min) &&
           (row->below_max ? (float)value < row->max : value <= row->max);
}

static bool parse_flag(const pt_setting *row, void *member, const char *text) {
    (void)row;
    const bool on = !strcasecmp(text, "true");
    if (!on && strcasecmp(text, "false") != 0) return false;
    *(bool *)member = on;
    return true;
}

/* A long double holds every int64_t. */
static bool parse_whole(const pt_setting *row, void *member, const char *text) {
    char *end;
    const long double value = strtold(text, &end);
    if (end == text || *end || value != floorl(value) || !in_range(row, value)) return false;
    if (row->kind == PT_SETTING_UINT)
        *(uint32_t *)member = (uint32_t)value;
    else
        *(int64_t *)member = (int64_t)value;
    return true;
}

static bool parse_bytes(const pt_setting *row, void *member, const char *text) {
    static const char *const units[] = {"", "KiB", "MiB", "GiB"};
    const size_t digits = strspn(text, "0123456789");
    const char *unit = text + digits + (text[digits] == ' ');
    for (size_t i = 0; digits && i < sizeof units / sizeof *units; i++) {
        const double value = strtod(text, NULL) * (double)(1 << (10 * i));
        if (strcmp(unit, units[i]) != 0 || !in_range(row, value)) continue;
        *(size_t *)member = (size_t)value;
        return true;
    }
    return false;
}

static bool parse_number(const pt_setting *row, void *member, const char *text) {
    char *end;
    const double value = strtod(text, &end);
    if (end == text || *end || !in_range(row, value)) return false;
    *(double *)member = value;
    return true;
}

static bool parse_time(const pt_setting *row, void *member, const char *text) {
    (void)row;
    int64_t time;
    if (!pt_time_parse(text, &time)) return false;
    *(int64_t *)member = time;
    return true;
}

static bool parse_choice(const pt_setting *row, void *member, const char *text) {
    for (int i = 0; row->choices[i]; i++) {
        if (strcmp(row->choices[i], text) != 0) continue;
        *(int *)member = i;
        return true;
    }
    return false;
}

static bool parse_text(const pt_setting *row, void *member, const char *text) {
    if (row->choices && !parse_choice(row, &(int){0}, text)) return false;
    *(const char **)member = text;
    return true;
}

static bool parse_chars(const pt_setting *row, void *member, const char *text) {
    const size_t length = strlen(text);
    if ((double)length > row->max) return false;
    for (size_t i = 0; i < length; i++)
        if (iscntrl((unsigned char)text[i])) return false;
    memcpy(member, text, length + 1);
    return true;
}

static const struct {
    bool (*parse)(const pt_setting *row, void *member, const char *text);
    const char *expected;
    bool ranged;
} kinds[] = {
    [PT_SETTING_FLAG] = {parse_flag, "true or false", false},
    [PT_SETTING_UINT] = {parse_whole, "a whole number", true},
    [PT_SETTING_WHOLE] = {parse_whole, "a whole number", true},
    [PT_SETTING_BYTES] = {parse_bytes, "a size, such as 4096, 64 KiB or 16 MiB,", true},
    [PT_SETTING_NUMBER] = {parse_number, "a number", true},
    [PT_SETTING_TIME] = {parse_time, "a date like 2023-03-01 or 2023-03-01T12:00", false},
    [PT_SETTING_TEXT] = {parse_text, "text", false},
    [PT_SETTING_CHARS] = {parse_chars, "text without control characters", false},
    [PT_SETTING_CHOICE] = {parse_choice, "text", false},
};

pt_code pt_setting_expect(const pt_setting *row, pt_error *err) {
    pt_error_append(err, "%s", row->choices ? "one of" : kinds[row->kind].expected);
    for (size_t i = 0; row->choices && row->choices[i]; i++)
        pt_error_append(err, "%s %s", i ? "," : "", row->choices[i]);
    if (row->kind == PT_SETTING_CHARS) pt_error_append(err, ", of at most %.0f bytes", row->max);
    if (!kinds[row->kind].ranged) return err->code;
    if (row->above_min)
        return pt_error_append(err, " above %.15g and %s %.15g", row->min,
                               row->below_max ? "below" : "at most", row->max);
    return pt_error_append(err, " from %.15g to %s%.15g", row->min, row->below_max ? "below " : "",
                           row->max);
}

pt_code pt_setting_parse(const pt_setting *row, void *values, const char *text, pt_error *err) {
    assert(row->kind < sizeof kinds / sizeof *kinds);
    if (row->check && row->check(text, err) != PT_OK) return err->code;
    if (kinds[row->kind].parse(row, pt_setting_member(row, values), text)) return PT_OK;
    pt_fail(err, PT_ERR_INVALID, "\"%.64s\" is not ", text);
    return pt_setting_expect(row, err);
}

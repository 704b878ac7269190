/* base/setting.h: one named value of a structure, as a row of a table. YAML files (settings.h),
 * JSON objects (fields.h) and command lines (command/command.h) are all read through such rows. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

#include "base/error.h"

/* Each names the C type that receives the value. */
typedef enum {
    PT_SETTING_FLAG,   /* bool */
    PT_SETTING_UINT,   /* uint32_t */
    PT_SETTING_WHOLE,  /* int64_t */
    PT_SETTING_BYTES,  /* size_t, written as 4096, 64 KiB, 16 MiB or 1 GiB */
    PT_SETTING_NUMBER, /* double */
    PT_SETTING_TIME,   /* int64_t: a date, or a date and time, on the bars' clock */
    PT_SETTING_TEXT,   /* char *: lent by the source, except that settings.h makes a copy */
    PT_SETTING_TEXTS,  /* pt_texts: an option that may be repeated */
    PT_SETTING_CHARS,  /* char[max + 1], without control characters */
    PT_SETTING_CHOICE, /* int: an index into choices */
    /* json_t *, from any subtree of a YAML file; NULL unless given. A scalar without quotes that
     * reads as JSON (a number, true, false, null) is that, and any other is a string. */
    PT_SETTING_JSON,
    /* What another table describes: a member of a JSON object, which the caller reads, or the
     * structure that a group of options fills. */
    PT_SETTING_NESTED,
} pt_setting_kind;

/* The list is allocated, and the texts are lent by the source. */
typedef struct {
    const char **items;
    size_t count;
} pt_texts;

typedef struct {
    const char *name; /* In YAML, with dots between the levels, as in "limits.frame". */
    pt_setting_kind kind;
    bool required;             /* In a JSON object or on a command line. */
    bool reloadable;           /* A running daemon can change it. */
    bool above_min, below_max; /* The bound itself is refused. */
    double min, max;           /* Of a number. */
    size_t offset;
    const char *const *choices;                        /* Ends with NULL. TEXT may have them too. */
    pt_code (*check)(const char *text, pt_error *err); /* A further test of the value, or NULL. */
    const char *help;

    const char *default_text;            /* For pt_settings_init. */
    const char *value;                   /* Its placeholder in --help, such as FILE. */
    const struct pt_option_group *group; /* Of a NESTED option. */
} pt_setting;

/* The start of a row: {PT_SETTING("steps", UINT, pt_preset, steps), .min = 1, .max = 1e9}. */
#define PT_SETTING(key, type, structure, member)                                                   \
    .name = (key), .kind = PT_SETTING_##type, .offset = offsetof(structure, member)
/* Part of a row: PT_CHOICES("auto", "cpu", "opencl"). */
#define PT_CHOICES(...) .choices = ((const char *const[]){__VA_ARGS__, NULL})

/* Stores text as the row's member of `values`, which a failure leaves as it was. The error reads
 * "\"TEXT\" is not ..." and does not name the row. Not for TEXTS, JSON and NESTED. */
pt_code pt_setting_parse(const pt_setting *row, void *values, const char *text, pt_error *err);
/* Ends err's message with what the row takes, such as "a whole number from 1 to 9", and returns
 * its code. */
pt_code pt_setting_expect(const pt_setting *row, pt_error *err);

static inline void *pt_setting_member(const pt_setting *row, const void *values) {
    return (char *)values + row->offset;
}

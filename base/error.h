/* base/error.h: a failure's kind and cause. Whoever handles an error logs it, once. */
#pragma once

typedef enum {
    PT_OK,
    PT_ERR_INVALID,   /* The input is wrong. */
    PT_ERR_USAGE,     /* The command line is wrong. */
    PT_ERR_TOO_LARGE, /* The input passes a stated limit. */
    PT_ERR_MORE_BARS, /* The history is too short. */
    PT_ERR_IO,
    PT_ERR_MEMORY,
    PT_ERR_DEVICE,
} pt_code;

typedef struct {
    pt_code code;
    char message[512];
} pt_error;

/* Fills err and returns code. The message names the thing and the cause. */
pt_code pt_fail(pt_error *err, pt_code code, const char *format, ...)
    __attribute__((format(printf, 3, 4)));
/* Puts "CONTEXT: " before err's message and returns its code. */
pt_code pt_error_prefix(pt_error *err, const char *format, ...)
    __attribute__((format(printf, 2, 3)));
/* Adds to the end of err's message and returns its code. */
pt_code pt_error_append(pt_error *err, const char *format, ...)
    __attribute__((format(printf, 2, 3)));
/* Fills err for a failed allocation and returns PT_ERR_MEMORY. */
pt_code pt_fail_memory(pt_error *err);

/* Names a setting inside a message, by its command-line spelling without the dashes:
 * "give the size of a point with " PT_NAMED("point"). Whoever shows the message spells it first. */
#define PT_NAMED(setting) "\001\001" setting "\002"

typedef enum {
    PT_SPELL_OPTION,   /* --shift-hours */
    PT_SPELL_ARGUMENT, /* shift_hours= */
} pt_spelling;

/* Rewrites each PT_NAMED in place, which never lengthens the text, and returns the text. */
char *pt_spell_settings(char *text, pt_spelling spelling);

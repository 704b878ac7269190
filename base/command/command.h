/* base/command/command.h: a command as a table, from which parsing, --help and the manual come. */
#pragma once

#include "base/setting.h"

/* The start of an option's row: {PT_OPTION("out", "FILE", TEXT, arguments, out), .help = "..."}.
 * The name has no dashes, and is NULL for the one positional argument.
 *
 * The help adds the default by itself if it is a text, or a number other than 0 from min to max.
 * So a default outside the range, or NAN, can stand for "not given". */
#define PT_OPTION(option, placeholder, type, structure, member)                                    \
    PT_SETTING(option, type, structure, member), .value = (placeholder)

/* Options that several commands share, under a heading of their own. A command takes them with
 * {.kind = PT_SETTING_NESTED, .offset = offsetof(arguments, member), .group = &the_group}. */
typedef struct pt_option_group {
    const char *title;
    const pt_setting *options; /* No groups among them. */
    size_t option_count;
    const void *defaults; /* `size` bytes that replace the member's defaults, unless NULL. */
    size_t size;
} pt_option_group;

typedef struct {
    const char *name, *summary;
    const char *description; /* The help wraps it; a line feed starts a paragraph. */
    const char *examples;    /* Whole command lines, printed as they are. */
    const pt_setting *options;
    size_t option_count;
    const void *defaults; /* The arguments before parsing; NULL for zeros. */
    size_t arguments_size;
    /* The caller prints the error; PT_ERR_USAGE exits with 2, and any other failure with 1. */
    pt_code (*run)(const void *arguments, pt_error *err);
} pt_command;

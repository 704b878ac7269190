/* base/command/command.h: a command as a table, from which parsing, --help and the manual come. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

#include "base/error.h"

/* Each names the C type that receives the value. */
typedef enum {
    PT_OPTION_FLAG,   /* bool */
    PT_OPTION_TEXT,   /* const char * */
    PT_OPTION_WHOLE,  /* int64_t, from min to max */
    PT_OPTION_NUMBER, /* double, from min to max */
    PT_OPTION_TIME,   /* int64_t: a date or a date and time on the bars' clock */
    PT_OPTION_GROUP,  /* The structure that the group's own offsets refer to. */
} pt_option_type;

typedef struct pt_option_group pt_option_group;

/* The help adds the default by itself if it is a text, or a number other than 0 from min to max.
 * So a default outside the range, or NAN, can stand for "not given". */
typedef struct {
    const char *name;  /* Without dashes; NULL for the one positional argument. */
    const char *value; /* Its placeholder in the help, such as FILE. */
    size_t offset;     /* Into the command's arguments. */
    double min, max;
    pt_option_type type;
    bool required;
    const char *help;
    const pt_option_group *group;
} pt_option;

/* The start of a row: {PT_OPTION("out", "FILE", TEXT, arguments, out), .help = "..."}. */
#define PT_OPTION(option, placeholder, kind, structure, member)                                    \
    .name = (option), .value = (placeholder), .type = PT_OPTION_##kind,                            \
    .offset = offsetof(structure, member)

/* Options that several commands share, under a heading of their own. A command takes them with
 * {.type = PT_OPTION_GROUP, .offset = offsetof(arguments, member), .group = &the_group}. */
struct pt_option_group {
    const char *title;
    const pt_option *options; /* No groups among them. */
    size_t option_count;
    const void *defaults; /* `size` bytes that replace the member's defaults, unless NULL. */
    size_t size;
};

typedef struct {
    const char *name, *summary;
    const char *description; /* The help wraps it; a line feed starts a paragraph. */
    const char *examples;    /* Whole command lines, printed as they are. */
    const pt_option *options;
    size_t option_count;
    const void *defaults; /* The arguments before parsing; NULL for zeros. */
    size_t arguments_size;
    /* The caller prints the error; PT_ERR_USAGE exits with 2, and any other failure with 1. */
    pt_code (*run)(const void *arguments, pt_error *err);
} pt_command;

/* The whole of a main function: parses the command line, answers --help, --version and --manual
 * (the man page), or else runs the program. If there are subcommands, the first argument names the
 * one to run instead. Returns the exit status, which is 1 if standard output cannot be written. */
int pt_command_main(const pt_command *program, const pt_command *const *subcommands, size_t count,
                    int argc, char **argv);

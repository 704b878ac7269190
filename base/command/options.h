/* base/command/options.h: a command line into a command's arguments. */
#pragma once

#include "base/command/command.h"

/* Returns the command's default arguments, which the caller frees, or NULL with err set. */
void *pt_options_defaults(const pt_command *command, pt_error *err);
/* Releases them, with the lists that parsing made. */
void pt_options_free(const pt_command *command, void *arguments);
/* Stores the words into arguments, whose texts then point into the words. Any fault, a repeated
 * option other than TEXTS included, is PT_ERR_USAGE. */
pt_code pt_options_parse(const pt_command *command, char *const *words, size_t count,
                         void *arguments, pt_error *err);

enum { PT_MAX_OPTIONS = 64 };

/* A command's options, then those of each of its groups, with offsets into the arguments. Here
 * `group` is the group that an option came from. */
typedef struct {
    pt_setting rows[PT_MAX_OPTIONS];
    size_t count;
} pt_option_list;

void pt_options_list(const pt_command *command, pt_option_list *list);

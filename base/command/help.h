/* base/command/help.h: a command's tables as --help text and as a man page, on standard output. */
#pragma once

#include "base/command/command.h"

/* parent is the program that a subcommand belongs to, else NULL. */
pt_code pt_help_print(const pt_command *parent, const pt_command *command,
                      const pt_command *const *subcommands, size_t count, pt_error *err);
/* Prints roff. */
pt_code pt_help_print_manual(const pt_command *program, const pt_command *const *subcommands,
                             size_t count, pt_error *err);

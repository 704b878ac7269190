/* base/command/program.h: a program that is made of commands. */
#pragma once

#include "base/command/command.h"

/* The whole of a main function: parses the command line, answers --help, --version and --manual
 * (the man page), or else runs the program. If there are subcommands, the first argument names the
 * one to run instead. Returns the exit status, which is 1 if standard output cannot be written. */
int pt_command_main(const pt_command *program, const pt_command *const *subcommands, size_t count,
                    int argc, char **argv);

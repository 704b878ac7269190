/* client/cli/command.h: how a file adds a subcommand to pareto. */
#pragma once

#include "base/command/command.h"

/* Defines a command and lists it in the program: PT_COMMAND(bars) = {.name = "bars", ...}; */
#define PT_COMMAND(id)                                                                             \
    static const pt_command command_##id;                                                          \
    __attribute__((constructor)) static void list_##id(void) { pt_command_list(&command_##id); }   \
    static const pt_command command_##id

void pt_command_list(const pt_command *command);

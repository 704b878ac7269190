/* client/cli/main.c: the pareto program, which is the list of its subcommands. */
#include <assert.h>
#include <string.h>

#include "base/command/program.h"
#include "client/cli/command.h"

enum { MAX_COMMANDS = 32 };

/* By name, whatever order the linker runs the constructors in. */
static const pt_command *commands[MAX_COMMANDS];
static size_t command_count;

void pt_command_list(const pt_command *command) {
    assert(command_count < MAX_COMMANDS);
    size_t at = command_count++;
    for (; at > 0 && strcmp(commands[at - 1]->name, command->name) > 0; at--)
        commands[at] = commands[at - 1];
    commands[at] = command;
}

static const pt_command program = {
    .name = "pareto",
    .summary = "Train, test and query sparse-attention trading models",
    .description = "Results go to standard output, progress and errors to standard error. The exit "
                   "status is 0 on success, 1 after a failure and 2 for wrong usage.",
    .examples = "pareto train --bars EURUSD_H1.csv --symbol EURUSD --out eurusd.safetensors\n"
                "pareto backtest --model eurusd.safetensors --bars EURUSD_H1.csv\n"
                "pareto decide --model eurusd --bars EURUSD_H1.csv\n"
                "pareto decide --help\n",
};

int main(int argc, char **argv) {
    return pt_command_main(&program, commands, command_count, argc, argv);
}

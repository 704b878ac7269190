#include "base/command/program.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>

#include "base/command/help.h"
#include "base/command/options.h"
#include "base/text.h"

static bool asks_for_help(char *const *words, size_t count) {
    for (size_t i = 0; i < count && strcmp(words[i], "--") != 0; i++)
        if (strcmp(words[i], "--help") == 0 || strcmp(words[i], "-h") == 0) return true;
    return false;
}

static pt_code run(const pt_command *parent, const pt_command *command, char *const *words,
                   size_t count, pt_error *err) {
    if (asks_for_help(words, count)) return pt_help_print(parent, command, NULL, 0, err);
    void *arguments = pt_options_defaults(command, err);
    if (!arguments) return err->code;
    pt_code rc = pt_options_parse(command, words, count, arguments, err);
    if (rc == PT_OK) rc = command->run(arguments, err);
    pt_options_free(command, arguments);
    return rc;
}

/* What the program does when no subcommand is named. */
static pt_code run_program(const pt_command *program, const pt_command *const *subcommands,
                           size_t count, char *const *words, size_t word_count, pt_error *err) {
    const char *first = word_count ? words[0] : "";
    if (strcmp(first, "--version") == 0) {
        printf("%s " PT_VERSION "\n", program->name);
        return PT_OK;
    }
    if (strcmp(first, "--manual") == 0)
        return pt_help_print_manual(program, subcommands, count, err);
    if (program->run) return run(NULL, program, words, word_count, err);
    if (!word_count) return pt_fail(err, PT_ERR_USAGE, "name a command");
    if (asks_for_help(words, 1) || strcmp(first, "help") == 0)
        return pt_help_print(NULL, program, subcommands, count, err);
    return pt_fail(err, PT_ERR_USAGE, "unknown command \"%s\"", first);
}

static pt_code flush_output(pt_error *err) {
    errno = 0;
    if (fflush(stdout) == 0 && !ferror(stdout)) return PT_OK;
    return pt_fail(err, PT_ERR_IO, "write standard output: %s", errno ? strerror(errno) : "failed");
}

static int report(const pt_command *program, const pt_command *subcommand, pt_code rc,
                  pt_error *err) {
    const char *space = subcommand ? " " : "", *name = subcommand ? subcommand->name : "";
    fflush(stdout);
    fprintf(stderr, "%s%s%s: ", program->name, space, name);
    pt_text_print(stderr, pt_spell_settings(err->message, PT_SPELL_OPTION));
    fputc('\n', stderr);
    if (rc != PT_ERR_USAGE) return 1;
    fprintf(stderr, "See %s%s%s --help.\n", program->name, space, name);
    return 2;
}

int pt_command_main(const pt_command *program, const pt_command *const *subcommands, size_t count,
                    int argc, char **argv) {
    const size_t words = argc > 1 ? (size_t)argc - 1 : 0;
    const pt_command *subcommand = NULL;
    for (size_t i = 0; words && i < count; i++)
        if (strcmp(argv[1], subcommands[i]->name) == 0) subcommand = subcommands[i];
    pt_error err;
    pt_code rc = subcommand ? run(program, subcommand, argv + 2, words - 1, &err)
                            : run_program(program, subcommands, count, argv + 1, words, &err);
    if (rc == PT_OK) rc = flush_output(&err);
    return rc == PT_OK ? 0 : report(program, subcommand, rc, &err);
}

/* client/cli/preset.c: pareto preset. */
#include "core/train/preset.h"

#include <stdio.h>

#include "client/cli/command.h"

typedef struct {
    const char *name;
} arguments;

static pt_code print_preset(const void *context, pt_error *err) {
    const char *text = pt_preset_text(((const arguments *)context)->name, err);
    if (!text) return err->code;
    fputs(text, stdout);
    return PT_OK;
}

static const pt_setting options[] = {
    {PT_OPTION(NULL, "NAME", TEXT, arguments, name), .required = true,
     .help = "One of default, article, long and transformer."},
};

PT_COMMAND(preset) = {
    .name = "preset",
    .summary = "Print a built-in preset, to copy and edit",
    .description = "A preset is a YAML file with a model's layers and the settings that train it. "
                   "Give an edited one to pareto train --preset FILE.",
    .examples = "pareto preset default > mine.yaml\n",
    .options = options,
    .option_count = sizeof options / sizeof *options,
    .arguments_size = sizeof(arguments),
    .run = print_preset,
};

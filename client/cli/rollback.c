/* client/cli/rollback.c: pareto rollback. */
#include <stdio.h>

#include "base/text.h"
#include "client/cli/command.h"
#include "core/publish/publish.h"

typedef struct {
    const char *path, *to;
} arguments;

static void print_line(const char *before, const char *path) {
    fputs(before, stdout);
    pt_text_print(stdout, path);
    puts(".");
}

static pt_code roll_back(const void *parsed, pt_error *err) {
    const arguments *a = parsed;
    if (pt_publish_check(a->path, err) != PT_OK) return err->code;
    pt_publisher *publisher = pt_publish_lock(a->path, err);
    if (!publisher) return err->code;
    pt_published done;
    const pt_code rc = a->to ? pt_publish_file(publisher, a->to, &done, err)
                             : pt_publish_rollback(publisher, &done, err);
    pt_publish_unlock(publisher);
    if (rc != PT_OK) return rc;
    print_line(a->to ? "Wrote " : "Put the previous model back at ", done.written.text);
    if (*done.kept.text) print_line("Kept the model that was there as ", done.kept.text);
    return PT_OK;
}

static const pt_setting options[] = {
    {PT_OPTION(NULL, "MODEL_FILE", TEXT, arguments, path), .required = true,
     .help = "NAME.safetensors, as it was given to pareto train --out."},
    {PT_OPTION("to", "FILE", TEXT, arguments, to),
     .help = "Put a copy of this model there instead, such as a candidate. The present one becomes "
             "NAME.previous."},
};

PT_COMMAND(rollback) = {
    .name = "rollback",
    .summary = "Go back to the model that training replaced",
    .description = "NAME.previous takes the place of NAME.safetensors, which is kept as "
                   "NAME.candidate. Each call goes one step further back, and no model is deleted. "
                   "A daemon that serves the folder reloads it by itself.",
    .examples = "pareto rollback models/eurusd.safetensors\n"
                "pareto rollback models/eurusd.safetensors --to models/eurusd.candidate\n",
    .options = options,
    .option_count = sizeof options / sizeof *options,
    .arguments_size = sizeof(arguments),
    .run = roll_back,
};

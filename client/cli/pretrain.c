#include "core/pretrain/pretrain.h"
#include "base/file.h"
#include "base/host.h"
#include "client/cli/command.h"
#include "client/cli/progress_bar.h"
#include "core/publish/publish.h"

typedef struct {
    const char *out, *recipe;
    int64_t seed, threads;
} arguments;

static pt_code publish(pt_model *model, const char *out, pt_error *err) {
    pt_publisher *publisher = pt_publish_lock(out, err);
    if (!publisher) return err->code;
    pt_published done;
    pt_code rc = pt_publish_model(publisher, model, &done, err);
    pt_publish_unlock(publisher);
    if (!rc && *done.kept.text) printf("Kept the old model as %s.\n", done.kept.text);
    if (!rc) printf("Wrote %s, version %.12s.\n", out, pt_model_version(model));
    return rc;
}

static pt_code pretrain(const arguments *a, const pt_recipe *recipe, pt_error *err) {
    pt_progress_bar bar = {.out = stderr};
    const pt_run run = {.seed = (uint64_t)a->seed,
                        .threads = a->threads ? (unsigned)a->threads : pt_host_cores(),
                        .device = pt_device_open(&(pt_device_options){.backend = "cpu"}, err),
                        .progress = pt_progress_bar_show,
                        .context = &bar};
    if (!run.device) return err->code;
    pt_model *model = pt_pretrain(&run, recipe, err);
    pt_code rc = model ? publish(model, a->out, err) : err->code;
    pt_model_free(model);
    pt_device_close(run.device);
    return rc;
}

static pt_code run(const void *parsed, pt_error *err) {
    const arguments *a = parsed;
    if (pt_file_check_outputs((const char *[]){a->out, a->recipe}, 1, 2, err) ||
        pt_publish_check(a->out, err))
        return err->code;
    pt_recipe recipe;
    pt_code rc = pt_recipe_load(&recipe, a->recipe, err);
    if (!rc) rc = pretrain(a, &recipe, err);
    pt_recipe_free(&recipe);
    return rc;
}

static const pt_setting options[] = {
    {PT_OPTION("out", "FILE", TEXT, arguments, out), .required = true,
     .help = "The model file to write."},
    {PT_OPTION("recipe", "FILE", TEXT, arguments, recipe),
     .help = "YAML whose keys replace those of the built-in recipe: features, layers, rounds, "
             "markets, batch, rate and decay."},
    {PT_OPTION("seed", "N", WHOLE, arguments, seed), .max = UINT32_MAX,
     .help = "The same seed and recipe give the same file on the same kind of processor."},
    {PT_OPTION("threads", "N", WHOLE, arguments, threads), .min = 1, .max = 256,
     .help = "One for each core unless given. The result does not depend on it."},
};

PT_COMMAND(pretrain) = {
    .name = "pretrain",
    .summary = "Make the model base anew, from simulated markets",
    .description = "Trains a model that forecasts any market, on no real price. It takes some "
                   "minutes. Both programs have its result built in, so it is needed only to check "
                   "that, or to try another recipe.",
    .examples = "pareto pretrain --out base.safetensors\n",
    .options = options,
    .option_count = sizeof options / sizeof *options,
    .defaults = &(const arguments){.seed = 1},
    .arguments_size = sizeof(arguments),
    .run = run,
};

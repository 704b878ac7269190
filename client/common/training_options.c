#include "client/common/training_options.h"

#include "base/host.h"

static const pt_setting options[] = {
    {PT_OPTION("preset", "NAME|FILE", TEXT, pt_training_arguments, preset.name),
     .help = "One of default, article and long, or your own YAML file; see pareto preset."},
    {PT_OPTION("discount", "X", NUMBER, pt_training_arguments, preset.discount), .max = 0.99,
     .help = "The weight of each later bar's reward, instead of the preset's."},
    {PT_OPTION("horizons", "LIST", TEXT, pt_training_arguments, preset.horizons),
     .help = "How many bars ahead to forecast, instead of 1,5,24."},
    {PT_OPTION("steps", "N", WHOLE, pt_training_arguments, preset.steps), .min = 1, .max = 1e9,
     .help = "Updates of the weights, instead of the preset's."},
    {PT_OPTION("set", "KEY=VALUE,...", TEXT, pt_training_arguments, preset.changes),
     .help = "Change other keys of the preset, as in training.rate=0.001."},
    {PT_OPTION("seed", "N", WHOLE, pt_training_arguments, seed), .max = 1e15,
     .help = "The same seed, bars and settings give the same file."},
    {PT_OPTION("threads", "N", WHOLE, pt_training_arguments, threads), .min = 1, .max = 256,
     .help = "For the CPU; one for each core unless given. The result does not depend on it."},
    {PT_OPTION("backend", "B", TEXT, pt_training_arguments, backend),
     .help = "Where to train: auto, cpu or opencl."},
};

const pt_option_group pt_training_option_group = {
    .title = "Training",
    .options = options,
    .option_count = sizeof options / sizeof *options,
    .defaults =
        &(const pt_training_arguments){.preset.discount = NAN, .seed = 1, .backend = "auto"},
    .size = sizeof(pt_training_arguments),
};

static const pt_setting date_options[] = {
    {PT_OPTION("from", "DATE", TIME, pt_dates, from),
     .help = "The start of the training part; earlier bars serve as history."},
    {PT_OPTION("validate-from", "DATE", TIME, pt_dates, validate_from),
     .help = "The start of the validation part, on which all choices are made."},
    {PT_OPTION("test-from", "DATE", TIME, pt_dates, test_from),
     .help = "The start of the test part, on which nothing is chosen."},
    {PT_OPTION("to", "DATE", TIME, pt_dates, to), .help = "The end of the last part, excluded."},
};

const pt_option_group pt_date_option_group = {
    .title = "The parts",
    .options = date_options,
    .option_count = sizeof date_options / sizeof *date_options,
    .defaults = &(const pt_dates){PT_NO_DATE, PT_NO_DATE, PT_NO_DATE, PT_NO_DATE},
    .size = sizeof(pt_dates),
};

static const pt_setting fold_options[] = {
    {PT_OPTION("from", "DATE", TIME, pt_walk_forward_job, from), .required = true,
     .help = "The first bar to decide on. The first model learns from earlier ones."},
    {PT_OPTION("every", "BARS", UINT, pt_walk_forward_job, every), .required = true, .min = 1,
     .max = 1e9, .help = "Train a new model after so many bars."},
    {PT_OPTION("window", "BARS", UINT, pt_walk_forward_job, window), .min = 1, .max = 1e9,
     .help = "Train and validate on only so many of the latest bars, instead of on all."},
    {PT_OPTION("to", "DATE", TIME, pt_walk_forward_job, to),
     .help = "Decide only on bars before this."},
    {PT_OPTION("effort", "X", NUMBER, pt_walk_forward_job, effort), .above_min = true, .max = 1,
     .help = "The share of the preset's steps that a fold may take. With 1, each model is trained "
             "as long as by pareto train."},
    {PT_OPTION("symbol", "S", TEXT, pt_walk_forward_job, symbol),
     .help = "The market that the models are for, instead of any."},
};

const pt_option_group pt_fold_option_group = {
    .title = "The folds",
    .options = fold_options,
    .option_count = sizeof fold_options / sizeof *fold_options,
    .defaults = &(const pt_walk_forward_job)PT_WALK_FORWARD_DEFAULTS,
    .size = sizeof(pt_walk_forward_job),
};

pt_code pt_training_call(const pt_training_arguments *a, const char *usual, pt_run run,
                         pt_training_task *task, const void *context, pt_error *err) {
    pt_preset preset;
    pt_preset_choice choice = a->preset;
    choice.usual = usual;
    run.preset = &preset;
    run.seed = (uint64_t)a->seed;
    run.threads = a->threads ? (unsigned)a->threads : pt_host_cores();
    run.device =
        pt_resume_preset(&preset, &choice, run.resumed, err)
            ? NULL
            : pt_device_open(&(pt_device_options){.backend = a->backend, .warnings = stderr}, err);
    pt_code rc = run.device ? task(&run, context, err) : err->code;
    pt_device_close(run.device);
    pt_preset_free(&preset);
    return rc;
}

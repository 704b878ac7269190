#include "client/cli/training.h"

#include <time.h>
#include <unistd.h>

#include "base/host.h"
#include "client/cli/progress_bar.h"

static const pt_setting options[] = {
    {PT_OPTION("preset", "NAME|FILE", TEXT, pt_training_arguments, preset.name),
     .help =
         "One of default, article, long, transformer, or your own YAML file; see pareto preset."},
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

static volatile sig_atomic_t interrupted;

/* The first signal lets the run save what it has, and a later one ends it at once. One that comes
 * right behind the first does not count: timeout(1) and a closing terminal send two. */
static void interrupt(int signal_number) {
    static volatile time_t first;
    (void)signal_number;
    if (!interrupted) first = time(NULL);
    if (time(NULL) > first + 1) _exit(1);
    interrupted = 1;
}

static void catch_interruptions(void) {
    signal(SIGINT, interrupt);
    signal(SIGTERM, interrupt);
    if (signal(SIGHUP, SIG_IGN) != SIG_IGN) signal(SIGHUP, interrupt); /* Unless under nohup. */
    signal(SIGPIPE, SIG_IGN); /* Ctrl-C also ends the tee in `pareto train | tee log`. */
    signal(SIGXFSZ, SIG_IGN); /* So that a file size limit is an error like a full disk. */
}

static pt_code run_task(pt_run *run, const char *backend, pt_training_task *task,
                        const void *context, pt_error *err) {
    run->device = pt_device_open(&(pt_device_options){.backend = backend}, err);
    if (!run->device) return err->code;
    catch_interruptions();
    fprintf(stderr, "Training on %s.\n", pt_device_describe(run->device)->name);
    pt_code rc = task(run, context, err);
    pt_device_close(run->device);
    return rc;
}

pt_code pt_training_run(const pt_training_arguments *a, const char *usual, const char *resume,
                        pt_training_task *task, const void *context, pt_error *err) {
    pt_model *resumed = resume ? pt_model_load(resume, err) : NULL;
    if (resume && !resumed) return err->code;
    pt_preset preset;
    pt_preset_choice choice = a->preset;
    choice.usual = usual;
    pt_run run = {.preset = &preset,
                  .resumed = resumed,
                  .seed = (uint64_t)a->seed,
                  .threads = a->threads ? (unsigned)a->threads : pt_host_cores(),
                  .progress = pt_progress_bar_show,
                  .context = &(pt_progress_bar){.out = stderr},
                  .interrupted = &interrupted};
    pt_code rc = pt_resume_preset(&preset, &choice, resumed, err);
    if (rc == PT_OK) rc = run_task(&run, a->backend, task, context, err);
    pt_preset_free(&preset);
    pt_model_free(resumed);
    return rc;
}

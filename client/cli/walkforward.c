/* client/cli/walkforward.c: pareto walkforward. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/path.h"
#include "client/cli/study_files.h"
#include "client/cli/training.h"
#include "core/train/walk_forward.h"

typedef struct {
    const char *out, *resume;
    pt_walk_forward_job job;
    pt_basket_arguments basket;
    pt_training_arguments training;
    pt_study_files results;
} arguments;

/* Makes the folder and any above it. */
static pt_code make_folder(pt_path path, mode_t mode, pt_error *err) {
    for (char *slash = path.text; *slash && (slash = strchr(slash + 1, '/')); *slash = '/') {
        *slash = '\0';
        mkdir(path.text, mode);
    }
    if ((mkdir(path.text, mode) == 0 || errno == EEXIST) &&
        access(pt_path_format("%s/.", path.text).text, W_OK) == 0)
        return PT_OK;
    return pt_fail(err, PT_ERR_IO, "write in %s: %s", path.text, strerror(errno));
}

/* Where finished folds wait for an interrupted run to continue; empty if there is no such place. */
static pt_path cache_folder(void) {
    const char *cache = getenv("XDG_CACHE_HOME"), *home = getenv("HOME");
    const pt_path path = cache && *cache
                             ? pt_path_format("%s/pareto/folds", cache)
                             : pt_path_format("%s/.cache/pareto/folds", home ? home : "");
    pt_error err;
    if (make_folder(path, S_IRWXU, &err) == PT_OK) return path;
    fputs("The cache folder cannot be written, so only with --out could this run continue after an "
          "interruption.\n",
          stderr);
    return (pt_path){""};
}

static pt_code walk(const pt_run *run, const arguments *a, const pt_basket *basket, pt_error *err) {
    const pt_path place = a->out ? pt_path_format("%s", a->out) : cache_folder();
    if (a->out && make_folder(place, ACCESSPERMS, err)) return err->code;
    const char *folder = *place.text ? place.text : NULL;
    pt_walk_forward_job job = a->job;
    job.basket = *basket;
    pt_walk_forward result;
    pt_code rc = pt_walk_forward_run(&result, run, &job, folder, err);
    if (result.loaded)
        fprintf(stderr, "%zu of %zu folds had been trained already.\n", result.loaded,
                result.count);
    if (!rc) rc = pt_study_files_write(&a->results, &result.study, "Walk-forward test", err);
    if (!rc && folder && !a->out) pt_walk_forward_forget(&result, folder);
    if (rc && folder && pt_run_interrupted(run))
        rc = pt_fail(err, PT_ERR_IO,
                     "interrupted; the same command continues with the folds that are left");
    pt_walk_forward_free(&result);
    return rc;
}

static pt_code read_and_walk(const pt_run *run, const void *context, pt_error *err) {
    const arguments *a = context;
    pt_basket_files files;
    pt_code rc = pt_basket_files_read(&files, &a->basket, run->resumed, err);
    if (!rc) rc = pt_study_files_check(&a->results, &files, a->resume, err);
    if (!rc) rc = walk(run, a, &files.basket, err);
    pt_basket_files_free(&files);
    return rc;
}

static pt_code run(const void *parsed, pt_error *err) {
    const arguments *a = parsed;
    return pt_training_run(&a->training, "default", a->resume, read_and_walk, a, err);
}

static const pt_setting options[] = {
    {PT_OPTION("bars", "FILE", TEXTS, arguments, basket.bars), .required = true,
     .help = "The price history. Repeat it, or name a folder, for one model of many markets."},
    {.kind = PT_SETTING_NESTED, .offset = offsetof(arguments, job), .group = &pt_fold_option_group},
    {PT_OPTION("out", "FOLDER", TEXT, arguments, out),
     .help = "Keep the folds' models here. A later run trains only those that it lacks."},
    {PT_OPTION("resume", "MODEL_FILE", TEXT, arguments, resume),
     .help = "Start each fold from this model, which must have seen no bar after --from."},
    {.kind = PT_SETTING_NESTED,
     .offset = offsetof(arguments, results),
     .group = &pt_study_file_group},
    {.kind = PT_SETTING_NESTED,
     .offset = offsetof(arguments, training),
     .group = &pt_training_option_group},
    PT_BASKET_OPTIONS(arguments),
};

PT_COMMAND(walkforward) = {
    .name = "walkforward",
    .summary = "Retrain through history, and trade only on unseen bars",
    .description =
        "Trains a model on the bars before --from, trades the next --every bars with it, "
        "trains again, and so on. The stretches make one account, which is reported as "
        "a backtest is.\n"
        "After an interruption, the same command continues where it stopped.",
    .examples = "pareto walkforward --bars EURUSD_H1.csv --from 2020-01-01 --every 3000\n"
                "pareto walkforward --bars stocks/ --from 2010-01-01 --every 250 --window 2500 \\\n"
                "    --spread 2bp --report stocks.html\n",
    .options = options,
    .option_count = sizeof options / sizeof *options,
    .arguments_size = sizeof(arguments),
    .run = run,
};

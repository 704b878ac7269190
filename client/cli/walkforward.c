/* client/cli/walkforward.c: pareto walkforward. */
#include "client/cli/study_files.h"
#include "client/cli/training.h"
#include "client/common/fold_folder.h"
#include "core/train/walk_forward.h"

typedef struct {
    const char *out, *resume;
    pt_walk_forward_job job;
    pt_basket_arguments basket;
    pt_training_arguments training;
    pt_study_files results;
} arguments;

static pt_code walk(const pt_run *run, const arguments *a, const pt_basket *basket,
                    const pt_fold_folder *place, pt_error *err) {
    const char *folder = pt_fold_folder_name(place);
    if (!folder)
        fputs("The cache folder cannot be written, so only with --out could this run continue "
              "after an interruption.\n",
              stderr);
    pt_walk_forward_job job = a->job;
    job.basket = *basket;
    pt_walk_forward result;
    pt_code rc = pt_walk_forward_run(&result, run, &job, folder, err);
    if (result.loaded)
        fprintf(stderr, "%zu of %zu folds had been trained already.\n", result.loaded,
                result.count);
    if (!rc) rc = pt_study_files_write(&a->results, &result.study, NULL, err);
    if (!rc && place->cache) pt_walk_forward_forget(&result);
    if (rc && folder && pt_run_interrupted(run))
        rc = pt_fail(err, PT_ERR_IO,
                     "interrupted; the same command continues with the folds that are left");
    pt_walk_forward_free(&result);
    return rc;
}

static pt_code read_and_walk(const pt_run *run, const void *context, pt_error *err) {
    const arguments *a = context;
    pt_basket_files files;
    pt_fold_folder folder; /* It comes first, as the results may go into it. */
    pt_code rc = pt_basket_files_read(&files, &a->basket, run->resumed, err);
    if (!rc) rc = pt_fold_folder_make(&folder, a->out, err);
    if (!rc) rc = pt_study_files_check(&a->results, &files, a->resume, err);
    if (!rc) rc = walk(run, a, &files.basket, &folder, err);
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

/* client/cli/backtest.c: pareto backtest. */
#include <string.h>

#include "client/cli/command.h"
#include "client/cli/study_files.h"
#include "client/common/study_options.h"
#include "core/backtest/run_study.h"
#include "core/publish/kept_runs.h"

typedef struct {
    const char *model;
    pt_basket_arguments basket;
    pt_study_options study;
    pt_study_files results;
} arguments;

static pt_code study_model(const arguments *a, const pt_model *model, const pt_basket *basket,
                           pt_error *err) {
    json_t *kept = pt_kept_runs(a->model, err);
    if (!kept) return err->code;
    pt_study_options options = a->study;
    options.other_runs = kept;
    pt_study study;
    pt_code rc = pt_study_run(&study, model, basket, &options, err);
    if (!rc) rc = pt_study_files_write(&a->results, &study, basename(a->model), err);
    pt_study_free(&study);
    json_decref(kept);
    return rc;
}

static pt_code run(const void *parsed, pt_error *err) {
    const arguments *a = parsed;
    pt_model *model = pt_model_load(a->model, err);
    if (!model) return err->code;
    pt_basket_files files;
    pt_code rc = pt_basket_files_read(&files, &a->basket, model, err);
    if (!rc) rc = pt_study_files_check(&a->results, &files, a->model, err);
    if (!rc) rc = study_model(a, model, &files.basket, err);
    pt_basket_files_free(&files);
    pt_model_free(model);
    return rc;
}

static const pt_setting options[] = {
    {PT_OPTION("model", "FILE", TEXT, arguments, model), .required = true,
     .help = "A trading model."},
    {PT_OPTION("bars", "FILE", TEXTS, arguments, basket.bars), .required = true,
     .help = "Bars of the model's timeframe. Repeat it, or name a folder, for a portfolio."},
    {.kind = PT_SETTING_NESTED,
     .offset = offsetof(arguments, study),
     .group = &pt_study_option_group},
    {.kind = PT_SETTING_NESTED,
     .offset = offsetof(arguments, results),
     .group = &pt_study_file_group},
    PT_BASKET_OPTIONS(arguments),
};

PT_COMMAND(backtest) = {
    .name = "backtest",
    .summary = "Show what a model would have made on past bars",
    .description = "Makes the decisions that the daemon would make, fills each at the next bar's "
                   "open, and says whether the result beat doing nothing by more than chance. "
                   "Costs that are not given are those saved with the model.",
    .examples =
        "pareto backtest --model eurusd.safetensors --bars EURUSD_H1.csv --report eurusd.html\n"
        "pareto backtest --model eurusd.safetensors --bars EURUSD_H1.csv --from 2024-01-01 "
        "--spread 12 --json\n"
        "pareto backtest --model stocks.safetensors --bars stocks/ --trades trades.csv\n",
    .options = options,
    .option_count = sizeof options / sizeof *options,
    .arguments_size = sizeof(arguments),
    .run = run,
};

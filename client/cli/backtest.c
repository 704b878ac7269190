#include <stdlib.h>
#include <string.h>

#include "base/file.h"
#include "client/cli/json_output.h"
#include "client/cli/market_options.h"
#include "core/backtest/output.h"
#include "core/backtest/report/report.h"

typedef struct {
    const char *model, *bars, *report, *decisions;
    bool json;
    pt_study_options study;
    pt_bar_options reading;
} arguments;

typedef enum { REPORT, DECISIONS } document;

static pt_code check_paths(const arguments *args, pt_error *err) {
    const char *paths[] = {args->report, args->decisions, args->model, args->bars};
    for (size_t output = 0; output < 2; output++)
        for (size_t other = output + 1; other < sizeof paths / sizeof *paths; other++)
            if (pt_file_same(paths[output], paths[other]))
                return pt_fail(err, PT_ERR_USAGE, "%s is named twice, and would be overwritten",
                               paths[output]);
    return PT_OK;
}

/* Through memory, so that a failure leaves an earlier file whole. */
static pt_code save(document which, const arguments *args, const pt_study *study, pt_error *err) {
    const char *path = which == REPORT ? args->report : args->decisions;
    if (!path) return PT_OK;
    char *bytes = NULL;
    size_t size;
    FILE *out = open_memstream(&bytes, &size);
    if (!out) return pt_fail_memory(err);
    pt_code rc = PT_OK;
    if (which == REPORT)
        rc = pt_report_write(out, study, basename(args->model), basename(args->bars), err);
    else
        pt_output_decisions(out, study);
    if (ferror(out) | fclose(out)) rc = pt_fail_memory(err);
    if (!rc) rc = pt_file_write(path, bytes, size, err);
    free(bytes);
    return rc;
}

static pt_code present(const arguments *args, const pt_study *study, pt_error *err) {
    if (save(REPORT, args, study, err) || save(DECISIONS, args, study, err)) return err->code;
    if (args->json) return pt_json_print(pt_output_json(study), err);
    pt_output_text(stdout, study);
    return PT_OK;
}

static pt_code run(const void *parsed, pt_error *err) {
    const arguments *args = parsed;
    if (check_paths(args, err)) return err->code;
    pt_model *model = pt_model_load(args->model, err);
    if (!model) return err->code;
    pt_bar_file file;
    pt_study study = {0};
    pt_code rc = pt_bar_file_read(&file, args->bars, &args->reading, err);
    if (!rc) fputs(pt_spell_settings(file.summary, PT_SPELL_OPTION), stderr);
    if (!rc) rc = pt_study_run(&study, model, &file, &args->study, err);
    if (!rc) rc = present(args, &study, err);
    pt_study_free(&study);
    pt_bar_file_free(&file);
    pt_model_free(model);
    return rc;
}

static const pt_setting options[] = {
    {PT_OPTION("model", "FILE", TEXT, arguments, model), .required = true,
     .help = "A trading model."},
    {PT_OPTION("bars", "FILE", TEXT, arguments, bars), .required = true,
     .help = "Bars of the model's timeframe."},
    {PT_OPTION("from", "DATE", TIME, arguments, study.from),
     .help = "The first bar to decide on; earlier ones serve as history. Without it, only bars "
             "that the model has not seen are used."},
    {PT_OPTION("to", "DATE", TIME, arguments, study.to),
     .help = "Decide only on bars before this."},
    {PT_OPTION("json", NULL, FLAG, arguments, json), .help = "Print the results as JSON."},
    {PT_OPTION("report", "FILE", TEXT, arguments, report),
     .help = "Write an HTML page with charts."},
    {PT_OPTION("decisions", "FILE", TEXT, arguments, decisions),
     .help = "Write each bar's decision as CSV."},
    {PT_OPTION("backend", "B", TEXT, arguments, study.backend),
     .help = "auto, cpu or opencl. Use the daemon's to get exactly its decisions."},
    {.kind = PT_SETTING_NESTED,
     .offset = offsetof(arguments, study.costs),
     .group = &pt_cost_option_group},
    {.kind = PT_SETTING_NESTED,
     .offset = offsetof(arguments, reading),
     .group = &pt_bar_option_group},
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
        "--spread 12 --json\n",
    .options = options,
    .option_count = sizeof options / sizeof *options,
    .defaults = &(const arguments){.study = {.from = INT64_MIN, .to = INT64_MAX, .backend = "cpu"}},
    .arguments_size = sizeof(arguments),
    .run = run,
};

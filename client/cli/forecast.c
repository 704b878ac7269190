/* client/cli/forecast.c: pareto forecast. */
#include <string.h>

#include "base/file.h"
#include "client/cli/command.h"
#include "client/cli/forecast_chart.h"
#include "client/common/input_files.h"
#include "client/common/json_output.h"
#include "client/common/market_options.h"
#include "client/common/study_options.h"
#include "core/backtest/forecast/output.h"
#include "core/model/base.h"

typedef struct {
    const char *bars, *model, *csv, *report;
    bool json;
    pt_forecast_options study;
    pt_bar_options reading;
    pt_input_arguments inputs;
} arguments;

typedef struct {
    pt_forecast_study study;
    const char *model_name, *bars_name;
} result;

static bool csv_is_printed(const arguments *args) {
    return args->csv && strcmp(args->csv, "-") == 0;
}

static pt_code check_outputs(const arguments *args, pt_error *err) {
    if (csv_is_printed(args) && args->json)
        return pt_fail(err, PT_ERR_USAGE, "--json and --csv - both write to standard output");
    if (pt_input_files_spare(&args->inputs, args->report, err) ||
        pt_input_files_spare(&args->inputs, args->csv, err))
        return err->code;
    return pt_file_check_outputs((const char *[]){args->report, args->csv, args->model, args->bars},
                                 2, 4, err);
}

static volatile sig_atomic_t interrupted;

static void interrupt(int signal_number) { interrupted = signal_number; }

/* An interrupted run ends with an error, so that its half-written file is removed. */
static pt_code run_with_csv(FILE *out, void *context, pt_error *err) {
    const struct sigaction once = {.sa_handler = interrupt, .sa_flags = (int)SA_RESETHAND};
    sigaction(SIGINT, &once, NULL);
    sigaction(SIGTERM, &once, NULL);
    return pt_forecast_study_run(&((result *)context)->study, out, err);
}

static pt_code print_page(FILE *out, void *context, pt_error *err) {
    (void)err;
    const result *r = context;
    pt_forecast_study_page(out, &r->study, r->model_name, r->bars_name);
    return PT_OK;
}

static pt_code forecast(const arguments *args, const pt_model *model, const pt_bar_file *file,
                        pt_error *err) {
    result r = {.model_name = args->model ? basename(args->model) : PT_BASE_MODEL_NAME,
                .bars_name = basename(args->bars)};
    pt_forecast_options options = args->study;
    options.interrupted = &interrupted;
    if (pt_forecast_study_plan(&r.study, model, file, &options, err)) return err->code;
    const bool printed = csv_is_printed(args);
    if (args->csv && !printed ? pt_file_print(args->csv, run_with_csv, &r, err)
                              : pt_forecast_study_run(&r.study, printed ? stdout : NULL, err))
        return err->code;
    if (args->report && pt_file_print(args->report, print_page, &r, err)) return err->code;
    if (args->json) return pt_json_print(pt_forecast_study_json(&r.study), err);
    if (!printed)
        pt_forecast_study_print(stdout, &r.study, r.model_name, r.bars_name,
                                pt_forecast_chart_print);
    return PT_OK;
}

static pt_code run(const void *parsed, pt_error *err) {
    const arguments *args = parsed;
    if (check_outputs(args, err)) return err->code;
    pt_model *model = args->model ? pt_model_load(args->model, err) : pt_base_model(err);
    if (!model) return err->code;
    pt_bar_file file;
    const pt_features *features = pt_model_features(model);
    pt_code rc = pt_read_bars_with_inputs(&file, args->bars, &args->reading, &args->inputs,
                                          features ? &features->inputs : NULL, err);
    if (!rc) fputs(pt_spell_settings(file.summary, PT_SPELL_OPTION), stderr);
    if (!rc) rc = forecast(args, model, &file, err);
    pt_bar_file_free(&file);
    pt_model_free(model);
    return rc;
}

static const pt_setting options[] = {
    {PT_OPTION("bars", "FILE", TEXT, arguments, bars), .required = true,
     .help = "At least 64 bars of any market, from a minute to a week long."},
    {PT_OPTION("model", "FILE", TEXT, arguments, model),
     .help = "A trained model, instead of the built-in one. Only bars that it has not seen are "
             "scored."},
    {.kind = PT_SETTING_NESTED,
     .offset = offsetof(arguments, study),
     .group = &pt_forecast_option_group},
    {PT_OPTION("csv", "FILE", TEXT, arguments, csv),
     .help = "Write every bar's forecasts, in basis points; - prints them instead of the results."},
    {PT_OPTION("report", "FILE", TEXT, arguments, report),
     .help = "Write an HTML page with charts."},
    {PT_OPTION("json", NULL, FLAG, arguments, json), .help = "Print the results as JSON."},
    {.kind = PT_SETTING_NESTED,
     .offset = offsetof(arguments, inputs),
     .group = &pt_input_option_group},
    {.kind = PT_SETTING_NESTED,
     .offset = offsetof(arguments, reading),
     .group = &pt_bar_option_group},
};

PT_COMMAND(forecast) = {
    .name = "forecast",
    .summary = "Show where the price may go after a file's last bar",
    .description =
        "Shows where the close may be in 1, 5 and 24 bars, and how far the price may go "
        "on the way. It then scores the same forecasts on every earlier bar of the file, "
        "beside a simple volatility rule. It needs no training and no daemon.",
    .examples =
        "pareto forecast --bars EURUSD_H1.csv\n"
        "pareto forecast --bars EURUSD_H1.csv --report eurusd.html --csv forecasts.csv\n"
        "pareto forecast --bars EURUSD_H1.csv --model eurusd.safetensors --horizon 5 --json\n",
    .options = options,
    .option_count = sizeof options / sizeof *options,
    .arguments_size = sizeof(arguments),
    .run = run,
};

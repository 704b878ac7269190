#include "client/common/study_options.h"

static const pt_setting forecast_options[] = {
    {PT_OPTION("horizon", "N", UINT, pt_forecast_options, horizon), .min = 1, .max = UINT32_MAX,
     .help = "Keep only the forecasts this many bars ahead: 1, 5 or 24, unless the model was "
             "trained for others."},
    {PT_OPTION("from", "DATE", TIME, pt_forecast_options, from),
     .help = "The first bar to forecast from; earlier ones serve as history."},
    {PT_OPTION("to", "DATE", TIME, pt_forecast_options, to),
     .help = "Use only bars before this, as if the file ended there."},
};

const pt_option_group pt_forecast_option_group = {
    .title = "The forecasts",
    .options = forecast_options,
    .option_count = sizeof forecast_options / sizeof *forecast_options,
    .defaults = &(const pt_forecast_options)PT_FORECAST_DEFAULTS,
    .size = sizeof(pt_forecast_options),
};

static const pt_setting study_options[] = {
    {PT_OPTION("from", "DATE", TIME, pt_study_options, from),
     .help = "The first bar to decide on; earlier ones serve as history. Without it, only bars "
             "that the model has not seen are used."},
    {PT_OPTION("to", "DATE", TIME, pt_study_options, to),
     .help = "Decide only on bars before this."},
    {PT_OPTION("min-edge", "BP", NUMBER, pt_study_options, min_edge_bp), .max = 1e9,
     .help = "To explore: open an order when it is expected to gain this much more than holding, "
             "whatever the model says. The result then proves nothing."},
    {PT_OPTION("backend", "B", TEXT, pt_study_options, backend),
     .help = "auto, cpu or opencl. For exactly the daemon's decisions, use the one that "
             "pareto models shows: under auto, most are made on the CPU."},
};

const pt_option_group pt_study_option_group = {
    .title = "The test",
    .options = study_options,
    .option_count = sizeof study_options / sizeof *study_options,
    .defaults = &(const pt_study_options)PT_STUDY_DEFAULTS,
    .size = sizeof(pt_study_options),
};

/* client/cli/train.c: pareto train. */
#include <string.h>
#include <time.h>
#include <unistd.h>

#include "base/file.h"
#include "base/host.h"
#include "client/cli/market_options.h"
#include "core/publish/publish.h"
#include "core/train/tokens.h"
#include "core/train/trading.h"

typedef struct {
    const char *bars, *tokens, *symbol, *out, *preset, *resume, *set, *backend;
    pt_dates dates;
    double discount;
    int64_t seed, steps, threads;
    pt_bar_options bar_options;
    pt_costs costs;
} arguments;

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

static pt_code apply_changes(pt_preset *preset, const char *changes, pt_error *err) {
    char *copy = strdup(changes), *rest = copy;
    if (!copy) return pt_fail_memory(err);
    pt_code rc = PT_OK;
    while (rest && rc == PT_OK) {
        char *value = strsep(&rest, ","), *key = strsep(&value, "=");
        rc = value ? pt_settings_set(pt_preset_keys, preset, key, value, err)
                   : pt_fail(err, PT_ERR_USAGE, "expected KEY=VALUE");
        if (rc == PT_OK) continue;
        err->code = PT_ERR_USAGE;
        rc = pt_error_prefix(err, "--set %s", key);
    }
    free(copy);
    return rc;
}

/* A resumed model brings its own settings, unless a preset is named. */
static pt_code read_preset(pt_preset *preset, const arguments *a, const pt_model *resumed,
                           pt_error *err) {
    const json_t *own = resumed ? json_object_get(pt_model_training(resumed), "settings") : NULL;
    const pt_market *market = resumed ? pt_model_market(resumed) : NULL;
    const char *usual = a->tokens ? "transformer" : "default";
    if (own && !a->preset) {
        if (pt_preset_from_json(preset, own, err)) return pt_error_prefix(err, "%s", a->resume);
    } else if (pt_preset_load(preset, a->preset ? a->preset : usual, err)) {
        return err->code;
    }
    if (market) preset->history = market->history;
    if (market && !a->preset) {
        preset->max_orders = market->max_orders;
        preset->discount = market->discount;
    }
    if (!isnan(a->discount)) preset->discount = a->discount;
    if (a->steps) {
        preset->steps = (uint32_t)a->steps;
        preset->passes = 0;
    }
    return a->set ? apply_changes(preset, a->set, err) : PT_OK;
}

static pt_code train_on_bars(const pt_run *run, const arguments *a, pt_error *err) {
    pt_bar_file file;
    if (pt_bar_file_read(&file, a->bars, &a->bar_options, err) != PT_OK) return err->code;
    fputs(pt_spell_settings(file.summary, PT_SPELL_OPTION), stderr);
    pt_trading_job job = {&file, a->symbol, a->costs, a->dates};
    pt_code rc = file.foreign_clock && isnan(a->bar_options.shift_hours)
                     ? pt_fail(err, PT_ERR_USAGE,
                               "the file's times are epochs or carry a zone, and the model reads "
                               "the hour on your broker's clock: say how many hours to add with "
                               "--shift-hours (0 is an answer)")
                     : pt_train_trading(run, &job, stdout, err);
    pt_bar_file_free(&file);
    return rc;
}

static pt_code train_with(const arguments *a, const pt_preset *preset, const pt_model *resumed,
                          pt_error *err) {
    pt_run run = {.preset = preset,
                  .resumed = resumed,
                  .out = a->out,
                  .seed = (uint64_t)a->seed,
                  .threads = a->threads ? (unsigned)a->threads : pt_host_cores(),
                  .log = stderr,
                  .interrupted = &interrupted};
    if (pt_publish_check(run.out, err) != PT_OK) return err->code;
    run.device = pt_device_open(&(pt_device_options){.backend = a->backend}, err);
    if (!run.device) return err->code;
    catch_interruptions();
    fprintf(stderr, "Training on %s.\n", pt_device_describe(run.device)->name);
    pt_code rc =
        a->bars ? train_on_bars(&run, a, err) : pt_train_tokens(&run, a->tokens, stdout, err);
    pt_device_close(run.device);
    return rc;
}

static bool has_market_options(const arguments *a) {
    return a->symbol || !isnan(a->discount) || pt_dates_any(&a->dates) || pt_costs_any(&a->costs);
}

static pt_code check_usage(const arguments *a, pt_error *err) {
    if (!a->bars == !a->tokens)
        return pt_fail(err, PT_ERR_USAGE, "give either --bars FILE or --tokens FILE");
    if (a->tokens && has_market_options(a))
        return pt_fail(err, PT_ERR_USAGE, "--symbol, --discount, costs and dates go with --bars");
    if (pt_file_same(a->out, a->bars) || pt_file_same(a->out, a->tokens) ||
        pt_file_same(a->out, a->preset))
        return pt_fail(err, PT_ERR_USAGE, "%s is named twice, and would be overwritten", a->out);
    if (a->bars && !a->symbol && !a->resume)
        return pt_fail(err, PT_ERR_USAGE,
                       "--symbol is required, so that the model refuses other markets' bars; "
                       "\"any\" accepts all");
    return PT_OK;
}

static pt_code train(const void *context, pt_error *err) {
    const arguments *a = context;
    if (check_usage(a, err) != PT_OK) return err->code;
    pt_model *resumed = a->resume ? pt_model_load(a->resume, err) : NULL;
    if (a->resume && !resumed) return err->code;
    pt_preset preset;
    pt_code rc = read_preset(&preset, a, resumed, err);
    if (rc == PT_OK) rc = train_with(a, &preset, resumed, err);
    pt_preset_free(&preset);
    pt_model_free(resumed);
    return rc;
}

static const pt_setting options[] = {
    {PT_OPTION("bars", "FILE", TEXT, arguments, bars),
     .help = "The price history to learn trading from."},
    {PT_OPTION("tokens", "FILE", TEXT, arguments, tokens),
     .help = "Or learn the next token of this text, or of these lines of ids."},
    {PT_OPTION("symbol", "S", TEXT, arguments, symbol),
     .help = "The market that the model is for, or \"any\". Required with --bars."},
    {PT_OPTION("out", "MODEL_FILE", TEXT, arguments, out), .required = true,
     .help = "NAME.safetensors, which may be in a served folder."},
    {PT_OPTION("preset", "NAME|FILE", TEXT, arguments, preset),
     .help =
         "One of default, article, long, transformer, or your own YAML file; see pareto preset."},
    {PT_OPTION("resume", "MODEL_FILE", TEXT, arguments, resume),
     .help = "Continue from this model or candidate, with its settings and costs."},
    {PT_OPTION("from", "DATE", TIME, arguments, dates.from),
     .help = "The start of the training part; earlier bars serve as history."},
    {PT_OPTION("validate-from", "DATE", TIME, arguments, dates.validate_from),
     .help = "The start of the validation part, on which all choices are made."},
    {PT_OPTION("test-from", "DATE", TIME, arguments, dates.test_from),
     .help = "The start of the test part, on which nothing is chosen."},
    {PT_OPTION("to", "DATE", TIME, arguments, dates.to),
     .help = "The end of the last part, excluded."},
    {PT_OPTION("discount", "X", NUMBER, arguments, discount), .max = 0.99,
     .help = "The weight of each later bar's reward, instead of the preset's."},
    {PT_OPTION("steps", "N", WHOLE, arguments, steps), .min = 1, .max = 1e9,
     .help = "Updates of the weights, instead of the preset's."},
    {PT_OPTION("set", "KEY=VALUE,...", TEXT, arguments, set),
     .help = "Change other keys of the preset, as in training.rate=0.001."},
    {PT_OPTION("seed", "N", WHOLE, arguments, seed), .max = 1e15,
     .help = "The same seed, bars and settings give the same file."},
    {PT_OPTION("threads", "N", WHOLE, arguments, threads), .min = 1, .max = 256,
     .help = "For the CPU; one for each core unless given. The result does not depend on it."},
    {PT_OPTION("backend", "B", TEXT, arguments, backend),
     .help = "Where to train: auto, cpu or opencl."},
    {.kind = PT_SETTING_NESTED,
     .offset = offsetof(arguments, costs),
     .group = &pt_cost_option_group},
    {.kind = PT_SETTING_NESTED,
     .offset = offsetof(arguments, bar_options),
     .group = &pt_bar_option_group},
};

static const arguments defaults = {.backend = "auto",
                                   .dates = {PT_NO_DATE, PT_NO_DATE, PT_NO_DATE, PT_NO_DATE},
                                   .discount = NAN,
                                   .seed = 1};

PT_COMMAND(train) = {
    .name = "train",
    .summary = "Train a model on a file of bars or tokens",
    .description =
        "Splits the bars by time into training, validation and test parts (70 : 15 : 15 unless "
        "dates are given), trains, and says whether the model beat doing nothing on the test part. "
        "If validation shows no edge, the model never opens an order.\n"
        "The file that it replaces is kept as NAME.previous. A run that is interrupted, or that "
        "loses money on validation, writes NAME.candidate instead and exits with 1.",
    .examples =
        "pareto train --bars EURUSD_H1.csv --symbol EURUSD --out models/eurusd.safetensors\n"
        "pareto train --bars EURUSD_H1.csv --resume models/eurusd.candidate \\\n"
        "    --out models/eurusd.safetensors\n"
        "pareto train --tokens book.txt --out models/book.safetensors\n",
    .options = options,
    .option_count = sizeof options / sizeof *options,
    .defaults = &defaults,
    .arguments_size = sizeof(arguments),
    .run = train,
};

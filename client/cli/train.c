/* client/cli/train.c: pareto train. */
#include <string.h>
#include <time.h>
#include <unistd.h>

#include "base/file.h"
#include "base/host.h"
#include "client/cli/market_options.h"
#include "client/cli/progress_bar.h"
#include "core/publish/publish.h"
#include "core/train/comparison.h"
#include "core/train/resume.h"
#include "core/train/tokens.h"
#include "core/train/train.h"

typedef struct {
    const char *bars, *tokens, *symbol, *out, *resume, *backend;
    pt_preset_choice preset;
    pt_dates dates;
    bool replace;
    int64_t seed, threads;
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

/* Writes the model to the output, or with an objection beside it. */
static pt_code publish(pt_publisher *publisher, const arguments *a, pt_model *model,
                       const char *objection, bool compared, pt_error *err) {
    fflush(stdout);
    pt_published done;
    if (objection) {
        if (pt_publish_candidate(publisher, model, objection, &done, err)) return err->code;
        return pt_fail(err, PT_ERR_INVALID,
                       "%s, so it wrote %s, which is not served, and left %s alone; %s", objection,
                       done.written.text, a->out,
                       compared ? "--replace overrides that" : "--resume continues from either");
    }
    if (pt_publish_model(publisher, model, &done, err)) return err->code;
    if (*done.kept.text) fprintf(stderr, "Kept the old model as %s.\n", done.kept.text);
    fprintf(stderr, "Wrote %s.%s\n", a->out,
            done.servable ? "" : " The daemon serves only names that end in .safetensors.");
    return PT_OK;
}

/* A file that is no model cannot be compared, and is kept like any other. */
static pt_model *present_model(const pt_publisher *publisher, const arguments *a) {
    if (a->replace || !pt_publish_replaces(publisher)) return NULL;
    return pt_model_load(a->out, &(pt_error){0});
}

static pt_code publish_trader(const pt_run *run, const arguments *a, const pt_bar_file *file,
                              const pt_summary *summary, pt_model *model, pt_error *err) {
    pt_publisher *publisher = pt_publish_lock(a->out, err);
    if (!publisher) return err->code;
    const char *objection = pt_summary_objection(summary, pt_publish_replaces(publisher));
    pt_model *present = objection ? NULL : present_model(publisher, a);
    pt_comparison comparison;
    if (present && pt_compare_models(&comparison, run, file, summary, model, present, err)) {
        fprintf(stderr, "%s\n", pt_spell_settings(err->message, PT_SPELL_OPTION));
        objection = "the new model could not be compared with the present one";
    } else if (present) {
        pt_comparison_print(&comparison, stdout);
        objection = pt_comparison_objection(&comparison);
    }
    pt_code rc = publish(publisher, a, model, objection, present, err);
    pt_model_free(present);
    pt_publish_unlock(publisher);
    return rc;
}

static pt_code train_on_bars(const pt_run *run, const arguments *a, pt_error *err) {
    pt_bar_file file;
    if (pt_bar_file_read(&file, a->bars, &a->bar_options, err) != PT_OK) return err->code;
    fputs(pt_spell_settings(file.summary, PT_SPELL_OPTION), stderr);
    pt_summary summary;
    pt_model *model =
        pt_train(run, &(pt_train_job){&file, a->symbol, a->costs, a->dates}, &summary, err);
    if (model) {
        pt_spell_settings(summary.costs_text, PT_SPELL_OPTION);
        pt_summary_print(&summary, stdout);
    }
    pt_code rc = model ? publish_trader(run, a, &file, &summary, model, err) : err->code;
    pt_model_free(model);
    pt_summary_free(&summary);
    pt_bar_file_free(&file);
    return rc;
}

static pt_code publish_token_model(const arguments *a, pt_model *model, pt_error *err) {
    pt_publisher *publisher = pt_publish_lock(a->out, err);
    if (!publisher) return err->code;
    const char *objection = interrupted ? "the run was interrupted" : NULL;
    pt_model *present = objection ? NULL : present_model(publisher, a);
    if (present && pt_model_market(present)) objection = "the present model is a trading model";
    pt_code rc = publish(publisher, a, model, objection, present, err);
    pt_model_free(present);
    pt_publish_unlock(publisher);
    return rc;
}

static void say_what_was_read(const pt_tokens *tokens) {
    if (tokens->text)
        fprintf(stderr, "Read %zu bytes as plain text.\n", tokens->ends[1]);
    else
        fprintf(stderr, "Read %zu ids below %u, one sequence on each of %zu lines.\n",
                tokens->ends[tokens->count], tokens->vocabulary, tokens->count);
}

static pt_code train_on_tokens(const pt_run *run, const arguments *a, pt_error *err) {
    pt_tokens tokens = {0};
    pt_token_summary summary;
    pt_model *model = NULL;
    if (pt_tokens_read(&tokens, a->tokens, run->preset->token_format, err) == PT_OK) {
        say_what_was_read(&tokens);
        model = pt_train_tokens(run, &tokens, &summary, err);
    }
    if (model) pt_token_summary_print(&summary, stdout);
    pt_code rc = model ? publish_token_model(a, model, err) : err->code;
    pt_model_free(model);
    pt_tokens_free(&tokens);
    return rc;
}

static pt_code train_with(const arguments *a, const pt_preset *preset, const pt_model *resumed,
                          pt_error *err) {
    pt_run run = {.preset = preset,
                  .resumed = resumed,
                  .seed = (uint64_t)a->seed,
                  .threads = a->threads ? (unsigned)a->threads : pt_host_cores(),
                  .progress = pt_progress_bar_show,
                  .context = &(pt_progress_bar){.out = stderr},
                  .interrupted = &interrupted};
    if (pt_publish_check(a->out, err) != PT_OK) return err->code;
    run.device = pt_device_open(&(pt_device_options){.backend = a->backend}, err);
    if (!run.device) return err->code;
    catch_interruptions();
    fprintf(stderr, "Training on %s.\n", pt_device_describe(run.device)->name);
    pt_code rc = (a->bars ? train_on_bars : train_on_tokens)(&run, a, err);
    pt_device_close(run.device);
    return rc;
}

static bool has_market_options(const arguments *a) {
    return a->symbol || !isnan(a->preset.discount) || pt_dates_any(&a->dates) ||
           pt_costs_any(&a->costs);
}

static pt_code check_usage(const arguments *a, pt_error *err) {
    if (!a->bars == !a->tokens)
        return pt_fail(err, PT_ERR_USAGE, "give either --bars FILE or --tokens FILE");
    if (a->tokens && has_market_options(a))
        return pt_fail(err, PT_ERR_USAGE, "--symbol, --discount, costs and dates go with --bars");
    if (pt_file_same(a->out, a->bars) || pt_file_same(a->out, a->tokens) ||
        pt_file_same(a->out, a->preset.name))
        return pt_fail(err, PT_ERR_USAGE, "%s is named twice, and would be overwritten", a->out);
    return PT_OK;
}

static pt_code train(const void *context, pt_error *err) {
    const arguments *a = context;
    if (check_usage(a, err) != PT_OK) return err->code;
    pt_model *resumed = a->resume ? pt_model_load(a->resume, err) : NULL;
    if (a->resume && !resumed) return err->code;
    pt_preset preset;
    pt_preset_choice choice = a->preset;
    choice.usual = a->tokens ? "transformer" : "default";
    pt_code rc = pt_resume_preset(&preset, &choice, resumed, err);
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
    {PT_OPTION("replace", NULL, FLAG, arguments, replace),
     .help = "Replace the model that is there even if it is better, or for another market."},
    {PT_OPTION("preset", "NAME|FILE", TEXT, arguments, preset.name),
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
    {PT_OPTION("discount", "X", NUMBER, arguments, preset.discount), .max = 0.99,
     .help = "The weight of each later bar's reward, instead of the preset's."},
    {PT_OPTION("horizons", "LIST", TEXT, arguments, preset.horizons),
     .help = "How many bars ahead to forecast, instead of 1,5,24."},
    {PT_OPTION("steps", "N", WHOLE, arguments, preset.steps), .min = 1, .max = 1e9,
     .help = "Updates of the weights, instead of the preset's."},
    {PT_OPTION("set", "KEY=VALUE,...", TEXT, arguments, preset.changes),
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
                                   .preset.discount = NAN,
                                   .seed = 1};

PT_COMMAND(train) = {
    .name = "train",
    .summary = "Train a model on a file of bars or tokens",
    .description =
        "Splits the bars by time into training, validation and test parts (70 : 15 : 15 unless "
        "dates are given), trains, and says whether the model beat doing nothing on the test part. "
        "If validation shows no edge, the model never opens an order.\n"
        "The file that it replaces is kept as NAME.previous. A run that is interrupted, that "
        "loses money on validation, or whose model is clearly worse than that file's or for "
        "another market, writes NAME.candidate instead and exits with 1.",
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

/* client/cli/train.c: pareto train. */
#include "core/train/train.h"

#include "base/file.h"
#include "client/cli/training.h"
#include "client/common/basket_files.h"
#include "core/publish/kept_runs.h"
#include "core/publish/publish.h"
#include "core/train/comparison.h"
#include "core/train/tokens.h"

typedef struct {
    const char *tokens, *symbol, *out, *resume;
    pt_dates dates;
    bool replace;
    pt_basket_arguments basket;
    pt_training_arguments training;
} arguments;

/* Writes the model to the output, or with an objection beside it. */
static pt_code publish(pt_publisher *publisher, const arguments *a, pt_model *model,
                       const char *objection, bool compared, pt_error *err) {
    fflush(stdout);
    pt_published done;
    if (objection) {
        if (pt_publish_candidate(publisher, model, objection, &done, err)) return err->code;
        const char *advice =
            compared ? "--replace overrides that"
            : json_is_true(json_object_get(pt_model_training(model), "interrupted"))
                ? "--resume continues from it"
                : "pareto rollback --to serves it anyway";
        if (!pt_publish_replaces(publisher))
            return pt_fail(err, PT_ERR_INVALID, "%s, so it wrote %s, which is not served; %s",
                           objection, done.written.text, advice);
        return pt_fail(err, PT_ERR_INVALID,
                       "%s, so it wrote %s, which is not served, and left %s alone; %s", objection,
                       done.written.text, a->out, advice);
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

static pt_code publish_trader(const pt_run *run, const arguments *a, const pt_summary *summary,
                              pt_model *model, pt_error *err) {
    pt_publisher *publisher = pt_publish_lock(a->out, err);
    if (!publisher) return err->code;
    const char *objection = pt_summary_objection(summary, pt_publish_replaces(publisher));
    pt_model *present = objection ? NULL : present_model(publisher, a);
    pt_comparison comparison;
    if (present && pt_compare_models(&comparison, run, summary, model, present, err)) {
        fprintf(stderr, "%s\n", pt_spell_settings(err->message, PT_SPELL_OPTION));
        objection = "the new model could not be compared with the present one";
    } else if (present) {
        pt_comparison_print(&comparison, stdout);
        objection = pt_comparison_objection(&comparison);
    }
    pt_code rc = pt_kept_runs_record(a->out, model, err);
    if (!rc) rc = publish(publisher, a, model, objection, present, err);
    pt_model_free(present);
    pt_publish_unlock(publisher);
    return rc;
}

static pt_code train_on_basket(const pt_run *run, const arguments *a, const pt_basket *basket,
                               pt_error *err) {
    const pt_train_job job = {*basket, a->symbol, .dates = a->dates};
    pt_summary summary;
    pt_model *model = pt_train(run, &job, &summary, err);
    if (model) {
        pt_spell_settings(summary.costs_text, PT_SPELL_OPTION);
        pt_summary_print(&summary, stdout);
    }
    pt_code rc = model ? publish_trader(run, a, &summary, model, err) : err->code;
    pt_model_free(model);
    pt_summary_free(&summary);
    return rc;
}

static pt_code train_on_bars(const pt_run *run, const void *context, pt_error *err) {
    const arguments *a = context;
    pt_basket_files files;
    pt_code rc = pt_basket_files_read(&files, &a->basket, run->resumed, err);
    if (!rc) rc = pt_basket_files_spare(&files, a->out, err);
    if (!rc) rc = train_on_basket(run, a, &files.basket, err);
    pt_basket_files_free(&files);
    return rc;
}

static pt_code publish_token_model(const pt_run *run, const arguments *a, pt_model *model,
                                   pt_error *err) {
    pt_publisher *publisher = pt_publish_lock(a->out, err);
    if (!publisher) return err->code;
    const char *objection = pt_run_interrupted(run) ? "the run was interrupted" : NULL;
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

static pt_code train_on_tokens(const pt_run *run, const void *context, pt_error *err) {
    const arguments *a = context;
    pt_tokens tokens = {0};
    pt_token_summary summary;
    pt_model *model = NULL;
    if (pt_tokens_read(&tokens, a->tokens, run->preset->token_format, err) == PT_OK) {
        say_what_was_read(&tokens);
        model = pt_train_tokens(run, &tokens, &summary, err);
    }
    if (model) pt_token_summary_print(&summary, stdout);
    pt_code rc = model ? publish_token_model(run, a, model, err) : err->code;
    pt_model_free(model);
    pt_tokens_free(&tokens);
    return rc;
}

static bool has_market_options(const arguments *a) {
    return a->symbol || !isnan(a->training.preset.discount) || pt_dates_any(&a->dates) ||
           pt_costs_any(&a->basket.costs) || a->basket.per_market || a->basket.inputs.columns ||
           a->basket.inputs.with.count;
}

static pt_code check_usage(const arguments *a, pt_error *err) {
    if (!a->basket.bars.count == !a->tokens)
        return pt_fail(err, PT_ERR_USAGE, "give either --bars FILE or --tokens FILE");
    if (a->tokens && has_market_options(a))
        return pt_fail(err, PT_ERR_USAGE,
                       "--symbol, --discount, costs, inputs and dates go with --bars");
    return pt_file_check_outputs((const char *[]){a->out, a->tokens, a->training.preset.name}, 1, 3,
                                 err);
}

static pt_code train(const void *context, pt_error *err) {
    const arguments *a = context;
    if (check_usage(a, err) != PT_OK) return err->code;
    if (pt_publish_check(a->out, err) != PT_OK) return err->code;
    return pt_training_run(&a->training, a->tokens ? "transformer" : "default", a->resume,
                           a->tokens ? train_on_tokens : train_on_bars, a, err);
}

static const pt_setting options[] = {
    {PT_OPTION("bars", "FILE", TEXTS, arguments, basket.bars),
     .help = "The price history to learn trading from. Repeat it, or name a folder, for one model "
             "of many markets."},
    {PT_OPTION("tokens", "FILE", TEXT, arguments, tokens),
     .help = "Or learn the next token of this text, or of these lines of ids, with the preset "
             "transformer."},
    {PT_OPTION("symbol", "S", TEXT, arguments, symbol),
     .help = "The market that the model is for, or \"any\". Required with one file of bars."},
    {PT_OPTION("out", "MODEL_FILE", TEXT, arguments, out), .required = true,
     .help = "NAME.safetensors, which may be in a served folder."},
    {PT_OPTION("replace", NULL, FLAG, arguments, replace),
     .help = "Replace the model that is there even if it is better, or for another market."},
    {PT_OPTION("resume", "MODEL_FILE", TEXT, arguments, resume),
     .help = "Continue from this model or candidate, with its settings and costs."},
    {.kind = PT_SETTING_NESTED,
     .offset = offsetof(arguments, dates),
     .group = &pt_date_option_group},
    {.kind = PT_SETTING_NESTED,
     .offset = offsetof(arguments, training),
     .group = &pt_training_option_group},
    PT_BASKET_OPTIONS(arguments),
};

PT_COMMAND(train) = {
    .name = "train",
    .summary = "Train a model on files of bars, or on tokens",
    .description =
        "Splits the bars by time into training, validation and test parts (70 : 15 : 15 unless "
        "dates are given), trains, and says whether the model beat doing nothing on the test part. "
        "If validation shows no edge, the model never opens an order.\n"
        "The file that it replaces is kept as NAME.previous. A run that is interrupted, that "
        "loses money on validation, whose inputs hold the future, or whose model is clearly worse "
        "than that file's or for another market, writes NAME.candidate instead and exits with 1.",
    .examples =
        "pareto train --bars EURUSD_H1.csv --symbol EURUSD --out models/eurusd.safetensors\n"
        "pareto train --bars EURUSD_H1.csv --resume models/eurusd.candidate \\\n"
        "    --out models/eurusd.safetensors\n"
        "pareto train --bars stocks/ --spread 2bp --out models/stocks.safetensors\n"
        "pareto train --tokens book.txt --out models/book.safetensors\n",
    .options = options,
    .option_count = sizeof options / sizeof *options,
    .arguments_size = sizeof(arguments),
    .run = train,
};

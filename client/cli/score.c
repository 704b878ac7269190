/* client/cli/score.c: pareto score. */
#include <string.h>
#include <unistd.h>

#include "base/file.h"
#include "base/text.h"
#include "client/cli/command.h"
#include "client/common/input_files.h"
#include "client/common/json_output.h"
#include "client/common/market_options.h"
#include "core/backtest/seen.h"
#include "core/journal/output.h"
#include "core/model/base.h"

typedef struct {
    const char *journal, *model, *bars, *report;
    bool json;
    pt_bar_options reading;
    pt_input_arguments inputs;
} arguments;

typedef struct {
    pt_review review;
    const char *name;
} result;

static pt_code print_page(FILE *out, void *context, pt_error *err) {
    (void)err;
    const result *r = context;
    pt_review_page(out, &r->review, r->name);
    return PT_OK;
}

static pt_code score(const arguments *args, const pt_journal_files *files, pt_replay *replay,
                     pt_error *err) {
    result r = {.name = basename(args->journal)};
    pt_code rc = pt_review_run(&r.review, files, replay, err);
    if (!rc && files->count > 1) {
        fprintf(stderr, "Read %zu files, of which the oldest is ", files->count);
        pt_text_print(stderr, files->paths[0]);
        fputc('\n', stderr);
    }
    for (size_t i = 0; !rc && i < r.review.damaged_files; i++) {
        fputs("warning: ", stderr);
        pt_text_print(stderr, r.review.damage[i].message);
        fputc('\n', stderr);
    }
    if (!rc && args->report) rc = pt_file_print(args->report, print_page, &r, err);
    if (!rc && args->json) rc = pt_json_print(pt_review_to_json(&r.review), err);
    if (!rc && !args->json) pt_review_print(stdout, &r.review);
    pt_review_free(&r.review);
    return rc;
}

static pt_code score_and_compare(const arguments *args, const pt_journal_files *files,
                                 pt_error *err) {
    const bool built_in = !strcmp(args->model, PT_BASE_MODEL_NAME) && access(args->model, F_OK);
    pt_model *model = built_in ? pt_base_model(err) : pt_model_load(args->model, err);
    if (!model) return err->code;
    const pt_features *features = pt_model_features(model);
    pt_bar_file file = {0};
    pt_replay *replay = NULL;
    if (pt_read_bars_with_inputs(&file, args->bars, &args->reading, &args->inputs,
                                 features ? &features->inputs : NULL, err) == PT_OK &&
        pt_seen_check_hours(pt_model_shift_hours(model), &file, err) == PT_OK) {
        fputs(pt_spell_settings(file.summary, PT_SPELL_OPTION), stderr);
        replay = pt_replay_new(model, file.bars, file.count, err);
    }
    const pt_code rc = replay ? score(args, files, replay, err) : err->code;
    pt_replay_free(replay);
    pt_bar_file_free(&file);
    pt_model_free(model);
    return rc;
}

static pt_code check_report(const arguments *args, const pt_journal_files *files, pt_error *err) {
    for (size_t i = 0; i < files->count; i++)
        if (pt_file_check_outputs((const char *[]){args->report, files->paths[i], args->journal,
                                                   args->model, args->bars},
                                  1, 5, err))
            return err->code;
    return pt_input_files_spare(&args->inputs, args->report, err);
}

static pt_code run(const void *parsed, pt_error *err) {
    const arguments *args = parsed;
    if (!args->model != !args->bars)
        return pt_fail(err, PT_ERR_USAGE, "--model and --bars go together");
    pt_journal_files files;
    pt_code rc = pt_journal_files_find(&files, args->journal, err);
    if (!rc) rc = check_report(args, &files, err);
    if (!rc)
        rc = args->model ? score_and_compare(args, &files, err) : score(args, &files, NULL, err);
    pt_journal_files_free(&files);
    return rc;
}

static const pt_setting options[] = {
    {PT_OPTION(NULL, "JOURNAL", TEXT, arguments, journal), .required = true,
     .help = "The daemon's journal. Its rotated files are read too, compressed or not."},
    {PT_OPTION("model", "FILE", TEXT, arguments, model),
     .help = "With --bars: check that this model's live decisions were a backtest's. base is the "
             "built-in one."},
    {PT_OPTION("bars", "FILE", TEXT, arguments, bars),
     .help = "The bars that the client sent, with their history."},
    {PT_OPTION("report", "FILE", TEXT, arguments, report),
     .help = "Write an HTML page with charts."},
    {PT_OPTION("json", NULL, FLAG, arguments, json), .help = "Print the results as JSON."},
    {.kind = PT_SETTING_NESTED,
     .offset = offsetof(arguments, reading),
     .group = &pt_bar_option_group},
    {.kind = PT_SETTING_NESTED,
     .offset = offsetof(arguments, inputs),
     .group = &pt_input_option_group},
};

PT_COMMAND(score) = {
    .name = "score",
    .summary = "Show how a daemon's live forecasts fared",
    .description = "Scores the journal's forecasts of the close as the daemon did, beside the "
                   "built-in volatility rule, and says where they drifted. It needs no daemon.",
    .examples = "pareto score /var/log/pareto/decisions.jsonl --report live.html\n"
                "pareto score decisions.jsonl --model eurusd.safetensors --bars EURUSD_H1.csv\n",
    .options = options,
    .option_count = sizeof options / sizeof *options,
    .arguments_size = sizeof(arguments),
    .run = run,
};

#include "client/cli/study_files.h"

#include "base/file.h"
#include "client/common/json_output.h"
#include "core/backtest/output.h"
#include "core/backtest/report/report.h"

#define PATH(option, which) PT_OPTION(option, "FILE", TEXT, pt_study_files, paths[PT_FILE_##which])

static const pt_setting options[] = {
    {PT_OPTION("json", NULL, FLAG, pt_study_files, json), .help = "Print the results as JSON."},
    {PATH("report", REPORT), .help = "Write an HTML page with charts."},
    {PATH("trades", TRADES), .help = "Write each order as CSV."},
    {PATH("equity", EQUITY), .help = "Write the account's equity after each bar as CSV."},
    {PATH("decisions", DECISIONS), .help = "Write each bar's decision as CSV."},
    {PATH("forecasts", FORECASTS),
     .help = "Write each bar's forecasts as CSV, as pareto forecast does."},
};

const pt_option_group pt_study_file_group = {
    .title = "Results",
    .options = options,
    .option_count = sizeof options / sizeof *options,
};

pt_code pt_study_files_check(const pt_study_files *files, const pt_basket_files *bars,
                             const char *model, pt_error *err) {
    const char *paths[PT_STUDY_FILES + 1] = {[PT_STUDY_FILES] = model};
    for (size_t i = 0; i < PT_STUDY_FILES; i++) {
        paths[i] = files->paths[i];
        if (pt_basket_files_spare(bars, paths[i], err) ||
            (paths[i] && pt_file_check_writable(paths[i], err)))
            return err->code;
    }
    return pt_file_check_outputs(paths, PT_STUDY_FILES, PT_STUDY_FILES + 1, err);
}

static pt_code write_csv(FILE *out, size_t which, const pt_study *study, pt_error *err) {
    static pt_output_sheet *const makers[PT_STUDY_FILES] = {
        [PT_FILE_DECISIONS] = pt_output_decisions,
        [PT_FILE_TRADES] = pt_output_trades,
        [PT_FILE_EQUITY] = pt_output_equity,
    };
    pt_sheet sheet;
    pt_code rc = makers[which](&sheet, study, err);
    if (!rc) pt_sheet_write_csv(out, &sheet, 0, sheet.rows);
    pt_sheet_free(&sheet);
    return rc;
}

typedef struct {
    size_t which;
    const pt_study *study;
    const char *subject;
} document;

static pt_code print(FILE *out, void *context, pt_error *err) {
    const document *d = context;
    if (d->which == PT_FILE_REPORT) return pt_report_write(out, d->study, d->subject, err);
    if (d->which == PT_FILE_FORECASTS) return pt_output_forecasts(out, d->study, err);
    return write_csv(out, d->which, d->study, err);
}

pt_code pt_study_files_write(const pt_study_files *files, const pt_study *study,
                             const char *subject, pt_error *err) {
    for (size_t i = 0; i < PT_STUDY_FILES; i++)
        if (files->paths[i] &&
            pt_file_print(files->paths[i], print, &(document){i, study, subject}, err))
            return err->code;
    if (files->json) return pt_json_print(pt_output_json(study), err);
    pt_output_text(stdout, study);
    return PT_OK;
}

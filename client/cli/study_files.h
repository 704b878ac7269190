/* client/cli/study_files.h: the results of backtest and walkforward, printed and saved. */
#pragma once

#include "client/common/basket_files.h"
#include "core/backtest/study.h"

enum {
    PT_FILE_REPORT,
    PT_FILE_DECISIONS,
    PT_FILE_TRADES,
    PT_FILE_EQUITY,
    PT_FILE_FORECASTS,
    PT_STUDY_FILES
};

typedef struct {
    bool json;
    const char *paths[PT_STUDY_FILES]; /* NULL for what is not wanted. */
} pt_study_files;

extern const pt_option_group pt_study_file_group; /* Fills a pt_study_files. */

/* Fails if one cannot be written, or would overwrite another, the bars or the model, whose path may
 * be NULL. */
pt_code pt_study_files_check(const pt_study_files *files, const pt_basket_files *bars,
                             const char *model, pt_error *err);
/* Writes them, and prints the study. `subject` is as for pt_report_write. */
pt_code pt_study_files_write(const pt_study_files *files, const pt_study *study,
                             const char *subject, pt_error *err);

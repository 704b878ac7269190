/* core/backtest/forecast/output.h: a study of forecasts in words, as JSON, and as a page. */
#pragma once

#include "core/backtest/forecast/study.h"

/* Sentences without a user's text, markup or a line feed. The last two may be empty. */
typedef struct {
    char made[192];    /* At which close the last forecasts were made. */
    char scored[128];  /* A heading, with the bars that are scored. */
    char warning[288]; /* Why the last forecasts are less to be trusted. */
    char seen[160];    /* What the model has seen of the bars. */
} pt_forecast_words;

pt_forecast_words pt_forecast_study_say(const pt_forecast_study *study);
/* As text. The names are for the heading, and `draw` adds a chart unless it is NULL. */
void pt_forecast_study_print(FILE *out, const pt_forecast_study *study, const char *model_name,
                             const char *bars_name, void (*draw)(FILE *out, const pt_fan *fan));
/* An object that the caller owns; NULL without memory. */
json_t *pt_forecast_study_json(const pt_forecast_study *study);
/* One HTML page. */
void pt_forecast_study_page(FILE *out, const pt_forecast_study *study, const char *model_name,
                            const char *bars_name);

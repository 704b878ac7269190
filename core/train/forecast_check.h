/* core/train/forecast_check.h: a trained model's forecasts on the parts that it was not fitted to,
 * beside the built-in rule and beside base. */
#pragma once

#include <stdio.h>

#include "core/forecast/tally.h"
#include "core/train/corpus.h"
#include "core/train/run.h"

/* One part's forecasts beside the rule. */
typedef struct {
    pt_tally markets;
    pt_scorecard card; /* The last market's; without horizons for an empty part. */
} pt_part_forecasts;

/* A plain value. All zeros stands for a model that makes no forecasts. */
typedef struct {
    pt_part_forecasts validation, test;
    pt_tally beside_base; /* On validation, at the horizons that both have. */
    bool beyond_base;     /* It has others too. */
    bool unvalidated;     /* There is no validation part, so base was met on the training part. */
} pt_forecast_check;

pt_code pt_forecast_check_run(pt_forecast_check *check, const pt_run *run, const pt_model *model,
                              const pt_corpus *corpus, pt_error *err);
/* Why these forecasts must not be published, or NULL. */
const char *pt_forecast_check_objection(const pt_forecast_check *check);
void pt_forecast_check_print(const pt_forecast_check *check, FILE *out);
/* For the training record; the caller owns it. JSON's null if nothing was scored. */
json_t *pt_forecast_check_to_json(const pt_forecast_check *check);

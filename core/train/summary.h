/* core/train/summary.h: what training a trading model came to, for people and for its file. */
#pragma once

#include <stdio.h>

#include "core/train/evaluation.h"
#include "core/train/forecast_check.h"
#include "core/train/loop.h"

typedef struct {
    pt_dates dates; /* As they were given. */
    pt_split parts;
    pt_costs costs;
    char *costs_text; /* It may name settings: spell it before printing the summary. */
    double shift_hours;
    bool past_unknown; /* The resumed model may have seen bars that its record does not name. */
    bool interrupted;  /* Then nothing was evaluated. */
    char *inputs;      /* Those selected for the outlooks, as "body[0,5-7] hour[0]". */
    pt_loop_result outlooks, forecasts; /* No steps for a stage that was not run. */
    pt_edge_choice edge;
    pt_result validation, test; /* Zero for an empty part. */
    pt_forecast_check forecast_check;
} pt_summary;

pt_code pt_summary_name_inputs(pt_summary *summary, const pt_feature_group *group,
                               const bool *selected, pt_error *err);
pt_code pt_summary_state_costs(pt_summary *summary, const pt_sim *sim, pt_error *err);
void pt_summary_free(pt_summary *summary);

void pt_summary_print(const pt_summary *summary, FILE *out);
/* Returns the market's share of the pareto.training record, which the caller owns, or NULL.
 * `earlier` lists the ranges that a resumed model had seen, and may be NULL. */
json_t *pt_summary_record(const pt_summary *summary, const json_t *earlier);
/* Why the model should not be served, or NULL. `replaces` is whether another is being served. */
const char *pt_summary_objection(const pt_summary *summary, bool replaces);

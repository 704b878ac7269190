/* core/train/summary.h: what training a trading model came to. */
#pragma once

#include <stdio.h>

#include "core/train/evaluation.h"
#include "core/train/forecast_check.h"
#include "core/train/leaks.h"
#include "core/train/loop.h"

/* What became of one of the basket's markets. */
typedef struct {
    bool trained;   /* Else it has too few bars in the training part, and the rest is zeros. */
    pt_split parts; /* By its own bars. */
    pt_costs costs;
} pt_market_summary;

typedef struct {
    const pt_basket *basket; /* Borrowed. */
    pt_market_summary *markets;
    pt_dates dates;    /* As they were given. */
    pt_split parts;    /* By the times at which any market has a bar. */
    char *costs_text;  /* It may name settings: spell it before printing the summary. */
    bool past_unknown; /* The resumed model may have seen bars that its record does not name. */
    bool interrupted;  /* Then nothing was evaluated. */
    char *inputs;      /* Those selected for the outlooks, as "body[0,5-7] hour[0]". */
    pt_loop_result outlooks, forecasts; /* No steps for a stage that was not run. */
    pt_leaks leaks;
    pt_edge_choice edge;
    pt_result validation, test; /* Zero for an empty part. */
    pt_forecast_check forecast_check;
} pt_summary;

pt_code pt_summary_name_inputs(pt_summary *summary, const pt_feature_group *group,
                               const bool *selected, pt_error *err);
pt_code pt_summary_describe(pt_summary *summary, const pt_corpus *corpus, pt_error *err);
void pt_summary_free(pt_summary *summary);

void pt_summary_print(const pt_summary *summary, FILE *out);
/* Why the model should not be served, or NULL. `replaces` is whether another is being served. */
const char *pt_summary_objection(const pt_summary *summary, bool replaces);

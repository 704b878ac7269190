/* core/train/comparison.h: whether a new model may take the place of the one that is served. */
#pragma once

#include "core/train/train.h"

/* A new model is held back if it is worse by this many standard errors. */
#define PT_CLEARLY_WORSE 2.5

typedef struct {
    bool other_market; /* Then nothing was scored. */
    size_t bars; /* Of the markets' validation parts, that the present model was not trained on. */
    /* In standard errors, by how much the new model is better. */
    double t_profit, t_loss;
} pt_comparison;

/* Scores both on the validation bars that neither was trained on, at the new model's costs. The
 * loss is that of the forecasts, or else of the outlook of buy if their discounts are the same. */
pt_code pt_compare_models(pt_comparison *comparison, const pt_run *run, const pt_summary *summary,
                          const pt_model *model, const pt_model *present, pt_error *err);
/* Why the new model should not replace the present one, or NULL. */
const char *pt_comparison_objection(const pt_comparison *comparison);
void pt_comparison_print(const pt_comparison *comparison, FILE *out);

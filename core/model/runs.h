/* core/model/runs.h: the training runs that have been judged on the same test bars. The more
 * there are, the less the best one's result says. A list of them is a JSON object with the test
 * part's `from` and `to` under each model's version, as `other_runs` in a training record. */
#pragma once

#include "core/model/model.h"

/* Adds a saved model's own run, and those that its record knows. */
pt_code pt_runs_add(json_t *runs, const pt_model *model, pt_error *err);
/* Adds a list to the record of a trained model, without any run that gave this same model. */
pt_code pt_runs_record(pt_model *model, const json_t *runs, pt_error *err);
/* The model's own run, and the others in its record or in `more` whose test part overlaps the times
 * from `from` up to `to`. `more` may be NULL. */
size_t pt_runs_count(const pt_model *model, const json_t *more, int64_t from, int64_t to);

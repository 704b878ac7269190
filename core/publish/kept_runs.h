/* core/publish/kept_runs.h: the training runs whose models lie at and beside one path. */
#pragma once

#include "core/model/runs.h"

/* Lists the runs that NAME.safetensors, its previous models and its candidates know of, given the
 * path of any of them. The caller owns the list; NULL sets err. A file that is no model is skipped.
 */
json_t *pt_kept_runs(const char *path, pt_error *err);
/* Adds them to the record of a trained model that is about to be written there. */
pt_code pt_kept_runs_record(const char *path, pt_model *model, pt_error *err);

/* core/backtest/run_study.h: from models and bars in memory to a study. It prints nothing. */
#pragma once

#include "core/backtest/study.h"

/* Both fill in a study that the caller frees, even on failure. A market with no bar in the range is
 * left out. Costs that are not given are those that the model saved. */

/* Without a `from`, it keeps to bars that the model has not seen. */
pt_code pt_study_run(pt_study *study, const pt_model *model, const pt_basket *basket,
                     const pt_study_options *options, pt_error *err);
/* One account through folds of which each begins where the last ends. The range is theirs. */
pt_code pt_study_join(pt_study *study, const pt_study_fold *folds, size_t count,
                      const pt_basket *basket, const pt_study_options *options, pt_error *err);
void pt_study_free(pt_study *study);

/* client/common/fold_folder.h: where a walk-forward test keeps its finished folds. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

#include "base/error.h"
#include "base/path.h"

typedef struct {
    pt_path path; /* Empty if there is no such place. */
    bool cache;   /* The folds only wait there for an interrupted run to continue. */
} pt_fold_folder;

/* Makes the folder `out`, or if that is NULL the user's cache, without which a run can do. */
pt_code pt_fold_folder_make(pt_fold_folder *folder, const char *out, pt_error *err);

/* As pt_walk_forward_run takes it. */
static inline const char *pt_fold_folder_name(const pt_fold_folder *folder) {
    return *folder->path.text ? folder->path.text : NULL;
}

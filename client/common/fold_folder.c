#include "client/common/fold_folder.h"

#include <errno.h>
#include <string.h>
#include <sys/stat.h>

pt_code pt_fold_folder_make(pt_fold_folder *folder, const char *out, pt_error *err) {
    *folder = (pt_fold_folder){out ? pt_path_format("%s", out) : pt_path_cache("/folds"), !out};
    if (!out || pt_path_make_folder(folder->path, ACCESSPERMS)) return PT_OK;
    return pt_fail(err, PT_ERR_IO, "write in %s: %s", out, strerror(errno));
}

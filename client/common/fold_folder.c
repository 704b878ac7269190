#include "client/common/fold_folder.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* Makes the folder and any above it. */
static pt_code make_folder(pt_path path, mode_t mode, pt_error *err) {
    for (char *slash = path.text; *slash && (slash = strchr(slash + 1, '/')); *slash = '/') {
        *slash = '\0';
        mkdir(path.text, mode);
    }
    if ((mkdir(path.text, mode) == 0 || errno == EEXIST) &&
        access(pt_path_format("%s/.", path.text).text, W_OK) == 0)
        return PT_OK;
    return pt_fail(err, PT_ERR_IO, "write in %s: %s", path.text, strerror(errno));
}

static pt_path cache_path(void) {
    const char *cache = getenv("XDG_CACHE_HOME"), *home = getenv("HOME");
    return cache && *cache ? pt_path_format("%s/pareto/folds", cache)
                           : pt_path_format("%s/.cache/pareto/folds", home ? home : "");
}

pt_code pt_fold_folder_make(pt_fold_folder *folder, const char *out, pt_error *err) {
    *folder = (pt_fold_folder){out ? pt_path_format("%s", out) : cache_path(), !out};
    if (out) return make_folder(folder->path, ACCESSPERMS, err);
    if (make_folder(folder->path, S_IRWXU, &(pt_error){0})) *folder->path.text = '\0';
    return PT_OK;
}

#include "base/path.h"

#include <errno.h>
#include <libgen.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { MAX_LINKS = 40 }; /* As in Linux. */

pt_path pt_path_format(const char *format, ...) {
    pt_path path;
    va_list args;
    va_start(args, format);
    vsnprintf(path.text, sizeof path.text, format, args);
    va_end(args);
    return path;
}

pt_path pt_path_folder(const char *path) {
    pt_path copy = pt_path_format("%s", path);
    return pt_path_format("%s", dirname(copy.text));
}

pt_path pt_path_follow(const char *path) {
    pt_path at = pt_path_format("%s", path);
    char target[PATH_MAX];
    for (int links = 0; links < MAX_LINKS; links++) {
        const int length = (int)readlink(at.text, target, sizeof target);
        if (length <= 0) break;
        at = *target == '/'
                 ? pt_path_format("%.*s", length, target)
                 : pt_path_format("%s/%.*s", pt_path_folder(at.text).text, length, target);
    }
    return at;
}

bool pt_path_make_folder(pt_path folder, mode_t mode) {
    for (char *slash = folder.text; *slash && (slash = strchr(slash + 1, '/')); *slash = '/') {
        *slash = '\0';
        mkdir(folder.text, mode);
    }
    return (mkdir(folder.text, mode) == 0 || errno == EEXIST) &&
           access(pt_path_format("%s/.", folder.text).text, W_OK) == 0;
}

pt_path pt_path_cache(const char *below) {
    const char *cache = getenv("XDG_CACHE_HOME"), *home = getenv("HOME");
    pt_path folder = {""};
    if (cache && *cache)
        folder = pt_path_format("%s/pareto%s", cache, below);
    else if (home && *home)
        folder = pt_path_format("%s/.cache/pareto%s", home, below);
    return pt_path_make_folder(folder, S_IRWXU) ? folder : (pt_path){""};
}

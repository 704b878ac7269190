/* base/path.h: the names of files. */
#pragma once

#include <limits.h>
#include <stdbool.h>
#include <sys/types.h>

/* By value, so that pt_path_format(...).text can be an argument. It holds more than PATH_MAX, so
 * the system refuses a name that was cut short. */
typedef struct {
    char text[PATH_MAX + NAME_MAX + 16];
} pt_path;

pt_path pt_path_format(const char *format, ...) __attribute__((format(printf, 1, 2)));
/* The folder that holds it. */
pt_path pt_path_folder(const char *path);
/* The name that a chain of symbolic links ends in, which need not exist. */
pt_path pt_path_follow(const char *path);
/* Makes the folder and any above it. Returns whether it can be written in, or else sets errno. */
bool pt_path_make_folder(pt_path folder, mode_t mode);
/* pareto's folder in the user's cache, with `below` after it, made if need be. Empty if the user
 * has none that can be written in. */
pt_path pt_path_cache(const char *below);

/* base/path.h: the names of files. */
#pragma once

#include <limits.h>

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

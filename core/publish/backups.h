/* core/publish/backups.h: a stack of files. The top one is FILE, and those below it are FILE.N,
 * where a higher N is newer. Callers hold the lock of publish.h. */
#pragma once

#include "base/error.h"
#include "base/path.h"

/* Frees the name for a new top, and says in `moved` where the file went: empty if there was none.
 */
pt_code pt_backups_push(const char *top, pt_path *moved, pt_error *err);
/* Discards the top, if there is one, and gives its name to the newest file below. */
pt_code pt_backups_pop(const char *top, pt_error *err);
/* Finds the temporary files of killed writes to `written`. It puts each that is a whole model
 * below `top`, and removes the rest. */
void pt_backups_recover(const char *top, const char *written);

/* core/journal/rotation.h: a journal's files, as logrotate leaves them. */
#pragma once

#include <stddef.h>

#include "base/error.h"

typedef struct {
    char **paths; /* Oldest first. */
    size_t count;
} pt_journal_files;

/* Finds PATH, and PATH.N or PATH-DATE beside it, each perhaps compressed. PATH itself may be
 * missing, as just after a rotation. Free the files whatever this returns. */
pt_code pt_journal_files_find(pt_journal_files *files, const char *path, pt_error *err);
void pt_journal_files_free(pt_journal_files *files);

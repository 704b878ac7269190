/* daemon/observe/journal_file.h: the journal's file, which only ever gains whole lines. */
#pragma once

#include "daemon/observe/spool.h"

/* Opens or creates it for appending. Returns -1 with err set, as for a file that is no journal. */
int pt_journal_file_open(const char *path, pt_error *err);
/* Ends a last line that was cut short, so that it cannot spoil the next. */
void pt_journal_file_end_line(int fd, const char *path);
/* Appends lines, and returns how many of the bytes are there to stay. If not all, errno says why.
 */
size_t pt_journal_file_append(int fd, const char *lines, size_t size);
/* The same count for lines that a process died while appending at `target`, in this file or one
 * that it has been renamed to within its folder. */
size_t pt_journal_file_recover(const char *path, pt_spool_target target, const char *lines,
                               size_t size);

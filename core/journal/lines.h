/* core/journal/lines.h: the lines of a file of any size, which may be compressed. */
#pragma once

#include <stddef.h>

#include "base/error.h"

/* It may write into the line, which has a NUL in place of its line feed. */
typedef pt_code pt_line_reader(void *context, char *line, size_t length, pt_error *err);

/* Takes plain text, gzip, bzip2, xz and zstd. The error names the file. */
pt_code pt_journal_lines_read(const char *path, pt_line_reader *reader, void *context,
                              pt_error *err);

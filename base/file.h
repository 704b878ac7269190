/* base/file.h: whole files in and out. */
#pragma once

#include <stdbool.h>
#include <stdio.h>

#include "base/error.h"

/* Returns the bytes of a file or pipe plus a NUL, which the caller frees, or NULL with err set.
 * More than limit bytes is PT_ERR_TOO_LARGE. */
char *pt_file_read(const char *path, size_t limit, size_t *size, pt_error *err);
/* Replaces path durably and atomically: after any failure or crash it is the old file or the new
 * one, whole. The file keeps its mode, and its owner where we may set that; a symbolic link stays
 * and its target is replaced. A path that is a device or a pipe is simply written to. */
pt_code pt_file_write(const char *path, const void *bytes, size_t size, pt_error *err);
/* The same, with the mode and owner of the file `like`, if there is one. */
pt_code pt_file_write_like(const char *path, const char *like, const void *bytes, size_t size,
                           pt_error *err);
/* As pt_file_write, for contents of any size, which `print` writes as it makes them. It need not
 * check its writes, though ferror tells it when to give up. */
typedef pt_code pt_file_printer(FILE *out, void *context, pt_error *err);
pt_code pt_file_print(const char *path, pt_file_printer *print, void *context, pt_error *err);
/* Fails where those would for want of a folder or of the right to write, and changes nothing. */
pt_code pt_file_check_writable(const char *path, pt_error *err);
/* A killed write can leave FILE.ID with this ending. */
#define PT_FILE_TEMPORARY ".tmp"
/* Whether two paths, either of which may be NULL, name one file. */
bool pt_file_same(const char *a, const char *b);
/* Fails with PT_ERR_USAGE if one of the first `outputs` paths names the same file as another. */
pt_code pt_file_check_outputs(const char *const *paths, size_t outputs, size_t count,
                              pt_error *err);

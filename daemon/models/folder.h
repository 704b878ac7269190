/* daemon/models/folder.h: a folder of NAME.safetensors files. */
#pragma once

#include <stddef.h>

#include "base/error.h"
#include "base/path.h"

pt_path pt_folder_path(const char *folder, const char *name);
/* Calls visit with the NAME of each model file that is not hidden, in order. */
pt_code pt_folder_each(const char *folder, void (*visit)(void *context, const char *name),
                       void *context, pt_error *err);
/* Returns a model file's bytes, which the caller frees, or NULL with err set. */
char *pt_folder_read(const char *folder, const char *name, size_t *size, pt_error *err);
/* Makes a model file hold these bytes, writing only if it does not yet. */
pt_code pt_folder_keep(const char *folder, const char *name, const void *bytes, size_t size,
                       pt_error *err);

/* core/market/source.h: where one market's bars come from: a file, or columns in memory. */
#pragma once

#include "core/market/bar_file.h"

/* All of it is borrowed. */
typedef struct {
    const char *name;      /* NULL to go by the path, which may then be a folder's. */
    const char *path;      /* Beside a sheet, NULL or the file that it was read from. */
    const pt_sheet *sheet; /* NULL to read the path. */
} pt_bar_source;

typedef struct {
    const pt_bar_source *items;
    size_t count;
} pt_bar_sources;

/* As pt_bar_file_read. */
static inline pt_code pt_bar_source_read(pt_bar_file *file, const pt_bar_source *source,
                                         const pt_bar_options *options, pt_error *err) {
    if (!source->sheet) return pt_bar_file_read(file, source->path, options, err);
    pt_code rc = pt_bar_file_from_sheet(file, source->sheet, options, err);
    if (rc == PT_OK || rc == PT_ERR_USAGE) return rc;
    return pt_error_prefix(err, "%s", source->path ? source->path : source->name);
}

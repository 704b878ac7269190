/* core/market/file/unpack.h: what a download is packed in, and the formats that are not text. */
#pragma once

#include <stddef.h>

#include "base/error.h"

/* Takes over bytes from malloc that have a NUL after them. Returns likewise the one table that a
 * zip, gzip, bzip2, xz or zstd file holds, or else the bytes themselves. NULL, with err set, for
 * more than `limit` bytes, and for a format such as Parquet, which the error names. */
char *pt_unpack(char *bytes, size_t *size, size_t limit, pt_error *err);
/* The length of a file's name without the endings of tables and of their packings. */
size_t pt_unpack_stem_length(const char *name);

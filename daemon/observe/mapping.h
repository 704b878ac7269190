/* daemon/observe/mapping.h: memory that outlives the process, in a file that takes disk space only
 * as far as it is used. Where the file fails, ordinary memory stands in, so touching the first
 * `size` bytes never raises SIGBUS. A process has one mapping at a time. */
#pragma once

#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

#include "base/error.h"

typedef struct {
    char *bytes; /* They never move. */
    atomic_size_t size;
    size_t capacity;
    const char *path;
    int fd;             /* -1 while it is only memory. */
    atomic_bool faulty; /* Part of it is only memory. */
    pthread_mutex_t growing;
} pt_mapping;

/* Maps the file at a borrowed path, with what it holds. Fails if another process has it. If there
 * can be no such file, it warns and carries on in memory. */
pt_code pt_mapping_open(pt_mapping *mapping, const char *path, size_t capacity, pt_error *err);
/* Makes `size` at least this, if the capacity and the disk allow. Any thread may call it. */
bool pt_mapping_grow(pt_mapping *mapping, size_t size);
/* Gives back some disk space, and tells whether there is more to give. No thread may be using more
 * than the first page, which stays. */
bool pt_mapping_shrink(pt_mapping *mapping);
/* Whether the file has failed, or has been deleted. */
bool pt_mapping_is_lost(const pt_mapping *mapping);
/* Starts again with a new file of zeros. False, with nothing changed, if that cannot be. */
bool pt_mapping_renew(pt_mapping *mapping);
void pt_mapping_close(pt_mapping *mapping, bool keep_file);

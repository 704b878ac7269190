/* daemon/models/folder.h: a folder of NAME.safetensors files. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "base/error.h"
#include "base/path.h"

/* Which folder lies behind a path. */
typedef struct {
    uint64_t inode, birth_ns; /* The birth tells a reused inode; 0 where none is recorded. */
    uint64_t device;          /* It may change with each mounting; 0 if it is not known. */
} pt_folder_id;

/* Zero if there is none. */
pt_folder_id pt_folder_identify(const char *folder);
bool pt_folder_same(pt_folder_id a, pt_folder_id b);

pt_path pt_folder_path(const char *folder, const char *name);
/* Calls visit with the NAME of each model file that is not hidden, in order. */
pt_code pt_folder_each(const char *folder, void (*visit)(void *context, const char *name),
                       void *context, pt_error *err);

/* daemon/models/copies.h: the last good version of each model, in the state folder. Without a state
 * folder these do nothing. Any thread may stage a copy; the rest are the scanner's. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

#include "daemon/models/folder.h"

typedef struct {
    char folder[PATH_MAX]; /* Empty for none. */
    pt_folder_id origin;   /* The model folder that they came from; zero if that is not known. */
} pt_copies;

/* An empty state_folder means systemd's, if there is one. */
pt_code pt_copies_open(pt_copies *copies, const char *state_folder, pt_error *err);
bool pt_copies_have(const pt_copies *copies, const char *name);
/* Remembers the origin across restarts. */
void pt_copies_set_origin(pt_copies *copies, pt_folder_id origin);

/* Writes a version that may prove good under a number of the caller's, unless it is the copy
 * already. Returns whether it did. A failure is logged. */
bool pt_copies_stage(const pt_copies *copies, unsigned number, const char *name, const void *bytes,
                     size_t size);
/* Makes a staged version the copy of `name`, or deletes it if that is NULL. */
void pt_copies_commit(const pt_copies *copies, unsigned number, const char *name);

void pt_copies_delete(const pt_copies *copies, const char *name);
/* Keeps a copy, but where it will not be served. */
void pt_copies_set_aside(const pt_copies *copies, const char *name);

/* daemon/observe/syncer.h: puts what was written to the journal on the disk within about a second.
 * It has its own thread, since a writer that waited for the disk would let the spool overflow. */
#pragma once

#include "base/error.h"

typedef struct pt_syncer pt_syncer;

/* Borrows both. The descriptor may come to mean another file. Returns NULL with err set. */
pt_syncer *pt_syncer_start(int fd, const char *path, pt_error *err);
/* Says that something was written. It never waits for the disk. */
void pt_syncer_mark(pt_syncer *syncer);
/* Syncs on the calling thread. A failure is logged. */
void pt_syncer_sync(pt_syncer *syncer);
/* Syncs what has been marked, and frees it. */
void pt_syncer_stop(pt_syncer *syncer);

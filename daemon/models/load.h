/* daemon/models/load.h: reads, checks and warms one model file on a thread of its own, so that a
 * slow model holds up no other. */
#pragma once

#include <pthread.h>

#include "daemon/models/copies.h"
#include "daemon/models/served.h"

typedef struct {
    /* Set these and leave the rest zero. */
    const pt_engine *engine;
    const char *folder;
    char name[NAME_MAX + 1];
    const pt_copies *copies; /* Where to stage the file, under `number`; may be NULL. */
    unsigned number;
    int progress_fd; /* An eventfd, which is raised when `slow` or `done` is set. */

    atomic_bool slow; /* Its size or its arithmetic shows that it will take long. */
    atomic_bool done;
    pthread_t thread;
    bool joinable;

    /* The result, which is the caller's after pt_load_join. */
    pt_served *served; /* NULL, with the cause in `fault`. */
    pt_error fault;
    bool staged;
} pt_load;

/* A load that cannot start is done at once, with its fault. */
void pt_load_start(pt_load *load);
/* Ends the thread; false if it still runs after a second or so. */
bool pt_load_join(pt_load *load);

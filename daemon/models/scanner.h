/* daemon/models/scanner.h: finds what has changed in the model folder, and tells a model that was
 * removed from one whose volume has gone. */
#pragma once

#include "daemon/models/updates.h"
#include "daemon/models/watch.h"

/* Takes the last good copies' names as known, so that the first scan decides about each. */
pt_code pt_scanner_add_copies(pt_updates *updates, pt_error *err);
/* Asks for loads of what is new or changed, unloads what is gone, and adds what it read to the
 * watch. `retry` also asks for the files that failed before. Fails if the folder is unreadable,
 * unloading nothing. */
pt_code pt_scanner_run(pt_updates *updates, pt_watch *watch, bool retry, pt_error *err);

/* daemon/models/scanner.h: brings the registry in line with the model folder. One thread at a time
 * may use it. */
#pragma once

#include "daemon/base/metrics.h"
#include "daemon/models/registry.h"
#include "daemon/models/watch.h"

typedef struct pt_scanner pt_scanner;

/* Returns NULL with err set. It copies what it needs of config. */
pt_scanner *pt_scanner_new(const pt_config *config, const pt_engine *engine, pt_registry *registry,
                           pt_metrics *metrics, pt_error *err);
/* Loads what is new or changed, unloads what is gone, and adds what it read to the watch. `retry`
 * also loads the files that failed before. Fails if the folder is unreadable, unloading nothing. */
pt_code pt_scanner_run(pt_scanner *scanner, pt_watch *watch, bool retry, pt_error *err);
/* Accepts NULL. */
void pt_scanner_free(pt_scanner *scanner);

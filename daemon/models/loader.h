/* daemon/models/loader.h: the thread that scans the model folder whenever it may have changed. */
#pragma once

#include "daemon/base/metrics.h"
#include "daemon/models/registry.h"

typedef struct pt_loader pt_loader;

/* Loads the models, leaving only slow ones to finish later, then starts watching. Sets *loader for
 * pt_loader_stop even when it fails, as when the folder is unreadable and there is no last good
 * copy. */
pt_code pt_loader_start(pt_loader **loader, const pt_config *config, const pt_engine *engine,
                        pt_registry *registry, pt_metrics *metrics, pt_error *err);
/* Asks for a scan now, which also retries the files that failed. */
void pt_loader_poke(pt_loader *loader);
/* Frees it, or returns false if a load is still running. Accepts NULL. */
bool pt_loader_stop(pt_loader *loader, uint32_t wait_ms);

/* daemon/base/log.h: one line to standard error for each event, from any thread. */
#pragma once

#include <syslog.h>

#include "base/error.h"

/* From now on a thread writes the lines, so that a reader who stalls holds nobody up. Lines for
 * which there is no room meanwhile are dropped, and counted in a later one. */
pt_code pt_log_start(pt_error *err);
/* Waits for the lines so far to be written, but not for over a second. Call it before exiting. */
void pt_log_flush(void);
/* Drops what is less urgent than "error", "warning", "info" or "debug". */
void pt_log_set_level(const char *name);
/* priority is LOG_ERR, LOG_WARNING, LOG_INFO, LOG_DEBUG, or LOG_NOTICE, which is never dropped. */
void pt_log(int priority, const char *format, ...) __attribute__((format(printf, 2, 3)));

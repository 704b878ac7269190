/* daemon/observe/journal.h: a line of JSON for every decision. Before a reply is sent, the decision
 * is copied into a spool that survives the process, and a thread turns that into lines. */
#pragma once

#include "daemon/calls/call.h"

typedef struct pt_journal pt_journal;

/* First writes what an earlier process left in the spool. Returns NULL with err set. */
pt_journal *pt_journal_open(const char *path, size_t buffer_bytes, pt_metrics *metrics,
                            pt_error *err);
/* Takes a Decide that has succeeded. With the spool full it waits for the writer, unless the disk
 * has failed or stalled: then the decision is counted as lost. */
void pt_journal_record(pt_journal *journal, const pt_call *call);
/* Wakes the writer for what this thread has recorded. It takes time, so send the replies first. */
void pt_journal_flush(pt_journal *journal);
/* Has the file opened anew, as after a rotation. */
void pt_journal_reopen(pt_journal *journal);
/* Writes the rest and frees it, or returns false after wait_ms without a line. Accepts NULL. */
bool pt_journal_close(pt_journal *journal, uint32_t wait_ms);

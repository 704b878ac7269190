/* daemon/observe/record.h: a decision as the journal keeps it: copied in a moment on the event
 * loop, and turned into JSON later, perhaps by another process. It holds no pointer. */
#pragma once

#include <stdio.h>

#include "daemon/calls/call.h"

typedef struct pt_record pt_record;

/* Differs between versions that cannot read each other's records. */
uint64_t pt_record_layout(void);
/* The bytes that the record of a Decide with a decision takes. */
size_t pt_record_size(const pt_call *call);
void pt_record_fill(pt_record *record, const pt_call *call);
/* Writes its line. False without memory. */
bool pt_record_print(FILE *out, const pt_record *record);

/* client/lib/decision.h: the daemon's Decision, checked and in the library's own types. */
#pragma once

#include "client/lib/call.h"

/* Returns it in the call's memory, or NULL unless it is whole and about the bar of bar_time. */
const pareto_decision *pt_decision_read(pareto_client *client, const Pareto__V1__Decision *message,
                                        int64_t bar_time, pareto_error *err);

/* daemon/calls/decision.h: the plain result of a Decide, and its form on the wire. The reply, the
 * metrics and the journal are all made from it. */
#pragma once

#include "core/features/volatility.h"
#include "core/forecast/forecaster.h"
#include "daemon/calls/call.h"

/* It lies in its call's memory, with all that it points to. */
struct pt_decision {
    const char *stream, *symbol;
    pt_query query;
    pt_bar bar; /* The one that was decided on. */
    pt_answer answer;
    /* These are set only on a stream. */
    pt_live_call live;
    uint64_t due; /* The turn that its follower was waiting for when the call was answered. */
    double closes[PT_MOST_HORIZON_BARS + PT_TABLE_OPEN_BARS];
    float outlook_values[]; /* The actions' quantiles, then their levels. */
};

/* As pt_call_reserve, for a Decide whose outlooks will have this many quantiles. Sets
 * call->decision, with copies of the two labels; the caller fills in the query and the bar. */
pt_code pt_decision_reserve(pt_call *call, const char *stream, const char *symbol, size_t quantiles,
                            pt_error *err);
/* Copies the answer, whose room is the decision's outlook_values, into the call's decision, and
 * packs that as the reply. */
void pt_decision_reply(pt_call *call, const pt_answer *answer);

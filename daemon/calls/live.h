/* daemon/calls/live.h: the daemon's scoreboard, and the streams that it answered last. The event
 * loop writes; any thread may read, and holds the lock only to copy. */
#pragma once

#include "core/forecast/live/scoreboard.h"
#include "daemon/calls/call.h"

enum { PT_RECENT_STREAMS = 12, PT_RECENT_BARS = 32 };

/* A plain value, which holds nothing of the account. */
typedef struct {
    char model[NAME_MAX + 1], symbol[PT_LIVE_SYMBOL_BYTES], stream[PT_LIVE_SYMBOL_BYTES];
    uint64_t answered_ns;
    uint32_t timeframe_seconds;
    pt_action action;
    bool out_of_range;
    size_t bar_count, forecast_count;
    pt_bar bars[PT_RECENT_BARS]; /* Those that were decided on: number i is at i % the size. */
    pt_forecast forecasts[PT_MOST_HORIZONS];
} pt_recent_stream;

typedef struct pt_live pt_live;

/* Returns NULL without memory. */
pt_live *pt_live_new(void);
/* Accepts NULL. */
void pt_live_free(pt_live *live);

/* Takes in a Decide that has its reply, even an error. A trial's drift is not logged. */
void pt_live_take(pt_live *live, pt_call *call, uint64_t now_ns);

void pt_live_read_model(pt_live *live, const pt_served *served, pt_live_model *copy);
pt_live_market pt_live_read_market(pt_live *live, const pt_served *served, const char *symbol,
                                   uint32_t timeframe_seconds);
/* Copies the streams, newest first, and returns how many. */
size_t pt_live_read_recent(pt_live *live, pt_recent_stream streams[PT_RECENT_STREAMS]);

typedef struct {
    char text[PT_DRIFTS_NAMED * (sizeof(pt_live_words) + 2) + 32];
} pt_drift_text;

/* Writes where the model has drifted, in UTF-8; nothing if it has not. */
void pt_live_describe_drift(pt_live *live, const pt_served *served, pt_drift_text *text);

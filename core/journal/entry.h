/* core/journal/entry.h: one line of the daemon's journal, which daemon/observe/record.c writes. */
#pragma once

#include <jansson.h>

#include "core/features/table.h"
#include "core/features/volatility.h"
#include "core/forecast/live/follower.h"

typedef enum {
    PT_ENTRY_DECISION,
    PT_ENTRY_TRIAL,      /* A decision on bars that were made up. */
    PT_ENTRY_OLDER,      /* A decision without its bar, as release 0.1 wrote it. */
    PT_ENTRY_UNREADABLE, /* Such as one that a crash cut short. */
    PT_ENTRY_KINDS
} pt_entry_kind;

/* It must not move. */
typedef struct {
    json_t *json; /* Holds the texts. */
    const char *model, *version, *symbol;
    pt_bar bar;
    pt_account account;
    double cost_bp;
    uint32_t bars_used;
    pt_action action;
    bool out_of_range;
    float expected[PT_ACTIONS];
    size_t forecast_count;
    pt_forecast forecasts[PT_MOST_HORIZONS];

    const char *follower; /* Its id; NULL without a stream, and then the rest is zero. */
    uint64_t due;
    pt_live_call call; /* The reader gives it a generation. */
    double closes[PT_MOST_HORIZON_BARS + PT_TABLE_OPEN_BARS];
} pt_entry;

/* Writes into the line. Close the entry whatever this returns. */
pt_entry_kind pt_entry_parse(pt_entry *entry, char *line, size_t length);
void pt_entry_close(pt_entry *entry);

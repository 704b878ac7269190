/* core/journal/replay.h: whether a live decision is the one that a backtest makes on a file's bars,
 * given the same account and cost. */
#pragma once

#include "core/forecast/forecaster.h"
#include "core/journal/entry.h"

typedef enum {
    PT_REPLAY_SAME,
    PT_REPLAY_SAME_ACTION,   /* The figures differ only because less history was sent. */
    PT_REPLAY_LESS_HISTORY,  /* The action differs for that reason alone. */
    PT_REPLAY_OTHER_PRICES,  /* The file has other prices for that bar. */
    PT_REPLAY_DIFFERENT,     /* The action or the figures differ, for no such reason. */
    PT_REPLAY_NOT_IN_FILE,   /* It lacks that bar, or history that the daemon had. */
    PT_REPLAY_OTHER_VERSION, /* Another model made it. */
    PT_REPLAY_OUTCOMES
} pt_replay_outcome;

/* A plain value that starts as zeros. */
typedef struct {
    size_t counts[PT_REPLAY_OUTCOMES];
    /* The earliest decision that was not the backtest's, if any. */
    int64_t first_time;
    pt_replay_outcome first_outcome;
    pt_action first_live, first_backtest;
} pt_replay_tally;

static inline size_t pt_replay_same(const pt_replay_tally *t) {
    return t->counts[PT_REPLAY_SAME] + t->counts[PT_REPLAY_SAME_ACTION];
}

static inline size_t pt_replay_differing(const pt_replay_tally *t) {
    return t->counts[PT_REPLAY_LESS_HISTORY] + t->counts[PT_REPLAY_OTHER_PRICES] +
           t->counts[PT_REPLAY_DIFFERENT];
}

void pt_replay_tally_join(pt_replay_tally *sum, const pt_replay_tally *more);

typedef struct pt_replay pt_replay;

/* Borrows the model and the checked bars. Returns NULL with err set. */
pt_replay *pt_replay_new(const pt_model *model, const pt_bar *bars, size_t count, pt_error *err);
pt_code pt_replay_compare(pt_replay *replay, const pt_entry *entry, pt_replay_tally *tally,
                          pt_error *err);
/* Accepts NULL. */
void pt_replay_free(pt_replay *replay);

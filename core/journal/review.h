/* core/journal/review.h: a journal, scored after the fact as the daemon scored it live. */
#pragma once

#include "core/forecast/live/scoreboard.h"
#include "core/forecast/scorecard.h"
#include "core/journal/replay.h"
#include "core/journal/rotation.h"

/* How one version of a model fared on one market. */
typedef struct {
    const char *model, *version, *symbol;
    uint32_t timeframe_seconds; /* 0 for the decisions that were made without a stream. */
    size_t order, decisions;    /* The order is that in which the journal first names them. */
    pt_scorecard *card;         /* Of closes. NULL if none was scored. */
    size_t drift_alarms;
    pt_live_market last_alarm;
    uint64_t generation; /* That was scored last. */
    bool drifting;       /* When the journal ends. */
    pt_replay_tally replayed;
    char text[];
} pt_reviewed_market;

typedef struct {
    size_t lines[PT_ENTRY_KINDS], without_stream;
    int64_t first_time, last_time; /* Of the bars that were decided on. */
    pt_scoreboard *board;
    pt_reviewed_market **markets; /* By model, symbol, timeframe and order. */
    size_t market_count;
    pt_error *damage; /* Of each file that could not be read to its end. */
    size_t damaged_files;
    bool has_replay;
    /* Over the markets that have any of the file's bars, or if none has, over all. */
    pt_replay_tally replayed;
} pt_review;

/* `replay` may be NULL. A damaged file is an error only if no file has a decision. Free the review
 * whatever this returns. */
pt_code pt_review_run(pt_review *review, const pt_journal_files *files, pt_replay *replay,
                      pt_error *err);
void pt_review_free(pt_review *review);

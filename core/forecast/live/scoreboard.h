/* core/forecast/live/scoreboard.h: the running scores of served models, and the markets on which
 * they have drifted. A model, symbol, timeframe and bar count once. One thread at a time. */
#pragma once

#include "core/forecast/live/follower.h"
#include "core/forecast/live/standing.h"

enum { PT_LIVE_MARKETS = 16384 }; /* Past it, the one that was scored longest ago is forgotten. */

typedef struct pt_scoreboard pt_scoreboard;

/* Returns NULL without memory. */
pt_scoreboard *pt_scoreboard_new(void);
/* Accepts NULL. */
void pt_scoreboard_free(pt_scoreboard *board);

void pt_scoreboard_count_decision(pt_scoreboard *board, const char *model, uint64_t generation,
                                  pt_action action, bool out_of_range);

/* What a settlement changed. */
typedef struct {
    bool counted;
    /* Lent until the next one. NULL if it did not count, or its generation has been replaced. */
    const pt_live_market *market;
    bool drift_began, drift_ended;
} pt_live_change;

/* `now_s` is any clock's, and only tells when a market is no longer streamed: its drift ends after
 * four days and two bars. The tests for drift start again with each generation of a model. */
pt_live_change pt_scoreboard_add(pt_scoreboard *board, const pt_settlement *settlement,
                                 int64_t now_s);

/* Zeros for a model that has no scores. `generation` is the one in service. */
void pt_scoreboard_model(pt_scoreboard *board, const char *name, uint64_t generation, int64_t now_s,
                         pt_live_model *copy);
/* Likewise for one market. */
pt_live_market pt_scoreboard_market(pt_scoreboard *board, const char *model, uint64_t generation,
                                    const char *symbol, uint32_t timeframe_seconds, int64_t now_s);

/* Balanced trees rather than hash tables: clients choose the symbols, and no choice slows them. */
#include "core/forecast/live/scoreboard.h"

#include <search.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/queue.h>

#include "base/times.h"
#include "core/forecast/live/spans.h"

enum { LONG_WEEKEND_S = 4 * PT_DAY };

typedef TAILQ_HEAD(market_list, market) market_list;

typedef struct {
    const char *name;
    uint64_t generation, decisions[PT_ACTIONS], out_of_range;
    size_t horizon_count, current_count, drift_count;
    market_list drifting;   /* By when they were last scored. */
    int64_t first_expiry_s; /* None of them expires sooner. */
    pt_live_score scores[PT_LIVE_HORIZONS], current[PT_LIVE_HORIZONS];
    char text[];
} model;

typedef struct {
    uint32_t horizon;
    pt_drift drift;
    pt_spans counted;
} track;

/* It may be reused for another, but is freed only with the board, so that a hint never dangles. */
typedef struct market {
    model *model;
    TAILQ_ENTRY(market) by_age, by_drift;
    bool listed; /* As drifting. */
    uint64_t generation;
    int64_t expiry_s; /* When it passes for abandoned. */
    pt_live_market shown;
    track tracks[PT_MOST_HORIZONS];
} market;

struct pt_scoreboard {
    void *models, *markets;
    market_list by_age;
    size_t market_count;
};

static int by_name(const void *a, const void *b) {
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

static int by_key(const void *left, const void *right) {
    const market *a = left, *b = right;
    if (a->model != b->model) return strcmp(a->model->name, b->model->name);
    if (a->shown.timeframe_seconds != b->shown.timeframe_seconds)
        return a->shown.timeframe_seconds < b->shown.timeframe_seconds ? -1 : 1;
    return strcmp(a->shown.symbol, b->shown.symbol);
}

pt_scoreboard *pt_scoreboard_new(void) {
    pt_scoreboard *board = calloc(1, sizeof *board);
    if (board) TAILQ_INIT(&board->by_age);
    return board;
}

static void leave(void *node) { (void)node; }

void pt_scoreboard_free(pt_scoreboard *board) {
    if (!board) return;
    tdestroy(board->markets, leave);
    for (market *m = TAILQ_FIRST(&board->by_age), *next; m; m = next) {
        next = TAILQ_NEXT(m, by_age);
        free(m);
    }
    tdestroy(board->models, free);
    free(board);
}

static model *find_model(pt_scoreboard *board, const char *name) {
    model **place = tfind((const void *)&name, &board->models, by_name);
    return place ? *place : NULL;
}

static model *enter_model(pt_scoreboard *board, const char *name) {
    model *m = find_model(board, name);
    if (m || !(m = calloc(1, sizeof *m + strlen(name) + 1))) return m;
    m->name = memcpy(m->text, name, strlen(name) + 1);
    TAILQ_INIT(&m->drifting);
    if (tsearch(m, &board->models, by_name)) return m;
    free(m);
    return NULL;
}

static void set_key(market *m, model *owner, const char *symbol, uint32_t timeframe_seconds) {
    m->model = owner;
    m->shown.timeframe_seconds = timeframe_seconds;
    snprintf(m->shown.symbol, sizeof m->shown.symbol, "%s", symbol);
}

static market *find_market(pt_scoreboard *board, model *owner, const char *symbol,
                           uint32_t timeframe_seconds) {
    market key;
    set_key(&key, owner, symbol, timeframe_seconds);
    market **place = tfind(&key, &board->markets, by_key);
    return place ? *place : NULL;
}

static void unlist(market *m) {
    if (!m->listed) return;
    TAILQ_REMOVE(&m->model->drifting, m, by_drift);
    m->model->drift_count--;
    m->listed = false;
}

static market *make_room(pt_scoreboard *board) {
    if (board->market_count < PT_LIVE_MARKETS) {
        market *m = malloc(sizeof *m);
        board->market_count += m != NULL;
        return m;
    }
    market *m = TAILQ_FIRST(&board->by_age);
    unlist(m);
    if (find_market(board, m->model, m->shown.symbol, m->shown.timeframe_seconds) == m)
        tdelete(m, &board->markets, by_key);
    TAILQ_REMOVE(&board->by_age, m, by_age);
    return m;
}

static market *enter_market(pt_scoreboard *board, const pt_settlement *s) {
    market *m = *s->hint;
    if (m && m->shown.timeframe_seconds == s->timeframe_seconds &&
        !strcmp(m->shown.symbol, s->symbol) && !strcmp(m->model->name, s->model))
        return m;
    model *owner = enter_model(board, s->model);
    if (!owner) return NULL;
    if ((m = find_market(board, owner, s->symbol, s->timeframe_seconds))) return *s->hint = m;
    if (!(m = make_room(board))) return NULL;
    *m = (market){0};
    set_key(m, owner, s->symbol, s->timeframe_seconds);
    TAILQ_INSERT_TAIL(&board->by_age, m, by_age);
    return *s->hint = tsearch(m, &board->markets, by_key) ? m : NULL;
}

/* Only earlier versions' horizons can have filled the tracks. */
static track *track_of(market *m, uint32_t horizon) {
    track *t = m->tracks, *end = t + PT_MOST_HORIZONS;
    while (t < end && t->horizon && t->horizon != horizon) t++;
    if (t == end) t = memset(m->tracks, 0, sizeof m->tracks);
    t->horizon = horizon;
    return t;
}

static void add_to(pt_live_score *score, const pt_graded *graded) {
    score->scored++;
    score->bins[graded->bin]++;
    score->loss_bp += graded->loss_bp;
    score->rule_loss_bp += graded->rule_loss_bp;
}

static void end_drift(market *m) {
    unlist(m);
    m->shown.drift = PT_NO_DRIFT;
    for (track *t = m->tracks; t < m->tracks + PT_MOST_HORIZONS; t++) t->drift = (pt_drift){0};
}

static void advance(model *m, uint64_t generation) {
    if (generation <= m->generation) return;
    m->generation = generation;
    m->current_count = 0;
    while (m->drift_count) unlist(TAILQ_FIRST(&m->drifting));
}

static void bring_up_to_date(market *m, int64_t now_s) {
    const bool replaced = m->generation != m->model->generation;
    if (replaced || (m->listed && now_s > m->expiry_s)) end_drift(m);
    if (replaced) m->shown.score = (pt_live_score){0};
    m->generation = m->model->generation;
}

static void expire(model *owner, int64_t now_s) {
    if (now_s <= owner->first_expiry_s) return;
    owner->first_expiry_s = INT64_MAX;
    for (market *m = TAILQ_FIRST(&owner->drifting), *next; m; m = next) {
        next = TAILQ_NEXT(m, by_drift);
        bring_up_to_date(m, now_s);
        if (m->listed && m->expiry_s < owner->first_expiry_s) owner->first_expiry_s = m->expiry_s;
    }
}

static void find_drift(market *m) {
    const track *t = m->tracks;
    while (!t->drift.kind && t + 1 < m->tracks + PT_MOST_HORIZONS) t++;
    m->shown.drift = t->drift.kind;
    m->shown.drift_horizon = t->horizon;
}

void pt_scoreboard_count_decision(pt_scoreboard *board, const char *name, uint64_t generation,
                                  pt_action action, bool out_of_range) {
    model *m = enter_model(board, name);
    if (!m) return;
    advance(m, generation);
    m->decisions[action]++;
    m->out_of_range += out_of_range;
}

pt_live_change pt_scoreboard_add(pt_scoreboard *board, const pt_settlement *s, int64_t now_s) {
    market *m = enter_market(board, s);
    track *t = m ? track_of(m, s->horizon) : NULL;
    if (!t || !pt_spans_add(&t->counted, s->before, s->time)) return (pt_live_change){0};
    model *owner = m->model;
    const pt_graded graded = pt_grade(s->horizon, s->quantiles, s->rule, s->outcome_bp);
    add_to(pt_live_score_at(owner->scores, &owner->horizon_count, s->horizon), &graded);
    advance(owner, s->generation);
    if (s->generation != owner->generation) return (pt_live_change){.counted = true};

    bring_up_to_date(m, now_s);
    add_to(pt_live_score_at(owner->current, &owner->current_count, s->horizon), &graded);
    pt_live_score *own = &m->shown.score;
    if (!own->horizon || s->horizon < own->horizon) *own = (pt_live_score){.horizon = s->horizon};
    if (own->horizon == s->horizon) add_to(own, &graded);

    const pt_drift_kind was = m->shown.drift, track_was = t->drift.kind;
    if (!s->still) pt_drift_add(&t->drift, &graded);
    if (t->drift.kind != track_was) find_drift(m);
    if (m->shown.drift && !was) m->shown.drift_since = s->time;

    m->expiry_s = now_s + LONG_WEEKEND_S + 2 * (int64_t)s->timeframe_seconds;
    TAILQ_REMOVE(&board->by_age, m, by_age);
    TAILQ_INSERT_TAIL(&board->by_age, m, by_age);
    unlist(m);
    if (m->shown.drift) {
        TAILQ_INSERT_TAIL(&owner->drifting, m, by_drift);
        owner->drift_count++;
        if (m->expiry_s < owner->first_expiry_s) owner->first_expiry_s = m->expiry_s;
        m->listed = true;
    }
    return (pt_live_change){true, &m->shown, m->shown.drift && !was, was && !m->shown.drift};
}

void pt_scoreboard_model(pt_scoreboard *board, const char *name, uint64_t generation, int64_t now_s,
                         pt_live_model *copy) {
    *copy = (pt_live_model){0};
    model *m = find_model(board, name);
    if (!m) return;
    memcpy(copy->decisions, m->decisions, sizeof m->decisions);
    copy->out_of_range = m->out_of_range;
    copy->horizon_count = m->horizon_count;
    memcpy(copy->scores, m->scores, m->horizon_count * sizeof *m->scores);
    if (m->generation != generation) return;
    copy->current_count = m->current_count;
    memcpy(copy->current, m->current, m->current_count * sizeof *m->current);
    expire(m, now_s);
    copy->drift_count = m->drift_count;
    const market *drifting = TAILQ_LAST(&m->drifting, market_list);
    for (size_t i = 0; drifting && i < PT_DRIFTS_NAMED; i++) {
        copy->drifts[i] = drifting->shown;
        drifting = TAILQ_PREV(drifting, market_list, by_drift);
    }
}

pt_live_market pt_scoreboard_market(pt_scoreboard *board, const char *name, uint64_t generation,
                                    const char *symbol, uint32_t timeframe_seconds, int64_t now_s) {
    model *owner = find_model(board, name);
    market *m = owner ? find_market(board, owner, symbol, timeframe_seconds) : NULL;
    if (!m || owner->generation != generation) return (pt_live_market){0};
    bring_up_to_date(m, now_s);
    return m->shown;
}

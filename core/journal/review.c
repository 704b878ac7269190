#include "core/journal/review.h"

#include <search.h>
#include <stdlib.h>
#include <string.h>

#include "core/journal/followers.h"
#include "core/journal/lines.h"

typedef struct {
    pt_review *review;
    pt_replay *replay;
    pt_followers followers;
    void *markets;
    bool out_of_memory;
} reading;

static int by_key(const void *left, const void *right) {
    const pt_reviewed_market *a = left, *b = right;
    int order = strcmp(a->model, b->model);
    if (!order) order = strcmp(a->symbol, b->symbol);
    return order ? order
                 : (a->timeframe_seconds > b->timeframe_seconds) -
                       (a->timeframe_seconds < b->timeframe_seconds);
}

static int by_key_at(const void *a, const void *b) {
    return by_key(*(pt_reviewed_market *const *)a, *(pt_reviewed_market *const *)b);
}

static pt_reviewed_market *enter(reading *r, const char *model, const char *symbol,
                                 uint32_t timeframe_seconds) {
    const pt_reviewed_market key = {model, symbol, .timeframe_seconds = timeframe_seconds};
    pt_reviewed_market **place = tfind(&key, &r->markets, by_key);
    if (place) return *place;
    pt_review *review = r->review;
    place = reallocarray(review->markets, review->market_count + 1, sizeof(pt_reviewed_market *));
    if (!place) return NULL;
    review->markets = place;
    pt_reviewed_market *m = malloc(sizeof *m + strlen(model) + strlen(symbol) + 2);
    if (!m) return NULL;
    *m = key;
    char *second = stpcpy(m->text, model) + 1;
    stpcpy(second, symbol);
    m->model = m->text;
    m->symbol = second;
    review->markets[review->market_count++] = m;
    return tsearch(m, &r->markets, by_key) ? m : NULL;
}

static void score(void *context, const pt_settlement *s) {
    reading *r = context;
    const pt_live_change change = pt_scoreboard_add(r->review->board, s, 0);
    if (!change.market) return;
    pt_reviewed_market *m = enter(r, s->model, s->symbol, s->timeframe_seconds);
    if (!m || (!m->card && !(m->card = calloc(1, sizeof *m->card)))) {
        r->out_of_memory = true;
        return;
    }
    pt_scorecard_add_close(m->card, s->horizon, s->time, s->quantiles, s->rule, s->outcome_bp);
    m->drift_alarms += change.drift_began;
    m->drifting = change.market->drift != PT_NO_DRIFT;
    if (m->drifting) m->last_alarm = *change.market;
}

static pt_code take(reading *r, const pt_entry *e, pt_error *err) {
    pt_review *review = r->review;
    pt_reviewed_market *m = enter(r, e->model, e->symbol, e->call.timeframe_seconds);
    if (!m) return pt_fail_memory(err);
    m->decisions++;
    if (e->bar.time < review->first_time) review->first_time = e->bar.time;
    if (e->bar.time > review->last_time) review->last_time = e->bar.time;
    review->without_stream += !e->follower;
    pt_scoreboard_count_decision(review->board, e->model, e->action, e->out_of_range);
    if (e->follower &&
        (!pt_followers_take(&r->followers, e, (pt_settlement_sink){score, r}) || r->out_of_memory))
        return pt_fail_memory(err);
    return r->replay ? pt_replay_compare(r->replay, e, &m->replayed, err) : PT_OK;
}

static pt_code take_line(void *context, char *line, size_t length, pt_error *err) {
    if (!length) return PT_OK;
    reading *r = context;
    pt_entry entry;
    const pt_entry_kind kind = pt_entry_parse(&entry, line, length);
    r->review->lines[kind]++;
    const pt_code rc = kind == PT_ENTRY_DECISION ? take(r, &entry, err) : PT_OK;
    pt_entry_close(&entry);
    return rc;
}

/* One model may serve many symbols, and the file is of one. */
static bool has_a_bar_of_the_file(const pt_replay_tally *t) {
    return pt_replay_same(t) + pt_replay_differing(t) > t->counts[PT_REPLAY_OTHER_PRICES];
}

static pt_code sum_replays(pt_review *review, pt_error *err) {
    bool any = false;
    for (size_t i = 0; i < review->market_count; i++)
        any |= has_a_bar_of_the_file(&review->markets[i]->replayed);
    pt_replay_tally *sum = &review->replayed;
    for (size_t i = 0; i < review->market_count; i++)
        if (!any || has_a_bar_of_the_file(&review->markets[i]->replayed))
            pt_replay_tally_join(sum, &review->markets[i]->replayed);
    if (pt_replay_same(sum) + pt_replay_differing(sum)) return PT_OK;
    return pt_fail(err, PT_ERR_INVALID, "nothing to compare: %s",
                   sum->counts[PT_REPLAY_NOT_IN_FILE]
                       ? "the bar file lacks the bars that this model decided on, or their history"
                       : "this version of the model made none of the journal's decisions");
}

static void leave(void *node) { (void)node; }

pt_code pt_review_run(pt_review *review, const pt_journal_files *files, pt_replay *replay,
                      pt_error *err) {
    *review = (pt_review){.first_time = INT64_MAX,
                          .last_time = INT64_MIN,
                          .board = pt_scoreboard_new(),
                          .has_replay = replay != NULL};
    if (!review->board) return pt_fail_memory(err);
    reading r = {.review = review, .replay = replay};
    pt_followers_init(&r.followers);
    pt_code rc = PT_OK;
    for (size_t i = 0; !rc && i < files->count; i++)
        rc = pt_journal_lines_read(files->paths[i], take_line, &r, err);
    pt_followers_free(&r.followers);
    tdestroy(r.markets, leave);
    if (rc) return rc;
    const size_t *lines = review->lines;
    if (lines[PT_ENTRY_UNREADABLE] && !lines[PT_ENTRY_DECISION] && !lines[PT_ENTRY_OLDER])
        return pt_fail(err, PT_ERR_INVALID, "%s is not a decision journal: no line is a decision",
                       files->paths[files->count - 1]);
    if (review->markets)
        qsort(review->markets, review->market_count, sizeof(pt_reviewed_market *), by_key_at);
    return replay ? sum_replays(review, err) : PT_OK;
}

void pt_review_free(pt_review *review) {
    for (size_t i = 0; i < review->market_count; i++) {
        free(review->markets[i]->card);
        free(review->markets[i]);
    }
    free(review->markets);
    pt_scoreboard_free(review->board);
}

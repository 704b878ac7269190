#include "core/journal/review.h"

#include <search.h>
#include <stdlib.h>
#include <string.h>

#include "core/journal/followers.h"
#include "core/journal/lines.h"

typedef struct {
    const char *model;
    size_t generation; /* They count from 1. */
} latest;

typedef struct {
    pt_review *review;
    pt_replay *replay;
    pt_followers followers;
    void *markets;
    /* A generation begins wherever a model's version changes. Each has a market that names it. */
    const pt_reviewed_market **generations;
    size_t generation_count;
    void *latest; /* A tree of each model's last. */
    bool failed;  /* By no fault of a file. */
} reading;

static int by_market(const pt_reviewed_market *a, const pt_reviewed_market *b) {
    int order = strcmp(a->model, b->model);
    if (!order) order = strcmp(a->symbol, b->symbol);
    return order ? order
                 : (a->timeframe_seconds > b->timeframe_seconds) -
                       (a->timeframe_seconds < b->timeframe_seconds);
}

static int by_key(const void *left, const void *right) {
    const pt_reviewed_market *a = left, *b = right;
    const int order = by_market(a, b);
    return order ? order : strcmp(a->version, b->version);
}

static int as_shown(const void *left, const void *right) {
    const pt_reviewed_market *a = *(pt_reviewed_market *const *)left;
    const pt_reviewed_market *b = *(pt_reviewed_market *const *)right;
    const int order = by_market(a, b);
    return order ? order : (a->order > b->order) - (a->order < b->order);
}

static pt_reviewed_market *enter(reading *r, const char *model, const char *version,
                                 const char *symbol, uint32_t timeframe_seconds) {
    pt_review *review = r->review;
    const pt_reviewed_market key = {model, version, symbol, timeframe_seconds,
                                    .order = review->market_count};
    pt_reviewed_market **place = tfind(&key, &r->markets, by_key);
    if (place) return *place;
    place = reallocarray(review->markets, review->market_count + 1, sizeof(pt_reviewed_market *));
    if (!place) return NULL;
    review->markets = place;
    pt_reviewed_market *m =
        malloc(sizeof *m + strlen(model) + strlen(version) + strlen(symbol) + 3);
    if (!m) return NULL;
    *m = key;
    char *second = stpcpy(m->text, model) + 1, *third = stpcpy(second, version) + 1;
    stpcpy(third, symbol);
    m->model = m->text;
    m->version = second;
    m->symbol = third;
    review->markets[review->market_count++] = m;
    return tsearch(m, &r->markets, by_key) ? m : NULL;
}

static int by_model(const void *a, const void *b) {
    return strcmp(((const latest *)a)->model, ((const latest *)b)->model);
}

/* Borrows the name. Returns NULL without memory. */
static latest *latest_of(reading *r, const char *model) {
    latest *const *place = tfind(&(latest){model, 0}, &r->latest, by_model);
    if (place) return *place;
    latest *first = malloc(sizeof *first);
    if (first) *first = (latest){model, 0};
    if (first && tsearch(first, &r->latest, by_model)) return first;
    free(first);
    return NULL;
}

/* Returns 0 without memory. */
static size_t enter_generation(reading *r, const pt_reviewed_market *m) {
    latest *last = latest_of(r, m->model);
    if (!last) return 0;
    if (last->generation && !strcmp(r->generations[last->generation - 1]->version, m->version))
        return last->generation;
    const pt_reviewed_market **grown =
        reallocarray(r->generations, r->generation_count + 1, sizeof(pt_reviewed_market *));
    if (!grown) return 0;
    r->generations = grown;
    grown[r->generation_count] = m;
    return last->generation = ++r->generation_count;
}

static void score(void *context, const pt_settlement *s) {
    reading *r = context;
    const pt_live_change change = pt_scoreboard_add(r->review->board, s, 0);
    if (!change.counted) return;
    pt_reviewed_market *m = enter(r, s->model, r->generations[s->generation - 1]->version,
                                  s->symbol, s->timeframe_seconds);
    if (!m || (!m->card && !(m->card = calloc(1, sizeof *m->card)))) {
        r->failed = true;
        return;
    }
    pt_scorecard_add_close(m->card, s->horizon, s->time, s->quantiles, s->rule, s->outcome_bp);
    if (!change.market) return;
    m->generation = s->generation;
    m->drift_alarms += change.drift_began;
    m->drifting = change.market->drift != PT_NO_DRIFT;
    if (m->drifting) m->last_alarm = *change.market;
}

static pt_code take(reading *r, pt_entry *e, pt_error *err) {
    pt_review *review = r->review;
    pt_reviewed_market *m = enter(r, e->model, e->version, e->symbol, e->call.timeframe_seconds);
    if (!m || !(e->call.generation = enter_generation(r, m))) return pt_fail_memory(err);
    m->decisions++;
    if (e->bar.time < review->first_time) review->first_time = e->bar.time;
    if (e->bar.time > review->last_time) review->last_time = e->bar.time;
    review->without_stream += !e->follower;
    pt_scoreboard_count_decision(review->board, e->model, e->call.generation, e->action,
                                 e->out_of_range);
    if (e->follower &&
        (!pt_followers_take(&r->followers, e, (pt_settlement_sink){score, r}) || r->failed))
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
    r->failed = rc != PT_OK;
    return rc;
}

static pt_code read_files(reading *r, const pt_journal_files *files, pt_error *err) {
    pt_review *review = r->review;
    for (size_t i = 0; i < files->count; i++) {
        if (pt_journal_lines_read(files->paths[i], take_line, r, err) == PT_OK) continue;
        if (r->failed || err->code == PT_ERR_MEMORY) return err->code;
        review->damage[review->damaged_files++] = *err;
    }
    if (!review->damaged_files || review->lines[PT_ENTRY_DECISION]) return PT_OK;
    return err->code;
}

/* One model may serve many symbols, and the file is of one. */
static bool has_a_bar_of_the_file(const pt_replay_tally *t) {
    return pt_replay_same(t) + pt_replay_differing(t) > t->counts[PT_REPLAY_OTHER_PRICES];
}

static pt_code sum_replays(pt_review *review, pt_error *err) {
    pt_replay_tally *sum = &review->replayed, all = {0};
    for (size_t i = 0; i < review->market_count;) {
        pt_replay_tally versions = {0};
        const pt_reviewed_market *first = review->markets[i];
        while (i < review->market_count && !by_market(first, review->markets[i]))
            pt_replay_tally_join(&versions, &review->markets[i++]->replayed);
        pt_replay_tally_join(&all, &versions);
        if (has_a_bar_of_the_file(&versions)) pt_replay_tally_join(sum, &versions);
    }
    if (!has_a_bar_of_the_file(sum)) *sum = all;
    if (pt_replay_same(sum) + pt_replay_differing(sum)) return PT_OK;
    return pt_fail(err, PT_ERR_INVALID, "nothing to compare: %s",
                   sum->counts[PT_REPLAY_NOT_IN_FILE]
                       ? "the bar file lacks the bars that this model decided on, or their history"
                       : "this version of the model made none of the journal's decisions");
}

pt_code pt_review_run(pt_review *review, const pt_journal_files *files, pt_replay *replay,
                      pt_error *err) {
    *review = (pt_review){.first_time = INT64_MAX,
                          .last_time = INT64_MIN,
                          .board = pt_scoreboard_new(),
                          .damage = calloc(files->count, sizeof(pt_error)),
                          .has_replay = replay != NULL};
    if (!review->board || !review->damage) return pt_fail_memory(err);
    reading r = {.review = review, .replay = replay};
    pt_followers_init(&r.followers);
    const pt_code rc = read_files(&r, files, err);
    for (size_t i = 0; i < review->market_count; i++) {
        pt_reviewed_market *m = review->markets[i];
        const latest *last = latest_of(&r, m->model);
        m->drifting &= last && m->generation == last->generation;
        tdelete(m, &r.markets, by_key);
    }
    pt_followers_free(&r.followers);
    tdestroy(r.latest, free);
    free(r.generations);
    if (rc) return rc;
    const size_t *lines = review->lines;
    if (lines[PT_ENTRY_UNREADABLE] && !lines[PT_ENTRY_DECISION] && !lines[PT_ENTRY_TRIAL] &&
        !lines[PT_ENTRY_OLDER])
        return pt_fail(err, PT_ERR_INVALID, "%s is not a decision journal: no line is a decision",
                       files->paths[files->count - 1]);
    if (review->markets)
        qsort(review->markets, review->market_count, sizeof(pt_reviewed_market *), as_shown);
    return replay ? sum_replays(review, err) : PT_OK;
}

void pt_review_free(pt_review *review) {
    for (size_t i = 0; i < review->market_count; i++) {
        free(review->markets[i]->card);
        free(review->markets[i]);
    }
    free(review->markets);
    free(review->damage);
    pt_scoreboard_free(review->board);
}

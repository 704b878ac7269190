#include "client/lib/stream.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "client/lib/decide.h"
#include "client/lib/models.h"

enum {
    LEAST_REMEMBERED = 1024, /* So that there is history for a reload to a longer model. */
    MOST_WANTED = 8192,      /* By any model, and so by one that is not known yet. */
};

/* What the stream last learnt of its model. */
typedef struct {
    char version[65]; /* Empty until the daemon has listed the model. */
    size_t needed, wanted;
    uint64_t input_names; /* Their hash; 0 for none. */
} model_needs;

struct pareto_stream {
    pareto_client *client;
    pareto_stream *next, *next_spare;
    char name[12];
    char *model, *symbol;
    model_needs needs;
    pt_bar_history history;
    bool sent;    /* The daemon may have bars under the name, */
    bool in_step; /* and if so, they are this history's. */
};

static pareto_stream *take_stream(pareto_client *client) {
    pt_stream_pool *pool = &client->streams;
    pareto_stream *stream = pool->spares;
    if (stream) {
        pool->spares = stream->next_spare;
        return stream;
    }
    char **names = reallocarray(pool->closed_names, pool->count + 1, sizeof *names);
    if (names) pool->closed_names = names;
    if (!names || !(stream = calloc(1, sizeof *stream))) return NULL;
    stream->client = client;
    stream->next = pool->all;
    snprintf(stream->name, sizeof stream->name, "%u", ++pool->count);
    return pool->all = stream;
}

static void clear(pareto_stream *stream) {
    free(stream->model);
    free(stream->symbol);
    stream->model = stream->symbol = NULL;
    pt_bar_history_free(&stream->history);
    stream->sent = stream->in_step = false;
}

pareto_stream *pareto_stream_open(pareto_client *client, const char *model, const char *symbol,
                                  pareto_error *err) {
    if (!model || !symbol) {
        pt_failure(err, PARETO_INVALID, "the model and the symbol are required");
        return NULL;
    }
    pareto_stream *stream = take_stream(client);
    if (stream && (stream->model = strdup(model)) && (stream->symbol = strdup(symbol))) {
        stream->needs = (model_needs){.wanted = MOST_WANTED};
        return stream;
    }
    pareto_stream_close(stream);
    pt_failure_memory(err);
    return NULL;
}

void pareto_stream_close(pareto_stream *stream) {
    if (!stream) return;
    pt_stream_pool *pool = &stream->client->streams;
    if (stream->sent && pool->closed_count < pool->count)
        pool->closed_names[pool->closed_count++] = stream->name;
    clear(stream);
    stream->next_spare = pool->spares;
    pool->spares = stream;
}

void pt_stream_free_all(pareto_client *client) {
    pt_stream_pool *pool = &client->streams;
    while (pool->all) {
        pareto_stream *stream = pool->all;
        pool->all = stream->next;
        clear(stream);
        free(stream);
    }
    free(pool->closed_names);
}

/* FNV-1a, over each name with its terminator. */
static uint64_t hash_names(const char *const *names, size_t count) {
    uint64_t hash = 0;
    for (size_t i = 0; i < count; i++)
        for (size_t at = 0, size = strlen(names[i]) + 1; at < size; at++)
            hash = (hash ^ (unsigned char)names[i][at]) * 0x100000001b3;
    return hash;
}

/* Asks what the model needs. One that is not served is left for Decide to refuse. */
static pareto_code learn_needs(pareto_stream *stream, pareto_error *err) {
    const pareto_model_list *list = pt_models_fetch(stream->client, err);
    if (!list) return err->code;
    for (size_t i = 0; i < list->count; i++) {
        const pareto_model *model = &list->models[i];
        if (!model->bars_needed || strcmp(model->name, stream->model) != 0) continue;
        const pareto_model_details *details = pareto_model_details_at(list, i);
        model_needs *needs = &stream->needs;
        const uint64_t names = hash_names(details->inputs, details->input_count);
        /* The caller's values carry no names, so they would pass for the new inputs. */
        if (names && needs->input_names && names != needs->input_names)
            return pt_failure(err, PARETO_INVALID,
                              "%s has been replaced by a model with other inputs: list them, and "
                              "open a new stream",
                              stream->model);
        *needs = (model_needs){"", model->bars_needed, details->bars_wanted,
                               names ? names : needs->input_names};
        snprintf(needs->version, sizeof needs->version, "%s", model->version);
    }
    return PARETO_OK;
}

static const pareto_decision *send_history(pareto_stream *stream, pt_question question,
                                           pareto_error *err) {
    pt_bar_history_join(&stream->history, question.newer, stream->needs.wanted, &question.older,
                        &question.newer);
    const size_t count = question.older.count + question.newer.count;
    /* A daemon of release 0.1 takes too short a history for the next bars of the name. */
    if (count >= stream->needs.needed) question.stream = stream->name;
    stream->sent |= question.stream != NULL;
    const pareto_decision *decision = pt_question_ask(stream->client, &question, err);
    stream->in_step = decision && question.stream;
    if (!decision && err->code == PARETO_MORE_BARS_NEEDED)
        snprintf(err->message, sizeof err->message,
                 "the model needs %u bars, but the stream has %zu in a row", err->bars_needed,
                 count);
    return decision;
}

static const pareto_decision *send_news_or_history(pareto_stream *stream,
                                                   const pt_question *question, pareto_error *err) {
    pt_question brief = *question;
    brief.stream = stream->name;
    brief.continues = true;
    brief.newer = pt_bar_history_news(&stream->history, question->newer, stream->needs.wanted);
    if (stream->in_step && brief.newer.count && brief.newer.count < stream->needs.wanted) {
        const pareto_decision *decision = pt_question_ask(stream->client, &brief, err);
        /* Even an invalid call moves the daemon's stream on, if only the output shows the fault. */
        stream->in_step = decision != NULL;
        if (decision || err->code != PARETO_MORE_BARS_NEEDED) return decision;
    }
    return send_history(stream, *question, err);
}

static bool refuses_bars(const pareto_error *err) {
    return err->code == PARETO_INVALID || err->code == PARETO_MORE_BARS_NEEDED;
}

/* Another version, or a refusal, may mean a reload to a model that wants another history. */
static const pareto_decision *ask(pareto_stream *stream, const pt_question *question,
                                  pareto_error *err) {
    if (!*stream->needs.version && learn_needs(stream, err) != PARETO_OK) return NULL;
    for (;;) {
        const pareto_decision *decision = send_news_or_history(stream, question, err);
        if (decision && strcmp(decision->model_version, stream->needs.version) == 0)
            return decision;
        if (!decision && !refuses_bars(err)) return NULL;
        const size_t wanted = stream->needs.wanted;
        pareto_error cause;
        const bool learnt = learn_needs(stream, &cause) == PARETO_OK;
        if (learnt && stream->needs.wanted == wanted) return decision;
        stream->in_step = false;
        if (learnt) continue;
        if (decision) *err = cause;
        return NULL;
    }
}

const pareto_decision *pareto_stream_decide_with(pareto_stream *stream, const pareto_bar *bars,
                                                 size_t count, const pareto_account *account,
                                                 const pareto_extras *extras, pareto_error *err) {
    const pt_question question =
        pt_question_of(stream->model, stream->symbol, bars, count, account, extras);
    pt_client_begin(stream->client);
    if (pt_question_check(&question, err) != PARETO_OK) return NULL;
    const pareto_decision *decision = ask(stream, &question, err);
    /* Bars that went unanswered through no fault of their own are kept too, so that the caller's
     * next bar still joins on. */
    const size_t wanted = stream->needs.wanted;
    if (decision || !refuses_bars(err))
        pt_bar_history_remember(&stream->history, question.newer,
                                wanted > LEAST_REMEMBERED ? wanted : LEAST_REMEMBERED);
    return decision;
}

const pareto_decision *pareto_stream_decide(pareto_stream *stream, const pareto_bar *bars,
                                            size_t count, const pareto_account *account,
                                            pareto_error *err) {
    return pareto_stream_decide_with(stream, bars, count, account, NULL, err);
}

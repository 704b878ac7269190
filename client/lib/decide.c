#include "client/lib/decide.h"

#include "client/lib/decision.h"

typedef struct {
    Pareto__V1__Request request;
    Pareto__V1__Decide decide;
    Pareto__V1__Account account;
} decide_message;

pt_question pt_question_of(const char *model, const char *symbol, const pareto_bar *bars,
                           size_t count, const pareto_account *account,
                           const pareto_extras *extras) {
    const pareto_extras more = extras ? *extras : (pareto_extras){0};
    return (pt_question){.model = model,
                         .symbol = symbol,
                         .newer = {bars, count, more.inputs, more.input_count},
                         .account = account,
                         .cost_bp = more.cost_bp};
}

pareto_code pt_question_check(const pt_question *question, pareto_error *err) {
    if (!question->model) return pt_failure(err, PARETO_INVALID, "the model is required");
    if (!question->symbol) return pt_failure(err, PARETO_INVALID, "the symbol is required");
    if (!question->account) return pt_failure(err, PARETO_INVALID, "the account is required");
    if (!question->newer.bars || !question->newer.count)
        return pt_failure(err, PARETO_INVALID, "at least one bar is required");
    if (question->newer.width && !question->newer.inputs)
        return pt_failure(err, PARETO_INVALID, "input_count is %zu, but there are no inputs",
                          question->newer.width);
    return PARETO_OK;
}

static bool add_bars(pareto_client *client, Pareto__V1__Decide *decide, pt_bar_span span,
                     pareto_error *err) {
    Pareto__V1__Bar *messages = pt_client_alloc(client, span.count, sizeof *messages, err);
    for (size_t i = 0; messages && i < span.count; i++) {
        const pareto_bar *bar = &span.bars[i];
        messages[i] = (Pareto__V1__Bar){PROTOBUF_C_MESSAGE_INIT(&pareto__v1__bar__descriptor),
                                        .time = bar->time,
                                        .open = bar->open,
                                        .high = bar->high,
                                        .low = bar->low,
                                        .close = bar->close,
                                        .volume = bar->volume,
                                        .n_inputs = span.width};
        if (span.width) messages[i].inputs = (double *)span.inputs + i * span.width;
        decide->bars[decide->n_bars++] = &messages[i];
    }
    return messages != NULL;
}

static Pareto__V1__Account account_message(const pareto_account *account) {
    return (Pareto__V1__Account){PROTOBUF_C_MESSAGE_INIT(&pareto__v1__account__descriptor),
                                 .balance = account->balance,
                                 .equity = account->equity,
                                 .free_margin = account->free_margin,
                                 .order_lots = account->order_lots,
                                 .long_lots = account->long_lots,
                                 .short_lots = account->short_lots,
                                 .long_profit = account->long_profit,
                                 .short_profit = account->short_profit};
}

static Pareto__V1__Request *request_of(pareto_client *client, const pt_question *question,
                                       pareto_error *err) {
    decide_message *message = pt_client_alloc(client, 1, sizeof *message, err);
    if (!message) return NULL;
    *message = (decide_message){PARETO__V1__REQUEST__INIT, PARETO__V1__DECIDE__INIT,
                                account_message(question->account)};
    Pareto__V1__Decide *decide = &message->decide;
    message->request.call_case = PARETO__V1__REQUEST__CALL_DECIDE;
    message->request.decide = decide;
    decide->model = (char *)question->model;
    decide->symbol = (char *)question->symbol;
    decide->cost_bp = question->cost_bp;
    decide->continues = question->continues;
    if (question->stream) decide->stream = (char *)question->stream;
    if (question->stream && !question->continues) {
        /* Or a history that begins where the name's earlier bars end would continue those. */
        message->request.forget = &decide->stream;
        message->request.n_forget = 1;
    }
    decide->account = &message->account;
    const size_t count = question->older.count + question->newer.count;
    decide->bars = pt_client_alloc(client, count, sizeof(Pareto__V1__Bar *), err);
    const bool whole = decide->bars && add_bars(client, decide, question->older, err) &&
                       add_bars(client, decide, question->newer, err);
    return whole ? &message->request : NULL;
}

const pareto_decision *pt_question_ask(pareto_client *client, const pt_question *question,
                                       pareto_error *err) {
    Pareto__V1__Request *request = request_of(client, question, err);
    if (!request) return NULL;
    const Pareto__V1__Response *response =
        pt_client_call(client, request, PARETO__V1__RESPONSE__RESULT_DECISION, err);
    const pareto_bar *last = &question->newer.bars[question->newer.count - 1];
    return response ? pt_decision_read(client, response->decision, last->time, err) : NULL;
}

const pareto_decision *pareto_decide_with(pareto_client *client, const char *model,
                                          const char *symbol, const pareto_bar *bars, size_t count,
                                          const pareto_account *account,
                                          const pareto_extras *extras, pareto_error *err) {
    const pt_question question = pt_question_of(model, symbol, bars, count, account, extras);
    pt_client_begin(client);
    if (pt_question_check(&question, err) != PARETO_OK) return NULL;
    return pt_question_ask(client, &question, err);
}

const pareto_decision *pareto_decide(pareto_client *client, const char *model, const char *symbol,
                                     const pareto_bar *bars, size_t count,
                                     const pareto_account *account, pareto_error *err) {
    return pareto_decide_with(client, model, symbol, bars, count, account, NULL, err);
}

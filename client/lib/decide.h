/* client/lib/decide.h: the Decide call, for pareto_decide and for streams. */
#pragma once

#include "client/lib/call.h"
#include "client/lib/history.h"

typedef struct {
    const char *model, *symbol;
    const char *stream;       /* Or NULL. */
    bool continues;           /* The bars continue the stream; otherwise they replace it. */
    pt_bar_span older, newer; /* The bars to send, end to end. Only older may be empty. */
    const pareto_account *account;
    double cost_bp;
} pt_question;

/* A public call's arguments as a question without a stream. */
pt_question pt_question_of(const char *model, const char *symbol, const pareto_bar *bars,
                           size_t count, const pareto_account *account,
                           const pareto_extras *extras);
/* Checks for what the caller forgot; the values themselves are for the daemon to judge. */
pareto_code pt_question_check(const pt_question *question, pareto_error *err);
/* Sends a checked question, and returns only a decision that is whole and about its last bar. */
const pareto_decision *pt_question_ask(pareto_client *client, const pt_question *question,
                                       pareto_error *err);

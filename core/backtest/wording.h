/* core/backtest/wording.h: the sentences that the terminal and the report share. None of them holds
 * a line feed or markup, but they may name a user's inputs, so a page must escape them. */
#pragma once

#include <stdio.h>

#include "core/backtest/study.h"

typedef void pt_wording(FILE *out, const pt_study *study, const pt_outcome *outcome);

/* Which bars the model has seen, or how the folds' models were trained. */
pt_wording pt_wording_seen;
/* The account that is assumed, and one market's costs. */
pt_wording pt_wording_account;
/* Held out, in-sample or unknown, with the dates. */
pt_wording pt_wording_title;
/* Which inputs hold the future, or may; nothing if none does. It takes no outcome. */
pt_wording pt_wording_inputs;
/* Whether the result is more than chance, and whatever limits its worth. */
pt_wording pt_wording_verdict;
/* The pinball loss, and what it is measured on. */
pt_wording pt_wording_calibration;

/* Whether the model, as it was saved, has by its record seen none of those bars, and reads
 * no input that is in doubt. */
bool pt_outcome_counts(const pt_study *study, const pt_outcome *outcome);

/* Both are for people who use the command line. The caller frees the text; NULL without memory. */
char *pt_wording_text(pt_wording *wording, const pt_study *study, const pt_outcome *outcome);
void pt_wording_put_costs(FILE *out, const pt_market_run *market);

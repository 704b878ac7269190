/* core/backtest/wording.h: the sentences that the terminal and the report share. None of them holds
 * a user's text, a line feed or markup. */
#pragma once

#include <stdio.h>

#include "core/backtest/study.h"

typedef void pt_wording(FILE *out, const pt_study *study, const pt_period *period);

/* Which bars the model has seen. */
pt_wording pt_wording_seen;
/* The costs and the account that are assumed. */
pt_wording pt_wording_costs;
/* Held out, in-sample or unknown, with the dates. */
pt_wording pt_wording_title;
/* Whether the result is more than chance, and whatever limits its worth. */
pt_wording pt_wording_verdict;
/* The pinball loss, and what it is measured on. */
pt_wording pt_wording_calibration;

/* Whether the model's record shows that it has seen none of the period. */
bool pt_period_held_out(const pt_study *study, const pt_period *period);
size_t pt_period_out_of_range(const pt_period *period);

/* Writes a wording for people who use the command line. */
void pt_wording_put(FILE *out, pt_wording *wording, const pt_study *study, const pt_period *period);

/* core/forecast/tally.h: the scorecards of several markets in one line. */
#pragma once

#include <jansson.h>
#include <stdio.h>

#include "core/forecast/scorecard.h"

/* Start from zeros. */
typedef struct {
    size_t markets, tested; /* With a scored bar, and with enough for a test. */
    size_t better, worse;
    double log_ratios, ts; /* Sums. */
    pt_verdict last;
} pt_tally;

void pt_tally_add(pt_tally *tally, const pt_scorecard *card);
/* By the geometric mean of the markets' loss ratios, and the mean of their t statistics. However
 * the markets move together, that varies no more than one does. */
pt_verdict pt_tally_result(const pt_tally *tally);
/* A sentence on cards that are against the built-in rule, without a line feed. */
void pt_tally_print(FILE *out, const pt_tally *tally);
/* A new reference: null if no bar was scored. */
json_t *pt_tally_to_json(const pt_tally *tally);

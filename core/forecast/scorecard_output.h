/* core/forecast/scorecard_output.h: a scorecard in words, as a table, and as JSON. */
#pragma once

#include <stdio.h>

#include "core/forecast/scorecard.h"

/* Plain sentences, without markup or a line feed. */
typedef struct {
    char loss[192];  /* Better or worse than the rival, and by how much. */
    char width[192]; /* Whether the bands held as often as they claim; empty if that is unknown. */
} pt_scorecard_words;

pt_scorecard_words pt_scorecard_say(const pt_scorecard *card);

/* One score as the cells of a table's row, with "-" for what is undefined. */
enum { PT_SCORE_CELLS = 9, PT_SCORE_WIDTH_CELL = 4, PT_SCORE_STANDING_CELL = 8 };

typedef struct {
    char cells[PT_SCORE_CELLS][24];
} pt_score_row;

extern const char *const pt_score_headings[PT_SCORE_CELLS];
/* How to read them, in two sentences. */
extern const char *const pt_score_legend[2];

pt_score_row pt_score_row_of(const pt_score *score);

/* Both sentences, each on a line; then, if any bar was scored, the table and its legend. */
void pt_scorecard_print(FILE *out, const pt_scorecard *card);
/* An object that the caller owns, or JSON's null for an empty card; NULL without memory. */
json_t *pt_scorecard_to_json(const pt_scorecard *card);

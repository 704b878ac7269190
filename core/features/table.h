/* core/features/table.h: the features of one series of bars, worked out a bar at a time.
 *
 * It is the one place where bars become a model's input. A table keeps the rows of its newest
 * `capacity` bars: a few for a stream, a block for a long file, or all of them for training. It
 * holds no pointer to the features, so that a stream can outlive a model. */
#pragma once

#include "core/features/features.h"

/* The newest bars can be taken back, since clients may send them again, revised. */
enum { PT_TABLE_OPEN_BARS = 2 };

typedef struct pt_table pt_table;

/* What a model's outputs on one bar are multiplied by. */
typedef struct {
    float step_bp;                     /* An outlook's. */
    float forecasts[PT_MOST_HORIZONS]; /* Each forecast's, which gives a log return. */
    bool after_jump;                   /* See core/features/jump.h. */
    bool strange_input;                /* One of the user's own was out of range of late. */
} pt_bar_units;

size_t pt_table_bytes(const pt_features *features, size_t capacity);
/* Makes an empty table in that much memory, aligned for a double. */
pt_table *pt_table_init(void *memory, const pt_features *features, size_t capacity);
/* A table of all these bars, which the caller releases with free; NULL without memory. */
pt_table *pt_table_of(const pt_features *features, const pt_bar *bars, size_t count);
/* Whether it holds the values that these features need. Every call below requires that. */
bool pt_table_serves(const pt_table *table, const pt_features *features);

/* Asks the processor for what the next bar reads, which has mostly left the cache since the last.
 */
void pt_table_prefetch(const pt_table *table);
/* Takes in checked bars that follow those it has. */
void pt_table_append(pt_table *table, const pt_features *features, const pt_bar *bars,
                     size_t count);
size_t pt_table_count(const pt_table *table);
/* The index of the open bar with this time, or -1 if there is none. */
int64_t pt_table_find_open(const pt_table *table, int64_t time);
/* Forgets the open bar with this index, and any after it. An append must follow. */
void pt_table_take_back(pt_table *table, size_t index);

/* Bars are counted from the first that was ever appended. */

/* Writes the input row of bar t, up to the account. Bars before the first have zeros. */
void pt_table_row(const pt_table *table, const pt_features *features, size_t t, float *row);
/* One group's values of bar t alone, which may be as old as the oldest bar of a kept row. In a
 * table of all bars, those of the later ones follow. */
const float *pt_table_values(const pt_table *table, size_t group, size_t t);
const pt_bar_units *pt_table_units(const pt_table *table, size_t t);

/* core/market/input_sources.h: where the bars' own inputs come from: further columns of their file,
 * and the closes of other symbols. */
#pragma once

#include "core/market/series.h"

/* A model's inputs, in its order. The names are borrowed. */
typedef struct {
    const char *names[PT_MOST_INPUTS];
    size_t count;
    uint32_t timeframes[PT_MOST_INPUTS]; /* As a file's input_timeframes; 0 accepts any. */
} pt_input_names;

typedef struct {
    const char *name;
    const pt_bar_file *file;
} pt_other_symbol;

/* All of it is borrowed. */
typedef struct {
    /* What a model reads: then each name that is no other symbol's is a column. Without a model,
     * NULL: the inputs are the columns and then the other symbols. */
    const pt_input_names *wanted;
    const char *columns; /* Headings with commas between, or NULL. */
    const pt_other_symbol *others;
    size_t other_count;
} pt_input_sources;

/* Returns the `inputs` of the options by which to read the bars, which the caller frees. Fails if a
 * source is not among the wanted inputs. */
char *pt_input_columns(const pt_input_sources *sources, pt_error *err);
/* Adds the other symbols to a file that was read so, says so in its summary, and puts the inputs in
 * the wanted order. */
pt_code pt_input_join(pt_bar_file *file, const pt_input_sources *sources, pt_error *err);

/* Fails, by name, unless the file's inputs begin with the wanted ones, on their timeframes. */
pt_code pt_input_check(const pt_input_names *wanted, const pt_bar_file *file, pt_error *err);
/* Ends err's message with "the model reads funding, flow", and returns its code. */
pt_code pt_input_list(const pt_input_names *wanted, pt_error *err);
pt_input_names pt_input_names_of(const pt_bar_file *file);
/* The index of a name, or the count if it is not there. */
size_t pt_input_find(const pt_input_names *inputs, const char *name);

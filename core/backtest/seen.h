/* core/backtest/seen.h: the bars that a model was fitted or chosen on, by its training record. */
#pragma once

#include <stdbool.h>

#include "core/market/bar_file.h"
#include "core/model/model.h"

typedef struct {
    bool validation;  /* Else training. */
    int64_t from, to; /* `to` is not in it. */
} pt_seen_range;

typedef struct {
    pt_seen_range *ranges;
    size_t count; /* 0 for a model without a record. */
    bool partial; /* It may have seen more: it has no record, or descends from one without. */
} pt_seen;

/* Fills in a list that the caller frees, even on failure. */
pt_code pt_seen_read(pt_seen *seen, const pt_model *model, pt_error *err);
void pt_seen_free(pt_seen *seen);
/* How many of the bars from first up to end the model has seen. */
size_t pt_seen_count(const pt_seen *seen, const pt_bar *bars, size_t first, size_t end);
/* Narrows that range to its last stretch of unseen bars, or returns false if it has none. */
bool pt_seen_narrow(const pt_seen *seen, const pt_bar *bars, size_t *first, size_t *end);
/* Fails if a model saw shifted times and the user has not said how to shift the file's. */
pt_code pt_seen_check_hours(double shift, const pt_bar_file *file, pt_error *err);
/* The same by a training record, or by one market's part of it. */
pt_code pt_seen_check_shift(const json_t *record, const pt_bar_file *file, pt_error *err);

/* core/train/split.h: history split by time, and the record of what a model has seen. */
#pragma once

#include <jansson.h>

#include "core/backtest/seen.h"

#define PT_NO_DATE INT64_MIN

/* Where the parts begin and end; PT_NO_DATE leaves one to the split. */
typedef struct {
    int64_t from, validate_from, test_from, to;
} pt_dates;

bool pt_dates_any(const pt_dates *dates);
/* Returns the dates that are given, under their options' names. The caller owns the object. */
json_t *pt_dates_to_json(const pt_dates *dates);
/* Accepts NULL. */
pt_dates pt_dates_from_json(const json_t *object);

typedef struct {
    int64_t from, to;  /* It covers these times, `to` excluded. */
    size_t first, end; /* The bars decided on. No outcome reaches into the next part. */
} pt_part;

typedef struct {
    pt_part training, validation, test; /* The last two may be empty. */
} pt_split;

static inline size_t pt_part_size(const pt_part *part) { return part->end - part->first; }

/* What a model's training asks of the parts. */
typedef struct {
    size_t history; /* The bars that one decision needs. */
    size_t gap;     /* The bars that its outcomes take, which are left out before the next part. */
    size_t training, validation; /* The fewest decisions. */
} pt_split_needs;

enum { PT_FEWEST_TRAINING_BARS = 40 };

pt_split_needs pt_split_needs_of(const pt_features *features);
/* The fewest bars, after their history, that make a training and a validation part. */
size_t pt_split_least_bars(pt_split_needs needs);
/* Splits the bars that have their history before them, by default 70 : 15 : 15. What a resumed
 * model has seen is never held out. */
pt_code pt_split_by_time(pt_split *parts, const pt_bar_file *file, pt_split_needs needs,
                         const pt_dates *dates, const pt_seen *seen, pt_error *err);
/* One market's bars in parts that were made for the times of a whole basket. */
pt_split pt_split_market(const pt_split *parts, const pt_bar_file *file, pt_split_needs needs);
/* Returns a record's list `seen`, which may be NULL, plus the training and validation parts. The
 * caller owns it; NULL without memory. */
json_t *pt_split_seen(const pt_split *parts, const json_t *seen);

/* core/features/features.h: the features that one model lists, and the input row that they make.
 *
 * A row is each group in turn, with its newest bar first, and then the account. */
#pragma once

#include "core/features/account.h"
#include "core/features/feature.h"
#include "core/market/input_sources.h"

enum { PT_MOST_GROUPS = 8, PT_MOST_FEATURES = 512, PT_NAME_BYTES = 32 };

/* In what a model's outputs are. */
typedef enum { PT_UNIT_BP, PT_UNIT_VOLATILITY } pt_unit;
/* bp, volatility, and then NULL. */
extern const char *const pt_unit_names[];

/* Features that are read over the same number of bars. */
typedef struct {
    char name[PT_NAME_BYTES];
    uint32_t history, width; /* Bars, and values of each. */
    size_t offset;           /* Within the row. */
    const pt_feature *features;
    size_t count;
} pt_feature_group;

typedef struct {
    pt_unit unit;
    pt_feature_group groups[PT_MOST_GROUPS];
    size_t group_count;
    size_t account_offset, account_size; /* Together they are the size of a row. */
    uint32_t bars_needed, bars_wanted;
    /* Those of the model's forecasts, whose units are worked out with the features. */
    uint32_t horizons[PT_MOST_HORIZONS];
    size_t horizon_count;
    pt_input_names inputs; /* Those that every bar must carry, in the order of their first use. */

    pt_feature *all;
    size_t count, state_bytes;
    char *definition; /* Equal texts give equal values, though not for equally many bars. */
} pt_features;

/* Fills a zeroed list from a market's "features", or for NULL with the article's twelve as the
 * group "bars". `history` is that of a group which gives none. Free it whatever this returns. */
pt_code pt_features_read(pt_features *features, const json_t *groups, pt_unit unit,
                         uint32_t history, pt_error *err);
void pt_features_free(pt_features *features);
/* The article's twelve as a market's "features", which the caller owns. */
json_t *pt_features_of_article(void);

static inline size_t pt_features_row_size(const pt_features *features) {
    return features->account_offset + features->account_size;
}

static inline size_t pt_feature_group_size(const pt_feature_group *group) {
    return (size_t)group->history * group->width;
}

/* NULL if there is none of that name. */
const pt_feature_group *pt_features_group(const pt_features *features, const char *name);
/* The feature that yields a column of the group. */
const pt_feature *pt_feature_group_column(const pt_feature_group *group, size_t column);

/* core/train/dataset.h: one market's past, as the training of outlooks reads it. */
#pragma once

#include "core/forecast/forecaster.h"
#include "core/market/rollover.h"
#include "core/market/simulator.h"
#include "core/train/split.h"

typedef struct {
    size_t index;             /* In the basket. */
    pt_forecaster forecaster; /* Of the model that is being trained, without a net. */
    pt_sim sim;
    pt_split parts;
    pt_table *table;
    pt_rollover rollover; /* As the training part shows it. */
    /* For each bar. The scale is how large a move is usual there. The cost is an average of the
     * orders' costs so far, which is what a model is told; 0 if it is in basis points. */
    float *scale_bp, *cost_bp;
    double latest_cost_bp; /* Before the test part: the one that the model saves. */
    /* Of the training part; all positive. The last is in the unit of the model's outputs. */
    double typical_return_bp, typical_scale_bp, typical_return;
} pt_dataset;

/* Fills in the rest of a dataset whose `sim` and `parts` are set. Fails if the price never moves.
 */
pt_code pt_dataset_measure(pt_dataset *data, const pt_model *model, pt_error *err);
/* Accepts one that is zeroed or partly filled in. */
void pt_dataset_free(pt_dataset *data);

/* The group of features among which the trainer selects: "bars", or else the first. */
const pt_feature_group *pt_dataset_group(const pt_dataset *data);
/* That group's values on bar t. */
const float *pt_dataset_values(const pt_dataset *data, size_t t);
/* The basis points in one unit of the model's outlooks on bar t. */
static inline float pt_dataset_unit(const pt_dataset *data, size_t t) {
    return pt_table_units(data->table, t)->step_bp;
}

/* What the step of a decision on bar t owes to the rollover on average. Nobody can trade that, so
 * training leaves it out. */
static inline double pt_dataset_bias_bp(const pt_dataset *data, size_t t) {
    return pt_rollover_bias_bp(&data->rollover, t + 1);
}

/* How the price moves during that step, in basis points, without the bias and before costs. */
double pt_dataset_return(const pt_dataset *data, size_t t);
/* Any position that a model could hold on bar t: short, flat or long, each a third of the time. */
pt_position pt_dataset_position(const pt_dataset *data, size_t t, uint64_t *random);

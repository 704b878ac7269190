/* core/backtest/basket.h: the markets that are trained on or traded together; often just one. */
#pragma once

#include "core/market/bar_file.h"
#include "core/market/costs.h"
#include "core/model/model.h"

typedef struct {
    const char *name; /* Under which a model saves the market's costs. */
    const pt_bar_file *file;
    const pt_costs *costs; /* Instead of the basket's, unless NULL. */
} pt_member;

/* All of it is borrowed. */
typedef struct {
    const pt_member *members;
    size_t count;
    pt_costs costs; /* As given. */
} pt_basket;

/* That there is a market, and that all have one timeframe and names of their own in UTF-8. */
pt_code pt_basket_check(const pt_basket *basket, pt_error *err);
/* Puts the market's name before err's message, if there are several. Returns its code. */
pt_code pt_basket_blame(const pt_basket *basket, size_t index, pt_error *err);
const pt_costs *pt_basket_given_costs(const pt_basket *basket, size_t index);
/* What a model's training record says of a market: its entry in `markets`, or else the whole. */
const json_t *pt_basket_record(const pt_basket *basket, size_t index, const pt_model *model);
/* The costs that are given for a market. The rest are those that the model, which may be NULL,
 * saved under that name, or else for any market. A point is found from its first `known` bars. */
pt_costs pt_basket_costs(const pt_basket *basket, size_t index, const pt_model *model,
                         size_t known);
/* The times at which any market has a bar, which the caller frees; NULL without memory. */
int64_t *pt_basket_times(const pt_basket *basket, size_t *count);

/* core/market/costs.h: what trading costs, in points. */
#pragma once

#include <jansson.h>
#include <math.h>
#include <stdbool.h>

#include "base/error.h"
#include "core/market/market.h"

/* NAN is "not given". */
typedef struct {
    double point;      /* In units of price. Not given: found from the prices. */
    double spread;     /* For each order. Not given: each bar's own. */
    double commission; /* For each order. */
    double swap;       /* For each order and night. */
    bool point_found;  /* From the prices, rather than given. */
} pt_costs;

#define PT_COST_DEFAULTS                                                                           \
    { NAN, NAN, NAN, NAN, false }

/* The largest power of ten, down to 1e-8, that divides every price; NAN if there is none. */
double pt_costs_find_point(const pt_bar *bars, size_t count);
/* As an object with null for what is not given, which the caller owns. */
json_t *pt_costs_to_json(const pt_costs *costs);
/* The costs given, and for the rest those that a model saved as that object, which may be NULL.
 * If the model has a symbol and these bars quote it to other digits, saved costs keep their worth.
 */
pt_costs pt_costs_inherit(const pt_costs *given, const json_t *saved, const pt_market *market,
                          const pt_bar *bars, size_t count);

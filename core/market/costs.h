/* core/market/costs.h: what trading costs, as users give it and models save it. */
#pragma once

#include <jansson.h>
#include <math.h>
#include <stdbool.h>

#include "base/error.h"
#include "core/market/market.h"

enum { PT_COST_BYTES = 40 };

/* A cost is a number of points, or ends in pt, % or bp; a negative one is a credit. What is not
 * given is empty. */
typedef struct {
    double point;                   /* In units of price. NAN: found from the prices. */
    bool point_found;               /* From the prices, rather than given. */
    char spread[PT_COST_BYTES];     /* For each order. Not given: each bar's own. */
    char commission[PT_COST_BYTES]; /* For each order. */
    char fee[PT_COST_BYTES];        /* For each fill, so twice for an order. */
    char slippage[PT_COST_BYTES];   /* Likewise. */
    char swap[PT_COST_BYTES];       /* For each order and night, on a side without its own: */
    char swap_long[PT_COST_BYTES], swap_short[PT_COST_BYTES];
} pt_costs;

#define PT_COST_DEFAULTS                                                                           \
    { .point = NAN }

/* One cost in numbers: so many points, or such a share of the price. */
typedef struct {
    double points, share;
} pt_cost;

/* That each cost that is given can be read, and leaves no doubt about its unit. */
pt_code pt_costs_check(const pt_costs *costs, pt_error *err);
/* The worth of a checked cost, which is nothing if it is not given. */
pt_cost pt_cost_of(const char *text);
bool pt_costs_any(const pt_costs *costs);
/* The name of the largest cost that is in points, and their number; NULL if there is none. */
const char *pt_costs_most_points(const pt_costs *costs, double *points);
/* Whether any cost on these bars is in points, as their own spreads are. */
bool pt_costs_need_point(const pt_costs *costs, const pt_bar *bars, size_t count);

/* As an object, which the caller owns: points are numbers, and shares of the price are text. */
json_t *pt_costs_to_json(const pt_costs *costs);
/* The costs given, and for the rest those that a model saved as that object, which may be NULL.
 * If the model has a symbol and the bars now have another `point`, saved costs keep their worth. */
pt_costs pt_costs_inherit(const pt_costs *given, const json_t *saved, const pt_market *market,
                          double point);

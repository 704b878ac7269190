#include "core/backtest/edge.h"

#include <stdlib.h>

#include "core/backtest/pooling.h"

/* The mean worth of the open orders, negative for short ones. */
static double mean_exposure(const pt_ledger *ledger, const pt_rollover *rollover) {
    const pt_bar *bars = ledger->sim->bars;
    double sum = 0, steps = 0;
    for (const pt_order *o = ledger->orders; o < ledger->orders + ledger->order_count; o++)
        for (size_t t = o->opened; t < o->closed; t++)
            if (!pt_rollover_touches(rollover, t))
                sum += o->side * PT_SIM_ORDER_VALUE * bars[t].open / bars[o->opened].open;
    for (size_t i = 0; i < ledger->steps; i++)
        steps += !pt_rollover_touches(rollover, ledger->first + i + 1);
    return steps > 0 ? sum / steps : 0;
}

/* Each step's profit in the account's money, perhaps less that of holding the run's average
 * position; 0 for a step that touches the rollover. */
static void write_profits(double *profits, const pt_holding *h, bool beyond_holding) {
    const pt_ledger *ledger = h->ledger;
    const double exposure = beyond_holding ? mean_exposure(ledger, h->rollover) : 0;
    for (size_t i = 0; i < ledger->steps; i++) {
        const pt_bar *fill = &ledger->sim->bars[ledger->first + i + 1];
        double profit = ledger->equity[i + 1] - ledger->equity[i];
        profit -= exposure * (fill[1].open / fill->open - 1);
        profits[i] =
            pt_rollover_touches(h->rollover, ledger->first + i + 1) ? 0 : h->weight * profit;
    }
}

static pt_code pool_profits(pt_pooled *pooled, const pt_holding *holdings, size_t count,
                            bool beyond_holding, pt_error *err) {
    size_t steps = 0;
    for (size_t m = 0; m < count; m++) steps += holdings[m].ledger->steps;
    double *profits = calloc(steps + 1, sizeof *profits), *next = profits;
    pt_dated_terms *terms = calloc(count + 1, sizeof *terms);
    for (size_t m = 0; profits && terms && m < count; next += terms[m++].count) {
        terms[m] = (pt_dated_terms){holdings[m].ledger->times + 1, next, holdings[m].ledger->steps};
        write_profits(next, &holdings[m], beyond_holding);
    }
    pt_code rc = profits && terms ? pt_pool_terms(pooled, terms, count, err) : pt_fail_memory(err);
    free(terms);
    free(profits);
    return rc;
}

pt_code pt_edge_test_of(pt_edge_test *test, const pt_holding *holdings, size_t count,
                        pt_error *err) {
    pt_pooled profit = {0}, beyond_holding = {0};
    if (pool_profits(&profit, holdings, count, false, err) ||
        pool_profits(&beyond_holding, holdings, count, true, err))
        return err->code;
    *test = (pt_edge_test){profit.sum, profit.t, beyond_holding.t};
    return PT_OK;
}

const char *pt_edge_doubt(const pt_edge_test *test) {
    static const double one_in_twenty = 1.65;
    if (test->t_profit < one_in_twenty)
        return "It made money only around the market's rollover, when real spreads are far wider "
               "than a file's.";
    if (test->t_beyond_holding < one_in_twenty)
        return "It made money, but no more than simply holding its average position could have.";
    return NULL;
}

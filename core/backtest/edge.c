#include "core/backtest/edge.h"

#include <stdlib.h>

#include "base/significance.h"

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

void pt_edge_steps(pt_edge_step *steps, const pt_ledger *ledger, const pt_rollover *rollover) {
    const double exposure = mean_exposure(ledger, rollover);
    for (size_t i = 0; i < ledger->steps; i++) {
        steps[i] = (pt_edge_step){0};
        if (pt_rollover_touches(rollover, ledger->first + i + 1)) continue;
        const pt_bar *fill = &ledger->sim->bars[ledger->first + i + 1];
        double holding = exposure * (fill[1].open / fill->open - 1);
        steps[i].profit = ledger->equity[i + 1] - ledger->equity[i];
        steps[i].beyond_holding = steps[i].profit - holding;
    }
}

pt_edge_test pt_edge_test_of(const pt_edge_step *steps, size_t count) {
    pt_t_test profit = {0}, beyond_holding = {0};
    for (size_t i = 0; i < count; i++) {
        pt_t_test_add(&profit, steps[i].profit);
        pt_t_test_add(&beyond_holding, steps[i].beyond_holding);
    }
    return (pt_edge_test){profit.sum, pt_t_statistic(&profit), pt_t_statistic(&beyond_holding)};
}

pt_code pt_edge_test_ledger(pt_edge_test *test, const pt_ledger *ledger,
                            const pt_rollover *rollover, pt_error *err) {
    pt_edge_step *steps = calloc(ledger->steps + 1, sizeof *steps);
    if (!steps) return pt_fail_memory(err);
    pt_edge_steps(steps, ledger, rollover);
    *test = pt_edge_test_of(steps, ledger->steps);
    free(steps);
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

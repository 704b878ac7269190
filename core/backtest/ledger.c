#include "core/backtest/ledger.h"

#include <stdlib.h>

pt_code pt_ledger_init(pt_ledger *ledger, const pt_sim *sim, size_t first, size_t end,
                       pt_error *err) {
    *ledger = (pt_ledger){
        .sim = sim,
        .first = first,
        .position = PT_POSITION_START,
        .equity = calloc(end - first + 1, sizeof *ledger->equity),
        .falls = calloc(end - first + 1, sizeof *ledger->falls),
        .times = calloc(end - first + 1, sizeof *ledger->times),
        .peak = PT_SIM_BALANCE,
        .orders = calloc(end - first, sizeof *ledger->orders),
    };
    if (!ledger->equity || !ledger->falls || !ledger->times || !ledger->orders)
        return pt_fail_memory(err);
    for (size_t t = first; t <= end; t++) ledger->times[t - first] = sim->bars[t].time;
    ledger->equity[0] = ledger->position.balance;
    return PT_OK;
}

/* An order's own result is that of a position which holds nothing else. */
static void settle(const pt_sim *sim, pt_order *order, size_t closed) {
    pt_position alone = {0};
    pt_sim_fill(sim, &alone, order->opened - 1, order->side > 0 ? PT_BUY : PT_SELL);
    double move = order->side * (sim->bars[closed].open - sim->bars[order->opened].open);
    order->closed = closed;
    order->profit = pt_sim_profit(sim, &alone, closed);
    order->cost = move * alone.units - order->profit;
    order->points = order->profit / alone.units / sim->costs.point;
    order->cost_points = move / sim->costs.point - order->points;
}

static void fill(pt_ledger *ledger, pt_action action) {
    size_t t = ledger->first + ledger->steps;
    int32_t before = ledger->position.orders;
    pt_sim_fill(ledger->sim, &ledger->position, t, action);
    int32_t after = ledger->position.orders;
    if (abs(after) > abs(before))
        ledger->orders[ledger->order_count + (size_t)abs(before)] =
            (pt_order){.opened = t + 1, .side = after - before};
    for (int32_t i = 0; after == 0 && i < abs(before); i++)
        settle(ledger->sim, &ledger->orders[ledger->order_count++], t + 1);
}

void pt_ledger_step(pt_ledger *ledger, pt_action action) {
    fill(ledger, action);
    size_t step = ++ledger->steps, held = ledger->first + step;
    const pt_position *position = &ledger->position;
    double equity = position->balance + pt_sim_profit(ledger->sim, position, held + 1);
    double worst = position->balance + pt_sim_worst_profit(ledger->sim, position, held);
    ledger->held_steps += position->orders != 0;
    ledger->equity[step] = equity;
    ledger->falls[step] = fmax(0, ledger->peak - fmin(worst, equity));
    ledger->peak = fmax(ledger->peak, equity);
}

void pt_ledger_finish(pt_ledger *ledger) { fill(ledger, PT_CLOSE); }

void pt_ledger_free(pt_ledger *ledger) {
    free(ledger->equity);
    free(ledger->falls);
    free(ledger->times);
    free(ledger->orders);
    *ledger = (pt_ledger){0};
}

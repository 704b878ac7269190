#include "core/forecast/policy.h"

#include <math.h>

const char *const pt_action_names[PT_ACTIONS] = {"buy", "sell", "close", "hold"};

static bool may_open(const pt_market *market, const pt_account *account, double lots,
                     double opposite_lots) {
    return opposite_lots == 0 && account->free_margin > 0 &&
           ceil(lots / account->order_lots - 1e-6) < market->max_orders;
}

pt_choice pt_policy_choose(const pt_market *market, const pt_account *account, bool out_of_range,
                           const float expected[PT_ACTIONS]) {
    double longs = account->long_lots, shorts = account->short_lots;
    pt_choice choice = {
        .action = PT_HOLD,
        .out_of_range = out_of_range,
        .allowed = {[PT_BUY] = !out_of_range && may_open(market, account, longs, shorts),
                    [PT_SELL] = !out_of_range && may_open(market, account, shorts, longs),
                    [PT_CLOSE] = longs > 0 || shorts > 0,
                    [PT_HOLD] = true},
    };
    /* A model without an edge has an order only from an earlier one, and might hold it for good. */
    if (market->min_edge_bp >= PT_NEVER_TRADE_BP && choice.allowed[PT_CLOSE]) {
        choice.action = PT_CLOSE;
        return choice;
    }
    double best = expected[PT_HOLD];
    for (int action = PT_CLOSE; action >= PT_BUY; action--) { /* The order that settles ties. */
        double value = expected[action] - (action == PT_CLOSE ? 0 : market->min_edge_bp);
        if (!choice.allowed[action] || value <= best) continue;
        best = value;
        choice.action = (pt_action)action;
    }
    return choice;
}

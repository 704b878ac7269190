/* core/forecast/policy.h: from the expected return of each action to the one that is taken. */
#pragma once

#include <stdbool.h>

#include "core/market/market.h"

/* A min_edge that no outlook reaches. */
#define PT_NEVER_TRADE_BP 1e9

typedef struct {
    pt_action action;
    bool allowed[PT_ACTIONS];
    bool out_of_range;
} pt_choice;

/* buy, sell, close, hold. */
extern const char *const pt_action_names[PT_ACTIONS];

/* The best action that a checked account allows. */
pt_choice pt_policy_choose(const pt_market *market, const pt_account *account, bool out_of_range,
                           const float expected[PT_ACTIONS]);

static inline bool pt_action_opens(pt_action action) {
    return action == PT_BUY || action == PT_SELL;
}

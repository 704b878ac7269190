/* core/features/account.h: the values that a model reads of an account. */
#pragma once

#include "core/market/market.h"

enum {
    PT_ACCOUNT_LONG_ORDERS = 5,
    PT_ACCOUNT_SHORT_ORDERS = 6,
    PT_ACCOUNT_VALUES = 9,
    /* A model whose unit is volatility reads one more: an order's cost in that unit. */
    PT_ACCOUNT_COST = PT_ACCOUNT_VALUES,
    PT_ACCOUNT_MOST_VALUES,
};

/* The account must have been checked. */
void pt_account_values(float values[PT_ACCOUNT_VALUES], const pt_account *account);

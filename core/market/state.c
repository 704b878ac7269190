#include "core/market/state.h"

#include <math.h>
#include <string.h>

void pt_state_account(float values[PT_ACCOUNT_FEATURES], const pt_account *account) {
    double balance = account->balance, equity = account->equity;
    /* An exchange account pays for a purchase from its balance, which may then be negative. */
    if (balance <= 0) balance = fmax(equity - account->long_profit - account->short_profit, 1);
    values[0] = 1;
    values[1] = (float)(equity / balance);
    values[2] = (float)(account->free_margin / balance);
    values[3] = equity > 0 ? (float)((equity - account->free_margin) / equity) : 1;
    values[4] = (float)((account->long_profit + account->short_profit) / balance);
    values[PT_STATE_LONG_ORDERS] = (float)(account->long_lots / account->order_lots);
    values[PT_STATE_SHORT_ORDERS] = (float)(account->short_lots / account->order_lots);
    values[7] = (float)(account->long_profit / balance);
    values[8] = (float)(account->short_profit / balance);
}

void pt_state_fill(float *row, const float *newest, size_t history, const pt_account *account) {
    for (size_t age = 0; age < history; age++)
        memcpy(row + age * PT_BAR_FEATURES, newest - age * PT_BAR_FEATURES,
               PT_BAR_FEATURES * sizeof *row);
    pt_state_account(row + history * PT_BAR_FEATURES, account);
}

#include "core/features/account.h"

#include <math.h>

void pt_account_values(float values[PT_ACCOUNT_VALUES], const pt_account *account) {
    double balance = account->balance, equity = account->equity;
    /* An exchange account pays for a purchase from its balance, which may then be negative. */
    if (balance <= 0) balance = fmax(equity - account->long_profit - account->short_profit, 1);
    values[0] = 1;
    values[1] = (float)(equity / balance);
    values[2] = (float)(account->free_margin / balance);
    values[3] = equity > 0 ? (float)((equity - account->free_margin) / equity) : 1;
    values[4] = (float)((account->long_profit + account->short_profit) / balance);
    values[PT_ACCOUNT_LONG_ORDERS] = (float)(account->long_lots / account->order_lots);
    values[PT_ACCOUNT_SHORT_ORDERS] = (float)(account->short_lots / account->order_lots);
    values[7] = (float)(account->long_profit / balance);
    values[8] = (float)(account->short_profit / balance);
}

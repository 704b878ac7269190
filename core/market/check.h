/* core/market/check.h: what bars, symbols and accounts must satisfy before a model sees them. */
#pragma once

#include <stddef.h>

#include "base/error.h"
#include "core/market/market.h"

/* Each returns PT_ERR_INVALID with the field and the cause, unless it says otherwise. */

/* The prices, volume and time of one bar. */
pt_code pt_check_bar(const pt_bar *bar, pt_error *err);
/* Each bar, and that times rise. The message starts with "bars[i]". */
pt_code pt_check_bars(const pt_bar *bars, size_t count, pt_error *err);
/* That checked bars are enough for a decision (else PT_ERR_MORE_BARS), and that they pass
 * pt_timeframe_check. */
pt_code pt_check_history(const pt_market *market, const pt_bar *bars, size_t count, pt_error *err);
/* That symbol, which may be NULL, is the model's or a broker's name for it. */
pt_code pt_check_symbol(const pt_market *market, const char *symbol, pt_error *err);
pt_code pt_check_account(const pt_account *account, pt_error *err);

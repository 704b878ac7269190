/* core/market/symbol.h: telling a broker's decoration of a symbol from another instrument. */
#pragma once

#include <stdbool.h>

/* Whether `quoted` is `symbol`, in any letter case and perhaps decorated: eurusd.m or #AAPL, but
 * neither EURUSDT for EURUSD nor BRK.B for BRK. */
bool pt_symbol_matches(const char *quoted, const char *symbol);

/* core/market/file/json.h: candles in JSON, as a table that is then read like any other. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

#include "base/error.h"

enum { PT_JSON_MOST_BYTES = 128 << 20 }; /* Parsed, it takes about ten times as much. */

bool pt_json_candles_begin(const char *text);
/* Returns CSV with a line for each candle, which the caller frees, and its length in *size; or NULL
 * with err set. */
char *pt_json_candles_to_csv(const char *text, size_t *size, pt_error *err);

/* core/market/file/locate.h: finding a text's layout, by its header or by its first bar. */
#pragma once

#include "core/market/file/layout.h"

enum { PT_TITLE_LINES = 200 }; /* The header or the first bar must come within these. */

/* `columns` is the user's list of them, or NULL. */
pt_code pt_locate_bars(pt_layout *layout, pt_csv *rows, const char *text, const char *columns,
                       pt_error *err);

/* core/market/file/locate.h: finding a text's layout, by its header or by its first bar. */
#pragma once

#include "core/market/file/layout.h"
#include "core/market/series.h"

enum { PT_TITLE_LINES = 200 }; /* The header or the first bar must come within these. */

pt_code pt_locate_bars(pt_layout *layout, pt_csv *rows, const char *text,
                       const pt_bar_options *options, pt_error *err);

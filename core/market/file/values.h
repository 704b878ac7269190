/* core/market/file/values.h: a series of a time and one value, such as a yield or a funding rate,
 * read as bars whose four prices are that value. */
#pragma once

#include "core/market/file/layout.h"

/* As pt_locate_bars. Returns false if the text is no such series. */
bool pt_locate_values(pt_layout *layout, pt_csv *rows, const char *text);

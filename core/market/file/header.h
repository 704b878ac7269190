/* core/market/file/header.h: columns by the names above them. */
#pragma once

#include "core/market/file/layout.h"

/* The first of the four prices that no cell of the current row names, or PT_COLUMNS. */
pt_column pt_header_lacks(const pt_csv *rows);
/* Fills in the layout from the current row, which names all four, and the first bar below it. */
pt_code pt_header_read(pt_layout *layout, pt_csv *rows, pt_error *err);

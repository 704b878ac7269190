/* core/report/page.h: what every HTML page shares. A page loads nothing and runs nothing. */
#pragma once

#include <stdio.h>

/* Starts a page in the style of report.css. Its title is `kind`, a space and the text `name`. */
void pt_page_open(FILE *out, const char *kind, const char *name);
/* Writes anybody's text so that it stays text, in an element or in a quoted attribute. */
void pt_page_text(FILE *out, const char *text);
/* Starts a card, which "</figure>" ends. All three are markup; `area` is its class in the grid. */
void pt_page_figure(FILE *out, const char *area, const char *title, const char *caption);

/* core/journal/output.h: a journal's review as text, as a page, and as JSON. */
#pragma once

#include <stdio.h>

#include "core/journal/review.h"

void pt_review_print(FILE *out, const pt_review *review);
void pt_review_page(FILE *out, const pt_review *review, const char *journal_name);
/* An object that the caller owns; NULL without memory. */
json_t *pt_review_to_json(const pt_review *review);

/* core/model/architecture_json.h: an architecture from its JSON text. */
#pragma once

#include "core/model/architecture.h"

/* Fills a zeroed architecture, which the caller frees whether or not this succeeds. Its time and
 * memory do not depend on the sizes that the text declares. */
pt_code pt_architecture_read(pt_architecture *a, const char *text, pt_error *err);
void pt_architecture_free(pt_architecture *a);
/* Replaces the market, in the text too. After a failure nothing has changed. */
pt_code pt_architecture_set_market(pt_architecture *a, const pt_market *market, pt_error *err);

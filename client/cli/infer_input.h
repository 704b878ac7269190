/* client/cli/infer_input.h: a text of inputs, one on each line, checked against a model. */
#pragma once

#include "base/error.h"
#include "client/lib/pareto.h"

/* All zeros is empty. */
typedef struct {
    size_t rows;
    size_t *starts; /* Of each row among the values or ids, and the end of the last. */
    float *values;  /* For a model that takes numbers, */
    uint32_t *ids;  /* and for one that takes token ids. */
} pt_infer_input;

/* Reads numbers or ids, separated by commas, semicolons, tabs or spaces; or with as_bytes takes
 * each line's bytes for its ids. It writes into text, which has a NUL after its size. An error
 * names the line. Whatever it returns, free the input. */
pt_code pt_infer_input_parse(pt_infer_input *input, char *text, size_t size,
                             const pareto_model *model, bool as_bytes, pt_error *err);
void pt_infer_input_free(pt_infer_input *input);

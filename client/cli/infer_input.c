#include "client/cli/infer_input.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/lines.h"

typedef struct {
    pt_infer_input *input;
    const pareto_model *model;
    size_t count; /* Values or ids so far. */
} parser;

static pt_code add(void *context, double value, pt_error *err) {
    parser *p = context;
    if (p->input->values) {
        p->input->values[p->count] = (float)value;
        if (isfinite(p->input->values[p->count++])) return PT_OK;
        return pt_fail(err, PT_ERR_INVALID, "%g is not a finite 32-bit number", value);
    }
    if (!(value >= 0 && value < p->model->vocabulary && value == floor(value)))
        return pt_fail(err, PT_ERR_INVALID, "%.15g is not an id of the vocabulary, 0 to %u", value,
                       p->model->vocabulary - 1);
    p->input->ids[p->count++] = (uint32_t)value;
    return PT_OK;
}

static pt_code add_bytes(parser *p, const char *line, pt_error *err) {
    for (const unsigned char *byte = (const unsigned char *)line; *byte; byte++)
        if (add(p, *byte, err) != PT_OK) return err->code;
    return PT_OK;
}

static pt_code end_row(parser *p, pt_error *err) {
    const size_t size = p->count - p->input->starts[p->input->rows];
    if (!size) return PT_OK;
    if (p->input->values && size != p->model->input_size)
        return pt_fail(err, PT_ERR_INVALID, "%zu values, but the model takes %u", size,
                       p->model->input_size);
    if (p->input->ids && size > p->model->max_tokens)
        return pt_fail(err, PT_ERR_INVALID, "%zu tokens, but the model takes at most %u", size,
                       p->model->max_tokens);
    p->input->starts[++p->input->rows] = p->count;
    return PT_OK;
}

pt_code pt_infer_input_parse(pt_infer_input *input, char *text, size_t size,
                             const pareto_model *model, bool as_bytes, pt_error *err) {
    if (strlen(text) != size) return pt_fail(err, PT_ERR_INVALID, "not text: it holds a NUL byte");
    /* Room for the most that the text could hold; the system lends only the pages that get used. */
    *input = (pt_infer_input){.starts = calloc(size / 2 + 2, sizeof *input->starts)};
    if (model->max_tokens)
        input->ids = calloc(size + 1, sizeof *input->ids);
    else
        input->values = calloc(size + 1, sizeof *input->values);
    if (!input->starts || (!input->ids && !input->values)) return pt_fail_memory(err);
    parser p = {input, model, 0};
    for (size_t number = 1; *text; number++) {
        char *line = pt_lines_take(&text);
        const pt_code rc =
            as_bytes ? add_bytes(&p, line, err) : pt_lines_numbers(line, !p.count, add, &p, err);
        if (rc != PT_OK || end_row(&p, err) != PT_OK)
            return pt_error_prefix(err, "line %zu", number);
    }
    return input->rows ? PT_OK : pt_fail(err, PT_ERR_INVALID, "empty: no line holds an input");
}

void pt_infer_input_free(pt_infer_input *input) {
    free(input->starts);
    free(input->values);
    free(input->ids);
    *input = (pt_infer_input){0};
}

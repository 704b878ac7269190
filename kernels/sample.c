#include "kernels/sample.h"

#include <stdlib.h>
#include <string.h>

#include "base/random.h"
#include "base/sort.h"

/* Attention takes another path beyond the keys that a GPU remembers. A few more are still quick. */
enum { REMEMBERED_KEYS = 256, MOST_TOKENS = 300, MOST_FLOATS = 32 << 20 };

/* Rounding stays below 1e-4. Where attention keeps only some keys and two nearly tie, devices may
 * rightly keep different ones and differ by much more. Then the median row is judged, not the
 * worst.
 */
static const double TOLERANCE = 1e-3;

static uint32_t longest_of(const pt_program *program, uint32_t most_tokens) {
    if (!program->ragged) return 1;
    return program->ops[0].tokens < most_tokens ? program->ops[0].tokens : most_tokens;
}

/* Three rows of the five pass the remembered keys if they can, so that the median row does. */
static uint32_t length_of(uint32_t longest, size_t row) {
    static const uint32_t eighths[PT_SAMPLE_ROWS] = {8, 0, 5, 1, 3};
    row %= PT_SAMPLE_ROWS;
    uint32_t least = longest > REMEMBERED_KEYS && row % 2 == 0 ? REMEMBERED_KEYS + 1 : 1;
    return least + (longest - least) * eighths[row] / 8;
}

static size_t floats_of(const pt_program *program, int value, uint32_t length) {
    const pt_op *op = &program->ops[value];
    return program->ragged ? (size_t)length * op->width : pt_op_size(op);
}

size_t pt_sample_most_rows(const pt_program *program) {
    uint32_t length = longest_of(program, MOST_TOKENS);
    size_t floats = floats_of(program, 0, length) + floats_of(program, program->count - 1, length);
    return floats < MOST_FLOATS ? MOST_FLOATS / floats : 1;
}

/* Gives a batch norm's inputs the spread that it was trained on. Otherwise they would saturate, and
 * all tokens would nearly tie. */
static void imitate_statistics(float *row, const pt_program *program, const pt_op *op,
                               const float *params, uint64_t *random) {
    const pt_op *source = &program->ops[op->in[0]];
    for (; source->kind == PT_OP_SLICE; source = &program->ops[source->in[0]])
        row += source->slice.first;
    for (size_t i = 0; source->kind == PT_OP_INPUT && i < op->width; i++)
        row[i] = params[op->normalize.mean + i] +
                 sqrtf(params[op->normalize.variance + i]) * (float)pt_random_normal(random);
}

static void draw_row(float *row, size_t count, const pt_program *program, const float *params,
                     uint64_t random) {
    for (size_t i = 0; i < count; i++) row[i] = (float)pt_random_normal(&random);
    for (const pt_op *op = program->ops; op < program->ops + program->count; op++) {
        if (op->kind == PT_OP_NORMALIZE) imitate_statistics(row, program, op, params, &random);
        for (size_t i = 0; op->kind == PT_OP_EMBED && i < count; i++)
            row[i] = (float)pt_random_below(&random, op->embed.vocabulary);
    }
}

static void draw_batch(pt_sample *s, const pt_program *program, const float *params) {
    float *next = (float *)s->batch.inputs[0];
    size_t period = 0;
    for (size_t row = 0; row < s->batch.rows; row++) {
        ((uint32_t *)s->batch.lengths)[row] = length_of(s->longest, row);
        size_t count = floats_of(program, 0, s->batch.lengths[row]);
        if (row < PT_SAMPLE_ROWS) {
            draw_row(next, count, program, params, row);
            period += count;
        } else {
            memcpy(next, next - period, count * sizeof *next);
        }
        next += count;
    }
}

static pt_code ask_the_cpu(pt_sample *s, const pt_program *program, const float *params,
                           pt_error *err) {
    pt_device *cpu = pt_device_open(&(pt_device_options){.backend = "cpu"}, err);
    pt_net *net = cpu ? pt_net_new(cpu, program, params, 1, err) : NULL;
    pt_batch distinct = s->batch;
    distinct.rows = PT_SAMPLE_ROWS;
    pt_code rc = net ? pt_net_run(net, 0, &distinct, s->expected, err) : err->code;
    pt_net_free(net);
    pt_device_close(cpu);
    return rc;
}

static pt_code fill(pt_sample *s, const pt_program *program, const float *params, pt_error *err) {
    const int last = program->count - 1;
    size_t inputs = 0, outputs = 0;
    for (size_t row = 0; row < s->batch.rows; row++) {
        inputs += floats_of(program, 0, length_of(s->longest, row));
        outputs += floats_of(program, last, length_of(s->longest, row));
        if (row < PT_SAMPLE_ROWS) s->starts[row + 1] = outputs;
    }
    s->batch.lengths = calloc(s->batch.rows, sizeof *s->batch.lengths);
    s->expected = calloc(2 * s->starts[PT_SAMPLE_ROWS], sizeof *s->expected);
    if (!s->batch.lengths || !s->expected) return pt_fail_memory(err);
    s->accepted = s->expected + s->starts[PT_SAMPLE_ROWS];
    if (!(s->output = pt_device_floats_new(s->device, outputs + inputs, err))) return err->code;
    s->batch.inputs[0] = s->output + outputs;
    draw_batch(s, program, params);
    return ask_the_cpu(s, program, params, err);
}

pt_sample *pt_sample_new(pt_device *device, const pt_program *program, const float *params,
                         size_t rows, pt_error *err) {
    return pt_sample_new_short(device, program, params, rows, MOST_TOKENS, err);
}

pt_sample *pt_sample_new_short(pt_device *device, const pt_program *program, const float *params,
                               size_t rows, uint32_t most_tokens, pt_error *err) {
    pt_sample *s = calloc(1, sizeof *s);
    if (!s) {
        pt_fail_memory(err);
        return NULL;
    }
    s->device = device;
    s->longest = longest_of(program, most_tokens);
    for (const pt_op *op = program->ops; op < program->ops + program->count; op++)
        s->ties |= op->kind == PT_OP_ATTEND && op->attend.keep < 1;
    s->batch.rows = rows > PT_SAMPLE_ROWS ? rows : PT_SAMPLE_ROWS;
    if (fill(s, program, params, err) == PT_OK) return s;
    pt_sample_free(s);
    return NULL;
}

/* The root mean square of the differences, over that of the values or over 1. Where the CPU has no
 * finite answer, any will do. */
static double error_of(const float *got, const float *expected, size_t count) {
    double differences = 0, values = 0;
    for (size_t i = 0; i < count; i++) {
        differences += pow((double)got[i] - expected[i], 2);
        values += pow(expected[i], 2);
    }
    if (!isfinite(values)) return 0;
    return isfinite(differences) ? sqrt(differences / fmax(values, (double)count)) : INFINITY;
}

/* Kernels need not agree on the bits of a NaN. */
static bool identical(const float *a, const float *b, size_t count) {
    for (size_t i = 0; i < count; i++)
        if (a[i] != b[i] && !(isnan(a[i]) && isnan(b[i]))) return false;
    return true;
}

static size_t start_of(const pt_sample *s, size_t row) {
    return row / PT_SAMPLE_ROWS * s->starts[PT_SAMPLE_ROWS] + s->starts[row % PT_SAMPLE_ROWS];
}

static pt_code compare(pt_sample *s, size_t rows, pt_error *err) {
    double errors[PT_SAMPLE_ROWS];
    for (size_t row = 0; row < PT_SAMPLE_ROWS; row++)
        errors[row] = error_of(s->output + s->starts[row], s->expected + s->starts[row],
                               s->starts[row + 1] - s->starts[row]);
    pt_sort_doubles(errors, PT_SAMPLE_ROWS);
    if (isinf(errors[PT_SAMPLE_ROWS - 1]))
        return pt_fail(err, PT_ERR_DEVICE, "one of its answers is not finite, and the CPU's is");
    s->error = errors[s->ties ? PT_SAMPLE_ROWS / 2 : PT_SAMPLE_ROWS - 1];
    if (s->error > TOLERANCE)
        return pt_fail(err, PT_ERR_DEVICE,
                       "its answers differ from the CPU's by %.2g of their size", s->error);
    if (!s->has_accepted)
        memcpy(s->accepted, s->output, s->starts[PT_SAMPLE_ROWS] * sizeof *s->output);
    for (size_t row = 0; row < rows; row++)
        if (!identical(s->output + start_of(s, row), s->accepted + s->starts[row % PT_SAMPLE_ROWS],
                       start_of(s, row + 1) - start_of(s, row)))
            return pt_fail(err, PT_ERR_DEVICE, "its answer to a row depends on the batch");
    s->has_accepted = true;
    return PT_OK;
}

pt_code pt_sample_check(pt_sample *s, size_t rows, pt_error *err) {
    pt_code rc = compare(s, rows, err);
    for (size_t i = 0, end = start_of(s, rows); i < end; i++) s->output[i] = NAN;
    return rc;
}

pt_code pt_sample_try(pt_sample *s, pt_net *net, unsigned slot, pt_error *err) {
    if (pt_net_run(net, slot, &s->batch, s->output, err) != PT_OK) return err->code;
    return pt_sample_check(s, s->batch.rows, err);
}

void pt_sample_free(pt_sample *s) {
    if (!s) return;
    pt_device_floats_free(s->device, s->output);
    free(s->expected);
    free((void *)s->batch.lengths);
    free(s);
}

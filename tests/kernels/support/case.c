#include "tests/kernels/support/case.h"

#include "base/random.h"
#include "tests/kernels/support/graph.h"

void pt_draw_normal(pt_case *t, const pt_op *input, float *row, size_t count) {
    (void)input;
    for (size_t i = 0; i < count; i++) row[i] = (float)pt_random_normal(&t->random);
}

void pt_draw_ids(pt_case *t, const pt_op *input, float *row, size_t count) {
    (void)input;
    for (size_t i = 0; i < count; i++)
        row[i] = (float)pt_random_below(&t->random, pt_model_vocabulary(t->model));
}

static float varied(pt_tensor_role role, float value, uint64_t *random) {
    float u = (float)pt_random_uniform(random);
    switch (role) {
    case PT_TENSOR_MATRIX: return 1.7f * value; /* So that signals keep their size. */
    case PT_TENSOR_GAIN:
    case PT_TENSOR_SCALE: return 0.5f + u;
    case PT_TENSOR_SHIFT:
    case PT_TENSOR_MEAN: return u - 0.5f;
    case PT_TENSOR_VARIANCE: return u < 0.05f ? 0 : u < 0.1f ? 0.01f : 0.3f + u; /* 0.01 clamps. */
    default: return value;
    }
}

static double *widen(double *old, const float *values, size_t count) {
    double *wide = old ? old : pt_test_alloc(count, sizeof *wide);
    for (size_t i = 0; i < count; i++) wide[i] = values[i];
    return wide;
}

void pt_case_sync(pt_case *t) {
    t->exact_params = widen(t->exact_params, t->params, t->program.param_count);
    t->exact_averaged = widen(t->exact_averaged, t->averaged, t->program.param_count);
}

pt_case pt_case_of(pt_model *model, const char *name) {
    pt_case t = {.architecture = name, .model = model};
    pt_error err;
    pt_test_ok(pt_program_copy(&t.program, pt_model_program(model), &err) == PT_OK, &err);
    size_t bytes = t.program.param_count * sizeof(float);
    t.params = memcpy(pt_test_alloc(1, bytes), pt_model_params(model), bytes);
    t.averaged = memcpy(pt_test_alloc(1, bytes), t.params, bytes);
    t.draw[0] = t.program.ragged ? pt_draw_ids : pt_draw_normal;
    return t;
}

pt_case pt_case_new(const char *architecture, uint64_t seed) {
    pt_error err;
    pt_model *model = pt_model_new(architecture, pt_random_next(&seed), &err);
    ck_assert_msg(model, "%s: %s", err.message, architecture);
    size_t count;
    const pt_tensor *tensors = pt_model_tensors(model, &count);
    for (const pt_tensor *tensor = tensors; tensor < tensors + count; tensor++) {
        float *values = pt_model_params(model) + tensor->offset;
        for (size_t i = 0; i < tensor->count; i++)
            values[i] = varied(tensor->role, values[i], &seed);
    }
    pt_case t = pt_case_of(model, architecture);
    t.random = seed;
    return t;
}

void pt_case_branch(pt_case *t) {
    size_t own = t->program.param_count;
    pt_graph_branch(&t->program, (int[]){0, t->program.count - 1}, 2, &t->random);
    size_t count = t->program.param_count;
    float *params = memcpy(pt_test_alloc(count, sizeof *params), t->params, own * sizeof *params);
    for (size_t i = own; i < count; i++) params[i] = 0.1f * (float)pt_random_normal(&t->random);
    free(t->params);
    free(t->averaged);
    t->params = params;
    t->averaged = memcpy(pt_test_alloc(count, sizeof *params), params, count * sizeof *params);
}

static void free_batch(pt_case *t) {
    for (size_t row = 0; row < t->batch.rows; row++) pt_reference_free(&t->rows[row]);
    for (int k = 0; k < PT_BATCH_INPUTS; k++) free((void *)t->batch.inputs[k]);
    free((void *)t->batch.lengths);
    free(t->rows);
    t->batch = (pt_batch){0};
}

/* The first row of a ragged batch is the longest possible, and the second the shortest. */
static void draw_row(pt_case *t, uint32_t row) {
    pt_reference *r = &t->rows[row];
    uint32_t longest = t->program.ops[0].tokens;
    r->length = row == 0 ? longest : row == 1 ? 1 : 1 + pt_random_below(&t->random, longest);
    if (t->program.ragged) ((uint32_t *)t->batch.lengths)[row] = r->length;
    for (int i = 0; i < t->program.count; i++) {
        const pt_op *op = &t->program.ops[i];
        if (op->kind != PT_OP_INPUT) continue;
        uint32_t k = op->input.index;
        if (!t->batch.inputs[k])
            t->batch.inputs[k] = pt_test_alloc(t->batch.rows * pt_op_size(op), sizeof(float));
        r->inputs[k] = t->batch.inputs[k] + pt_test_floats(&t->program, i, &t->batch, row);
        t->draw[k](t, op, (float *)r->inputs[k], pt_reference_size(r, i));
    }
}

static bool find_row(pt_case *t, uint32_t row, pt_rows kind) {
    pt_reference *r = &t->rows[row];
    *r = (pt_reference){.program = &t->program,
                        .params = t->exact_params,
                        .averaged = t->exact_averaged,
                        .seed = PT_CASE_SEED,
                        .row = row};
    for (int attempt = 0; attempt < 20; attempt++) {
        draw_row(t, row);
        if (kind == PT_ROWS_ANY) return true;
        pt_reference_run(r);
        if (!r->near_tie && !(r->near_kink && kind == PT_ROWS_SMOOTH)) return true;
    }
    return false;
}

bool pt_case_draw(pt_case *t, size_t rows, pt_rows kind) {
    free_batch(t);
    pt_case_sync(t);
    t->batch.rows = rows;
    t->batch.lengths = t->program.ragged ? pt_test_alloc(rows, sizeof(uint32_t)) : NULL;
    t->rows = pt_test_alloc(rows, sizeof *t->rows);
    for (uint32_t row = 0; row < rows; row++)
        if (!find_row(t, row, kind)) return false;
    return true;
}

void pt_case_find(pt_case *t, const char *architecture, int seed, void (*prepare)(pt_case *t),
                  size_t rows, pt_rows kind) {
    for (uint64_t attempt = 0; attempt < 50; attempt++) {
        *t = pt_case_new(architecture, (uint64_t)seed + (attempt << 32));
        if (prepare) prepare(t);
        if (pt_case_draw(t, rows, kind)) return;
        pt_case_free(t);
    }
    ck_abort_msg("every row nearly ties: %s", architecture);
}

void pt_case_random(pt_case *t, int number, size_t rows, pt_rows kind) {
    uint64_t random = (uint64_t)number;
    for (;;) {
        int layers = pt_test_on_opencl() ? 4 : 1 + (int)pt_random_below(&random, 3);
        const char *text = pt_random_architecture(&random, number % PT_FAMILIES, layers, false);
        *t = pt_case_new(text, random);
        if (number % PT_FAMILIES == PT_FAMILY_GRAPH) pt_case_branch(t);
        if (pt_case_draw(t, rows, kind)) return;
        pt_case_free(t);
    }
}

const char *pt_case_label(const pt_case *t, const pt_device *device) {
    return pt_test_format("%s on %s", t->architecture, pt_device_describe(device)->name);
}

void pt_case_check(const pt_case *t) {
    int last = t->program.count - 1;
    for (pt_device **device = pt_test_devices(); *device; device++) {
        pt_net *net = pt_test_net(*device, &t->program, t->params, 1);
        float *out = pt_test_run(net, &t->program, &t->batch);
        const char *label = pt_case_label(t, *device);
        for (size_t row = 0; row < t->batch.rows; row++)
            pt_test_agrees(out + pt_test_floats(&t->program, last, &t->batch, row),
                           t->rows[row].values[last], pt_reference_size(&t->rows[row], last),
                           pt_test_format("row %zu of %s", row, label));
        free(out);
        pt_net_free(net);
    }
}

pt_batch pt_case_slice(const pt_case *t, size_t first, size_t count) {
    pt_batch slice = {.rows = count, .lengths = t->batch.lengths ? t->batch.lengths + first : NULL};
    memcpy(slice.inputs, t->rows[first].inputs, sizeof slice.inputs);
    return slice;
}

void pt_case_free(pt_case *t) {
    free_batch(t);
    free(t->exact_averaged);
    free(t->exact_params);
    free(t->averaged);
    free(t->params);
    pt_program_free(&t->program);
    pt_model_free(t->model);
}

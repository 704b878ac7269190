/* Inference. A batch goes through a slot in pieces, each a copy in, one launch and a copy out. */
#include <stdlib.h>
#include <string.h>

#include "kernels/opencl/opencl.h"
#include "kernels/opencl/runner.h"
#include "kernels/opencl/schedule.h"

enum {
    LANES = 2, /* One lane of a slot copies while the other computes. */
    LANE_FLOATS = 16 << 20,
    /* So few floats pass through pinned memory. More are left to the driver, which pipelines its
     * own staging and needs none for memory that is pinned already. */
    STAGED_FLOATS = 16 << 10,
};

typedef struct {
    pt_cl_scope scope; /* Its staging holds the input, the output and then the starts. */
    pt_cl_buffers buffers;
    pt_cl_runner few, many;
} lane;

typedef struct {
    pt_net base;
    pt_cl_plan plan;
    pt_cl_scope scope;
    cl_mem weights;
    size_t input_size, output_size; /* Of a row; of a token if rows are ragged. */
    size_t capacity;                /* Rows of a piece. */
    size_t lane_count;
    lane lanes[];
} net;

/* Some rows of a batch. */
typedef struct {
    size_t rows;
    const uint32_t *lengths;
    const float *input;
    float *output;
} piece;

/* A driver may compile, or allocate, at the first launch with each work-group size. */
static bool warm_runner(const net *n, pt_cl_runner *runner, pt_error *err) {
    return pt_cl_runner_enqueue(runner, (pt_cl_launch){.longest = 1}, err) &&
           pt_cl_runner_enqueue(runner, (pt_cl_launch){.longest = n->plan.longest}, err);
}

static bool open_lane(net *n, lane *l, const pt_program *program, pt_error *err) {
    pt_cl_scope *scope = &l->scope;
    pt_cl_buffers *b = &l->buffers;
    size_t tokens = n->capacity * n->plan.longest;
    b->weights = n->weights;
    return pt_cl_scope_open(scope, n->scope.device, 2 * STAGED_FLOATS + n->capacity + 1, err) &&
           pt_cl_buffer(scope, &b->arena, n->capacity * n->plan.stride, NULL, err) &&
           pt_cl_buffer(scope, &b->input, tokens * n->input_size, NULL, err) &&
           pt_cl_buffer(scope, &b->output, tokens * n->output_size, NULL, err) &&
           pt_cl_buffer(scope, &b->starts, n->capacity + 1, NULL, err) &&
           pt_cl_runner_init(&l->few, scope, &n->plan, program, b, 1, NULL, err) &&
           pt_cl_runner_init(&l->many, scope, &n->plan, program, b, n->capacity, NULL, err) &&
           pt_cl_finish(scope, warm_runner(n, &l->few, err) && warm_runner(n, &l->many, err), err);
}

/* Enqueues a piece on an idle lane, and moves it on to the rows that follow. */
static bool enqueue_piece(const net *n, lane *l, piece *p, pt_error *err) {
    pt_cl_scope *scope = &l->scope;
    pt_cl_launch launch = {.rows = p->rows, .longest = 1};
    size_t tokens = p->rows;
    if (n->plan.ragged) {
        uint32_t *starts = (uint32_t *)(scope->staging + 2 * STAGED_FLOATS);
        launch.longest = pt_cl_find_starts(starts, p->lengths, p->rows);
        tokens = starts[p->rows];
        p->lengths += p->rows;
        if (!pt_cl_write(scope, l->buffers.starts, 0, p->rows + 1, starts, err)) return false;
    }
    pt_cl_runner *runner = p->rows <= pt_cl_few_rows(scope->device) ? &l->few : &l->many;
    size_t in = tokens * n->input_size, out = tokens * n->output_size;
    bool ok = pt_cl_write(scope, l->buffers.input, 0, in, p->input, err) &&
              pt_cl_runner_enqueue(runner, launch, err) &&
              pt_cl_read(scope, l->buffers.output, 0, out, p->output, err);
    p->input += in;
    p->output += out;
    return ok;
}

static bool run_staged(const net *n, lane *l, piece whole, size_t tokens, pt_error *err) {
    float *input = l->scope.staging, *output = input + STAGED_FLOATS;
    piece staged = {whole.rows, whole.lengths, input, output};
    memcpy(input, whole.input, tokens * n->input_size * sizeof *input);
    if (!pt_cl_finish(&l->scope, enqueue_piece(n, l, &staged, err), err)) return false;
    memcpy(whole.output, output, tokens * n->output_size * sizeof *output);
    return true;
}

static bool run_in_pieces(const net *n, lane *lanes, piece whole, pt_error *err) {
    size_t pieces = pt_cl_ceil(whole.rows, n->capacity), left = whole.rows;
    bool ok = true;
    piece p = whole;
    for (size_t i = 0; ok && i < pieces; i++, left -= p.rows) {
        lane *l = &lanes[i % LANES];
        p.rows = pt_cl_ceil(left, pieces - i);
        ok = (i < LANES || pt_cl_finish(&l->scope, true, err)) && enqueue_piece(n, l, &p, err) &&
             pt_cl_ok(clFlush(l->scope.queue), "start its work", err);
    }
    for (size_t i = 0; i < LANES; i++) ok = pt_cl_finish(&lanes[i].scope, ok, err);
    return ok;
}

pt_code pt_cl_net_run(pt_net *base, unsigned slot, const pt_batch *batch, float *out,
                      pt_error *err) {
    net *n = (net *)base;
    lane *lanes = &n->lanes[(size_t)slot * LANES];
    piece whole = {batch->rows, batch->lengths, batch->inputs[0], out};
    size_t tokens = pt_cl_count_tokens(&n->plan, batch);
    bool small = whole.rows <= n->capacity && tokens * n->input_size <= STAGED_FLOATS &&
                 tokens * n->output_size <= STAGED_FLOATS;
    bool ok =
        small ? run_staged(n, lanes, whole, tokens, err) : run_in_pieces(n, lanes, whole, err);
    return ok ? PT_OK : err->code;
}

/* One real row shows that the device works, and takes the first copies' set-up. */
static bool try_a_row(net *n, pt_error *err) {
    float *floats = calloc(n->input_size + n->output_size, sizeof *floats);
    pt_batch batch = {.rows = 1, .inputs = {floats}, .lengths = &(uint32_t){1}};
    pt_code code = floats ? pt_cl_net_run(&n->base, 0, &batch, floats + n->input_size, err)
                          : pt_fail_memory(err);
    free(floats);
    return code == PT_OK;
}

static bool open_net(net *n, pt_cl_device *device, const pt_program *program, const float *params,
                     pt_error *err) {
    if (pt_cl_schedule(&n->plan, program, 0, device->most_floats, err) != PT_OK) return false;
    pt_cl_plan_pack(&n->plan, params);
    n->input_size = n->plan.inputs[0].size;
    n->output_size = pt_op_size(&program->ops[program->count - 1]) / n->plan.longest;
    size_t room = pt_cl_clamp(device->most_floats, 1, LANE_FLOATS);
    n->capacity = pt_cl_clamp(room / n->plan.stride, 1, pt_cl_many_rows(device));
    bool ok = pt_cl_scope_open(&n->scope, device, 0, err) &&
              pt_cl_buffer(&n->scope, &n->weights, n->plan.weight_count, n->plan.weights, err);
    for (size_t i = 0; ok && i < n->lane_count; i++) ok = open_lane(n, &n->lanes[i], program, err);
    return ok && try_a_row(n, err);
}

pt_net *pt_cl_net_new(pt_device *device, const pt_program *program, const float *params,
                      unsigned slots, pt_error *err) {
    net *n = calloc(1, sizeof *n + (size_t)slots * LANES * sizeof *n->lanes);
    if (!n) {
        pt_fail_memory(err);
        return NULL;
    }
    n->lane_count = (size_t)slots * LANES;
    if (open_net(n, (pt_cl_device *)device, program, params, err)) return &n->base;
    pt_cl_net_free(&n->base);
    return NULL;
}

pt_code pt_cl_net_set_params(pt_net *base, const float *params, pt_error *err) {
    net *n = (net *)base;
    pt_cl_plan_pack(&n->plan, params);
    bool ok = pt_cl_write(&n->scope, n->weights, 0, n->plan.weight_count, n->plan.weights, err);
    return pt_cl_finish(&n->scope, ok, err) ? PT_OK : err->code;
}

void pt_cl_net_free(pt_net *base) {
    net *n = (net *)base;
    for (size_t i = 0; i < n->lane_count; i++) pt_cl_scope_close(&n->lanes[i].scope);
    pt_cl_scope_close(&n->scope);
    pt_cl_plan_free(&n->plan);
    free(n);
}

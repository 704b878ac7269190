#include "kernels/cpu/plan.h"

#include <stdlib.h>
#include <string.h>

#include "kernels/cpu/layout.h"
#include "kernels/cpu/memory.h"

typedef struct {
    const pt_cpu_op *kernel;
    pt_cpu_call call; /* Those of its arguments that no tile changes. */
    size_t prepared;  /* An offset into the plan's array. */
    bool borrows;     /* An earlier operation with the same parameters fills `prepared`. */
} stage;

struct pt_cpu_plan {
    pt_program program;
    stage *stages;
    const float *params, *averaged;
    float *prepared;
    pt_cpu_layout layout;
};

/* Some rows of a batch. */
typedef struct {
    float *work;
    size_t first, rows;
    const uint32_t *lengths; /* Ragged rows only, as are the two counts of tokens. */
    size_t tokens_before, tokens;
    uint32_t seed;
    const float *input; /* Value 0, where it is read in place; else NULL. */
} tile;

static bool prepare_alike(const pt_op *a, const pt_op *b) {
    return a->kind == PT_OP_LINEAR && b->kind == PT_OP_LINEAR && a->weight == b->weight &&
           a->target == b->target && a->width == b->width && a->linear.window == b->linear.window;
}

static size_t lay_out_prepared(pt_cpu_plan *p) {
    size_t end = 0;
    for (int i = 0; i < p->program.count; i++) {
        stage *s = &p->stages[i];
        int twin = 0;
        while (twin < i && !prepare_alike(&p->program.ops[twin], &p->program.ops[i])) twin++;
        s->borrows = twin < i;
        s->prepared = s->borrows ? p->stages[twin].prepared : end;
        if (!s->borrows) end += pt_cpu_room(p->layout.places[i].needs.prepared);
    }
    return end;
}

static void prepare(pt_cpu_plan *p, int i) {
    const pt_op *op = &p->program.ops[i];
    stage *s = &p->stages[i];
    s->call = (pt_cpu_call){.op = op,
                            .params = op->target ? p->averaged : p->params,
                            .prepared = p->prepared + s->prepared,
                            .index = (uint32_t)i};
    for (int k = 0; k < PT_OP_INPUTS && op->in[k] != PT_NONE; k++)
        s->call.in_size[k] = pt_op_size(&p->program.ops[op->in[k]]);
    if (s->kernel->prepare) s->kernel->prepare(op, p->prepared + s->prepared);
}

static bool build(pt_cpu_plan *p, const pt_cpu_kernels *kernels, size_t most_rows) {
    const pt_op *ops = p->program.ops;
    p->stages = calloc((size_t)p->program.count, sizeof *p->stages);
    p->layout.places = calloc((size_t)p->program.count, sizeof *p->layout.places);
    if (!p->stages || !p->layout.places) return false;
    for (int i = 0; i < p->program.count; i++) {
        const pt_cpu_op *kernel = p->stages[i].kernel = kernels->ops[ops[i].kind];
        if (kernel->needs) p->layout.places[i].needs = kernel->needs(&ops[i]);
    }
    if (!pt_cpu_lay_out(&p->layout, &p->program, p->averaged != NULL, most_rows)) return false;
    p->prepared = pt_cpu_floats_new_dense(lay_out_prepared(p));
    for (int i = 0; p->prepared && i < p->program.count; i++) prepare(p, i);
    return p->prepared != NULL;
}

pt_cpu_plan *pt_cpu_plan_new(const pt_cpu_kernels *kernels, const pt_program *program,
                             const float *params, const float *averaged, size_t most_rows) {
    pt_cpu_plan *p = calloc(1, sizeof *p);
    if (!p) return NULL;
    p->params = params;
    p->averaged = averaged;
    pt_error ignored;
    if (pt_program_copy(&p->program, program, &ignored) == PT_OK && build(p, kernels, most_rows))
        return p;
    pt_cpu_plan_free(p);
    return NULL;
}

void pt_cpu_plan_free(pt_cpu_plan *p) {
    if (!p) return;
    pt_cpu_floats_free(p->prepared);
    free(p->layout.places);
    free(p->stages);
    pt_program_free(&p->program);
    free(p);
}

size_t pt_cpu_plan_work_size(const pt_cpu_plan *p) { return p->layout.size; }

void pt_cpu_plan_repack(pt_cpu_plan *p, int i) {
    const stage *s = &p->stages[i];
    if (s->kernel->repack && !s->borrows)
        s->kernel->repack(&p->program.ops[i], p->prepared + s->prepared, s->call.params);
}

/* Moves on to the next rows before row `end`; false if there are none. */
static bool next_tile(const pt_cpu_plan *p, const pt_batch *batch, size_t end, tile *t) {
    t->first += t->rows;
    t->tokens_before += t->tokens;
    t->rows = end - t->first < p->layout.tile_rows ? end - t->first : p->layout.tile_rows;
    if (p->program.ragged) { /* Short sequences fill the room of long ones. */
        const size_t room = p->layout.tile_rows * p->program.ops[0].tokens;
        t->lengths = batch->lengths + t->first;
        for (t->rows = t->tokens = 0;
             t->first + t->rows < end && t->tokens + t->lengths[t->rows] <= room;)
            t->tokens += t->lengths[t->rows++];
    }
    return t->rows > 0;
}

static size_t tokens_of(const tile *t, const pt_op *op) {
    return t->lengths ? t->tokens : t->rows * op->tokens;
}

static size_t floats_of(const tile *t, const pt_op *op) { return tokens_of(t, op) * op->width; }

static const float *value_of(const pt_cpu_plan *p, const tile *t, int i) {
    return i == 0 && t->input ? t->input : t->work + p->layout.places[i].value;
}

static const float *input_of(const pt_batch *batch, const tile *t, const pt_op *op) {
    const size_t before = t->lengths ? t->tokens_before : t->first * op->tokens;
    return batch->inputs[op->input.index] + before * op->width;
}

/* Fills the call in place: a copy would have to wait for all the last operation's stores. */
static inline void set_call(pt_cpu_call *call, const pt_cpu_plan *p, const tile *t, int i) {
    const pt_cpu_place *place = &p->layout.places[i];
    const pt_op *op = &p->program.ops[i];
    *call = p->stages[i].call;
    call->rows = t->rows;
    call->tokens = tokens_of(t, op);
    call->lengths = t->lengths;
    call->seed = t->seed;
    call->first_row = (uint32_t)t->first;
    call->out = t->work + place->value;
    call->scratch = t->work + p->layout.scratch;
    if (place->trained) call->saved = t->work + place->saved;
    for (int k = 0; k < PT_OP_INPUTS && op->in[k] != PT_NONE; k++)
        call->in[k] = value_of(p, t, op->in[k]);
}

static void forward_chain(const pt_cpu_plan *p, const tile *t, int first) {
    const pt_cpu_place *places = p->layout.places;
    const size_t tokens = tokens_of(t, &p->program.ops[first]);
    for (size_t at = 0; at < tokens; at += PT_CPU_CHUNK_TOKENS) {
        for (int i = first; i <= places[first].chain_end; i++) {
            pt_cpu_call call;
            set_call(&call, p, t, i);
            const pt_op *op = call.op;
            call.tokens = tokens - at < PT_CPU_CHUNK_TOKENS ? tokens - at : PT_CPU_CHUNK_TOKENS;
            if (!places[i].passing) call.out += at * op->width;
            for (int k = 0; at && k < PT_OP_INPUTS && op->in[k] != PT_NONE; k++)
                if (!places[op->in[k]].passing) call.in[k] += at * (call.in_size[k] / op->tokens);
            p->stages[i].kernel->forward(&call);
        }
    }
}

/* Without a batch, the inputs are what the working memory holds. */
static void forward(const pt_cpu_plan *p, const pt_batch *batch, const tile *t) {
    for (int i = 0; i < p->program.count; i = p->layout.places[i].chain_end + 1) {
        const pt_op *op = &p->program.ops[i];
        if (p->layout.places[i].chain_end > i) {
            forward_chain(p, t, i);
        } else if (op->kind != PT_OP_INPUT) {
            pt_cpu_call call;
            set_call(&call, p, t, i);
            p->stages[i].kernel->forward(&call);
        } else if (batch && (i || !t->input)) {
            memcpy(t->work + p->layout.places[i].value, input_of(batch, t, op),
                   floats_of(t, op) * sizeof(float));
        }
    }
}

void pt_cpu_plan_infer(const pt_cpu_plan *p, float *work, const pt_batch *batch, float *out) {
    const int last = p->program.count - 1;
    for (tile t = {.work = work}; next_tile(p, batch, batch->rows, &t);) {
        /* Later rows, where there are enough, stand in for the slack. */
        const size_t later = (batch->rows - t.first - t.rows) * p->program.ops->width;
        t.input = later >= PT_CPU_SLACK ? input_of(batch, &t, p->program.ops) : NULL;
        forward(p, batch, &t);
        out =
            mempcpy(out, value_of(p, &t, last), floats_of(&t, &p->program.ops[last]) * sizeof *out);
    }
}

void pt_cpu_plan_warm(const pt_cpu_plan *p, float *work) {
    const tile t = {.work = work,
                    .rows = 1,
                    .tokens = 1,
                    .lengths = p->program.ragged ? &(const uint32_t){1} : NULL};
    forward(p, NULL, &t);
}

/* Starts each gradient at the weight that its value has in the loss. */
static void start_gradients(const pt_cpu_plan *p, const tile *t, float scale, double *losses) {
    for (int i = 0; i < p->program.count; i++) {
        const pt_op *op = &p->program.ops[i];
        const pt_cpu_place *place = &p->layout.places[i];
        const size_t n = floats_of(t, op);
        if (place->trained) memset(t->work + place->gradient, 0, n * sizeof(float));
        if (op->loss_weight == 0) continue;
        for (size_t j = 0; j < n; j++) {
            *losses += t->work[place->value + j];
            if (place->trained) t->work[place->gradient + j] = op->loss_weight * scale;
        }
        losses++;
    }
}

static void backward(const pt_cpu_plan *p, const tile *t, const pt_cpu_factors *factors,
                     float *dparams) {
    for (int i = p->program.count; i-- > 0;) {
        if (!p->layout.places[i].trained) continue;
        pt_cpu_call call;
        set_call(&call, p, t, i);
        call.dout = t->work + p->layout.places[i].gradient;
        call.dparams = dparams;
        if (factors[i].x) call.factors = &factors[i];
        for (int k = 0; pt_op_passes_gradient(call.op, k); k++) {
            const pt_cpu_place *input = &p->layout.places[call.op->in[k]];
            if (input->trained) call.din[k] = t->work + input->gradient;
        }
        p->stages[i].kernel->backward(&call);
    }
}

void pt_cpu_plan_learn(const pt_cpu_plan *p, float *work, const pt_batch *batch, size_t from,
                       size_t to, const pt_step *step, const pt_cpu_factors *factors,
                       float *dparams, double *losses) {
    tile t = {.work = work, .first = from, .seed = step->seed};
    for (size_t row = 0; p->program.ragged && row < from; row++)
        t.tokens_before += batch->lengths[row];
    while (!(step->interrupted && *step->interrupted) && next_tile(p, batch, to, &t)) {
        forward(p, batch, &t);
        start_gradients(p, &t, step->loss_scale, losses);
        backward(p, &t, factors, dparams);
    }
}

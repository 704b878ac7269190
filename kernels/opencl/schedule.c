/* Walks a program forward and backward, and decides how long each value stays. */
#include "kernels/opencl/schedule.h"

#include <limits.h>
#include <stdlib.h>

#include "kernels/opencl/recipes.h"

static void place_inputs(pt_cl_planner *p) {
    pt_cl_plan *plan = p->plan;
    for (const pt_op *op = p->program->ops; op < p->program->ops + p->program->count; op++)
        if (op->kind == PT_OP_INPUT)
            plan->inputs[op->input.index].size = pt_op_size(op) / plan->longest;
    for (size_t k = 0; k < PT_BATCH_INPUTS; k++) {
        plan->inputs[k].offset = plan->input_count;
        plan->input_count += p->training_rows * plan->longest * plan->inputs[k].size;
    }
}

/* Finds the last operation that needs each value, or INT_MAX if the backward pass or the output
 * does. A view keeps alive what it looks into. */
static void find_last_uses(pt_cl_planner *p) {
    const int last = p->program->count - 1;
    for (int i = last; i >= 0; i--) {
        const pt_op *op = &p->program->ops[i];
        if (p->live[i] || op->loss_weight != 0 || i == last) p->last_use[i] = INT_MAX;
        if (p->last_use[i] < i) p->last_use[i] = i;
        const int until = p->live[i] || pt_cl_is_view(p, i) ? p->last_use[i] : i;
        for (int k = 0; k < PT_OP_INPUTS; k++)
            if (op->in[k] != PT_NONE && p->last_use[op->in[k]] < until)
                p->last_use[op->in[k]] = until;
    }
}

static uint32_t offset_of(const pt_cl_planner *p, int value) {
    return value == PT_NONE ? PT_CL_ABSENT : p->shapes[value].out;
}

static uint32_t size_of(const pt_cl_planner *p, int value) {
    return value == PT_NONE ? 0 : pt_op_size(&p->program->ops[value]);
}

static uint32_t place_value(pt_cl_planner *p, const pt_op *op) {
    if (pt_cl_is_view(p, p->now)) return offset_of(p, op->in[0]) + op->slice.first;
    return pt_cl_reserve(p, pt_op_size(op), p->last_use[p->now]);
}

static void plan_forward(pt_cl_planner *p) {
    for (p->now = 0; p->now < p->program->count; p->now++) {
        const pt_op *op = &p->program->ops[p->now];
        const pt_cl_recipe *recipe = &pt_cl_recipes[op->kind];
        pt_cl_stage *s = &p->shapes[p->now];
        *s = (pt_cl_stage){.tokens = op->tokens,
                           .width = op->width,
                           .ragged = p->program->ragged,
                           .out = place_value(p, op),
                           .x = offset_of(p, op->in[0]),
                           .y = offset_of(p, op->in[1]),
                           .z = offset_of(p, op->in[2]),
                           .x_size = size_of(p, op->in[0]),
                           .y_size = size_of(p, op->in[1]),
                           .aux = PT_CL_ABSENT,
                           .dout = PT_CL_ABSENT,
                           .table = PT_CL_ABSENT};
        if (recipe->forward)
            recipe->forward(p, op, s);
        else
            pt_cl_emit(p, recipe->forward_stage, *s);
    }
}

static uint32_t gradient_of(const pt_cl_planner *p, const pt_op *op, int k) {
    return pt_op_passes_gradient(op, k) ? p->shapes[op->in[k]].dout : PT_CL_ABSENT;
}

/* The gradients lie together, so that one stage clears them. */
static void place_gradients(pt_cl_planner *p) {
    size_t total = 0;
    for (int i = 0; i < p->program->count; i++)
        if (p->live[i]) total += pt_cl_padded(size_of(p, i));
    uint32_t next = pt_cl_reserve(p, total, INT_MAX);
    if (total)
        pt_cl_emit(p, PT_CL_STAGE_clear, (pt_cl_stage){.tokens = 1, .width = total, .out = next});
    for (int i = 0; i < p->program->count; i++) {
        if (!p->live[i]) continue;
        p->shapes[i].dout = next;
        p->shapes[i].dx = gradient_of(p, &p->program->ops[i], 0);
        p->shapes[i].dy = gradient_of(p, &p->program->ops[i], 1);
        next += pt_cl_padded(size_of(p, i));
    }
}

static void plan_losses(pt_cl_planner *p) {
    const pt_op *ops = p->program->ops;
    for (int i = 0; i < p->program->count; i++) p->plan->loss_count += ops[i].loss_weight != 0;
    for (int i = 0, index = 0; i < p->program->count; i++) {
        if (ops[i].loss_weight == 0) continue;
        pt_cl_stage s = p->shapes[i];
        s.index = index++;
        s.count = p->plan->loss_count;
        s.factor = pt_cl_bits(ops[i].loss_weight);
        pt_cl_emit(p, PT_CL_STAGE_give_loss, s);
    }
}

static void plan_backward(pt_cl_planner *p) {
    for (int i = p->program->count; i-- > 0; p->now++) {
        const pt_op *op = &p->program->ops[i];
        const pt_cl_recipe *recipe = &pt_cl_recipes[op->kind];
        pt_cl_stage s = p->shapes[i];
        if (!p->live[i]) continue;
        if (recipe->backward)
            recipe->backward(p, op, s);
        else if (s.dx != PT_CL_ABSENT || s.dy != PT_CL_ABSENT)
            pt_cl_emit(p, recipe->backward_stage, s);
    }
}

static void plan_parameters(pt_cl_planner *p) {
    for (int i = 0; i < p->program->count; i++) {
        const pt_op *op = &p->program->ops[i];
        const pt_cl_recipe *recipe = &pt_cl_recipes[op->kind];
        if (p->live[i] && recipe->parameters) recipe->parameters(p, op, p->shapes[i]);
    }
}

static void plan_stages(pt_cl_planner *p) {
    pt_cl_plan *plan = p->plan;
    if (plan->training) pt_program_mark_gradients(p->program, p->live);
    find_last_uses(p);
    place_inputs(p);
    plan_forward(p);
    if (plan->training) {
        place_gradients(p);
        plan_losses(p);
        plan_backward(p);
    } else {
        plan->output_size = size_of(p, p->program->count - 1) / plan->longest;
        pt_cl_emit(p, PT_CL_STAGE_give_output, p->shapes[p->program->count - 1]);
    }
    plan->row_stages = plan->stage_count;
    plan_parameters(p);
    for (size_t i = 0; i < plan->stage_count; i++) plan->stages[i].stride = plan->stride;
}

pt_code pt_cl_schedule(pt_cl_plan *plan, const pt_program *program, size_t training_rows,
                       size_t most_floats, pt_error *err) {
    *plan = (pt_cl_plan){.training = training_rows > 0,
                         .ragged = program->ragged,
                         .longest = program->ragged ? program->ops[0].tokens : 1};
    pt_cl_planner p = {.plan = plan,
                       .program = program,
                       .training_rows = training_rows,
                       .most_floats = most_floats,
                       .live = calloc(program->count, sizeof *p.live),
                       .last_use = calloc(program->count, sizeof *p.last_use),
                       .shapes = calloc(program->count, sizeof *p.shapes),
                       .err = err};
    if (p.live && p.last_use && p.shapes)
        plan_stages(&p);
    else
        p.code = pt_fail_memory(err);
    free(p.blocks);
    free(p.shapes);
    free(p.last_use);
    free(p.live);
    return p.code;
}

#include "daemon/calls/call.h"

#include <string.h>

#include "daemon/base/utf8.h"

enum {
    ERROR_BYTES = PT_CALL_REPLY_OVERHEAD + sizeof(pt_error),
    LARGE_BYTES = 64 << 10,
    SLOW_TO_FREE_BYTES = 1 << 20,
    POOL_BYTES = 16 << 20,
};

void pt_call_pool_init(pt_call_pool *pool, pt_budget *large_memory) {
    *pool = (pt_call_pool){.large_memory = large_memory};
    TAILQ_INIT(&pool->idle);
}

/* What memory of this size takes from the budget. */
static size_t share(size_t capacity) { return capacity > LARGE_BYTES ? capacity : 0; }

static void destroy(pt_call_pool *pool, pt_call *call) {
    pt_budget_give(call->large_memory, share(call->capacity));
    if (call->capacity >= SLOW_TO_FREE_BYTES && pool->discard)
        pool->discard(pool->context, call->memory);
    else
        free(call->memory);
    free(call);
}

void pt_call_pool_free(pt_call_pool *pool) {
    for (pt_call *call = TAILQ_FIRST(&pool->idle), *next; call; call = next) {
        next = TAILQ_NEXT(call, link);
        destroy(pool, call);
    }
}

/* Keeps nothing of the old memory's contents. */
static pt_code grow(pt_call *call, size_t bytes, pt_error *err) {
    if (bytes <= call->capacity) return PT_OK;
    if (share(bytes) && pt_budget_take(call->large_memory, bytes, err) != PT_OK) return err->code;
    uint8_t *memory = malloc(bytes);
    pt_budget_give(call->large_memory, share(memory ? call->capacity : bytes));
    if (!memory) return pt_fail_memory(err);
    free(call->memory);
    call->reply = call->memory = memory;
    call->capacity = bytes;
    return PT_OK;
}

pt_call *pt_call_new(pt_call_pool *pool, uint64_t arrived_ns) {
    pt_call *call = TAILQ_FIRST(&pool->idle);
    if (call) {
        TAILQ_REMOVE(&pool->idle, call, link);
        pool->idle_bytes -= call->capacity;
    } else if (!(call = calloc(1, sizeof *call))) {
        return NULL;
    }
    *call = (pt_call){.arrived_ns = arrived_ns,
                      .deadline_ns = UINT64_MAX,
                      .reply = call->memory,
                      .memory = call->memory,
                      .capacity = call->capacity,
                      .large_memory = pool->large_memory};
    pt_error err;
    if (grow(call, ERROR_BYTES, &err) == PT_OK) return call;
    free(call);
    return NULL;
}

void pt_call_recycle(pt_call_pool *pool, pt_call *call) {
    if (call->work.pinned) pt_pinned_give_back(call->work.model->pinned, call->work.input);
    if (call->work.model) pt_served_release(call->work.model);
    if (call->following && !call->followed) pt_following_abandon(call->following, call->turn);
    pt_following_release(call->following);
    if (share(call->capacity) || pool->idle_bytes + call->capacity > POOL_BYTES) {
        destroy(pool, call);
        return;
    }
    TAILQ_INSERT_HEAD(&pool->idle, call, link); /* The warmest is reused first. */
    pool->idle_bytes += call->capacity;
}

void *pt_call_reserve(pt_call *call, size_t extra, pt_error *err) {
    pt_work *w = &call->work;
    bool alone =
        w->input_floats > PT_CALL_BATCHED_FLOATS || w->output_floats > PT_CALL_BATCHED_FLOATS;
    size_t lengths = pt_model_max_tokens(w->model->model) ? w->rows : 0;
    size_t floats = w->input_floats + (alone ? w->output_floats : 0);
    w->input = alone ? pt_pinned_borrow(w->model->pinned, floats) : NULL;
    w->pinned = w->input != NULL;
    size_t arrays = (lengths + (w->pinned ? 0 : floats)) * sizeof(float);
    arrays += -arrays % _Alignof(max_align_t);
    size_t reply = (w->reply_bytes ? w->reply_bytes : w->output_floats * sizeof(float)) +
                   PT_CALL_REPLY_OVERHEAD;
    if (grow(call, arrays + extra + reply, err) != PT_OK) return NULL;
    if (!w->pinned) w->input = (float *)call->memory + lengths;
    w->lengths = lengths ? (uint32_t *)call->memory : NULL;
    w->output = alone ? w->input + w->input_floats : NULL;
    call->reply = call->memory + arrays + extra;
    return call->memory + arrays;
}

static void pack(pt_call *call, Pareto__V1__Response *response) {
    response->id = call->id;
    call->reply_size = pt_frame_pack(&response->base, call->reply);
}

void pt_call_reply(pt_call *call, Pareto__V1__Response *response) {
    pt_error err;
    /* The reply to work has its room already. */
    if (!call->work.model &&
        grow(call, pt_frame_size(&response->base) + PT_CALL_REPLY_OVERHEAD, &err) != PT_OK)
        pt_call_fail(call, &err);
    else
        pack(call, response);
}

void pt_call_refuse(pt_call *call, pt_call_code code, const char *message) {
    pt_error copy;
    snprintf(copy.message, sizeof copy.message, "%s", message);
    Pareto__V1__Error error = PARETO__V1__ERROR__INIT;
    error.code = call->error = code;
    error.message = pt_utf8_mend(pt_spell_settings(copy.message, PT_SPELL_OPTION));
    if (code == PT_CODE(MORE_BARS_NEEDED) && call->work.model)
        error.bars_needed = call->work.model->market->bars_needed;
    Pareto__V1__Response response = PARETO__V1__RESPONSE__INIT;
    response.result_case = PARETO__V1__RESPONSE__RESULT_ERROR;
    response.error = &error;
    call->reply = call->memory;
    pack(call, &response);
}

void pt_call_fail(pt_call *call, const pt_error *err) {
    static const pt_call_code codes[] = {
        [PT_ERR_INVALID] = PT_CODE(INVALID),     [PT_ERR_USAGE] = PT_CODE(INVALID),
        [PT_ERR_TOO_LARGE] = PT_CODE(TOO_LARGE), [PT_ERR_MORE_BARS] = PT_CODE(MORE_BARS_NEEDED),
        [PT_ERR_IO] = PT_CODE(UNAVAILABLE),      [PT_ERR_MEMORY] = PT_CODE(OVERLOADED),
        [PT_ERR_DEVICE] = PT_CODE(UNAVAILABLE),
    };
    pt_call_refuse(call, codes[err->code], err->message);
}

void pt_call_expire(pt_call *call) {
    pt_call_refuse(call, PT_CODE(TIMED_OUT), "timeout_us: the time ran out before the answer");
}

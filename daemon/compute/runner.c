#include "daemon/compute/runner.h"

#include <string.h>

#include "base/clock.h"

enum {
    ROOM_FLOATS = 16 * PT_CALL_BATCHED_FLOATS,
    MOST_PASSED_OVER = 256, /* Calls for other models, so that gathering costs little. */
};

/* Unless it is pinned, only the part that batches reach ever takes memory. */
struct pt_runner_room {
    float *input, *output; /* In the device's fastest memory if it gives any, or else the spare. */
    float spare[2 * ROOM_FLOATS];
    uint32_t lengths[ROOM_FLOATS];
};

pt_code pt_runner_open(pt_runner *runner, pt_error *err) {
    struct pt_runner_room *room = runner->room = malloc(sizeof *room);
    if (!room) return pt_fail_memory(err);
    pt_device *device = runner->engine->devices[runner->device];
    room->input = pt_device_describe(device)->host
                      ? NULL
                      : pt_device_floats_new(device, 2 * ROOM_FLOATS, err);
    if (!room->input) room->input = room->spare;
    room->output = room->input + ROOM_FLOATS;
    return PT_OK;
}

void pt_runner_close(pt_runner *runner) {
    struct pt_runner_room *room = runner->room;
    if (room && room->input != room->spare && !pt_engine_gave_up(runner->engine, runner->device))
        pt_device_floats_free(runner->engine->devices[runner->device], room->input);
    free(room);
}

double pt_runner_gather(const pt_runner *runner, pt_call_list *queue, pt_call_list *batch,
                        double most_cost) {
    const pt_work *first = &TAILQ_FIRST(queue)->work;
    size_t calls = 0, passed_over = 0, inputs = 0, outputs = 0;
    double cost = 0;
    for (pt_call *call = TAILQ_FIRST(queue), *next; call; call = next) {
        next = TAILQ_NEXT(call, link);
        const pt_work *w = &call->work;
        if (calls && (w->model != first->model || w->output)) {
            if (++passed_over == MOST_PASSED_OVER) break;
            continue;
        }
        inputs += w->input_floats;
        outputs += w->output_floats;
        if (calls && (inputs > ROOM_FLOATS || outputs > ROOM_FLOATS || cost + w->cost > most_cost))
            break;
        cost += w->cost;
        TAILQ_REMOVE(queue, call, link);
        TAILQ_INSERT_TAIL(batch, call, link);
        call->queued = false;
        if (++calls == runner->most_calls || w->output) break;
    }
    return cost;
}

/* Puts the inputs of the calls that are still in time end to end. */
static pt_batch assemble(struct pt_runner_room *room, pt_call_list *calls) {
    pt_batch batch = {.inputs = {room->input}};
    uint64_t now = pt_clock_ns();
    float *next = room->input;
    pt_call *call;
    TAILQ_FOREACH (call, calls, link) {
        const pt_work *w = &call->work;
        if (now >= call->deadline_ns) {
            pt_call_expire(call);
            continue;
        }
        if (w->output) return (pt_batch){w->rows, {w->input}, w->lengths};
        next = mempcpy(next, w->input, w->input_floats * sizeof(float));
        if (w->lengths) {
            memcpy(room->lengths + batch.rows, w->lengths, w->rows * sizeof *w->lengths);
            batch.lengths = room->lengths;
        }
        batch.rows += w->rows;
    }
    return batch;
}

pt_code pt_runner_run(const pt_runner *runner, pt_call_list *calls, pt_error *err) {
    const pt_work *first = &TAILQ_FIRST(calls)->work;
    pt_batch batch = assemble(runner->room, calls);
    if (!batch.rows) return PT_OK;
    float *output = first->output ? first->output : runner->room->output;
    pt_code rc = pt_net_run(first->model->nets[runner->device], runner->slot, &batch, output, err);
    if (rc == PT_ERR_DEVICE) first->model->failed_rows = batch.rows;
    pt_metrics_batch(runner->metrics, batch.rows);
    pt_call *call;
    TAILQ_FOREACH (call, calls, link) {
        if (call->reply_size) continue;
        if (rc == PT_OK)
            call->work.finish(call, output);
        else
            pt_call_fail(call, err);
        output += call->work.output_floats;
    }
    return rc;
}

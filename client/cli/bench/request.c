#include "client/cli/bench/request.h"

#include <string.h>

#include "client/cli/bench/inputs.h"

static Pareto__V1__Bar **bar_messages(const pt_bench_market *market, size_t first, size_t count,
                                      pt_arena *arena) {
    Pareto__V1__Bar *messages = pt_arena_alloc(arena, count * sizeof *messages);
    Pareto__V1__Bar **pointers = pt_arena_alloc(arena, count * sizeof(Pareto__V1__Bar *));
    if (!messages || !pointers) return NULL;
    for (size_t i = 0; i < count; i++) {
        const pareto_bar *bar = &market->bars[first + i];
        messages[i] = (Pareto__V1__Bar){PROTOBUF_C_MESSAGE_INIT(&pareto__v1__bar__descriptor),
                                        .time = bar->time,
                                        .open = bar->open,
                                        .high = bar->high,
                                        .low = bar->low,
                                        .close = bar->close,
                                        .volume = bar->volume,
                                        .n_inputs = market->extras.input_count,
                                        .inputs = (double *)market->extras.inputs};
        pointers[i] = &messages[i];
    }
    return pointers;
}

#define FIRST_NAME "s0000000"
enum { NAME_LENGTH = sizeof FIRST_NAME - 1 };

void pt_bench_name_stream(char *name, size_t stream) {
    for (size_t i = NAME_LENGTH; i-- > 1; stream /= 10) name[i] = (char)('0' + stream % 10);
}

/* Fields are packed by number, and only the symbol is text after the stream's name. */
char *pt_bench_request_name(char *frame, size_t size) {
    char *name = frame + size - NAME_LENGTH;
    while (memcmp(name, FIRST_NAME, NAME_LENGTH) != 0) name--;
    return name;
}

bool pt_bench_request_write(FILE *out, const pt_bench_market *market, size_t stream, size_t end,
                            size_t count, pt_arena *arena) {
    char name[] = FIRST_NAME;
    pt_bench_name_stream(name, stream);
    Pareto__V1__Account account = PARETO__V1__ACCOUNT__INIT;
    account.balance = account.equity = account.free_margin = pt_bench_account.balance;
    account.order_lots = pt_bench_account.order_lots;
    Pareto__V1__Decide decide = PARETO__V1__DECIDE__INIT;
    decide.model = (char *)market->model;
    decide.symbol = (char *)market->symbol;
    decide.stream = name;
    decide.continues = count < market->history;
    decide.account = &account;
    decide.n_bars = count;
    pt_arena_reset(arena);
    if (!(decide.bars = bar_messages(market, end - count, count, arena))) return false;
    Pareto__V1__Request request = PARETO__V1__REQUEST__INIT;
    request.id = PT_BENCH_REQUEST_ID;
    request.call_case = PARETO__V1__REQUEST__CALL_DECIDE;
    request.decide = &decide;
    uint8_t *frame = pt_arena_alloc(arena, pt_frame_size(&request.base));
    return frame && fwrite(frame, pt_frame_pack(&request.base, frame), 1, out) == 1;
}

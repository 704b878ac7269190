#include "tests/ops/requests.h"

#include <stdio.h>

#include "proto/frame.h"

size_t pt_ops_pack_decide(uint8_t *frame, uint64_t id, unsigned stream, size_t bar, size_t count) {
    static Pareto__V1__Bar bars[PT_TEST_BARS_NEEDED], *list[PT_TEST_BARS_NEEDED];
    for (size_t i = 0; i < count; i++) {
        const pareto_bar *b = pt_ops_bars() + bar + 1 - count + i;
        bars[i] = (Pareto__V1__Bar){.base = PROTOBUF_C_MESSAGE_INIT(&pareto__v1__bar__descriptor),
                                    .time = b->time,
                                    .open = b->open,
                                    .high = b->high,
                                    .low = b->low,
                                    .close = b->close,
                                    .volume = b->volume};
        list[i] = &bars[i];
    }
    pareto_account a = pt_ops_account(bar);
    Pareto__V1__Account account = {PROTOBUF_C_MESSAGE_INIT(&pareto__v1__account__descriptor),
                                   a.balance,
                                   a.equity,
                                   a.free_margin,
                                   a.order_lots,
                                   a.long_lots,
                                   a.short_lots,
                                   0,
                                   0};
    char name[16];
    snprintf(name, sizeof name, "%u", stream);
    Pareto__V1__Decide decide = {PROTOBUF_C_MESSAGE_INIT(&pareto__v1__decide__descriptor),
                                 .model = "model",
                                 .n_bars = count,
                                 .bars = list,
                                 .account = &account,
                                 .stream = name,
                                 .symbol = "EURUSD"};
    Pareto__V1__Request request = {PROTOBUF_C_MESSAGE_INIT(&pareto__v1__request__descriptor),
                                   .id = id, .call_case = PARETO__V1__REQUEST__CALL_DECIDE,
                                   .decide = &decide};
    return pt_frame_pack(&request.base, frame);
}

size_t pt_ops_pack_infer(uint8_t *frame, char *model, size_t values) {
    static float zeros[PT_OPS_VALUES_MOST];
    Pareto__V1__Infer infer = {
        PROTOBUF_C_MESSAGE_INIT(&pareto__v1__infer__descriptor), model, values, zeros, 0, NULL};
    Pareto__V1__Request request = PARETO__V1__REQUEST__INIT;
    request.id = 1;
    request.call_case = PARETO__V1__REQUEST__CALL_INFER;
    request.infer = &infer;
    return pt_frame_pack(&request.base, frame);
}

/* tests/ops/bad_clients.h: clients that vanish, stall, send garbage or come in floods. */
#pragma once

#include <stddef.h>
#include <stdint.h>

enum { PT_BAD_CLIENTS_LINGERING = 12, PT_BAD_CLIENTS_FLOOD = 100 };

/* Set the first four fields and leave the rest zero. */
typedef struct {
    const char *address;
    const uint8_t *frames; /* Valid requests, to be cut short, damaged or left unread. */
    size_t size;
    uint64_t seed;
    size_t acts, floods;
    int lingering[PT_BAD_CLIENTS_LINGERING], flood[PT_BAD_CLIENTS_FLOOD];
} pt_bad_clients;

/* One more client misbehaves. It never blocks. */
void pt_bad_clients_act(pt_bad_clients *m);
/* A flood connects and stays until pt_bad_clients_leave. */
void pt_bad_clients_flood(pt_bad_clients *m);
/* Every client that is still connected leaves. */
void pt_bad_clients_leave(pt_bad_clients *m);

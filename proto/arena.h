/* proto/arena.h: memory for one message at a time. A frame's size does not bound what it unpacks
 * to (empty submessages grow some seventy times), so an arena has a budget. */
#pragma once

#include <stddef.h>

#include "base/error.h"

/* Set the budget and leave the rest zero. */
typedef struct {
    size_t budget;   /* The most bytes handed out between two resets. */
    pt_code failure; /* Why an allocation has failed since the last reset. */
    size_t used;
    struct pt_arena_block *blocks;
} pt_arena;

/* Returns memory aligned for any message, or NULL with `failure` set. */
void *pt_arena_alloc(pt_arena *arena, size_t size);
/* Takes everything back. One block stays, so that everyday messages never reach malloc. */
void pt_arena_reset(pt_arena *arena);
/* Releases all memory; the arena stays usable. */
void pt_arena_free(pt_arena *arena);

/* daemon/models/pinned.h: blocks of memory that a GPU copies without a detour, for large calls to
 * borrow. Pinning is too slow to do for each call. Any thread may borrow and give back. */
#pragma once

#include "kernels/device.h"

typedef struct pt_pinned pt_pinned;

/* Returns up to `count` blocks, as many as the device gives, or NULL without memory. */
pt_pinned *pt_pinned_new(pt_device *device, size_t count, size_t block_bytes);
/* Returns NULL if all blocks are lent or too small, or if `pinned` is NULL. */
float *pt_pinned_borrow(pt_pinned *pinned, size_t floats);
void pt_pinned_give_back(pt_pinned *pinned, const float *block);
/* Accepts NULL. */
void pt_pinned_free(pt_pinned *pinned);

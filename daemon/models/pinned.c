#include "daemon/models/pinned.h"

#include <stdatomic.h>
#include <stdlib.h>

/* Pinned memory cannot be swapped out, so large settings do not make it larger than this. */
enum { MOST_BLOCKS = 5, MOST_BLOCK_BYTES = 64 << 20 };

struct pt_pinned {
    pt_device *device;
    size_t count, floats;
    float *blocks[MOST_BLOCKS];
    atomic_bool lent[MOST_BLOCKS];
};

pt_pinned *pt_pinned_new(pt_device *device, size_t count, size_t block_bytes) {
    pt_pinned *p = calloc(1, sizeof *p);
    if (!p) return NULL;
    p->device = device;
    p->floats = (block_bytes < MOST_BLOCK_BYTES ? block_bytes : MOST_BLOCK_BYTES) / sizeof(float);
    while (p->count < count && p->count < MOST_BLOCKS &&
           (p->blocks[p->count] = pt_device_floats_new(device, p->floats, &(pt_error){0})))
        p->count++;
    return p;
}

float *pt_pinned_borrow(pt_pinned *p, size_t floats) {
    for (size_t i = 0; p && floats <= p->floats && i < p->count; i++)
        if (!atomic_exchange(&p->lent[i], true)) return p->blocks[i];
    return NULL;
}

void pt_pinned_give_back(pt_pinned *p, const float *block) {
    for (size_t i = 0; i < p->count; i++)
        if (p->blocks[i] == block) p->lent[i] = false;
}

void pt_pinned_free(pt_pinned *p) {
    for (size_t i = 0; p && i < p->count; i++) pt_device_floats_free(p->device, p->blocks[i]);
    free(p);
}

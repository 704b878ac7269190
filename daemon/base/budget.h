/* daemon/base/budget.h: a cap on memory that several threads and connections share. */
#pragma once

#include <stdatomic.h>
#include <stddef.h>

#include "base/error.h"

typedef struct {
    const char *key; /* The setting that holds the limit. */
    atomic_size_t used, limit;
} pt_budget;

static inline void pt_budget_give(pt_budget *budget, size_t bytes) { budget->used -= bytes; }

/* Fails with PT_ERR_MEMORY, having taken nothing. */
static inline pt_code pt_budget_take(pt_budget *budget, size_t bytes, pt_error *err) {
    if (atomic_fetch_add(&budget->used, bytes) + bytes <= budget->limit) return PT_OK;
    pt_budget_give(budget, bytes);
    return pt_fail(err, PT_ERR_MEMORY, "no room for %zu more bytes within %s", bytes, budget->key);
}

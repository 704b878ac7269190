/* base/prefetch.h: asking for memory before it is read. */
#pragma once

#include <stddef.h>

/* Cache misses that are known beforehand overlap, and those that reading finds wait in turn. */
static inline void pt_prefetch(const void *start, size_t bytes) {
    enum { LINE = 64 };
    for (size_t at = 0; at < bytes; at += LINE) __builtin_prefetch((const char *)start + at, 0, 2);
}

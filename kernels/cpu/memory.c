#include "kernels/cpu/memory.h"

#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "kernels/cpu/ops.h"

enum { LINE_FLOATS = 16, HUGE_PAGE = 2 << 20 };

static size_t round_up(size_t n, size_t unit) { return (n + unit - 1) / unit * unit; }

size_t pt_cpu_room(size_t count) { return round_up(count + PT_CPU_SLACK, LINE_FLOATS); }

void pt_cpu_floats_release(float *part, size_t count) {
    const size_t page = (size_t)sysconf(_SC_PAGESIZE), bytes = count * sizeof *part;
    const size_t skipped = -(uintptr_t)part % page;
    if (bytes > skipped)
        madvise((char *)part + skipped, (bytes - skipped) / page * page, MADV_DONTNEED);
}

#ifdef __SANITIZE_ADDRESS__

/* AddressSanitizer sees neither an overrun nor a leak of a mapping. */
float *pt_cpu_floats_new(size_t count) {
    const size_t bytes = (count + PT_CPU_SLACK) * sizeof(float);
    void *floats;
    return posix_memalign(&floats, LINE_FLOATS * sizeof(float), bytes) ? NULL
                                                                       : memset(floats, 0, bytes);
}

float *pt_cpu_floats_new_dense(size_t count) { return pt_cpu_floats_new(count); }

void pt_cpu_floats_free(float *floats) { free(floats); }

#else

/* Mapped rather than allocated, so that an unloaded model's memory goes back to the system. The
 * cache line before the floats holds this. */
typedef struct {
    char *start;
    size_t bytes;
} mapping;

static float *map_floats(size_t count, bool dense) {
    size_t bytes = (LINE_FLOATS + pt_cpu_room(count)) * sizeof(float);
    const bool huge = dense && bytes >= HUGE_PAGE / 2;
    if (huge) bytes = round_up(bytes, HUGE_PAGE);
    mapping m = {.bytes = huge ? bytes + HUGE_PAGE : bytes};
    m.start = mmap(NULL, m.bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (m.start == MAP_FAILED) return NULL;
    char *first = m.start + (huge ? -(uintptr_t)m.start % HUGE_PAGE : 0);
    if (huge) madvise(first, bytes, MADV_HUGEPAGE);
    *(mapping *)first = m;
    return (float *)first + LINE_FLOATS;
}

float *pt_cpu_floats_new(size_t count) { return map_floats(count, false); }
float *pt_cpu_floats_new_dense(size_t count) { return map_floats(count, true); }

void pt_cpu_floats_free(float *floats) {
    if (!floats) return;
    const mapping m = *(mapping *)(floats - LINE_FLOATS);
    munmap(m.start, m.bytes);
}

#endif

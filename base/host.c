#include "base/host.h"

#include <sched.h>
#include <stdlib.h>
#include <sys/mman.h>

enum { HUGE_PAGE = 2 << 20 };

unsigned pt_host_cores(void) {
    cpu_set_t cores;
    return sched_getaffinity(0, sizeof cores, &cores) == 0 ? (unsigned)CPU_COUNT(&cores) : 1;
}

void *pt_host_allocate(size_t size) {
    if (size < HUGE_PAGE) return malloc(size);
    void *block;
    if (posix_memalign(&block, HUGE_PAGE, size) != 0) return NULL;
    madvise(block, size, MADV_HUGEPAGE); /* Only a hint. */
    return block;
}

/* Inference on the CPU allocates nothing. The linker routes the allocators through this file. */
#include <sys/types.h>

#include "tests/kernels/support/case.h"

static size_t allocations;

/* NOLINTBEGIN(bugprone-reserved-identifier,bugprone-macro-parentheses): the linker's names. */
#define COUNT(type, name, parameters, arguments)                                                   \
    type __real_##name parameters;                                                                 \
    type __wrap_##name parameters;                                                                 \
    type __wrap_##name parameters { return allocations++, __real_##name arguments; }

COUNT(void *, malloc, (size_t size), (size))
COUNT(void *, calloc, (size_t count, size_t size), (count, size))
COUNT(void *, realloc, (void *old, size_t size), (old, size))
COUNT(void *, aligned_alloc, (size_t alignment, size_t size), (alignment, size))
COUNT(int, posix_memalign, (void **to, size_t alignment, size_t size), (to, alignment, size))
COUNT(void *, mmap, (void *at, size_t size, int access, int flags, int fd, off_t offset),
      (at, size, access, flags, fd, offset))
/* NOLINTEND(bugprone-reserved-identifier,bugprone-macro-parentheses) */

START_TEST(a_run_allocates_nothing) {
    enum { ROWS = 70 };
    pt_case t;
    pt_case_random(&t, _i, ROWS, PT_ROWS_ANY);
    float *out = pt_test_alloc(ROWS * pt_op_size(&t.program.ops[t.program.count - 1]), sizeof *out);
    for (pt_device **device = pt_test_devices(); *device; device++) {
        size_t before = allocations;
        pt_net *net = pt_test_net(*device, &t.program, t.params, 2);
        ck_assert_uint_gt(allocations, before);
        before = allocations;
        pt_batch one = pt_case_slice(&t, 0, 1);
        pt_error err;
        bool ran = !pt_net_run(net, 0, &one, out, &err) && !pt_net_run(net, 1, &t.batch, out, &err);
        size_t during = allocations - before;
        pt_test_ok(ran, &err);
        ck_assert_uint_eq(during, 0);
        pt_net_free(net);
    }
    free(out);
    pt_case_free(&t);
}

void pt_test_add(TCase *tests) { pt_test_add_cases(tests, a_run_allocates_nothing, 6, 0); }

#include "daemon/base/thread.h"

#include <string.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/clock.h"

pt_code pt_thread_start(pthread_t *thread, const char *name, void *(*run)(void *), void *argument,
                        pt_error *err) {
    int rc = pthread_create(thread, NULL, run, argument);
    if (rc) return pt_fail(err, PT_ERR_MEMORY, "start the %s thread: %s", name, strerror(rc));
    pthread_setname_np(*thread, name);
    return PT_OK;
}

bool pt_thread_join(pthread_t thread, uint32_t wait_ms) {
    struct timespec until;
    clock_gettime(CLOCK_REALTIME, &until);
    until.tv_sec += 1 + wait_ms / 1000;
    return pthread_timedjoin_np(thread, NULL, &until) == 0;
}

struct timespec pt_thread_deadline(uint32_t ms) {
    uint64_t ns = pt_clock_ns() + (uint64_t)ms * 1000000;
    return (struct timespec){(time_t)(ns / 1000000000), (long)(ns % 1000000000)};
}

bool pt_thread_wait(pthread_cond_t *condition, pthread_mutex_t *lock,
                    const struct timespec *until) {
    return pthread_cond_clockwait(condition, lock, CLOCK_MONOTONIC, until) == 0;
}

/* SCHED_IDLE would give way too, but any busy neighbour would then starve the thread. Since Linux
 * 6.12 a waking thread preempts one with a longer slice; earlier kernels go by niceness alone. */
static void step_back(int nicer_by) {
    enum { SLICE_NS = 20000000 };
    struct { /* sched_setattr(2); the C library declares neither. */
        uint32_t size, policy;
        uint64_t flags;
        int32_t nice;
        uint32_t priority;
        uint64_t runtime, deadline, period;
    } attributes = {.size = sizeof attributes,
                    .policy = SCHED_BATCH,
                    .nice = getpriority(PRIO_PROCESS, (id_t)getpid()) + nicer_by,
                    .runtime = SLICE_NS};
    syscall(SYS_sched_setattr, 0, &attributes, 0);
}

void pt_thread_yield_turn(void) { step_back(0); }
void pt_thread_yield_priority(void) { step_back(10); }

/* daemon/base/thread.h: threads beside the event loop. */
#pragma once

#include <pthread.h>
#include <stdbool.h>
#include <stdint.h>

#include "base/error.h"

pt_code pt_thread_start(pthread_t *thread, const char *name, void *(*run)(void *), void *argument,
                        pt_error *err);
/* False if the thread still runs after the wait; then nothing that it uses may be freed. */
bool pt_thread_join(pthread_t thread, uint32_t wait_ms);
/* The moment so far from now, for pt_thread_wait. */
struct timespec pt_thread_deadline(uint32_t ms);
/* As pthread_cond_wait, but false once the deadline has passed. */
bool pt_thread_wait(pthread_cond_t *condition, pthread_mutex_t *lock, const struct timespec *until);
/* Lets the loop and short requests interrupt the calling thread, which keeps its share of time. */
void pt_thread_yield_turn(void);
/* The same, and leaves it about a tenth of a busy core. */
void pt_thread_yield_priority(void);

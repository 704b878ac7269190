#include "daemon/base/pulse.h"

#include <errno.h>
#include <time.h>
#include <unistd.h>

#include "daemon/base/thread.h"

enum { PATIENCE_MS = 2000 };

static void answer(uv_async_t *question) { sem_post(question->data); }

void pt_pulse_start(pt_pulse *pulse, uv_loop_t *loop) {
    sem_init(&pulse->answers, 0, 0);
    uv_async_init(loop, &pulse->question, answer);
    pulse->question.data = &pulse->answers;
}

bool pt_pulse_beats(pt_pulse *pulse) {
    if (pulse->overdue && sem_trywait(&pulse->answers) != 0) return false;
    uv_async_send(&pulse->question);
    struct timespec until = pt_thread_deadline(PATIENCE_MS);
    pulse->overdue = TEMP_FAILURE_RETRY(sem_clockwait(&pulse->answers, CLOCK_MONOTONIC, &until));
    return !pulse->overdue;
}

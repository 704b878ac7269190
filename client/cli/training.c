#include "client/cli/training.h"

#include <time.h>
#include <unistd.h>

#include "client/cli/progress_bar.h"

static volatile sig_atomic_t interrupted;

/* The first signal lets the run save what it has, and a later one ends it at once. One that comes
 * right behind the first does not count: timeout(1) and a closing terminal send two. */
static void interrupt(int signal_number) {
    static volatile time_t first;
    (void)signal_number;
    if (!interrupted) first = time(NULL);
    if (time(NULL) > first + 1) _exit(1);
    interrupted = 1;
}

static void catch_interruptions(void) {
    signal(SIGINT, interrupt);
    signal(SIGTERM, interrupt);
    if (signal(SIGHUP, SIG_IGN) != SIG_IGN) signal(SIGHUP, interrupt); /* Unless under nohup. */
    signal(SIGPIPE, SIG_IGN); /* Ctrl-C also ends the tee in `pareto train | tee log`. */
    signal(SIGXFSZ, SIG_IGN); /* So that a file size limit is an error like a full disk. */
}

typedef struct {
    pt_training_task *task;
    const void *context;
} call;

static pt_code begin(const pt_run *run, const void *context, pt_error *err) {
    const call *c = context;
    catch_interruptions();
    fprintf(stderr, "Training on %s.\n", pt_device_describe(run->device)->name);
    return c->task(run, c->context, err);
}

pt_code pt_training_run(const pt_training_arguments *a, const char *usual, const char *resume,
                        pt_training_task *task, const void *context, pt_error *err) {
    pt_model *resumed = resume ? pt_model_load(resume, err) : NULL;
    if (resume && !resumed) return err->code;
    const pt_run run = {.resumed = resumed,
                        .progress = pt_progress_bar_show,
                        .context = &(pt_progress_bar){.out = stderr},
                        .interrupted = &interrupted};
    pt_code rc = pt_training_call(a, usual, run, begin, &(call){task, context}, err);
    pt_model_free(resumed);
    return rc;
}

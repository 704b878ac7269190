#include "client/package/task.h"

#include <stdlib.h>

pt_model *pt_task_model(const pt_job *job) {
    return job->model_count ? job->models[job->model_count - 1] : NULL;
}

pt_code pt_task_check_one_market(const pt_job *job, pt_error *err) {
    if (job->files.count == 1) return PT_OK;
    return pt_fail(err, PT_ERR_USAGE, "bars: one market is required, not %zu", job->files.count);
}

void pt_task_advance(void *job, const pt_progress *progress) {
    pt_job *own = job;
    pthread_mutex_lock(&own->lock);
    own->progress = *progress;
    pthread_mutex_unlock(&own->lock);
}

pt_code pt_task_train(pt_job *job, const pt_model *resumed, pt_training_task *task, pt_error *err) {
    const pt_run run = {.resumed = resumed,
                        .progress = pt_task_advance,
                        .context = job,
                        .interrupted = &job->interrupted};
    return pt_training_call(&job->arguments->training, "default", run, task, job, err);
}

pt_code pt_task_write_model(FILE *out, pt_model *model, pt_error *err) {
    size_t size;
    char *bytes = pt_model_pack(model, &size, err);
    if (!bytes) return err->code;
    fwrite(bytes, 1, size, out);
    free(bytes);
    return PT_OK;
}

#include "client/package/job.h"

#include <assert.h>
#include <locale.h>
#include <stdlib.h>
#include <string.h>

#include "client/package/keywords.h"
#include "client/package/task.h"

static const pt_task *const tasks[] = {
    &pt_read_task, &pt_forecast_task, &pt_backtest_task, &pt_train_task, &pt_walk_forward_task,
    &pt_load_task, &pt_describe_task, &pt_save_task,     &pt_write_task, NULL};

static void restore_locale(const locale_t *own) { freelocale(uselocale(*own)); }

/* Until the function returns. A Python program may have set a locale with a decimal comma. */
#define USE_C_LOCALE                                                                               \
    __attribute__((cleanup(restore_locale), unused)) const locale_t own_locale =                   \
        uselocale(newlocale(LC_ALL_MASK, "C", NULL))

static pt_command command_of(const pt_task *task) {
    return (pt_command){.options = task->options,
                        .option_count = task->option_count,
                        .arguments_size = sizeof(pt_job_arguments)};
}

pt_job *pt_job_new(const char *name) {
    const pt_task *const *task = tasks;
    while (*task && strcmp((*task)->name, name) != 0) task++;
    assert(*task);
    const pt_command command = command_of(*task);
    pt_job *job = malloc(sizeof *job);
    if (!job) return NULL;
    *job = (pt_job){*task, pt_options_defaults(&command, &(pt_error){0}),
                    .state = calloc(1, (*task)->state_size + 1), .lock = PTHREAD_MUTEX_INITIALIZER};
    if (job->arguments && job->state) return job;
    pt_job_free(job);
    return NULL;
}

void pt_job_free(pt_job *job) {
    if (job->state && job->task->release) job->task->release(job->state);
    free(job->state);
    pt_basket_files_free(&job->files);
    for (size_t i = 0; i < job->model_count; i++) pt_model_free(job->models[i]);
    free(job->models);
    free(job->arguments);
    free(job->notes);
    free(job->lent);
    free(job);
}

int pt_job_set(pt_job *job, const char *keyword, const char *value) {
    USE_C_LOCALE;
    const pt_command command = command_of(job->task);
    pt_option_list list;
    pt_options_list(&command, &list);
    const pt_setting *row = pt_keyword_find(&list, keyword, &job->err);
    if (!row) return PT_JOB_UNKNOWN_KEYWORD;
    if (pt_setting_parse(row, job->arguments, value, &job->err) == PT_OK) return PT_OK;
    return (int)pt_error_prefix(&job->err, "%s", keyword);
}

pt_code pt_job_add_model(pt_job *job, const void *bytes, size_t size, const char *name,
                         const char *path) {
    USE_C_LOCALE;
    pt_model **grown = reallocarray(job->models, job->model_count + 1, sizeof(pt_model *));
    if (!grown) return pt_fail_memory(&job->err);
    job->models = grown;
    if (!(grown[job->model_count] = pt_model_parse(bytes, size, &job->err)))
        return pt_error_prefix(&job->err, "%s", path ? path : name);
    job->model_count++;
    job->model_name = name;
    job->model_path = path;
    return PT_OK;
}

pt_code pt_job_read(pt_job *job, const pt_bar_source *markets, size_t market_count,
                    const pt_bar_source *others, size_t other_count) {
    USE_C_LOCALE;
    pt_basket_arguments basket = job->arguments->basket;
    basket.sources = (pt_bar_sources){markets, market_count};
    basket.inputs.others = (pt_bar_sources){others, other_count};
    size_t size;
    if (!(basket.notes = open_memstream(&job->notes, &size))) return pt_fail_memory(&job->err);
    pt_code rc = pt_basket_files_read(&job->files, &basket, pt_task_model(job), &job->err);
    if (ferror(basket.notes) | fclose(basket.notes)) return pt_fail_memory(&job->err);
    return rc ? rc : pt_basket_check(&job->files.basket, &job->err);
}

static const pt_job_step *find_step(const pt_job *job, const char *name) {
    for (const pt_job_step *step = job->task->steps; step->name; step++)
        if (strcmp(step->name, name) == 0) return step;
    const pt_job_step *step = job->task->shared_steps;
    while (step->name && strcmp(step->name, name) != 0) step++;
    assert(step->name);
    return step;
}

pt_code pt_job_run(pt_job *job, const char *step, const char *given, size_t size) {
    USE_C_LOCALE;
    job->given = given;
    job->given_size = size;
    return find_step(job, step)->run(job, &job->err);
}

static pt_code lend_spelled(pt_job *job, const char *text, size_t *size) {
    char *spelled = pt_keyword_spell(text);
    free(job->lent);
    if (!(job->lent = spelled)) return pt_fail_memory(&job->err);
    *size = strlen(spelled);
    return PT_OK;
}

static pt_code lend_written(pt_job *job, const char *name, size_t *size) {
    free(job->lent);
    job->lent = NULL;
    FILE *out = open_memstream(&job->lent, size);
    if (!out) return pt_fail_memory(&job->err);
    pt_code rc = find_step(job, name)->write(out, job, &job->err);
    if (ferror(out) | fclose(out)) return pt_fail_memory(&job->err);
    return rc || strcmp(name, "text") != 0 ? rc : lend_spelled(job, job->lent, size);
}

pt_code pt_job_bytes(pt_job *job, const char *name, size_t index, const char **bytes,
                     size_t *size) {
    USE_C_LOCALE;
    job->index = index;
    pt_code rc = strcmp(name, "notes") == 0 ? lend_spelled(job, job->notes ? job->notes : "", size)
                                            : lend_written(job, name, size);
    *bytes = job->lent;
    return rc;
}

pt_code pt_job_sheet(pt_job *job, const char *name, pt_sheet *sheet) {
    USE_C_LOCALE;
    *sheet = (pt_sheet){0};
    pt_code rc = find_step(job, name)->tabulate(sheet, job, &job->err);
    if (rc) pt_sheet_free(sheet);
    return rc;
}

const char *pt_job_error(pt_job *job) {
    return lend_spelled(job, job->err.message, &(size_t){0}) ? job->err.message : job->lent;
}

void pt_job_interrupt(pt_job *job, bool on) {
    job->interrupted = on;
    if (!on) pt_task_advance(job, &(pt_progress){0});
}

const char *pt_job_progress(pt_job *job, uint32_t *done, uint32_t *steps, double *loss) {
    pthread_mutex_lock(&job->lock);
    const pt_progress progress = job->progress;
    pthread_mutex_unlock(&job->lock);
    *done = progress.done;
    *steps = progress.steps;
    *loss = progress.loss;
    return progress.stage;
}

const char *pt_job_version(void) { return PT_VERSION; }

/* client/package/job.h: all that the Python package calls; pareto/_job.py mirrors it.
 *
 * A job is one task, such as "backtest". It takes its options, its models and its bars, in that
 * order. Then it runs its steps and gives its results, by the names in its row. One thread at a
 * time may use it, but any may interrupt it or ask for its progress. It prints nothing, and ignores
 * the process's locale. */
#pragma once

#include "core/market/source.h"

typedef struct pt_job pt_job;

/* NULL without memory. */
pt_job *pt_job_new(const char *task);
void pt_job_free(pt_job *job);

/* Sets the option that Python calls `keyword`; the job borrows the value. A keyword that the task
 * lacks is PT_JOB_UNKNOWN_KEYWORD. */
int pt_job_set(pt_job *job, const char *keyword, const char *value);
enum { PT_JOB_UNKNOWN_KEYWORD = 100 };

/* Takes a model file's bytes. The name is for headings, and the path, unless NULL, says where the
 * model's earlier runs lie; the job borrows both. */
pt_code pt_job_add_model(pt_job *job, const void *bytes, size_t size, const char *name,
                         const char *path);
/* Reads the markets, and joins the other symbols to each. It keeps nothing of the sources. */
pt_code pt_job_read(pt_job *job, const pt_bar_source *markets, size_t market_count,
                    const pt_bar_source *others, size_t other_count);
/* A step may be given bytes, with a NUL after them. */
pt_code pt_job_run(pt_job *job, const char *step, const char *given, size_t size);

/* Lends a result such as "json", "text", "html" or "model" until the next call. Any task has
 * "notes", which say how the bars were read. The index picks one of several, such as a fold. */
pt_code pt_job_bytes(pt_job *job, const char *name, size_t index, const char **bytes, size_t *size);
/* Makes a result such as "trades". Unless this fails, its cells last until the caller frees it,
 * and its names and texts as long as the job. */
pt_code pt_job_sheet(pt_job *job, const char *name, pt_sheet *sheet);
/* Lends the cause of the last failure, with settings spelled as Python's keywords. */
const char *pt_job_error(pt_job *job);

/* While this is on, work ends promptly. A training run then gives what it has. Turning it off
 * readies the job for its next step. */
void pt_job_interrupt(pt_job *job, bool on);
/* Returns the stage that is running, or NULL before the first. */
const char *pt_job_progress(pt_job *job, uint32_t *done, uint32_t *steps, double *loss);
const char *pt_job_version(void);

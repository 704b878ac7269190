/* The task "forecast": every bar's forecasts as a sheet, or the last one's with the score of the
 * earlier ones. Each is made only when it is asked for. */
#include "client/common/json_output.h"
#include "client/package/task.h"
#include "core/backtest/forecast/output.h"
#include "core/forecast/sheet.h"

typedef struct {
    pt_forecast_study study;
    bool scored;
} state;

static pt_code plan(pt_job *job, pt_error *err) {
    if (pt_task_check_one_market(job, err)) return err->code;
    pt_forecast_options options = job->arguments->forecast;
    options.interrupted = &job->interrupted;
    return pt_forecast_study_plan(&((state *)job->state)->study, pt_task_model(job),
                                  job->files.basket.members->file, &options, err);
}

typedef struct {
    pt_job *job;
    pt_forecast_rows rows;
} filling;

static pt_code take(void *context, const pt_sweep_block *block, pt_error *err) {
    filling *f = context;
    const pt_forecast_study *study = &((state *)f->job->state)->study;
    pt_task_advance(f->job, &(pt_progress){"forecasts", (uint32_t)(block->end - study->first),
                                           (uint32_t)(study->end - study->first), .loss = NAN});
    return pt_forecast_rows_take(&f->rows, block, err);
}

static pt_code tabulate(pt_sheet *sheet, pt_job *job, pt_error *err) {
    const pt_forecast_study *study = &((state *)job->state)->study;
    const pt_scoring *s = &study->scoring;
    const size_t horizons = s->horizon ? 1 : pt_model_horizon_count(s->model);
    if (pt_sheet_init(sheet, pt_forecast_columns(), PT_FORECAST_COLUMNS,
                      (study->end - study->first) * horizons, err))
        return err->code;
    const pt_sweep sweep = {.models = {s->model},
                            .bars = s->bars,
                            .first = study->first,
                            .end = study->end,
                            .interrupted = s->interrupted,
                            .take = take,
                            .context = &(filling){job, {sheet, s->model, s->bars, s->horizon, 0}}};
    return pt_sweep_run(&sweep, err);
}

/* NULL with err set. */
static const pt_forecast_study *score(pt_job *job, pt_error *err) {
    state *s = job->state;
    if (!s->scored) s->scored = pt_forecast_study_run(&s->study, NULL, err) == PT_OK;
    return s->scored ? &s->study : NULL;
}

static pt_code write_json(FILE *out, pt_job *job, pt_error *err) {
    const pt_forecast_study *study = score(job, err);
    return study ? pt_json_write(out, pt_forecast_study_json(study), err) : err->code;
}

static pt_code write_text(FILE *out, pt_job *job, pt_error *err) {
    const pt_forecast_study *study = score(job, err);
    if (!study) return err->code;
    pt_forecast_study_print(out, study, job->model_name, job->files.basket.members->name, NULL);
    return PT_OK;
}

static pt_code write_html(FILE *out, pt_job *job, pt_error *err) {
    const pt_forecast_study *study = score(job, err);
    if (!study) return err->code;
    pt_forecast_study_page(out, study, job->model_name, job->files.basket.members->name);
    return PT_OK;
}

/* What a table of numbers cannot say. */
static pt_code write_doubts(FILE *out, pt_job *job, pt_error *err) {
    (void)err;
    const pt_forecast_words words = pt_forecast_study_say(&((state *)job->state)->study);
    fprintf(out, "%s\n%s", words.warning, words.seen);
    return PT_OK;
}

static const pt_setting options[] = {
    PT_JOB_GROUP(forecast, pt_forecast_option_group),
    PT_JOB_GROUP(basket.inputs, pt_input_option_group),
    PT_JOB_GROUP(basket.reading, pt_bar_option_group),
};

const pt_task pt_forecast_task = {
    .name = "forecast",
    .options = options,
    .option_count = sizeof options / sizeof *options,
    .state_size = sizeof(state),
    .steps = (const pt_job_step[]){{"plan", .run = plan},
                                   {"forecasts", .tabulate = tabulate},
                                   {"json", .write = write_json},
                                   {"text", .write = write_text},
                                   {"html", .write = write_html},
                                   {"doubts", .write = write_doubts},
                                   {0}},
};

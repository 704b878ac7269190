#include "client/package/study.h"

#include "client/common/json_output.h"
#include "core/backtest/output.h"
#include "core/backtest/report/report.h"
#include "core/backtest/wording.h"

static pt_code write_json(FILE *out, pt_job *job, pt_error *err) {
    return pt_json_write(out, pt_output_json(job->study), err);
}

static pt_code write_text(FILE *out, pt_job *job, pt_error *err) {
    (void)err;
    pt_output_text(out, job->study);
    return PT_OK;
}

static pt_code write_doubts(FILE *out, pt_job *job, pt_error *err) {
    (void)err;
    pt_wording_inputs(out, job->study, NULL);
    return PT_OK;
}

static pt_code write_html(FILE *out, pt_job *job, pt_error *err) {
    return pt_report_write(out, job->study, job->model_name, err);
}

static pt_code tabulate_trades(pt_sheet *sheet, pt_job *job, pt_error *err) {
    return pt_output_trades(sheet, job->study, err);
}

static pt_code tabulate_equity(pt_sheet *sheet, pt_job *job, pt_error *err) {
    return pt_output_equity(sheet, job->study, err);
}

static pt_code tabulate_decisions(pt_sheet *sheet, pt_job *job, pt_error *err) {
    return pt_output_decisions(sheet, job->study, err);
}

static pt_code tabulate_forecasts(pt_sheet *sheet, pt_job *job, pt_error *err) {
    return pt_output_forecast_sheet(sheet, job->study, err);
}

const pt_job_step pt_study_steps[] = {
    {"json", .write = write_json},
    {"text", .write = write_text},
    {"doubts", .write = write_doubts},
    {"html", .write = write_html},
    {"trades", .tabulate = tabulate_trades},
    {"equity", .tabulate = tabulate_equity},
    {"decisions", .tabulate = tabulate_decisions},
    {"forecasts", .tabulate = tabulate_forecasts},
    {0},
};

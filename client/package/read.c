/* The task "read": one market's bars as every other task sees them. */
#include "client/package/task.h"

enum { BAR_COLUMNS = 7 };

static pt_code tabulate(pt_sheet *sheet, pt_job *job, pt_error *err) {
    if (pt_task_check_one_market(job, err)) return err->code;
    const pt_bar_file *file = job->files.basket.members->file;
    pt_sheet_column columns[BAR_COLUMNS + PT_MOST_INPUTS] = {
        {"time", .kind = PT_SHEET_TIME},
        {.name = "open"},
        {.name = "high"},
        {.name = "low"},
        {.name = "close"},
        {.name = "volume"},
        {.name = "spread"},
    };
    for (size_t i = 0; i < file->input_count; i++)
        columns[BAR_COLUMNS + i].name = file->input_names[i];
    if (pt_sheet_init(sheet, columns, BAR_COLUMNS + file->input_count, file->count, err))
        return err->code;
    for (const pt_bar *b = file->bars; b < file->bars + file->count; b++) {
        double cells[BAR_COLUMNS + PT_MOST_INPUTS] = {(double)b->time, b->open,   b->high,  b->low,
                                                      b->close,        b->volume, b->spread};
        for (size_t i = 0; i < file->input_count; i++) cells[BAR_COLUMNS + i] = b->inputs[i];
        pt_sheet_add(sheet, cells);
    }
    return PT_OK;
}

static const pt_setting options[] = {
    PT_JOB_GROUP(basket.inputs, pt_input_option_group),
    PT_JOB_GROUP(basket.reading, pt_bar_option_group),
};

const pt_task pt_read_task = {
    .name = "read",
    .options = options,
    .option_count = sizeof options / sizeof *options,
    .steps = (const pt_job_step[]){{"bars", .tabulate = tabulate}, {0}},
};

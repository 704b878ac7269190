/* core/forecast/forecaster.h: a trading model at work, in the daemon, in validation and in a
 * backtest alike: from a table of features to an input row, and from an output row to an answer. */
#pragma once

#include <signal.h>

#include "core/features/table.h"
#include "core/forecast/answer.h"
#include "core/forecast/guard.h"
#include "kernels/net.h"

/* It borrows from the model, and threads may share it. */
typedef struct {
    pt_market market;
    const pt_features *features;
    pt_net *net; /* NULL where the caller runs the rows, as the daemon does in its batches. */
    const volatile sig_atomic_t *interrupted; /* If given and set, runs fail promptly. */
    size_t input_size, output_size;
    double row_cost;
    size_t quantiles;    /* Of each outlook. */
    bool trades;         /* Without outlooks of its own, a model always holds. */
    size_t forecasts_at; /* Within an output row. */
    pt_guard guard;
    bool reads_account[PT_ACCOUNT_MOST_VALUES];
} pt_forecaster;

/* What must be remembered of a row until its output is there. */
typedef struct {
    pt_account account;
    double cost_bp;
    pt_bar_units units;
    uint32_t bars_used;
    bool out_of_range;
} pt_query;

/* The model must be a trading model. */
pt_forecaster pt_forecaster_of(const pt_model *model, pt_net *net);
/* The same with a net of its own, for one thread. The net computes one head, or for PT_HEADS or a
 * head that the model lacks, all. Close it whatever this returns. */
pt_code pt_forecaster_open(pt_forecaster *f, const pt_model *model, pt_head head, pt_device *device,
                           pt_error *err);
void pt_forecaster_close(pt_forecaster *f);
/* Whether the two order counts and the cost are all that the model reads of the account. */
bool pt_forecaster_sees_only_orders(const pt_forecaster *f);

/* Writes the account's part of an input row for bar t. */
void pt_forecaster_account(const pt_forecaster *f, const pt_table *table, size_t t,
                           const pt_account *account, double cost_bp, float *values);
/* Writes the whole input row for bar t and a checked account. An order costs cost_bp now. */
pt_query pt_forecaster_ask(const pt_forecaster *f, const pt_table *table, size_t t,
                           const pt_account *account, double cost_bp, float *row);
/* Runs input rows through the net. */
pt_code pt_forecaster_run(const pt_forecaster *f, const float *rows, size_t count, float *outputs,
                          pt_error *err);

/* The floats that an answer's outlooks take. */
static inline size_t pt_forecaster_room(const pt_forecaster *f) {
    return PT_ACTIONS * f->quantiles;
}

/* Turns a query's output row into the answer, which borrows from `output` and `room`. Fails with
 * PT_ERR_DEVICE if a value is not finite. */
pt_code pt_forecaster_answer(const pt_forecaster *f, const pt_query *query, const float *output,
                             float *room, pt_answer *answer, pt_error *err);
/* The same without the forecasts, which take most of its time. */
pt_code pt_forecaster_decide(const pt_forecaster *f, const pt_query *query, const float *output,
                             float *room, pt_answer *answer, pt_error *err);
/* Fails likewise unless the whole row is finite. */
pt_code pt_forecaster_check(const pt_forecaster *f, const float *output, pt_error *err);
/* Reads the forecast for the model's horizon number `index` from a checked row. */
void pt_forecaster_forecast(const pt_forecaster *f, const pt_bar_units *units, const float *output,
                            size_t index, pt_forecast *forecast);

#include "core/forecast/forecaster.h"

#include <assert.h>
#include <math.h>

_Static_assert((int)PT_FORECAST_LEVELS == (int)PT_HEAD_LEVELS &&
                   (int)PT_PRICES == (int)PT_HEAD_PRICES,
               "the forecast layer yields what a forecast holds");

enum { FORECAST_SIZE = PT_PRICES * PT_FORECAST_LEVELS };

pt_forecaster pt_forecaster_of(const pt_model *model, pt_net *net) {
    assert(pt_model_market(model));
    pt_forecaster f = {.market = *pt_model_market(model),
                       .features = pt_model_features(model),
                       .net = net,
                       .input_size = pt_model_input_size(model),
                       .output_size = pt_model_output_size(model),
                       .trades = pt_model_head(model, PT_HEAD_OUTLOOKS) != PT_NONE,
                       .guard = pt_guard_of(model)};
    f.forecasts_at = f.output_size - f.features->horizon_count * FORECAST_SIZE;
    f.quantiles = f.trades ? (f.forecasts_at / PT_ACTIONS - 1) / 2 : PT_FORECAST_LEVELS;
    pt_input_norm norm = pt_model_input_norm(model, PT_HEAD_OUTLOOKS, f.features->account_offset);
    for (size_t i = 0; i < f.features->account_size; i++)
        f.reads_account[i] = f.trades && (!norm.variance || norm.variance[i] != 0);
    return f;
}

pt_code pt_forecaster_open(pt_forecaster *f, const pt_model *model, pt_head head, pt_device *device,
                           pt_error *err) {
    *f = pt_forecaster_of(model, NULL);
    if (head != PT_HEADS && pt_model_head(model, head) == PT_NONE) head = PT_HEADS;
    if (head == PT_HEAD_OUTLOOKS) f->output_size = f->forecasts_at;
    if (head == PT_HEAD_FORECASTS) {
        f->output_size -= f->forecasts_at;
        f->forecasts_at = 0;
        f->trades = false;
        f->quantiles = PT_FORECAST_LEVELS;
    }
    pt_program program = {0};
    pt_model_graph graph = {head,
                            .input = pt_program_add(&program, pt_model_program(model)->ops[0])};
    pt_model_append(model, &program, &graph);
    if (program.failed) {
        pt_fail_memory(err);
    } else {
        f->row_cost = pt_program_cost(&program, 1);
        f->net = pt_net_new(device, &program, pt_model_params(model), 1, err);
    }
    pt_program_free(&program);
    return f->net ? PT_OK : err->code;
}

void pt_forecaster_close(pt_forecaster *f) {
    pt_net_free(f->net);
    f->net = NULL;
}

bool pt_forecaster_sees_only_orders(const pt_forecaster *f) {
    for (int i = 0; i < PT_ACCOUNT_VALUES; i++)
        if (f->reads_account[i] && i != PT_ACCOUNT_LONG_ORDERS && i != PT_ACCOUNT_SHORT_ORDERS)
            return false;
    return true;
}

void pt_forecaster_account(const pt_forecaster *f, const pt_table *table, size_t t,
                           const pt_account *account, double cost_bp, float *values) {
    pt_account_values(values, account);
    if (f->features->unit != PT_UNIT_VOLATILITY) return;
    /* Beyond a few units an order is never worth it, however much more it costs. */
    values[PT_ACCOUNT_COST] = tanhf((float)(cost_bp / pt_table_units(table, t)->step_bp));
}

pt_query pt_forecaster_ask(const pt_forecaster *f, const pt_table *table, size_t t,
                           const pt_account *account, double cost_bp, float *row) {
    const pt_bar_units *units = pt_table_units(table, t);
    pt_table_row(table, f->features, t, row);
    pt_forecaster_account(f, table, t, account, cost_bp, row + f->features->account_offset);
    return (pt_query){
        .account = *account,
        /* A model in basis points has learned its costs by heart. */
        .cost_bp = f->features->unit == PT_UNIT_VOLATILITY ? cost_bp : 0,
        .units = *units,
        .bars_used = t < f->market.bars_wanted ? (uint32_t)t + 1 : f->market.bars_wanted,
        .out_of_range =
            units->after_jump || units->strange_input || pt_guard_out_of_range(&f->guard, row),
    };
}

pt_code pt_forecaster_run(const pt_forecaster *f, const float *rows, size_t count, float *outputs,
                          pt_error *err) {
    static const double cost_between_looks = 4e9; /* About a tenth of a second. */
    const size_t most = (size_t)ceil(cost_between_looks / f->row_cost);
    for (size_t done = 0; done < count; done += most) {
        if (f->interrupted && *f->interrupted) return pt_fail(err, PT_ERR_IO, "interrupted");
        const pt_batch batch = {.rows = count - done < most ? count - done : most,
                                .inputs = {rows + done * f->input_size}};
        if (pt_net_run(f->net, 0, &batch, outputs + done * f->output_size, err)) return err->code;
    }
    return PT_OK;
}

static pt_code check_finite(const float *values, size_t count, pt_error *err) {
    enum { BLOCK = 8 };
    float poison[BLOCK] = {0}, sum = 0; /* x * 0 is NaN unless x is finite. */
    size_t i = 0;
    for (; i + BLOCK <= count; i += BLOCK)
        for (size_t k = 0; k < BLOCK; k++) poison[k] += values[i + k] * 0;
    for (; i < count; i++) sum += values[i] * 0;
    for (size_t k = 0; k < BLOCK; k++) sum += poison[k];
    return sum == 0 ? PT_OK : pt_fail(err, PT_ERR_DEVICE, "the model's output is not finite");
}

pt_code pt_forecaster_check(const pt_forecaster *f, const float *output, pt_error *err) {
    return check_finite(output, f->output_size, err);
}

void pt_forecaster_forecast(const pt_forecaster *f, const pt_bar_units *units, const float *output,
                            size_t index, pt_forecast *forecast) {
    pt_forecast_from_log_returns(forecast, f->features->horizons[index], units->forecasts[index],
                                 output + f->forecasts_at + index * FORECAST_SIZE);
}

/* The network's outlooks leave out the cost of the order that the action itself opens, so that
 * this is always counted exactly, however large it is. */
static void own_outlooks(const pt_forecaster *f, const pt_query *q, const float *output,
                         float *room, pt_outlook *outlooks) {
    const size_t n = f->quantiles;
    const float unit = q->units.step_bp;
    for (pt_action a = 0; a < PT_ACTIONS; a++, room += n) {
        const float cost = pt_action_opens(a) ? (float)q->cost_bp : 0;
        const float *levels = output + PT_ACTIONS + a * n, *quantiles = levels + PT_ACTIONS * n;
        for (size_t i = 0; i < n; i++) room[i] = quantiles[i] * unit - cost;
        outlooks[a] = (pt_outlook){output[a] * unit - cost, levels, room};
    }
    /* With nothing open these are one action, and close has learned it from every position. */
    if (f->features->unit == PT_UNIT_VOLATILITY && q->account.long_lots == 0 &&
        q->account.short_lots == 0)
        outlooks[PT_HOLD] = outlooks[PT_CLOSE];
}

/* Each action's orders times the next bar's move, with no drift claimed for it. */
static void outlooks_without_edge(const pt_forecaster *f, const pt_query *q, const float *output,
                                  float *room, pt_outlook *outlooks) {
    pt_forecast next;
    pt_forecaster_forecast(f, &q->units, output, 0, &next);
    const pt_account *account = &q->account;
    const double orders[PT_ACTIONS] = {[PT_BUY] = 1,
                                       [PT_SELL] = -1,
                                       [PT_HOLD] = (account->long_lots - account->short_lots) /
                                                   account->order_lots};
    for (pt_action a = 0; a < PT_ACTIONS; a++, room += PT_FORECAST_LEVELS) {
        const float size = (float)(orders[a] / sqrt(next.horizon));
        const float expected = pt_action_opens(a) ? (float)-q->cost_bp : 0;
        for (size_t i = 0; i < PT_FORECAST_LEVELS; i++) {
            size_t level = size < 0 ? PT_FORECAST_LEVELS - 1 - i : i;
            room[i] = size * (next.quantiles[PT_PRICE_CLOSE][level] - next.expected) + expected;
        }
        outlooks[a] = (pt_outlook){expected, pt_forecast_levels, room};
    }
}

pt_code pt_forecaster_decide(const pt_forecaster *f, const pt_query *query, const float *output,
                             float *room, pt_answer *answer, pt_error *err) {
    if (pt_forecaster_check(f, output, err)) return err->code;
    (f->trades ? own_outlooks : outlooks_without_edge)(f, query, output, room, answer->outlooks);
    float expected[PT_ACTIONS];
    for (pt_action a = 0; a < PT_ACTIONS; a++) expected[a] = answer->outlooks[a].expected;
    if (check_finite(room, pt_forecaster_room(f), err) || check_finite(expected, PT_ACTIONS, err))
        return err->code;
    answer->choice = pt_policy_choose(&f->market, &query->account, query->out_of_range, expected);
    if (!f->trades) answer->choice.action = PT_HOLD;
    answer->quantiles = f->quantiles;
    answer->bars_used = query->bars_used;
    answer->forecast_count = 0;
    return PT_OK;
}

pt_code pt_forecaster_answer(const pt_forecaster *f, const pt_query *query, const float *output,
                             float *room, pt_answer *answer, pt_error *err) {
    if (pt_forecaster_decide(f, query, output, room, answer, err)) return err->code;
    answer->forecast_count = (f->output_size - f->forecasts_at) / FORECAST_SIZE;
    for (size_t i = 0; i < answer->forecast_count; i++)
        pt_forecaster_forecast(f, &query->units, output, i, &answer->forecasts[i]);
    return PT_OK;
}

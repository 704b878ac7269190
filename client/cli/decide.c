/* client/cli/decide.c: pareto decide. */
#include <stdlib.h>
#include <string.h>

#include "base/clamp.h"
#include "base/text.h"
#include "base/times.h"
#include "client/cli/forecast_table.h"
#include "client/cli/outlook_chart.h"
#include "client/cli/server.h"
#include "client/common/input_files.h"
#include "client/common/json_output.h"
#include "client/common/market_options.h"
#include "core/backtest/seen.h"
#include "core/forecast/fan.h"

typedef struct {
    const char *model, *bars, *symbol;
    int64_t to, last;
    double cost_bp;
    bool json;
    pareto_account account; /* NAN where it follows from the rest. */
    pt_bar_options reading;
    pt_input_arguments inputs;
    pt_server_options server;
} arguments;

/* The bars to decide on, and what is said of them. */
typedef struct {
    char *symbol;
    pareto_bar *bars;
    double *inputs;
    size_t count, input_count;
    int decimals;
    bool trades; /* The model may do more than hold. */
} market;

static pareto_account complete(pareto_account account) {
    const double open_lots = account.long_lots + account.short_lots;
    if (isnan(account.order_lots)) account.order_lots = open_lots > 0 ? open_lots : 1;
    if (isnan(account.equity))
        account.equity = account.balance + account.long_profit + account.short_profit;
    if (isnan(account.free_margin)) account.free_margin = account.equity;
    return account;
}

static json_t *forecasts_json(const pareto_decision *decision) {
    size_t count;
    const pareto_forecast *forecasts = pareto_forecasts(decision, &count);
    json_t *array = json_array();
    for (const pareto_forecast *f = forecasts; f < forecasts + count; f++)
        array = pt_json_append(array, json_pack("{sI sf so so so so}", "horizon",
                                                (json_int_t)f->horizon, "expected", f->expected,
                                                "levels", pt_json_floats(f->levels, f->count),
                                                "close", pt_json_floats(f->close, f->count), "low",
                                                pt_json_floats(f->low, f->count), "high",
                                                pt_json_floats(f->high, f->count)));
    return array;
}

static pt_code print_json(const pareto_decision *decision, pt_error *err) {
    json_t *outlooks = json_array();
    for (int i = 0; i < PARETO_ACTIONS; i++) {
        const pareto_outlook *outlook = &decision->outlooks[i];
        outlooks = pt_json_append(
            outlooks, json_pack("{ss sb sf so so}", "action", pareto_action_name(outlook->action),
                                "allowed", outlook->allowed, "expected", outlook->expected,
                                "levels", pt_json_floats(outlook->levels, outlook->count),
                                "quantiles", pt_json_floats(outlook->quantiles, outlook->count)));
    }
    return pt_json_print(json_pack("{ss ss ss sb so so sI}", "action",
                                   pareto_action_name(decision->action), "bar_time",
                                   pt_time_format(decision->bar_time).text, "model_version",
                                   decision->model_version, "out_of_range", decision->out_of_range,
                                   "outlooks", outlooks, "forecasts", forecasts_json(decision),
                                   "bars_used", (json_int_t)pareto_bars_used(decision)),
                         err);
}

static void print_verdict(const pareto_decision *decision) {
    const pareto_outlook *chosen = &decision->outlooks[decision->action - PARETO_BUY];
    const pareto_outlook *best = chosen;
    bool all_allowed = true;
    for (int i = 0; i < PARETO_ACTIONS; i++) {
        const pareto_outlook *outlook = &decision->outlooks[i];
        if (outlook->allowed && outlook->expected > best->expected) best = outlook;
        all_allowed &= outlook->allowed;
    }
    printf("\nDecision: %s.%s\n", pareto_action_name(decision->action),
           all_allowed ? "" : " Actions in brackets are not allowed.");
    if (best->action == PARETO_HOLD && best != chosen)
        puts("The model found no edge, so it closes whatever is open.");
    else if (best != chosen)
        printf("The lead of %s is less than the model's minimum edge.\n",
               pareto_action_name(best->action));
    if (decision->out_of_range)
        puts("These bars are unlike the model's training data, so it may open no order.");
}

static void print_heading(const char *model, const char *symbol, const pareto_bar *bar,
                          const pareto_decision *decision) {
    char version[9];
    snprintf(version, sizeof version, "%s", decision->model_version);
    pt_text_print(stdout, symbol);
    printf("%s%s, close %.8g, by ", *symbol ? " " : "", pt_time_format(bar->time).text, bar->close);
    pt_text_print(stdout, model);
    fputs(" version ", stdout);
    pt_text_print(stdout, version);
    if (pareto_bars_used(decision)) printf(", from %u bars", pareto_bars_used(decision));
    fputs("\n\n", stdout);
}

static void print_text(const arguments *args, const market *m, const pareto_bar *bar,
                       const pareto_decision *decision) {
    /* Only the user knows what the file holds: gold must not be headed EURUSD. */
    print_heading(args->model, args->symbol ? args->symbol : "", bar, decision);
    size_t count;
    const pareto_forecast *forecasts = pareto_forecasts(decision, &count);
    if (count) {
        pt_forecast_table_print(stdout, forecasts, count, bar->close, m->decimals);
        putchar('\n');
    }
    if (m->trades) {
        pt_outlook_chart_print(stdout, decision);
        print_verdict(decision);
    } else {
        printf("Decision: %s. This model forecasts, and claims no edge.\n",
               pareto_action_name(decision->action));
    }
}

static pt_code decide_each(const arguments *args, pareto_client *client, const market *m,
                           pt_error *err) {
    const pareto_account account = complete(args->account);
    const pareto_extras extras = {m->inputs, m->input_count, args->cost_bp};
    pareto_error cause;
    pareto_stream *stream = pareto_stream_open(client, args->model, m->symbol, &cause);
    pt_code rc = stream ? PT_OK : pt_server_fail(err, &cause);
    const size_t first = m->count - (size_t)args->last;
    for (size_t bar = first; rc == PT_OK && bar < m->count && !ferror(stdout); bar++) {
        const pareto_decision *decision =
            pareto_stream_decide_with(stream, m->bars, bar + 1, &account, &extras, &cause);
        if (!decision) return pt_server_fail(err, &cause);
        if (args->json) {
            rc = print_json(decision, err);
            continue;
        }
        if (bar > first) putchar('\n');
        print_text(args, m, &m->bars[bar], decision);
    }
    return rc;
}

/* The bars' inputs end to end, which the caller frees; NULL without memory. */
static double *inputs_of(const pt_bar *bars, size_t count, size_t width) {
    double *inputs = calloc(count * width + 1, sizeof *inputs);
    for (size_t i = 0; inputs && width && i < count; i++)
        memcpy(inputs + i * width, bars[i].inputs, width * sizeof *inputs);
    return inputs;
}

static pt_code decide(const arguments *args, pareto_client *client, const pareto_model *model,
                      size_t bars_wanted, const pt_bar_file *file, pt_error *err) {
    const size_t end = pt_bars_find(file->bars, file->count, args->to);
    const size_t needed = model->bars_needed + (size_t)args->last - 1;
    if (end < needed)
        return pt_fail(err, PT_ERR_MORE_BARS, "%s has %zu bars%s, and this needs %zu", args->bars,
                       end, end < file->count ? " before --to" : "", needed);
    const size_t count = pt_clamp(bars_wanted + (size_t)args->last - 1, needed, end);
    const pt_bar *bars = file->bars + end - count;
    const market m = {.symbol = strdup(args->symbol ? args->symbol : model->symbol),
                      .bars = pt_server_bars(bars, count),
                      .inputs = inputs_of(bars, count, file->input_count),
                      .count = count,
                      .input_count = file->input_count,
                      .decimals = pt_fan_decimals(file->bars, end),
                      .trades = model->max_orders > 0};
    const pt_code rc =
        m.symbol && m.bars && m.inputs ? decide_each(args, client, &m, err) : pt_fail_memory(err);
    free(m.inputs);
    free(m.bars);
    free(m.symbol);
    return rc;
}

static pt_code read_bars(const arguments *args, const pareto_model_details *details,
                         pt_bar_file *file, pt_error *err) {
    if (details->input_count > PT_MOST_INPUTS)
        return pt_fail(err, PT_ERR_TOO_LARGE, "the model has more than %d inputs", PT_MOST_INPUTS);
    pt_input_names wanted = {.count = details->input_count};
    for (size_t i = 0; i < wanted.count; i++) {
        wanted.names[i] = details->inputs[i];
        if (i < details->input_timeframe_count) wanted.timeframes[i] = details->input_timeframes[i];
    }
    return pt_read_bars_with_inputs(file, args->bars, &args->reading, &args->inputs, &wanted, err);
}

static pt_code read_and_decide(const arguments *args, pareto_client *client, pt_error *err) {
    const pareto_model_details *details;
    const pareto_model *model = pt_server_find_model(client, args->model, &details, err);
    if (!model) return err->code;
    if (!model->bars_needed)
        return pt_fail(err, PT_ERR_INVALID, "%s is not a trading model (pareto infer runs it)",
                       args->model);
    pt_bar_file file = {0};
    if (read_bars(args, details, &file, err) != PT_OK) return err->code;
    pt_code rc = pt_seen_check_hours(details->shift_hours, &file, err);
    if (rc == PT_OK) rc = decide(args, client, model, details->bars_wanted, &file, err);
    pt_bar_file_free(&file);
    return rc;
}

static pt_code run(const void *parsed, pt_error *err) {
    const arguments *args = parsed;
    pareto_client *client = pt_server_open(&args->server, err);
    const pt_code rc = client ? read_and_decide(args, client, err) : err->code;
    pareto_close(client);
    return rc;
}

#define MONEY(flag, member)                                                                        \
    PT_OPTION(flag, "MONEY", NUMBER, pareto_account, member), .min = -1e15, .max = 1e15
#define LOTS(flag, member) PT_OPTION(flag, "LOTS", NUMBER, pareto_account, member), .max = 1e15

static const pt_setting account_options[] = {
    {MONEY("balance", balance), .help = "The account's balance."},
    {MONEY("equity", equity), .help = "Default: the balance plus both profits."},
    {MONEY("free-margin", free_margin), .help = "Default: the equity."},
    {LOTS("order-lots", order_lots), .help = "The size of one order. Default: what is open, or 1."},
    {LOTS("long-lots", long_lots), .help = "The lots of this symbol's open long orders."},
    {LOTS("short-lots", short_lots), .help = "The lots of its open short orders."},
    {MONEY("long-profit", long_profit), .help = "The long orders' profit so far."},
    {MONEY("short-profit", short_profit), .help = "The short orders' profit so far."},
};

static const pt_option_group account_group = {
    .title = "Account",
    .options = account_options,
    .option_count = sizeof account_options / sizeof *account_options,
};

static const pt_setting options[] = {
    {PT_OPTION("model", "NAME", TEXT, arguments, model), .required = true,
     .help = "A model that the daemon serves."},
    {PT_OPTION("bars", "FILE", TEXT, arguments, bars), .required = true,
     .help = "Price history that ends with a closed bar."},
    {PT_OPTION("symbol", "SYMBOL", TEXT, arguments, symbol),
     .help = "The bars' symbol. Default: the model's."},
    {PT_OPTION("to", "DATE", TIME, arguments, to), .help = "Use only the bars before this."},
    {PT_OPTION("last", "N", WHOLE, arguments, last), .min = 1, .max = 1e9,
     .help = "Decide on each of the last N bars, with the same account."},
    {PT_OPTION("cost-bp", "BP", NUMBER, arguments, cost_bp), .min = -1e4, .max = 1e4,
     .help = "What an order costs now, in basis points. Default: the cost in training."},
    {PT_OPTION("json", NULL, FLAG, arguments, json),
     .help = "Print a line of JSON for each decision, with the protocol's field names."},
    {.kind = PT_SETTING_NESTED, .offset = offsetof(arguments, account), .group = &account_group},
    {.kind = PT_SETTING_NESTED,
     .offset = offsetof(arguments, inputs),
     .group = &pt_input_option_group},
    {.kind = PT_SETTING_NESTED,
     .offset = offsetof(arguments, reading),
     .group = &pt_bar_option_group},
    {.kind = PT_SETTING_NESTED, .offset = offsetof(arguments, server), .group = &pt_server_group},
};

static const arguments defaults = {
    .to = INT64_MAX,
    .last = 1,
    .account = {.balance = 10000, .equity = NAN, .free_margin = NAN, .order_lots = NAN},
};

PT_COMMAND(decide) = {
    .name = "decide",
    .summary = "Ask a daemon what to do after a file's last bar",
    .description = "Shows the model's forecasts as prices. Then it draws the distribution of each "
                   "action's return, in basis points of one order's value, and marks the choice. "
                   "It places no order, and unless told otherwise it assumes that nothing is open.",
    .examples = "pareto decide --model base --bars EURUSD_H1.csv\n"
                "pareto decide --model eurusd --bars EURUSD_H1.csv --long-lots 0.1\n"
                "pareto decide --model eurusd --bars EURUSD_H1.csv --last 24 --json\n",
    .options = options,
    .option_count = sizeof options / sizeof *options,
    .defaults = &defaults,
    .arguments_size = sizeof defaults,
    .run = run,
};

/* client/cli/models.c: pareto models. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "base/times.h"
#include "client/cli/server.h"
#include "client/common/json_output.h"

typedef struct {
    bool json;
    pt_server_options server;
} arguments;

static json_t *model_json(const pareto_model *model, const pareto_model_details *details) {
    json_t *horizons = json_array(), *inputs = json_array(), *timeframes = json_array();
    for (size_t i = 0; i < details->horizon_count; i++)
        horizons = pt_json_append(horizons, json_integer(details->horizons[i]));
    for (size_t i = 0; i < details->input_count; i++)
        inputs = pt_json_append(inputs, json_string(details->inputs[i]));
    for (size_t i = 0; i < details->input_timeframe_count; i++)
        timeframes = pt_json_append(timeframes, json_integer(details->input_timeframes[i]));
    return json_pack(
        "{ss ss ss ss ss sI sI ss sI sf sI sI sI sI sI so so sI ss sf so}", "name", model->name,
        "version", model->version, "backend", model->backend, "device", model->device, "symbol",
        model->symbol, "timeframe_seconds", (json_int_t)model->timeframe_seconds, "bars_needed",
        (json_int_t)model->bars_needed, "load_error", model->load_error, "max_orders",
        (json_int_t)model->max_orders, "discount", model->discount, "input_size",
        (json_int_t)model->input_size, "output_size", (json_int_t)model->output_size, "max_tokens",
        (json_int_t)model->max_tokens, "vocabulary", (json_int_t)model->vocabulary, "bars_wanted",
        (json_int_t)details->bars_wanted, "horizons", horizons, "inputs", inputs, "format",
        (json_int_t)details->format, "drift", details->drift, "shift_hours", details->shift_hours,
        "input_timeframes", timeframes);
}

static pt_code print_json(const pareto_model_list *list, pt_error *err) {
    json_t *models = json_array();
    for (size_t i = 0; i < list->count; i++)
        models =
            pt_json_append(models, model_json(&list->models[i], pareto_model_details_at(list, i)));
    return pt_json_print(json_pack("{so}", "models", models), err);
}

static void print_field(const char *label, const char *text, const char *end) {
    printf("  %-9s", label);
    pt_text_print(stdout, text);
    fputs(end, stdout);
}

static void print_market(const pareto_model *model, const pareto_model_details *details) {
    const uint32_t timeframe = model->timeframe_seconds;
    print_field("market", *model->symbol ? model->symbol : "any symbol", "");
    printf(" on bars of %s; needs %u bars",
           timeframe ? pt_time_format_span(timeframe).text : "any timeframe", model->bars_needed);
    if (details->bars_wanted > model->bars_needed) printf(", and wants %u", details->bars_wanted);
    for (size_t i = 0; i < details->input_count; i++) {
        fputs(i ? ", " : "\n  inputs   ", stdout);
        pt_text_print(stdout, details->inputs[i]);
        if (i < details->input_timeframe_count && details->input_timeframes[i])
            printf(" (%s)", pt_time_format_span(details->input_timeframes[i]).text);
    }
    for (size_t i = 0; i < details->horizon_count; i++)
        printf("%s%u", i ? ", " : "\n  horizons ", details->horizons[i]);
    if (model->max_orders)
        printf("\n  trades   at most %u order%s; discount %g", model->max_orders,
               model->max_orders == 1 ? "" : "s", model->discount);
    putchar('\n');
    if (details->format == 1)
        puts("  RETRAIN  format 1 has no forecasts, and goes wrong as the price moves: run pareto "
             "train again");
}

static void print_purpose(const pareto_model *model, const pareto_model_details *details) {
    if (model->bars_needed) {
        print_market(model, details);
    } else if (model->max_tokens) {
        printf("  takes    up to %u token ids below %u, and gives %u values for each\n",
               model->max_tokens, model->vocabulary, model->output_size);
    } else {
        printf("  takes    rows of %u values, and gives %u\n", model->input_size,
               model->output_size);
    }
}

/* A line for each market. Each ends with a time, whereas a symbol may hold "; " too. */
static void print_drift(const char *text) {
    for (const char *end; (end = strstr(text, ", as of ")) && (end = strstr(end, "; "));
         text = end + 2) {
        char *market = strndup(text, (size_t)(end - text));
        if (!market) break;
        print_field("DRIFT", market, "\n");
        free(market);
    }
    print_field("DRIFT", text, "\n");
}

static void print_model(const pareto_model *model, const pareto_model_details *details) {
    pt_text_print(stdout, model->name);
    putchar('\n');
    if (*model->version) {
        print_field("version", model->version, "\n");
        print_purpose(model, details);
        print_field("runs on", model->backend, ": ");
        pt_text_print(stdout, model->device);
        putchar('\n');
    }
    if (*details->drift) print_drift(details->drift);
    if (*model->load_error) print_field("REFUSED", model->load_error, "\n");
    if (!*model->load_error && !*model->version) print_field("version", "still loading", "\n");
}

static pt_code run(const void *parsed, pt_error *err) {
    const arguments *args = parsed;
    pareto_client *client = pt_server_open(&args->server, err);
    if (!client) return err->code;
    pareto_error cause;
    const pareto_model_list *list = pareto_list_models(client, &cause);
    pt_code rc = PT_OK;
    if (!list)
        rc = pt_server_fail(err, &cause);
    else if (args->json)
        rc = print_json(list, err);
    else if (!list->count)
        fputs("The daemon has no models: put NAME.safetensors in its folder.\n", stderr);
    else
        for (size_t i = 0; i < list->count; i++)
            print_model(&list->models[i], pareto_model_details_at(list, i));
    pareto_close(client);
    return rc;
}

static const pt_setting options[] = {
    {PT_OPTION("json", NULL, FLAG, arguments, json),
     .help = "Print JSON, with the protocol's field names."},
    {.kind = PT_SETTING_NESTED, .offset = offsetof(arguments, server), .group = &pt_server_group},
};

PT_COMMAND(models) = {
    .name = "models",
    .summary = "List the models that a daemon serves",
    .description = "Shows each model's version, what it takes and where it runs. REFUSED says why "
                   "the file now in the daemon's folder did not load; a version above it is the "
                   "earlier one, which still serves. DRIFT names the markets on which its live "
                   "forecasts have gone wrong by more than chance.",
    .examples = "pareto models\n"
                "pareto models --server trading.example.com:7437 --token-file token --json\n",
    .options = options,
    .option_count = sizeof options / sizeof *options,
    .arguments_size = sizeof(arguments),
    .run = run,
};

/* pareto inspect: checks a model file as the daemon would, and says what it holds. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "base/times.h"
#include "client/cli/command.h"
#include "client/common/json_output.h"
#include "core/model/model.h"

typedef struct {
    const char *path;
    bool json;
} arguments;

static size_t trained_count(const pt_model *model) {
    size_t count, sum = 0;
    const pt_layer_summary *layers = pt_model_layers(model, &count);
    for (size_t i = 0; i < count; i++) sum += layers[i].trained_count;
    return sum;
}

static double multiply_adds(const pt_model *model) {
    return pt_program_cost(pt_model_program(model), pt_model_max_tokens(model));
}

/* A long value, such as a table of scores, is cut short. */
static void print_value(const json_t *value) {
    enum { MOST_BYTES = 400 };
    char *text = json_is_string(value) ? strdup(json_string_value(value))
                                       : json_dumps(value, JSON_ENCODE_ANY | PT_MODEL_JSON);
    const bool cut = text && !json_is_string(value) && strlen(text) > MOST_BYTES;
    if (cut) text[MOST_BYTES / 2] = '\0';
    if (text) pt_text_print(stdout, text);
    if (cut) fputs("... (--json has it all)", stdout);
    free(text);
}

static void print_market(const pt_market *market) {
    printf("market    ");
    pt_text_print(stdout, *market->symbol ? market->symbol : "any symbol");
    printf(", bars of %s: it needs %u and wants %u\n",
           market->timeframe_seconds ? pt_time_format_span(market->timeframe_seconds).text
                                     : "any timeframe",
           market->bars_needed, market->bars_wanted);
    printf("trading   max_orders %u, discount %g, min_edge %g bp\n", market->max_orders,
           market->discount, market->min_edge_bp);
}

static void print_features(const pt_features *features) {
    for (size_t i = 0; i < features->group_count; i++) {
        const pt_feature_group *group = &features->groups[i];
        fputs("features  ", stdout);
        pt_text_print(stdout, group->name);
        printf(", of %u bar%s:", group->history, group->history > 1 ? "s" : "");
        for (size_t k = 0; k < group->count; k++) {
            putchar(' ');
            pt_feature_print(stdout, &group->features[k]);
        }
        putchar('\n');
    }
}

static void print_layer_keys(json_t *layer) {
    const char *key, *separator = "  ";
    const json_t *value;
    json_object_foreach(layer, key, value) {
        if (!strcmp(key, "type")) continue;
        printf("%s%s ", separator, key);
        print_value(value);
        separator = ", ";
    }
}

static void print_layers(const pt_model *model) {
    size_t count;
    const pt_layer_summary *layers = pt_model_layers(model, &count);
    printf("\nlayer  type              output    trained  keys\n");
    for (size_t i = 0; i < count; i++) {
        char shape[48];
        if (layers[i].tokens > 1)
            snprintf(shape, sizeof shape, "%zu x %zu", layers[i].tokens, layers[i].width);
        else
            snprintf(shape, sizeof shape, "%zu", layers[i].width);
        printf("%5zu  %-10s  %12s  %9zu", i, layers[i].type, shape, layers[i].trained_count);
        print_layer_keys(
            json_array_get(json_object_get(pt_model_architecture(model), "layers"), i));
        putchar('\n');
    }
}

/* The record is the trainer's, so it is shown whatever it holds, two levels deep. */
static void print_record(const json_t *record, int depth) {
    const char *key;
    const json_t *value;
    json_object_foreach((json_t *)record, key, value) {
        printf("%*s", 2 * depth, "");
        pt_text_print(stdout, key);
        if (json_is_object(value) && depth < 2) {
            printf(":\n");
            print_record(value, depth + 1);
        } else {
            printf(": ");
            print_value(value);
            putchar('\n');
        }
    }
}

static void print_text(const pt_model *model) {
    printf("version   %s\n", pt_model_version(model));
    printf("format    %d\n", pt_model_format(model));
    if (pt_model_market(model)) print_market(pt_model_market(model));
    if (pt_model_features(model)) print_features(pt_model_features(model));
    if (pt_model_max_tokens(model))
        printf("input     1 to %u token ids, each below %u\noutput    %zu values for each token\n",
               pt_model_max_tokens(model), pt_model_vocabulary(model), pt_model_output_size(model));
    else
        printf("input     %zu values\noutput    %zu values\n", pt_model_input_size(model),
               pt_model_output_size(model));
    printf("trained   %zu values\ncost      about %.3g multiply-adds for one input\n",
           trained_count(model), multiply_adds(model));
    print_layers(model);
    if (!pt_model_training(model)) return;
    printf("\ntraining\n");
    print_record(pt_model_training(model), 1);
}

static json_t *layers_json(const pt_model *model) {
    size_t count;
    const pt_layer_summary *layers = pt_model_layers(model, &count);
    json_t *list = json_array();
    for (const pt_layer_summary *l = layers; l < layers + count; l++)
        list = pt_json_append(list, json_pack("{ss s[II] sI}", "type", l->type, "output",
                                              (json_int_t)l->tokens, (json_int_t)l->width,
                                              "trained_values", (json_int_t)l->trained_count));
    return list;
}

static pt_code print_json(const pt_model *model, pt_error *err) {
    json_t *all = json_pack(
        "{ss si sI sI sI sI sI sI sO so sO?}", "version", pt_model_version(model), "format",
        pt_model_format(model), "input_size", (json_int_t)pt_model_input_size(model), "output_size",
        (json_int_t)pt_model_output_size(model), "max_tokens",
        (json_int_t)pt_model_max_tokens(model), "vocabulary",
        (json_int_t)pt_model_vocabulary(model), "trained_values", (json_int_t)trained_count(model),
        "multiply_adds", (json_int_t)multiply_adds(model), "architecture",
        pt_model_architecture(model), "layers", layers_json(model), "training",
        pt_model_training(model));
    return pt_json_print(all, err);
}

static pt_code run(const void *given, pt_error *err) {
    const arguments *args = given;
    pt_model *model = pt_model_load(args->path, err);
    if (!model) return err->code;
    pt_code rc = PT_OK;
    if (args->json)
        rc = print_json(model, err);
    else
        print_text(model);
    pt_model_free(model);
    return rc;
}

static const pt_setting options[] = {
    {PT_OPTION(NULL, "MODEL_FILE", TEXT, arguments, path), .required = true,
     .help = "The model file."},
    {PT_OPTION("json", NULL, FLAG, arguments, json), .help = "Print one JSON object."},
};

PT_COMMAND(inspect) = {
    .name = "inspect",
    .summary = "Check a model file and show what it holds",
    .description =
        "Checks a model file as the daemon would, and prints its version, market, layers "
        "and training record. For a file that would be refused it prints the cause and "
        "exits with 1. It needs no daemon.",
    .examples = "pareto inspect models/eurusd.safetensors\n"
                "pareto inspect models/eurusd.safetensors --json | jq .training\n",
    .options = options,
    .option_count = sizeof options / sizeof *options,
    .arguments_size = sizeof(arguments),
    .run = run,
};

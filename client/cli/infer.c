/* client/cli/infer.c: pareto infer. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/file.h"
#include "base/number.h"
#include "client/cli/infer_input.h"
#include "client/cli/server.h"
#include "client/common/json_output.h"
#include "core/market/file/decode.h"

enum {
    /* A call stops growing at either of these, far below a daemon's usual limits. */
    CALL_ROWS = 256,
    CALL_VALUES = 1 << 16,
    BYTE_VOCABULARY = 256,
};

typedef struct {
    const char *model, *file;
    bool text, json;
    int64_t next;
    pt_server_options server;
} arguments;

typedef struct {
    const arguments *args;
    pareto_client *client;
    pareto_model model; /* Only its numbers: the texts do not last. */
    char version[128];
    pt_infer_input input;
} session;

typedef struct {
    uint32_t id;
    double probability;
} candidate;

static int likeliest_first(const void *first, const void *second) {
    const candidate *a = first, *b = second;
    if (a->probability != b->probability) return a->probability < b->probability ? 1 : -1;
    return a->id < b->id ? -1 : 1;
}

/* The softmax of the logits in order, which the caller frees; NULL without memory. */
static candidate *rank(const float *logits, uint32_t count) {
    candidate *ranked = calloc(count, sizeof *ranked);
    if (!ranked) return NULL;
    double top = -INFINITY, sum = 0;
    for (uint32_t i = 0; i < count; i++) top = fmax(top, logits[i]);
    for (uint32_t i = 0; i < count; i++) sum += exp(logits[i] - top);
    for (uint32_t i = 0; i < count; i++) ranked[i] = (candidate){i, exp(logits[i] - top) / sum};
    qsort(ranked, count, sizeof *ranked, likeliest_first);
    return ranked;
}

static void print_candidate(candidate next, bool is_byte) {
    printf("%6u %6.2f%%", next.id, 100 * next.probability);
    if (is_byte && next.id == '\n')
        fputs("  '\\n'", stdout);
    else if (is_byte)
        printf(next.id >= ' ' && next.id <= '~' ? "  '%c'" : "  '\\x%02x'", next.id);
    putchar('\n');
}

static pt_code print_next(const session *s, size_t row, const float *logits, pt_error *err) {
    const uint32_t vocabulary = s->model.vocabulary;
    const size_t count = s->args->next < vocabulary ? (size_t)s->args->next : vocabulary;
    candidate *ranked = rank(logits, vocabulary);
    if (!ranked) return pt_fail_memory(err);
    pt_code rc = PT_OK;
    if (s->args->json) {
        json_t *next = json_array();
        for (size_t i = 0; i < count; i++)
            next = pt_json_append(next, json_pack("{sI sf}", "id", (json_int_t)ranked[i].id,
                                                  "probability", ranked[i].probability));
        rc = pt_json_print(json_pack("{so ss}", "next", next, "model_version", s->version), err);
    } else {
        if (row) putchar('\n');
        for (size_t i = 0; i < count; i++)
            print_candidate(ranked[i], s->args->text || vocabulary == BYTE_VOCABULARY);
    }
    free(ranked);
    return rc;
}

static pt_code print_row(const session *s, size_t row, const float *values, size_t count,
                         pt_error *err) {
    if (s->args->next) return print_next(s, row, values + count - s->model.output_size, err);
    if (s->args->json)
        return pt_json_print(json_pack("{so ss}", "values", pt_json_floats(values, count),
                                       "model_version", s->version),
                             err);
    for (size_t i = 0; i < count; i++) {
        char text[PT_NUMBER_BYTES + 1], *end = pt_number_format_float(text, values[i]);
        *end++ = i + 1 < count ? ',' : '\n';
        fwrite_unlocked(text, 1, (size_t)(end - text), stdout);
    }
    return PT_OK;
}

/* How many values the model gives for the rows from first up to end. */
static size_t output_count(const session *s, size_t first, size_t end) {
    const size_t *starts = s->input.starts;
    return (s->input.ids ? starts[end] - starts[first] : end - first) * s->model.output_size;
}

static const pareto_outputs *call(const session *s, size_t first, size_t end, pareto_error *cause) {
    const size_t *starts = s->input.starts;
    if (s->input.values)
        return pareto_infer(s->client, s->args->model, s->input.values + starts[first],
                            starts[end] - starts[first], cause);
    pareto_sequence sequences[CALL_ROWS];
    for (size_t i = first; i < end; i++)
        sequences[i - first] =
            (pareto_sequence){s->input.ids + starts[i], starts[i + 1] - starts[i]};
    return pareto_infer_tokens(s->client, s->args->model, sequences, end - first, cause);
}

static pt_code infer_rows(const session *s, size_t first, size_t end, pt_error *err) {
    pareto_error cause;
    const pareto_outputs *outputs = call(s, first, end, &cause);
    if (!outputs) return pt_server_fail(err, &cause);
    if (strcmp(outputs->model_version, s->version) != 0 ||
        outputs->count != output_count(s, first, end))
        return pt_fail(err, PT_ERR_IO, "the model was replaced after %zu of %zu inputs", first,
                       s->input.rows);
    pt_code rc = PT_OK;
    for (size_t row = first; row < end && rc == PT_OK; row++)
        rc = print_row(s, row, outputs->values + output_count(s, first, row),
                       output_count(s, row, row + 1), err);
    return rc;
}

static size_t end_of_call(const session *s, size_t first) {
    size_t end = first + 1;
    while (end < s->input.rows && end - first < CALL_ROWS &&
           s->input.starts[end] - s->input.starts[first] + output_count(s, first, end) <
               CALL_VALUES)
        end++;
    return end;
}

static pt_code choose_model(session *s, pt_error *err) {
    const pareto_model *model = pt_server_find_model(s->client, s->args->model, NULL, err);
    if (!model) return err->code;
    if ((s->args->text || s->args->next) && !model->max_tokens)
        return pt_fail(err, PT_ERR_USAGE, "--text and --next are for a model that takes tokens");
    if (s->args->next && model->output_size != model->vocabulary)
        return pt_fail(err, PT_ERR_USAGE, "--next needs a model with one output for each token id");
    s->model = *model;
    snprintf(s->version, sizeof s->version, "%s", model->version);
    return PT_OK;
}

static pt_code read_input(session *s, pt_error *err) {
    const bool piped = !s->args->file || strcmp(s->args->file, "-") == 0;
    size_t size;
    char *bytes =
        pt_file_read(piped ? "/dev/stdin" : s->args->file, PT_DECODE_MOST_BYTES, &size, err);
    if (!bytes) return err->code;
    char *text = s->args->text ? bytes : pt_decode_text(bytes, &size, err);
    const pt_code rc =
        text ? pt_infer_input_parse(&s->input, text, size, &s->model, s->args->text, err)
             : err->code;
    if (text != bytes) free(text);
    free(bytes);
    return rc == PT_OK ? rc : pt_error_prefix(err, "%s", piped ? "standard input" : s->args->file);
}

static pt_code run(const void *parsed, pt_error *err) {
    session s = {.args = parsed};
    s.client = pt_server_open(&s.args->server, err);
    pt_code rc = s.client ? choose_model(&s, err) : err->code;
    if (rc == PT_OK) rc = read_input(&s, err);
    for (size_t first = 0, end; rc == PT_OK && first < s.input.rows && !ferror(stdout);
         first = end) {
        end = end_of_call(&s, first);
        rc = infer_rows(&s, first, end, err);
    }
    pt_infer_input_free(&s.input);
    pareto_close(s.client);
    return rc;
}

static const pt_setting options[] = {
    {PT_OPTION("model", "NAME", TEXT, arguments, model), .required = true,
     .help = "A model that the daemon serves."},
    {PT_OPTION(NULL, "FILE", TEXT, arguments, file),
     .help = "One input on each line. Default: standard input."},
    {PT_OPTION("text", NULL, FLAG, arguments, text),
     .help = "Take each line's bytes for its token ids."},
    {PT_OPTION("next", "N", WHOLE, arguments, next), .min = 1, .max = 1e9,
     .help = "Show the N likeliest next tokens instead of the outputs."},
    {PT_OPTION("json", NULL, FLAG, arguments, json),
     .help = "Print a line of JSON for each input."},
    {.kind = PT_SETTING_NESTED, .offset = offsetof(arguments, server), .group = &pt_server_group},
};

PT_COMMAND(infer) = {
    .name = "infer",
    .summary = "Run a served model on rows of numbers or token ids",
    .description = "Each line holds one row or sequence, separated by commas, semicolons, tabs or "
                   "spaces, and gives one line of outputs. For a sequence, those are every token's "
                   "outputs, end to end. Empty lines and a header are skipped.",
    .examples = "pareto infer --model eurusd rows.csv\n"
                "echo 5 17 3 | pareto infer --model language\n"
                "echo 'To be or not to b' | pareto infer --model language --text --next 5\n",
    .options = options,
    .option_count = sizeof options / sizeof *options,
    .arguments_size = sizeof(arguments),
    .run = run,
};

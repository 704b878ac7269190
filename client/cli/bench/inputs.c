#include "client/cli/bench/inputs.h"

#include <stdlib.h>

#include "base/random.h"
#include "core/forecast/forecaster.h"
#include "core/market/synthetic.h"

static const pt_synthetic synthetic = {.edge = PT_EDGE_NONE, .seed = 1};

const pareto_account pt_bench_account = {
    .balance = 10000, .equity = 10000, .free_margin = 10000, .order_lots = 1};

pt_code pt_bench_parse_sizes(pt_bench_sizes *sizes, const char *option, const char *text,
                             size_t max, pt_error *err) {
    char *end;
    sizes->count = 0;
    for (const char *next = text; sizes->count < PT_BENCH_SIZES; next = end + 1) {
        const unsigned long long value = strtoull(next, &end, 10);
        if (value < 1 || value > max || (*end && *end != ',')) break;
        sizes->values[sizes->count++] = value;
        if (!*end) return PT_OK;
    }
    return pt_fail(
        err, PT_ERR_USAGE,
        "%s: \"%s\" is not a list of up to %d numbers from 1 to %zu, with commas between", option,
        text, PT_BENCH_SIZES, max);
}

pt_code pt_bench_parse_lengths(pt_bench_sizes *lengths, const char *text, size_t max_tokens,
                               pt_error *err) {
    *lengths = (pt_bench_sizes){{max_tokens}, 1};
    if (!text) return PT_OK;
    if (!max_tokens) return pt_fail(err, PT_ERR_USAGE, "--tokens: this model takes no token ids");
    return pt_bench_parse_sizes(lengths, "--tokens", text, max_tokens, err);
}

float *pt_bench_values(size_t count, uint32_t vocabulary) {
    float *values = calloc(count, sizeof *values);
    uint64_t seed = 1;
    for (size_t i = 0; values && i < count; i++)
        values[i] =
            vocabulary ? (float)pt_random_below(&seed, vocabulary) : (float)pt_random_normal(&seed);
    return values;
}

float *pt_bench_states(const pt_model *model, size_t rows) {
    const pt_account empty = {.balance = 1, .equity = 1, .free_margin = 1, .order_lots = 1};
    const pt_forecaster f = pt_forecaster_of(model, NULL);
    const size_t first = f.market.bars_needed;
    pt_bar *bars = pt_synthetic_bars(&synthetic, first + rows);
    static const double inputs[PT_MOST_INPUTS];
    for (size_t i = 0; bars && i < first + rows; i++) bars[i].inputs = inputs;
    pt_table *table = bars ? pt_table_of(f.features, bars, first + rows) : NULL;
    float *states = table ? calloc(rows, f.input_size * sizeof *states) : NULL;
    for (size_t i = 0; states && i < rows; i++)
        pt_forecaster_ask(&f, table, first + i, &empty, f.market.cost_bp,
                          states + i * f.input_size);
    free(table);
    free(bars);
    return states;
}

pareto_bar *pt_bench_bars(size_t count, uint32_t timeframe_seconds) {
    pt_bar *hourly = pt_synthetic_bars(&synthetic, count);
    pareto_bar *bars = hourly ? pt_server_bars(hourly, count) : NULL;
    for (size_t i = 0; bars && i < count; i++) bars[i].time = (int64_t)(i + 1) * timeframe_seconds;
    free(hourly);
    return bars;
}

#include <stdlib.h>

#include "base/times.h"
#include "base/words.h"
#include "client/cli/command.h"
#include "core/market/bar_file.h"
#include "core/market/synthetic.h"

typedef struct {
    const char *edge;
    int64_t lag, count, seed, oracle_from;
} arguments;

static const char *const edges[] = {
    [PT_EDGE_NONE] = "none", [PT_EDGE_LAG] = "lag", [PT_EDGE_SESSION] = "session", NULL};

static pt_code report_oracle(const pt_synthetic *market, const pt_bar *bars, size_t count,
                             int64_t from, pt_error *err) {
    size_t first = pt_bars_find(bars, count, from);
    if (first + 2 >= count) return pt_fail(err, PT_ERR_USAGE, "the bars end before --oracle-from");
    pt_sim sim;
    if (pt_sim_init(&sim, bars, count, &(pt_costs)PT_COST_DEFAULTS, err)) return err->code;
    fprintf(stderr,
            "a synthetic market with %s; knowing the rule makes %.0f points from %s to %s\n",
            market->edge == PT_EDGE_NONE ? "no edge" : "a planted edge",
            pt_synthetic_oracle(market, &sim, first, count - 2),
            pt_time_format(bars[first].time).text, pt_time_format(bars[count - 1].time).text);
    pt_sim_free(&sim);
    return PT_OK;
}

static pt_code run(const void *parsed, pt_error *err) {
    const arguments *args = parsed;
    int edge = pt_words_find(args->edge, edges);
    if (edge < 0) return pt_fail(err, PT_ERR_USAGE, "--edge takes none, lag or session");
    const pt_synthetic market = {(pt_edge)edge, (size_t)args->lag, (uint64_t)args->seed};
    size_t count = (size_t)args->count;
    pt_bar *bars = pt_synthetic_bars(&market, count);
    if (!bars) return pt_fail_memory(err);
    pt_code rc = report_oracle(&market, bars, count, args->oracle_from, err);
    if (!rc) rc = pt_bars_write(stdout, bars, count, NULL, err);
    free(bars);
    return rc;
}

static const pt_setting options[] = {
    {PT_OPTION("edge", "RULE", TEXT, arguments, edge),
     .help = "lag: the next bar drifts in the direction of an earlier one. session: it follows the "
             "last two bars from 08:00 to 16:00 and opposes them otherwise. none: pure noise."},
    {PT_OPTION("lag", "BARS", WHOLE, arguments, lag), .max = 100000,
     .help = "With --edge lag: how many bars before the newest one the earlier bar is."},
    {PT_OPTION("count", "N", WHOLE, arguments, count), .min = 3, .max = 1100000,
     .help = "Hourly bars to write."},
    {PT_OPTION("seed", "N", WHOLE, arguments, seed), .max = UINT32_MAX,
     .help = "The same seed gives the same bars."},
    {PT_OPTION("oracle-from", "DATE", TIME, arguments, oracle_from),
     .help = "Report the planted rule's profit from this date on, to compare with a backtest."},
};

PT_COMMAND(synth) = {
    .name = "synth",
    .summary = "Write a synthetic market with a known edge",
    .description = "Prints made-up hourly bars from 2015-01-05 as CSV, and says on standard error "
                   "how many points a trader who knew the rule would make. Use them to see whether "
                   "training finds an edge that is there, and none where there is none.",
    .examples = "pareto synth > planted.csv\n"
                "pareto synth --edge lag --lag 300 --oracle-from 2020-01-01 > far.csv\n",
    .options = options,
    .option_count = sizeof options / sizeof *options,
    .defaults = &(const arguments){.edge = "lag", .lag = 5, .count = 40000, .seed = 1},
    .arguments_size = sizeof(arguments),
    .run = run,
};

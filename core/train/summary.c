#include "core/train/summary.h"

#include <string.h>

#include "base/json_number.h"
#include "base/times.h"
#include "core/market/indicators.h"

/* As " body[0,5-7]", or nothing if the feature is closed at every lag. */
static void print_lags(const pt_trial *trial, size_t feature, FILE *out) {
    size_t history = trial->judge.history->market.history, runs = 0;
    for (size_t first = 0, end; first < history; first = end + 1) {
        for (end = first; end < history && trial->open[end * PT_BAR_FEATURES + feature];) end++;
        if (end == first) continue;
        if (runs++ == 0) fprintf(out, " %s", pt_feature_names[feature]);
        fprintf(out, "%c%zu", runs == 1 ? '[' : ',', first);
        if (end > first + 1) fprintf(out, "-%zu", end - 1);
    }
    if (runs) fputc(']', out);
}

static void print_inputs(const pt_trial *trial, FILE *out) {
    size_t count = (size_t)trial->judge.history->market.history * PT_BAR_FEATURES;
    if (!memchr(trial->open, true, count)) {
        fputs("None of the bars' values told anything about the next return.\n", out);
        return;
    }
    fputs("Inputs, by bars before the newest:", out);
    for (size_t feature = 0; feature < PT_BAR_FEATURES; feature++) print_lags(trial, feature, out);
    fputc('\n', out);
}

static void print_figure(double value, int width, int decimals, FILE *out) {
    if (isnan(value))
        fprintf(out, " %*s", width, "-");
    else
        fprintf(out, " %*.*f", width, decimals, value);
}

static void print_part(const char *name, const pt_part *part, const pt_result *result, FILE *out) {
    if (!pt_part_size(part)) return;
    fprintf(out, "%-10s  %.16s  %.16s %8zu", name, pt_time_format(part->from).text,
            pt_time_format(part->to).text, pt_part_size(part));
    if (result) {
        fprintf(out, " %7zu", result->statistics.orders);
        print_figure(result->statistics.net_points, 11, 0, out);
        print_figure(result->statistics.profit_factor, 14, 2, out);
        print_figure(result->calibration.pinball_bp, 11, 3, out);
    }
    fputc('\n', out);
}

static void print_verdict(const pt_summary *s, const pt_split *parts, FILE *out) {
    if (!pt_part_size(&parts->validation))
        fputs("Without validation, nothing stops the model from trading noise.\n", out);
    else if (s->edge.min_edge_bp == PT_NEVER_TRADE_BP)
        fputs("Validation showed no edge beyond the costs, so the model never opens an order.\n"
              "It still forecasts the distribution of returns.\n",
              out);
    else
        fprintf(out, "The model opens an order when it expects %.2f bp more than from holding.\n",
                s->edge.min_edge_bp);
    if (s->edge.rollover)
        fputs("Profits from 23:00 to 02:00 did not count: real spreads then are far wider than a "
              "file's.\n",
              out);
    if (pt_part_size(&parts->test))
        fprintf(out, "On the test part, on which nothing was chosen: %s\n",
                pt_statistics_verdict(&s->test.statistics));
    else
        fputs("There is no test part, so nothing here says whether it beats doing nothing.\n", out);
    if (s->past_unknown)
        fputs("The resumed model does not name every bar that it saw: these may be among them.\n",
              out);
}

void pt_summary_print(const pt_summary *s, FILE *out) {
    const pt_split *parts = &s->trial->judge.history->parts;
    fprintf(out, "%-10s  %-16s  %-16s %8s %7s %11s %14s %11s\n", "part", "from", "to", "bars",
            "orders", "net points", "profit factor", "pinball bp");
    print_part("training", &parts->training, NULL, out);
    print_part("validation", &parts->validation, &s->validation, out);
    print_part("test", &parts->test, &s->test, out);
    fprintf(out, "\nKept the weights of step %u of %u.\n", s->trial->result.kept_step,
            s->trial->result.steps);
    print_inputs(s->trial, out);
    print_verdict(s, parts, out);
}

static json_t *result_json(const pt_part *part, const pt_result *result) {
    if (!pt_part_size(part)) return json_null();
    return json_pack("{ss ss so sf}", "from", pt_time_format(part->from).text, "to",
                     pt_time_format(part->to).text, "statistics",
                     pt_statistics_to_json(&result->statistics), "pinball_bp",
                     result->calibration.pinball_bp);
}

json_t *pt_summary_record(const pt_summary *s) {
    const pt_history *history = s->trial->judge.history;
    return json_pack(
        "{so so sb so so ss sI sI so so}", "shift_hours", pt_json_number(s->shift_hours), "seen",
        pt_split_seen(&history->parts, s->earlier), "past_unknown", s->past_unknown, "dates",
        pt_dates_to_json(s->dates), "costs", pt_costs_to_json(&history->sim->costs), "inputs",
        pt_use_names[s->trial->use], "steps", (json_int_t)s->trial->result.steps, "kept_step",
        (json_int_t)s->trial->result.kept_step, "validation",
        result_json(&history->parts.validation, &s->validation), "test",
        result_json(&history->parts.test, &s->test));
}

#include "core/train/summary.h"

#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "base/times.h"

/* As " body[0,5-7]", or nothing if the column is selected at no lag. */
static void print_lags(const pt_feature_group *group, const bool *selected, size_t column,
                       FILE *out) {
    size_t runs = 0;
    for (size_t first = 0, end; first < group->history; first = end + 1) {
        for (end = first; end < group->history && selected[end * group->width + column];) end++;
        if (end == first) continue;
        if (runs++ == 0) {
            fputc(' ', out);
            pt_feature_print(out, pt_feature_group_column(group, column));
        }
        fprintf(out, "%c%zu", runs == 1 ? '[' : ',', first);
        if (end > first + 1) fprintf(out, "-%zu", end - 1);
    }
    if (runs) fputc(']', out);
}

pt_code pt_summary_name_inputs(pt_summary *summary, const pt_feature_group *group,
                               const bool *selected, pt_error *err) {
    size_t size;
    FILE *out = open_memstream(&summary->inputs, &size);
    if (!out) return pt_fail_memory(err);
    for (size_t column = 0; column < group->width; column++)
        print_lags(group, selected, column, out);
    if (ferror(out) | fclose(out)) return pt_fail_memory(err);
    if (size) memmove(summary->inputs, summary->inputs + 1, size); /* Without the first space. */
    return PT_OK;
}

static void state_costs(const pt_summary *s, const pt_corpus *corpus, FILE *out) {
    const pt_dataset *data = corpus->markets;
    for (size_t i = 0; i < s->basket->count; i++) {
        if (i) fputc('\n', out);
        if (s->basket->count > 1) {
            pt_text_print(out, s->basket->members[i].name);
            fputs(": ", out);
        }
        if (!s->markets[i].trained) {
            fputs("Left out, as it has too few bars in the training part.", out);
            continue;
        }
        pt_sim_describe_costs(out, &data->sim, data->parts.training.first, data->parts.test.end);
        data++;
    }
}

pt_code pt_summary_describe(pt_summary *s, const pt_corpus *corpus, pt_error *err) {
    s->parts = corpus->parts;
    s->past_unknown = corpus->past_unknown;
    if (!(s->markets = calloc(s->basket->count, sizeof *s->markets))) return pt_fail_memory(err);
    for (const pt_dataset *data = corpus->markets; data < corpus->markets + corpus->count; data++)
        s->markets[data->index] = (pt_market_summary){true, data->parts, data->sim.costs};
    if (pt_leaks_find(&s->leaks, corpus, err)) return err->code;
    size_t size;
    FILE *out = open_memstream(&s->costs_text, &size);
    if (!out) return pt_fail_memory(err);
    state_costs(s, corpus, out);
    return ferror(out) | fclose(out) ? pt_fail_memory(err) : PT_OK;
}

void pt_summary_free(pt_summary *summary) {
    free(summary->inputs);
    free(summary->costs_text);
    free(summary->markets);
    *summary = (pt_summary){0};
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
        print_figure(result->statistics.net_profit, 11, 2, out);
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
              "It still says how prices and returns may turn out.\n",
              out);
    else
        fprintf(out, "The model opens an order when it expects %.2f bp more than from holding.\n",
                s->edge.min_edge_bp);
    if (s->edge.rollover)
        fputs(
            "Profits at the market's rollover did not count: real spreads then are far wider than "
            "a file's.\n",
            out);
    if (s->edge.drift) fputs("Its profit was no more than that of simply holding.\n", out);
    if (pt_part_size(&parts->test))
        fprintf(out, "On the test part, on which nothing was chosen: %s\n",
                pt_portfolio_verdict(&s->test.statistics, &s->test.edge));
    else
        fputs("There is no test part, so nothing here says whether it beats doing nothing.\n", out);
    if (s->past_unknown)
        fputs("The resumed model does not name every bar that it saw: these may be among them.\n",
              out);
}

void pt_summary_print(const pt_summary *s, FILE *out) {
    const pt_split *parts = &s->parts;
    if (s->interrupted) {
        fprintf(out, "Interrupted after %u steps, and not evaluated.\n",
                s->outlooks.steps + s->forecasts.steps);
        return;
    }
    fprintf(out, "%-10s  %-16s  %-16s %8s %7s %11s %14s %11s\n", "part", "from", "to", "bars",
            "orders", "net profit", "profit factor", "pinball bp");
    print_part("training", &parts->training, NULL, out);
    print_part("validation", &parts->validation, &s->validation, out);
    print_part("test", &parts->test, &s->test, out);
    fputc('\n', out);
    pt_forecast_check_print(&s->forecast_check, out);
    fprintf(out, "%s\nKept the weights of step %u of %u.\n", s->costs_text, s->outlooks.kept_step,
            s->outlooks.steps);
    if (s->forecasts.steps)
        fprintf(out, "For the forecasts, kept those of step %u of %u.\n", s->forecasts.kept_step,
                s->forecasts.steps);
    if (*s->inputs)
        fprintf(out, "Inputs, by bars before the newest: %s\n", s->inputs);
    else
        fputs("None of the bars' values told where the price goes next.\n", out);
    print_verdict(s, parts, out);
    pt_leaks_print(&s->leaks, out);
}

/* A model that never opens an order cannot lose. But if what it learned clearly fails on
 * validation, it is no reason to drop one that is being served. */
const char *pt_summary_objection(const pt_summary *s, bool replaces) {
    if (s->interrupted) return "the run was interrupted";
    const char *leak = pt_leaks_objection(&s->leaks);
    if (leak) return leak;
    bool refuted = s->edge.refuted && s->edge.min_edge_bp == PT_NEVER_TRADE_BP;
    if (s->validation.statistics.net_bp < 0 || (refuted && replaces))
        return "what the model learned loses money on validation";
    return pt_forecast_check_objection(&s->forecast_check);
}

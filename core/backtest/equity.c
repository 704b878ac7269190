#include "core/backtest/equity.h"

#include <stdlib.h>

#include "base/times.h"
#include "core/backtest/timeline.h"
#include "core/market/bar_file.h"

static const double year_seconds = 365.25 * PT_DAY;

/* A short range may hold no weekend, so the bars before it help to make up a year. */
static double years_of(const pt_ledger *ledger) {
    const pt_bar *bars = ledger->sim->bars;
    size_t last = ledger->first + ledger->steps;
    size_t first = pt_bars_find(bars, ledger->first, bars[last].time - (int64_t)year_seconds);
    double years = (double)(bars[last].time - bars[first].time) / year_seconds;
    return years * (double)ledger->steps / (double)(last - first);
}

pt_equity pt_equity_of(const pt_ledger *ledger) {
    return (pt_equity){1,
                       ledger->steps,
                       ledger->order_count,
                       years_of(ledger),
                       ledger->times,
                       ledger->equity,
                       ledger->falls};
}

/* The first step is times[1]; times[0] is the earliest bar decided on. */
static pt_code merge_times(pt_equity *sum, const pt_holding *holdings, pt_error *err) {
    size_t all = 0;
    for (size_t m = 0; m < sum->markets; m++) all += holdings[m].ledger->steps;
    if (!(sum->times = calloc(all + 1, sizeof *sum->times))) return pt_fail_memory(err);
    sum->times[0] = INT64_MAX;
    for (size_t m = 0, at = 1; m < sum->markets; m++) {
        if (holdings[m].ledger->times[0] < sum->times[0])
            sum->times[0] = holdings[m].ledger->times[0];
        for (size_t i = 1; i <= holdings[m].ledger->steps; i++)
            sum->times[at++] = holdings[m].ledger->times[i];
        sum->years = fmax(sum->years, years_of(holdings[m].ledger));
    }
    sum->steps = pt_timeline_make(sum->times + 1, all);
    double years = (double)(sum->times[sum->steps] - sum->times[0]) / year_seconds;
    if (years > 1) sum->years = years;
    return PT_OK;
}

/* Adds each step's change to `values`, and its change up to the bar's worst price to `falls`. */
static void add_changes(pt_equity *sum, const pt_ledger *ledger, double weight, bool *opened) {
    const pt_order *order = ledger->orders, *end = order + ledger->order_count;
    double peak = ledger->equity[0];
    for (size_t i = 1, at = 1; i <= ledger->steps; i++) {
        at += pt_timeline_find(sum->times + at, sum->steps + 1 - at, ledger->times[i]);
        sum->values[at] += weight * (ledger->equity[i] - ledger->equity[i - 1]);
        sum->falls[at] += weight * (peak - ledger->falls[i] - ledger->equity[i - 1]);
        peak = fmax(peak, ledger->equity[i]);
        for (; order < end && order->opened == ledger->first + i; order++) opened[at] = true;
    }
}

pt_code pt_equity_sum(pt_equity *sum, const pt_holding *holdings, size_t count, pt_error *err) {
    *sum = (pt_equity){.markets = count};
    if (merge_times(sum, holdings, err)) return err->code;
    sum->values = calloc(sum->steps + 1, sizeof *sum->values);
    sum->falls = calloc(sum->steps + 1, sizeof *sum->falls);
    bool *opened = calloc(sum->steps + 1, sizeof *opened);
    if (!sum->values || !sum->falls || !opened) {
        free(opened);
        return pt_fail_memory(err);
    }
    for (size_t m = 0; m < count; m++) {
        sum->values[0] += holdings[m].ledger->equity[0];
        add_changes(sum, holdings[m].ledger, holdings[m].weight, opened);
    }
    double peak = sum->values[0];
    for (size_t i = 1; i <= sum->steps; i++) {
        sum->falls[i] = fmax(0, peak - sum->values[i - 1] - sum->falls[i]);
        sum->values[i] += sum->values[i - 1];
        peak = fmax(peak, sum->values[i]);
        sum->openings += opened[i];
    }
    free(opened);
    return PT_OK;
}

void pt_equity_free(pt_equity *sum) {
    free(sum->times);
    free(sum->values);
    free(sum->falls);
    *sum = (pt_equity){0};
}

bool pt_equity_next_month(const pt_equity *equity, size_t *step, pt_month *month) {
    if (*step == equity->steps) return false;
    pt_date date = pt_time_split(equity->times[*step + 1]);
    pt_date next = {.year = date.year + date.month / 12, .month = date.month % 12 + 1, .day = 1};
    int64_t end = INT64_MAX;
    pt_time_join(&next, &end);
    *month = (pt_month){date.year, date.month, .start = equity->values[*step]};
    *step += pt_timeline_find(equity->times + *step + 1, equity->steps - *step, end);
    month->end = equity->values[*step];
    return true;
}

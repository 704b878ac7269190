#include "daemon/observe/latency_chart.h"

#include "core/report/chart.h"
#include "core/report/page.h"

enum { FEWEST_COLUMNS = 8, MOST_LABELS = 10, LAST = PT_HISTOGRAM_BUCKETS - 1 };

typedef struct {
    char text[24];
} duration;

static duration bound_of(size_t bucket) {
    static const char *const units[] = {"&micro;s", "ms", "s"};
    double value = ldexp(PT_FIRST_LATENCY_BUCKET_NS / 1e3, (int)bucket);
    size_t unit = 0;
    for (; value >= 1000 && unit + 1 < sizeof units / sizeof *units; unit++) value /= 1000;
    duration d = {"&infin;"};
    if (bucket < LAST) snprintf(d.text, sizeof d.text, "%.0f %s", value, units[unit]);
    return d;
}

static size_t bucket_reaching(const double *counts, double wanted) {
    size_t bucket = 0;
    for (double sum = counts[0]; sum < wanted && bucket < LAST; sum += counts[bucket]) bucket++;
    return bucket;
}

static void draw(FILE *out, const double *counts, double total) {
    const size_t used = bucket_reaching(counts, total) + 1;
    const size_t columns = used > FEWEST_COLUMNS ? used : FEWEST_COLUMNS;
    pt_chart chart = {out, 510, 140, {-0.6, (double)columns - 0.4}, {0, 0}};
    for (size_t i = 0; i < used; i++) chart.y.high = fmax(chart.y.high, 100 * counts[i] / total);
    pt_chart_open(&chart, "Latency");
    for (size_t i = 0; i < columns; i++) {
        const double x = (double)i;
        pt_chart_box(&chart, "column", (pt_extent){x - 0.4, x + 0.4},
                     (pt_extent){0, 100 * counts[i] / total});
        if (columns <= MOST_LABELS || i % 2 == 0) pt_chart_x_label(&chart, x, bound_of(i).text);
    }
    pt_chart_close(&chart);
}

void pt_latency_chart(FILE *out, const char *call, const pt_histogram *latency_ns) {
    double counts[PT_HISTOGRAM_BUCKETS], total = 0;
    for (size_t i = 0; i <= LAST; i++) total += counts[i] = (double)latency_ns->buckets[i];
    char caption[192] = "None has been answered yet.";
    if (total > 0)
        snprintf(caption, sizeof caption,
                 "Of %.0f, half took up to %s, and 99%% up to %s. The columns are percentages.",
                 total, bound_of(bucket_reaching(counts, 0.5 * total)).text,
                 bound_of(bucket_reaching(counts, 0.99 * total)).text);
    pt_page_figure(out, "latency", call, caption);
    if (total > 0) draw(out, counts, total);
    fputs("</figure>\n", out);
}

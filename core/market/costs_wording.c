/* What a simulator charges, in words, so that training and backtests state it alike. */
#include "core/market/simulator.h"

static void print_cost(FILE *out, const char *text) {
    pt_cost cost = pt_cost_of(text);
    if (cost.share != 0)
        fputs(text, out);
    else
        fprintf(out, "%g point%s", cost.points, fabs(cost.points) == 1 ? "" : "s");
}

static void print_unless_free(FILE *out, const char *before, const char *text, const char *after) {
    pt_cost cost = pt_cost_of(text);
    if (cost.points == 0 && cost.share == 0) return;
    fputs(before, out);
    print_cost(out, text);
    fputs(after, out);
}

static void print_spread(FILE *out, const pt_sim *sim, size_t first, size_t end) {
    size_t known_from = 0;
    while (known_from < sim->count && sim->bars[known_from].spread == 0) known_from++;
    if (*sim->costs.spread) {
        fputs("a spread of ", out);
        print_cost(out, sim->costs.spread);
    } else if (known_from > end) {
        fputs("an assumed spread of 1 basis point or one tick or the bounce, whichever is most "
              "(the file has none; see " PT_NAMED("spread") ")",
              out);
    } else {
        fputs("the file's spread", out);
        if (known_from > first + 1) fputs(" (1 basis point or one tick until it has one)", out);
        if (sim->spread_raised) fputs(", raised where it is under a tick or the bounce", out);
    }
}

static void print_swap(FILE *out, const pt_costs *costs) {
    fputs("A night costs ", out);
    print_cost(out, *costs->swap_long ? costs->swap_long : costs->swap);
    if (*costs->swap_long || *costs->swap_short) {
        fputs(" long and ", out);
        print_cost(out, *costs->swap_short ? costs->swap_short : costs->swap);
        fputs(" short", out);
    }
    fputs(" in swap. ", out);
}

/* Enough for four significant digits, without zeros at the end. */
static int decimals_of(double point) {
    int decimals = (int)fmax(0, ceil(-log10(point) - 1e-9));
    for (int more = 0; more < 3 && fabs(remainder(point * pow(10, decimals), 1)) > 1e-6; more++)
        decimals++;
    return decimals;
}

void pt_sim_describe_costs(FILE *out, const pt_sim *sim, size_t first, size_t end) {
    const pt_costs *costs = &sim->costs;
    fputs("Each order pays ", out);
    print_spread(out, sim, first, end);
    print_unless_free(out, ", a commission of ", costs->commission, "");
    print_unless_free(out, ", a fee of ", costs->fee, " at each fill");
    print_unless_free(out, ", slippage of ", costs->slippage, " at each fill");
    double shares = 0;
    for (size_t t = first + 1; t <= end; t++) shares += sim->order_cost[t] / sim->bars[t].open;
    fprintf(out, ": %.2f basis points in all, on average. ", 1e4 * shares / (double)(end - first));
    print_swap(out, costs);
    if (isnan(costs->point))
        fputs("The prices show no point, so give " PT_NAMED("point") " for results "
                                                                     "in points.",
              out);
    else
        fprintf(out, "A point is %.*f.", decimals_of(costs->point), costs->point);
}

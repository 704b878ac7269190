/* Follows a market: reads closed bars as they come, and prints the decision on each.
 *
 *     cc follow.c -o follow $(pkg-config --cflags --libs pareto)
 *     pareto bars EURUSD_H1.csv | ./follow 127.0.0.1:7437 eurusd EURUSD
 */
#include <pareto.h>
#include <stdio.h>
#include <string.h>
#include <time.h>

enum { WINDOW = 8192 }; /* No model wants more. */

static bool parse_bar(const char *line, pareto_bar *bar) {
    struct tm t = {0};
    if (sscanf(line, "%d-%d-%dT%d:%d:%d,%lf,%lf,%lf,%lf,%lf", &t.tm_year, &t.tm_mon, &t.tm_mday,
               &t.tm_hour, &t.tm_min, &t.tm_sec, &bar->open, &bar->high, &bar->low, &bar->close,
               &bar->volume) != 11)
        return false;
    t.tm_year -= 1900;
    t.tm_mon -= 1;
    bar->time = timegm(&t); /* Never mktime: the host's zone plays no part. */
    return true;
}

static void print(const pareto_decision *decision, double close) {
    printf("%lld %s; buy expects %+.2f bp", (long long)decision->bar_time,
           pareto_action_name(decision->action), decision->outlooks[0].expected);
    size_t count;
    const pareto_forecast *forecasts = pareto_forecasts(decision, &count);
    for (size_t i = 0; i < count; i++) {
        const double low_bp = pareto_forecast_quantile(&forecasts[i], PARETO_PRICE_LOW, 0.05);
        printf("; 5%% risk of %g by bar +%u", close * (1 + low_bp / 10000), forecasts[i].horizon);
    }
    putchar('\n');
}

static bool follow(pareto_stream *stream, pareto_error *err) {
    /* A trading program reads this from its broker before every call. */
    const pareto_account account = {
        .balance = 10000, .equity = 10000, .free_margin = 10000, .order_lots = 0.1};
    static pareto_bar bars[WINDOW];
    size_t count = 0;
    const pareto_decision *decision = NULL;
    char line[512];
    for (int number = 1; fgets(line, sizeof line, stdin); number++) {
        if (strncmp(line, "time,", 5) == 0) continue;
        if (count == WINDOW) memmove(bars, bars + 1, --count * sizeof *bars);
        if (!parse_bar(line, &bars[count++])) { /* Skipped, it would pass for a holiday. */
            snprintf(err->message, sizeof err->message, "line %d is not a bar", number);
            return false;
        }
        /* Of all these bars, only the news go to the daemon. */
        decision = pareto_stream_decide(stream, bars, count, &account, err);
        if (!decision && err->code == PARETO_MORE_BARS_NEEDED) continue;
        if (!decision) return false;
        print(decision, bars[count - 1].close);
        fflush(stdout);
    }
    return decision != NULL;
}

int main(int argc, char **argv) {
    if (argc != 4) {
        fputs("usage: follow HOST:PORT MODEL SYMBOL < BARS\n", stderr);
        return 2;
    }
    pareto_error err = {.message = "no bars came"};
    pareto_client *client = pareto_open(&(pareto_options){.server = argv[1]}, &err);
    pareto_stream *stream = client ? pareto_stream_open(client, argv[2], argv[3], &err) : NULL;
    const bool done = stream && follow(stream, &err);
    if (!done) fprintf(stderr, "follow: %s\n", err.message);
    pareto_close(client);
    return done ? 0 : 1;
}

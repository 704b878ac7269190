/* Training on a user's own inputs, through the commands. */
#include <unistd.h>

#include "base/random.h"
#include "core/market/bar_file.h"
#include "tests/support/suite.h"
#include "tests/support/trading.h"

enum { BARS = 8000, TEST = 6500, COLUMNS = PT_MOST_WRITTEN_COLUMNS, NOISE = 90, SPREAD = 5 };

#define SMALL "market.history=6,training.batch=64,training.checks=2,training.rate=0.004"
#define QUICK "--steps 2 --to 2015-04-01 --set " SMALL
#define ENOUGH                                                                                     \
    "--steps 100 --discount 0 --validate-from 2015-08-24T16:00 --test-from 2016-01-18T20:00 "      \
    "--set " SMALL

static pt_bar *bars;
static double columns[COLUMNS][BARS];
static double drifts[BARS], sizes[BARS]; /* Of the bar after each, in points. */
static uint64_t seed;
static int64_t seconds;

static double normal(void) { return pt_random_normal(&seed); }
static double sign(double x) { return (x > 0) - (x < 0); }
static double move(size_t t) { return t < BARS ? (bars[t].close - bars[t].open) * 1e5 : 0; }

static void start(void) {
    bars = pt_test_bars(BARS);
    seed = 1;
    for (size_t t = 0; t < BARS; t++) sizes[t] = NOISE;
    ck_assert_int_eq(chdir(pt_test_path("")), 0);
}

static void finish(void) { free(bars); }

static void draw_prices(void) {
    double open = 120000;
    for (size_t t = 0; t < BARS; t++) {
        const double close = open + round(t ? drifts[t - 1] + sizes[t - 1] * normal() : 0);
        bars[t].open = open / 1e5;
        bars[t].close = close / 1e5;
        bars[t].high = (fmax(open, close) + round(25 * fabs(normal()))) / 1e5;
        bars[t].low = (fmin(open, close) - round(25 * fabs(normal()))) / 1e5;
        if (seconds) bars[t].time = bars[0].time + (int64_t)t * seconds;
        open = close;
    }
}

static void save_bars(const char *path, const pt_bar *own, const pt_bar_columns *extra) {
    pt_error err;
    FILE *file = fopen(path, "w");
    pt_test_ok(file && !pt_bars_write(file, own, BARS, extra, &err), &err);
    fclose(file);
}

/* With the first columns, under these names. */
static void save(const char *path, const char *list) {
    static float values[BARS * COLUMNS];
    const char *names[COLUMNS];
    size_t count = 0;
    for (char *rest = pt_test_format("%s", list); rest;) names[count++] = strsep(&rest, ",");
    for (size_t i = 0; i < BARS * count; i++) values[i] = (float)columns[i % count][i / count];
    save_bars(path, bars, &(pt_bar_columns){count, names, values});
}

static void save_other_symbol(const char *path, const double *closes) {
    pt_bar *other = calloc(BARS, sizeof *other);
    for (size_t t = 0; t < BARS; t++) {
        const double close = round(100 * closes[t]) / 100, open = t ? other[t - 1].close : close;
        other[t] = (pt_bar){bars[t].time,          open,  fmax(open, close) + 1,
                            fmin(open, close) - 1, close, .volume = 1};
    }
    save_bars(path, other, NULL);
    free(other);
}

static pt_test_result run(int status, const char *command, const char *options) {
    const pt_test_result result = pt_test_shell("pareto %s %s", command, options);
    ck_assert_msg(result.status == status, "status %d: %s%s", result.status, result.out,
                  result.err);
    return result;
}

#define TRAIN "train --bars bars.csv --symbol any --backend cpu --out m.safetensors"
#define BACKTEST "backtest --model m.safetensors --bars bars.csv --backend cpu"
#define FORECAST "forecast --model m.safetensors --bars bars.csv"

static double figure(const char *json, const char *key) {
    const char *at = strstr(json, pt_test_format("\"%s\":", key));
    ck_assert_msg(at, "no %s in %s", key, json);
    return strtod(strchr(at, ':') + 1, NULL);
}

/* The test part's points for one who knows each drift, with one order and one action a bar. */
static double oracle(void) {
    double side = 0, points = 0;
    for (size_t t = TEST; t < BARS - 2; t++) {
        if (side * drifts[t] < 0) {
            side = 0;
        } else if (!side && drifts[t]) {
            side = sign(drifts[t]);
            points -= SPREAD;
        }
        points += side * move(t + 1);
    }
    return points;
}

static void expect_oracles_share(const char *options) {
    const char *json = run(0, BACKTEST " --json", options).out;
    ck_assert_double_ge(figure(json, "net_points"), 0.85 * oracle());
    ck_assert_double_eq(figure(json, "out_of_range_bars"), 0);
}

static void expect_no_accusation(const char *out) {
    ck_assert_msg(!strstr(out, "future"), "%s", out);
}

START_TEST(a_rule_in_one_of_two_columns_is_found_and_ranked_first) {
    for (size_t t = 0; t < BARS; t++) {
        columns[0][t] = 1e-4 * normal();
        columns[1][t] = 300 * normal();
        if (t >= 2) drifts[t] = 30 * sign(columns[1][t - 2]);
    }
    draw_prices();
    save("bars.csv", "funding,<i>flow");
    const char *out = run(0, TRAIN " --inputs 'funding,<i>flow'", ENOUGH).out;
    pt_test_contains(out, "<i>flow[2]");
    expect_no_accusation(out);
    expect_oracles_share("--report r.html");
    const char *page = pt_test_read("r.html", NULL);
    page = pt_test_format("%.2000s", strstr(page, "By feature"));
    pt_test_contains(page, "<th>forecast<th>\n<tr><td><b>&#60;i&#62;flow</b>");
    pt_test_contains(page, "<b>funding</b>");
    ck_assert_ptr_null(strstr(page, "<i>flow"));
}

START_TEST(another_symbol_that_leads_is_followed) {
    for (size_t t = 0; t < BARS; t++) {
        columns[0][t] = t ? columns[0][t - 1] * exp(3e-4 + 0.01 * normal()) : 5000;
        columns[1][t] = normal();
        if (t >= 1) drifts[t] = 45 * sign(columns[0][t] - columns[0][t - 1]);
    }
    draw_prices();
    save("bars.csv", "GC=F,noise");
    save_other_symbol("gold.csv", columns[0]);
    const char *out = run(0, TRAIN " --with GC=F=gold.csv --inputs noise", ENOUGH).out;
    pt_test_contains(out, "GC=F.change[0]");
    pt_test_contains(out, "The input GC=F predicts"); /* A suspect, though honest. */
    expect_no_accusation(out);
    expect_oracles_share("--with GC=F=gold.csv");
    expect_oracles_share(""); /* From the column. */
}

START_TEST(another_symbol_must_keep_its_timeframe) {
    for (size_t t = 0; t < BARS; t++) columns[0][t] = (t ? columns[0][t - 1] : 5000) + normal();
    draw_prices();
    save("bars.csv", "gold");
    save_other_symbol("h1.csv", columns[0]);
    run(0, "bars h1.csv", "| sed -n '1p;2~4p' > h4.csv");
    run(0, TRAIN " --with gold=h1.csv", QUICK);
    pt_test_contains(run(1, FORECAST, "--with gold=h4.csv").err,
                     "the input gold is 4 hours, but the model was trained on 1 hour");
    pt_test_contains(
        run(1, "forecast --model m.safetensors", "--with gold=h1.csv --bars h4.csv").err,
        "the bars' timeframe is 4 hours");
    pt_test_contains(run(1, TRAIN " --with gold=h4.csv", QUICK).err, "gold is 4 hours");
    run(0, "preset default", "| sed 's/rsi,/{type: input, name: gold},/' > own.yaml");
    run(0, TRAIN " --inputs gold --replace", QUICK);
    const char *const ways[] = {"--resume m.safetensors", "", "--preset own.yaml"};
    for (size_t i = 0; i < sizeof ways / sizeof *ways; i++) {
        run(0, TRAIN " --with gold=h4.csv --replace",
            pt_test_format("%s %s", ways[i], i ? QUICK : "--steps 2 --to 2015-06-01"));
        run(0, BACKTEST, "--with gold=h4.csv --to 2015-07-01");
        pt_test_contains(run(1, BACKTEST, "--with gold=h1.csv").err, "was trained on 4 hours");
    }
}

/* The width of the 90% band of the next close, at that bar. */
static double band(size_t t) {
    const char *csv =
        run(0, FORECAST " --horizon 1 --csv -", pt_test_format("| sed -n %zup", t - 61)).out;
    double cells[12];
    for (size_t i = 0; i < 12; i++, csv = strchr(csv, ',') + 1) cells[i] = strtod(csv, NULL);
    return cells[11] - cells[5];
}

START_TEST(a_rare_flag_is_selected_widens_the_forecast_and_is_in_range) {
    for (size_t t = 0; t < BARS; t++) {
        columns[0][t] = t < TEST ? pt_random_below(&seed, 30) == 0 : t == 7000;
        columns[1][t] = t == 1000 || t == 7000;
        if (columns[0][t]) sizes[t] = 3 * NOISE, drifts[t] = 2 * NOISE;
    }
    draw_prices();
    save("bars.csv", "news,rare");
    pt_test_contains(run(0, TRAIN " --inputs news,rare", ENOUGH).out, "news[0]");
    ck_assert_double_gt(band(7000), 1.5 * band(6999));
    run(0, TRAIN " --inputs news,rare --replace", "--steps 2 --set inputs.use=all," SMALL);
    ck_assert_double_eq(figure(run(0, BACKTEST, "--json").out, "out_of_range_bars"), 0);
}

static void draw_all_kinds(double unit) {
    for (size_t t = 0; t < BARS; t++) {
        columns[0][t] = pt_random_below(&seed, 200) == 0;
        columns[1][t] = t ? columns[1][t - 1] * exp(0.01 * normal()) : 1e6;
        columns[2][t] = unit * normal() / pt_random_uniform(&seed);
        columns[3][t] = 1e-4 + (pt_random_below(&seed, 10) ? 0 : 1e-4 * normal());
        columns[4][t] = t % 8 ? NAN : normal();
        columns[5][t] = (t ? 0.9 * columns[5][t - 1] : 0) + normal();
        columns[6][t] = t < 3000 ? 0 : normal();
    }
    draw_prices();
}

#define KINDS "flag,interest,wild,funding,sparse,slow,late"

START_TEST(each_kind_of_input_gets_its_scaling_from_the_training_part) {
    draw_all_kinds(1);
    save("bars.csv", KINDS);
    const char *out = run(0, TRAIN " --inputs " KINDS, QUICK).out;
    pt_test_contains(out, "The input late never varies in the training part");
    ck_assert_ptr_null(strstr(out, "predicts"));
    const char *text = run(0, "inspect m.safetensors", "").out;
    pt_test_contains(text, "own, of 3 bars: flag interest.distance interest.change wild funding "
                           "sparse sparse.missing slow slow.change late\n");
    pt_test_contains(text, "it needs 64 and");

    const char *architecture =
        "inspect m.safetensors --json | grep -Eo '\"(center|scale|reach)\": [^,]*'";
    const char *before = run(0, architecture, "").out;
    pt_test_contains(before, "reach");
    for (size_t t = 1100; t < BARS; t++) columns[2][t] *= 1e6, columns[3][t] *= 100;
    save("bars.csv", KINDS);
    ck_assert_double_gt(figure(run(0, BACKTEST, "--json").out, "out_of_range_bars"), 6000);
    run(0, TRAIN " --replace --inputs " KINDS, QUICK);
    ck_assert_str_eq(run(0, architecture, "").out, before);
}

START_TEST(markets_whose_inputs_differ_in_size_are_each_measured_by_their_own) {
    draw_all_kinds(1);
    save("bars.csv", KINDS);
    draw_all_kinds(1e4);
    save("second.csv", KINDS);
    save_other_symbol("other.csv", columns[1]);
    run(0, TRAIN " --bars second.csv --inputs flag,wild --with BTC=other.csv", QUICK);
    pt_test_contains(run(0, "inspect m.safetensors", "").out,
                     "flag wild.distance wild.change BTC.distance BTC.change\n");
    run(0, BACKTEST, "--bars second.csv --with BTC=other.csv --to 2015-05-01");
}

START_TEST(many_inputs_do_not_hide_a_wild_bar) {
    for (size_t i = 0; i < (size_t)COLUMNS * BARS; i++)
        columns[i % COLUMNS][i / COLUMNS] = i % 97 ? normal() : NAN;
    draw_prices();
    bars[1500].close = bars[1500].high = bars[1500].open * 1.019;
    save("bars.csv", "a,b,c,d,e,f,g,h,i,j,k,l,m,n,o,p");
    run(0, TRAIN, QUICK);
    const char *range = "--json --from 2015-04-01 --to 2015-04-08";
    const double plain = figure(run(0, BACKTEST, range).out, "out_of_range_bars");
    ck_assert_double_gt(plain, 0);
    run(0, TRAIN " --replace --inputs a,b,c,d,e,f,g,h,i,j,k,l,m,n,o,p", QUICK);
    ck_assert_double_eq(figure(run(0, BACKTEST, range).out, "out_of_range_bars"), plain);
}

/* Serves the model afterwards, as a user who insists would. */
static const char *train_held_back(const char *options, const char *cause) {
    const pt_test_result result = run(1, TRAIN " --replace", options);
    pt_test_contains(result.err, cause);
    ck_assert_int_ne(access("m.safetensors", F_OK), 0);
    run(0, "rollback m.safetensors", "--to m.candidate");
    return result.out;
}

START_TEST(inputs_that_hold_the_future_are_named) {
    draw_prices();
    for (size_t t = 0; t + 24 < BARS; t++) {
        columns[0][t] = bars[t + 1].close;
        columns[1][t] = move(t + 1);
        columns[2][t] = move(t + 1) + NOISE * normal();
        columns[3][t] = bars[t + 1].close + 1e-5 * NOISE * normal();
        columns[4][t] = bars[t + 10].close / bars[t].close;
        columns[5][t] = bars[t / 24 * 24 + 23].close;
        columns[6][t] = bars[t + 1].high - bars[t + 1].low;
        columns[7][t] = move(t + 1) > 0;
        columns[8][t] = move(t);
        columns[9][t] = bars[t < 24 ? 0 : t / 24 * 24 - 1].close;
    }
#define LEAKS "a,b,c,d,e,f,g,h"
    save("bars.csv", LEAKS ",past,yesterday");
    const char *out =
        train_held_back("--inputs " LEAKS ",past,yesterday " QUICK, "inputs holds the future");
    pt_test_contains(out,
                     "the input a predicts the next bar's move (a correlation of 1.00) so well "
                     "that it must hold the future");
    for (int name = 'a'; name <= 'h'; name++)
        pt_test_contains(out, pt_test_format("Warning: the input %c predicts", name));
    ck_assert_msg(!strstr(out, "input past") && !strstr(out, "input yesterday"), "%s", out);
    pt_test_contains(run(0, BACKTEST, "--to 2015-05-01").out,
                     "the inputs a, b, c, d, e, f, g and h hold the future");
    pt_test_contains(run(0, FORECAST, "--to 2015-05-01").out, "inputs holds the future");
}

/* Its day holds a third of this market's next one. */
START_TEST(a_market_that_closes_later_in_the_day_is_suspected) {
    seconds = 86400;
    draw_prices();
    for (size_t t = 0; t < BARS; t++)
        columns[0][t] = t ? columns[0][t - 1] + move(t) + move(t + 1) / 2 + NOISE * normal() : 1e5;
    save("bars.csv", "unused");
    save_other_symbol("spx.csv", columns[0]);
    const char *out = train_held_back("--with SPX=spx.csv --steps 2 --to 2020-01-01 --set " SMALL,
                                      "from after its bar's close");
    pt_test_contains(out, "The input SPX predicts the next bar's move");
    pt_test_contains(out, "close later in the day");
    pt_test_contains(run(0, BACKTEST " --with SPX=spx.csv", "--to 2020-01-01").out,
                     "the input SPX predicts the coming bars suspiciously well");
    pt_test_contains(run(0, FORECAST " --with SPX=spx.csv", "--to 2020-01-01").out,
                     "inputs predicts suspiciously well");
}

/* The other market's day holds the night before this one's, and then the night after it. */
START_TEST(a_later_close_that_shows_only_in_the_opening_gap_is_suspected) {
    seconds = 86400;
    draw_prices();
    double *nights = columns[2];
    for (size_t t = 1; t < BARS; t++) {
        nights[t] = round(NOISE * normal() / 3);
        bars[t].open += nights[t] / 1e5;
        bars[t].high = fmax(bars[t].high, bars[t].open);
        bars[t].low = fmin(bars[t].low, bars[t].open);
    }
    for (size_t late = 0; late < 2; late++)
        for (size_t t = 0; t < BARS; t++)
            columns[late][t] =
                t ? columns[late][t - 1] + move(t) + nights[(t + late) % BARS] + NOISE * normal()
                  : 1e5;
    save("bars.csv", "unused");
    const char *options = "--with SPX=spx.csv --steps 2 --to 2020-01-01 --set " SMALL;
    save_other_symbol("spx.csv", columns[1]);
    pt_test_contains(train_held_back(options, "from after its bar's close"),
                     "The input SPX predicts the next bar's opening gap");
    save_other_symbol("spx.csv", columns[0]);
    ck_assert_ptr_null(strstr(run(0, TRAIN " --replace", options).out, "SPX predicts"));
}

static const char *const presets[] = {"--preset article", "--preset long"};

START_TEST(other_presets_take_inputs_and_keep_them_when_resumed) {
    draw_all_kinds(1);
    save("bars.csv", KINDS);
    run(0, TRAIN " --inputs interest,flag " QUICK, presets[_i]);
    run(0, TRAIN " --resume m.safetensors --replace", "--steps 2 --to 2015-05-01");
    pt_test_contains(run(0, "inspect m.safetensors", "").out,
                     "signal interest.distance interest.change flag\n");
    run(0, BACKTEST, "--to 2015-06-01 --report r.html");
}

static const struct {
    int status;
    const char *command, *message;
} refusals[] = {
    {1, TRAIN " --inputs flug", "no column is named \"flug\""},
    {2, TRAIN " --inputs flag,flag", "the input flag is named twice"},
    {2, TRAIN " --inputs flag --with flag=other.csv", "the input flag is named twice"},
    {2, TRAIN " --with other.csv", "--with takes NAME=FILE"},
    {1, TRAIN " --with a,b=other.csv", "without a comma"},
    {1, TRAIN " --with \"$(printf '\\377')=other.csv\"", "is not UTF-8"},
    {1, TRAIN " --with B=none.csv", "--with B: "},
    {2, TRAIN " --with B=epochs.csv", "only one of the two files has epochs or a zone"},
    {2, TRAIN " --resume m.safetensors --inputs wild",
     "--inputs names wild, but the model reads flag, BTC"},
    {1, BACKTEST, "no column is named \"BTC\""},
    {1, FORECAST, "no column is named \"BTC\""},
    {2, BACKTEST " --with ETH=other.csv", "--with names ETH, but the model reads flag, BTC"},
    {2, BACKTEST " --with BTC=other.csv --report other.csv", "would be overwritten"},
    {2, FORECAST " --with BTC=other.csv --csv other.csv", "would be overwritten"},
    {1, TRAIN " --inputs wild " QUICK, "for the present model: the input flag is missing"},
    {2, TRAIN " --inputs flag --preset fixed.yaml", "layer 1 is made for 12 values a bar"},
};

START_TEST(what_cannot_work_is_refused_by_name) {
    draw_all_kinds(1);
    save("bars.csv", KINDS);
    save_other_symbol("other.csv", columns[1]);
    pt_test_write("epochs.csv",
                  "time,open,high,low,close\n1420416000,2,3,1,2\n1420419600,2,3,1,2\n");
    run(0, "preset default | sed 's/filters: 16/window: 12, step: 12, &/'", "> fixed.yaml");
    run(0, TRAIN " --inputs flag --with BTC=other.csv", QUICK);
    for (size_t i = 0; i < sizeof refusals / sizeof *refusals; i++)
        pt_test_contains(run(refusals[i].status, refusals[i].command, "").err, refusals[i].message);
}

void pt_test_add(TCase *tests) {
    tcase_add_checked_fixture(tests, start, finish);
    tcase_add_test(tests, a_rule_in_one_of_two_columns_is_found_and_ranked_first);
    tcase_add_test(tests, another_symbol_that_leads_is_followed);
    tcase_add_test(tests, another_symbol_must_keep_its_timeframe);
    tcase_add_test(tests, a_rare_flag_is_selected_widens_the_forecast_and_is_in_range);
    tcase_add_test(tests, each_kind_of_input_gets_its_scaling_from_the_training_part);
    tcase_add_test(tests, markets_whose_inputs_differ_in_size_are_each_measured_by_their_own);
    tcase_add_test(tests, many_inputs_do_not_hide_a_wild_bar);
    tcase_add_test(tests, inputs_that_hold_the_future_are_named);
    tcase_add_test(tests, a_market_that_closes_later_in_the_day_is_suspected);
    tcase_add_test(tests, a_later_close_that_shows_only_in_the_opening_gap_is_suspected);
    tcase_add_loop_test(tests, other_presets_take_inputs_and_keep_them_when_resumed, 0, 2);
    tcase_add_test(tests, what_cannot_work_is_refused_by_name);
}

/* From bars to an answer: its units and costs, and what makes a row out of range. */
#include <math.h>

#include "base/random.h"
#include "core/forecast/forecaster.h"
#include "core/model/base.h"
#include "tests/support/suite.h"
#include "tests/support/trading.h"

enum { BARS = 1000, LAST = BARS - 1, ROOM = 8192 };
typedef enum { ARTICLE, DEFAULT, BASE } kind;

static const pt_account flat = {1, 1, 1, 1, 0, 0, 0, 0};
static pt_error err;
static pt_model *model;
static pt_device *device;
static pt_forecaster f;
static pt_bar *bars;
static float row[ROOM], output[ROOM];

typedef struct {
    pt_answer answer;
    float room[256];
} reply;

static void open_model(kind which) {
    const pt_test_trader buyer = {.seed = 1, .expected = (const float[]){5, 0, 0, 0}};
    model = which == BASE ? pt_base_model(&err)
                          : pt_model_load(which == ARTICLE ? pt_test_save_trader("m", buyer)
                                                           : pt_test_save_forecaster("m", 1),
                                          &err);
    pt_test_ok(model, &err);
    device = pt_device_open(&(pt_device_options){.backend = "cpu"}, &err);
    pt_test_ok(!pt_forecaster_open(&f, model, PT_HEADS, device, &err), &err);
    bars = pt_test_bars(BARS);
}

static void release(void) {
    free(bars);
    pt_forecaster_close(&f);
    pt_device_close(device);
    pt_model_free(model);
}

/* On bar t of a table of `count` bars. */
static const pt_answer *ask(reply *r, size_t t, size_t count, const pt_account *account,
                            double cost_bp) {
    pt_table *table = pt_table_of(f.features, bars, count);
    pt_query query = pt_forecaster_ask(&f, table, t, account, cost_bp, row);
    free(table);
    pt_test_ok(!pt_forecaster_run(&f, row, 1, output, &err) &&
                   !pt_forecaster_answer(&f, &query, output, r->room, &r->answer, &err),
               &err);
    return &r->answer;
}

static pt_choice choice_at(size_t t) { return ask(&(reply){0}, t, t + 1, &flat, 0)->choice; }

static void scale_prices(size_t first, size_t end, double factor) {
    for (pt_bar *b = bars + first; b < bars + end; b++)
        b->open *= factor, b->high *= factor, b->low *= factor, b->close *= factor;
}

static void expect_same_forecasts(const pt_answer *a, const pt_answer *b, float tolerance) {
    ck_assert_uint_eq(a->forecast_count, 3);
    for (size_t h = 0; h < a->forecast_count; h++)
        for (size_t price = 0; price < PT_PRICES; price++)
            for (size_t i = 0; i < PT_FORECAST_LEVELS; i++)
                ck_assert_float_le(fabsf(a->forecasts[h].quantiles[price][i] -
                                         b->forecasts[h].quantiles[price][i]),
                                   tolerance);
}

START_TEST(the_scale_of_prices_changes_nothing) {
    open_model(_i ? BASE : DEFAULT);
    reply usual, scaled;
    ask(&usual, LAST, BARS, &flat, 1);
    scale_prices(0, BARS, 31415.9);
    expect_same_forecasts(ask(&scaled, LAST, BARS, &flat, 1), &usual.answer, 0.01f);
    for (size_t i = 0; i < pt_forecaster_room(&f); i++)
        ck_assert_float_eq_tol(scaled.room[i], usual.room[i], 0.01f);
}

START_TEST(later_bars_the_account_and_the_cost_change_no_forecast) {
    open_model(_i ? BASE : DEFAULT);
    uint64_t random = 1;
    for (int trial = 0; trial < 10; trial++) {
        size_t t = 63 + pt_random_below(&random, BARS - 64);
        reply then, now;
        ask(&then, t, t + 1, &flat, 1);
        scale_prices(t + 1, BARS, 1.01);
        ask(&now, t, BARS, &(pt_account){9, 5, 2, 1, 1, 0, -4, 0}, 70);
        expect_same_forecasts(&now.answer, &then.answer, 0);
        ck_assert_uint_eq(now.answer.bars_used, t + 1);
    }
}

START_TEST(forecasts_are_in_order_whatever_the_network_says) {
    open_model(BASE);
    uint64_t random = 1;
    for (int trial = 0; trial < 200; trial++) {
        float raw[PT_PRICES * PT_FORECAST_LEVELS], unit = powf(10, (float)(trial % 8 - 6));
        for (size_t i = 0; i < sizeof raw / sizeof *raw; i++)
            raw[i] = i % PT_FORECAST_LEVELS ? raw[i - 1] + (float)pow(pt_random_uniform(&random), 9)
                                            : (float)pt_random_normal(&random);
        pt_forecast x;
        pt_forecast_from_log_returns(&x, 1, unit, raw);
        const float *close = x.quantiles[PT_PRICE_CLOSE];
        for (size_t i = 0; i < PT_FORECAST_LEVELS; i++) {
            double exact = 1e4 * expm1(fmax(-10, fmin(10, (double)raw[i] * unit)));
            ck_assert_double_le(fabs(close[i] - exact), 2e-6 * fabs(exact));
            ck_assert(x.quantiles[PT_PRICE_LOW][i] <= close[i]);
            ck_assert(close[i] <= x.quantiles[PT_PRICE_HIGH][i]);
            for (size_t price = 0; i && price < PT_PRICES; price++)
                ck_assert(x.quantiles[price][i - 1] <= x.quantiles[price][i]);
        }
    }
}

START_TEST(expected_is_the_mean_of_a_known_distribution) {
    open_model(BASE);
    float raw[PT_PRICES][PT_FORECAST_LEVELS] = {{0}};
    for (size_t i = 0; i < PT_FORECAST_LEVELS; i++) /* Logistic, around 3. */
        raw[PT_PRICE_CLOSE][i] = 3 + logf(pt_forecast_levels[i] / (1 - pt_forecast_levels[i]));
    pt_forecast x;
    pt_forecast_from_log_returns(&x, 1, 1e-5f, raw[0]);
    ck_assert_float_eq_tol(x.expected, 0.3f, 1e-4f);
}

/* These costs are all so large that the network's own input for the cost is the same. */
START_TEST(an_order_pays_its_cost_exactly) {
    open_model(_i ? BASE : DEFAULT);
    reply cheap, dear;
    ask(&cheap, LAST, BARS, &flat, 500);
    ask(&dear, LAST, BARS, &flat, 800);
    for (pt_action a = 0; a < PT_ACTIONS; a++) {
        const pt_outlook *x = &cheap.answer.outlooks[a], *y = &dear.answer.outlooks[a];
        ck_assert_float_eq_tol(x->expected - y->expected, pt_action_opens(a) ? 300 : 0, 1e-3f);
        ck_assert_float_eq_tol(x->quantiles[0] - y->quantiles[0], pt_action_opens(a) ? 300 : 0,
                               1e-3f);
    }
    ck_assert_int_eq(dear.answer.choice.action, PT_HOLD);
}

START_TEST(with_nothing_open_hold_has_the_outlook_of_close) {
    open_model(DEFAULT);
    pt_account account = flat;
    account.long_lots = _i;
    reply r;
    const pt_outlook *outlooks = ask(&r, LAST, BARS, &account, 1)->outlooks;
    ck_assert_int_eq(outlooks[PT_HOLD].expected == outlooks[PT_CLOSE].expected, !_i);
    ck_assert_int_eq(outlooks[PT_HOLD].quantiles[0] == outlooks[PT_CLOSE].quantiles[0], !_i);
}

START_TEST(base_holds_even_for_a_credit_and_shows_the_risk_of_holding) {
    open_model(BASE);
    reply r;
    ck_assert_int_eq(ask(&r, LAST, BARS, &flat, -5)->choice.action, PT_HOLD);
    const pt_answer *a = ask(&r, LAST, BARS, &(pt_account){1, 1, 1, 1, 0, 2, 0, 0}, 0);
    ck_assert_int_eq(a->choice.action, PT_HOLD);
    const pt_forecast *next = &a->forecasts[0];
    float rise = next->quantiles[PT_PRICE_CLOSE][PT_FORECAST_LEVELS - 1] - next->expected;
    ck_assert_float_eq_tol(a->outlooks[PT_HOLD].quantiles[0], -2 * rise, 1e-4f);
    ck_assert_float_eq(a->outlooks[PT_HOLD].expected, 0);
}

START_TEST(no_order_follows_a_wrong_price_or_a_split) {
    static const double factors[] = {10, 0.1, 0.5, 1.25};
    open_model((kind)(_i % 3));
    const double factor = factors[_i / 3];
    ck_assert(!choice_at(900).out_of_range);
    bars[900].close *= factor;
    bars[900].high = fmax(bars[900].high, bars[900].close);
    bars[900].low = fmin(bars[900].low, bars[900].close);
    scale_prices(901, BARS, factor);
    for (size_t t = 900; t < 924; t++) {
        pt_choice choice = choice_at(t);
        ck_assert(choice.out_of_range && choice.action == PT_HOLD);
    }
    if (_i % 3 != ARTICLE) ck_assert(!choice_at(LAST).out_of_range);
}

static void stall(size_t first, size_t count, bool flat_bars) {
    for (pt_bar *b = bars + first; b < bars + first + count; b++) {
        b->open = b->high = b->low = b->close = b[-1].close;
        if (!flat_bars) b->high *= 1.001;
    }
}

/* The first bar with a range is not yet a repetition. */
START_TEST(each_stall_of_a_feed_is_out_of_range) {
    open_model(BASE);
    stall(700, 60, !_i);
    stall(900, 40, !_i);
    for (size_t t = 695; t < 800; t++)
        ck_assert_int_eq(choice_at(t).out_of_range, t >= 707 + (size_t)_i && t < 759 + 24);
    for (size_t t = 909; t < 939 + 24; t++) ck_assert(choice_at(t).out_of_range);
}

START_TEST(a_market_that_often_stands_still_is_in_range) {
    open_model(BASE);
    for (size_t t = 300; t < 950; t += 20) stall(t, 12, true);
    for (size_t t = 900; t < 950; t++) ck_assert(!choice_at(t).out_of_range);
}

START_TEST(one_wholly_wrong_feature_is_out_of_range_if_the_model_uses_it) {
    enum { VOLUME = 3 };
    open_model(ARTICLE);
    ck_assert_int_eq(choice_at(LAST).action, PT_BUY);
    bars[LAST].volume *= 1000;
    ck_assert_int_eq(choice_at(LAST).action, PT_BUY);
    for (size_t t = 0; t < LAST; t++) bars[t].volume *= 1000;
    ck_assert(choice_at(LAST).out_of_range);
    float *gates = pt_model_input_norm(model, PT_HEAD_OUTLOOKS, 0).weight;
    for (size_t age = 0; age < PT_TEST_HISTORY; age++) gates[age * PT_TEST_FEATURES + VOLUME] = 0;
    ck_assert(!choice_at(LAST).out_of_range);
}

START_TEST(the_newest_bars_are_judged_on_their_own) {
    open_model(ARTICLE);
    choice_at(LAST);
    for (size_t age = 0; age < PT_TEST_HISTORY; age++) {
        float changed[ROOM];
        memcpy(changed, row, sizeof row);
        changed[age * PT_TEST_FEATURES] = 1;
        ck_assert(!pt_guard_out_of_range(&f.guard, changed));
        changed[age * PT_TEST_FEATURES + 1] = INFINITY;
        ck_assert_int_eq(pt_guard_out_of_range(&f.guard, changed), age < 2);
    }
}

START_TEST(any_output_that_is_not_finite_is_an_error) {
    open_model(DEFAULT);
    reply r;
    ask(&r, LAST, BARS, &flat, 0);
    const pt_query query = {.account = flat, .units.step_bp = 10};
    for (size_t i = 0; i < f.output_size; i++) {
        float kept = output[i];
        output[i] = i % 2 ? NAN : -INFINITY;
        ck_assert_int_eq(pt_forecaster_answer(&f, &query, output, r.room, &r.answer, &err),
                         PT_ERR_DEVICE);
        output[i] = kept;
    }
    output[0] = 3e38f; /* Finite until it is in basis points. */
    ck_assert_int_eq(pt_forecaster_answer(&f, &query, output, r.room, &r.answer, &err),
                     PT_ERR_DEVICE);
}

START_TEST(a_net_for_one_head_gives_the_same_bits) {
    open_model(DEFAULT);
    ask(&(reply){0}, LAST, BARS, &flat, 1);
    pt_forecaster one;
    float part[ROOM];
    pt_test_ok(!pt_forecaster_open(&one, model, (pt_head)_i, device, &err), &err);
    pt_test_ok(!pt_forecaster_run(&one, row, 1, part, &err), &err);
    ck_assert_mem_eq(part, output + (_i ? f.forecasts_at : 0), one.output_size * sizeof(float));
    pt_forecaster_close(&one);
}

START_TEST(prices_or_volumes_that_are_far_too_small_are_out_of_range) {
    enum { VOLUME = 3 };
    open_model(ARTICLE);
    float *variances = pt_model_input_norm(model, PT_HEAD_OUTLOOKS, 0).variance;
    for (size_t age = 0; age < PT_TEST_HISTORY; age++)
        variances[age * PT_TEST_FEATURES + VOLUME] = 1;
    ck_assert(!choice_at(LAST).out_of_range);
    if (_i == 0) scale_prices(0, BARS, 0.01);
    for (size_t t = 0; _i > 0 && t < BARS; t++) bars[t].volume *= _i == 1 ? 0.001 : 0;
    ck_assert(choice_at(LAST).out_of_range);
}

void pt_test_add(TCase *tests) {
    tcase_add_loop_test(tests, each_stall_of_a_feed_is_out_of_range, 0, 2);
    tcase_add_test(tests, a_market_that_often_stands_still_is_in_range);
    tcase_add_loop_test(tests, prices_or_volumes_that_are_far_too_small_are_out_of_range, 0, 3);
    tcase_add_checked_fixture(tests, NULL, release);
    tcase_add_loop_test(tests, the_scale_of_prices_changes_nothing, 0, 2);
    tcase_add_loop_test(tests, later_bars_the_account_and_the_cost_change_no_forecast, 0, 2);
    tcase_add_test(tests, forecasts_are_in_order_whatever_the_network_says);
    tcase_add_test(tests, expected_is_the_mean_of_a_known_distribution);
    tcase_add_loop_test(tests, an_order_pays_its_cost_exactly, 0, 2);
    tcase_add_loop_test(tests, with_nothing_open_hold_has_the_outlook_of_close, 0, 2);
    tcase_add_test(tests, base_holds_even_for_a_credit_and_shows_the_risk_of_holding);
    tcase_add_loop_test(tests, no_order_follows_a_wrong_price_or_a_split, 0, 12);
    tcase_add_test(tests, one_wholly_wrong_feature_is_out_of_range_if_the_model_uses_it);
    tcase_add_test(tests, the_newest_bars_are_judged_on_their_own);
    tcase_add_test(tests, any_output_that_is_not_finite_is_an_error);
    tcase_add_loop_test(tests, a_net_for_one_head_gives_the_same_bits, 0, PT_HEADS);
}

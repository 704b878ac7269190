/* Sweeps of a model over many bars, and the scorecards that are made of them. */
#include <math.h>

#include "core/forecast/forecaster.h"
#include "core/forecast/scorecard.h"
#include "core/model/base.h"
#include "tests/support/suite.h"
#include "tests/support/trading.h"

enum { BARS = 1700, FIRST = 63, HORIZONS = 3, ROOM = 8192 };

static pt_error err;
static pt_model *base, *other;
static pt_bar *bars;
static pt_forecast swept[BARS][HORIZONS];
static pt_scorecard card;

static void set_up(void) {
    pt_test_ok(base = pt_base_model(&err), &err);
    bars = pt_test_bars(BARS);
}

static void tear_down(void) {
    pt_model_free(base);
    pt_model_free(other);
    free(bars);
}

static pt_code keep(void *context, const pt_sweep_block *block, pt_error *failure) {
    size_t *next = context;
    if (block->first != *next) return pt_fail(failure, PT_ERR_IO, "block at %zu", block->first);
    memcpy(swept[*next], block->forecasts[0], (block->end - *next) * sizeof *swept);
    *next = block->end;
    return PT_OK;
}

static pt_code sweep(const pt_model *model, unsigned threads, size_t next) {
    const pt_sweep all = {{model}, bars, FIRST, BARS, threads, .take = keep, .context = &next};
    return pt_sweep_run(&all, &err);
}

START_TEST(any_number_of_threads_gives_the_bits_of_a_stream) {
    pt_test_ok(other = pt_model_load(pt_test_save_forecaster("m", 1), &err), &err);
    pt_test_ok(!sweep(other, (unsigned)_i, FIRST), &err);
    pt_device *device = pt_device_open(&(pt_device_options){.backend = "cpu"}, &err);
    pt_forecaster f;
    pt_test_ok(!pt_forecaster_open(&f, other, PT_HEADS, device, &err), &err);
    pt_table *table = pt_table_init(malloc(pt_table_bytes(f.features, 1)), f.features, 1);
    static float row[ROOM], output[ROOM], room[ROOM];
    for (size_t t = 0; t < BARS; t++) {
        pt_table_append(table, f.features, &bars[t], 1);
        if (t < FIRST || (t % 7 && t != BARS - 1)) continue;
        const pt_query query =
            pt_forecaster_ask(&f, table, t, &(pt_account){1, 1, 1, 1, 0, 0, 0, 0}, 1, row);
        pt_answer answer;
        pt_test_ok(!pt_forecaster_run(&f, row, 1, output, &err), &err);
        pt_test_ok(!pt_forecaster_answer(&f, &query, output, room, &answer, &err), &err);
        ck_assert_mem_eq(answer.forecasts, swept[t], sizeof *swept);
    }
    free(table);
    pt_forecaster_close(&f);
    pt_device_close(device);
}

START_TEST(the_first_failure_ends_a_sweep) {
    ck_assert_int_eq(sweep(base, 3, 0), PT_ERR_IO);
    ck_assert_str_eq(err.message, "block at 63");
    const sig_atomic_t interrupted = 1;
    const pt_scoring scoring = {base, NULL, bars, BARS, FIRST, BARS, .interrupted = &interrupted};
    ck_assert_int_eq(pt_scorecard_measure(&card, &scoring, &err), PT_ERR_IO);
}

START_TEST(a_card_holds_the_plain_sums_over_the_settled_bars) {
    enum { FROM = 700, HORIZON = 5 };
    const pt_scoring scoring = {base, NULL, bars, BARS, FROM, BARS, .threads = 2};
    pt_test_ok(!pt_scorecard_measure(&card, &scoring, &err), &err);
    pt_test_ok(!sweep(base, 1, FIRST), &err);
    pt_baseline rule = {0};
    double loss = 0, rule_loss = 0;
    for (size_t t = 0; t + HORIZON < BARS; t++) {
        pt_baseline_push(&rule, &bars[t]);
        if (t < FROM) continue;
        pt_forecast rival;
        pt_baseline_forecast(&rule, HORIZON, &rival);
        double low = INFINITY;
        for (size_t i = 1; i <= HORIZON; i++) low = fmin(low, bars[t + i].low);
        const double outcome = (low / bars[t].close - 1) * 1e4;
        loss += pt_score_loss(swept[t][1].quantiles[PT_PRICE_LOW], outcome);
        rule_loss += pt_score_loss(rival.quantiles[PT_PRICE_LOW], outcome);
    }
    const pt_contest *contest = &card.scores[1][PT_PRICE_LOW].contest;
    ck_assert_uint_eq(contest->bars, BARS - FROM - HORIZON);
    ck_assert_double_eq_tol(contest->loss, loss, 1e-6);
    ck_assert_double_eq_tol(contest->rival_loss, rule_loss, 1e-6);
    ck_assert_uint_eq(card.overall_horizons, HORIZONS);
}

START_TEST(a_short_range_is_judged_on_its_short_horizons) {
    const pt_scoring scoring = {base, NULL, bars, BARS, .first = 1000, .end = 1150};
    pt_test_ok(!pt_scorecard_measure(&card, &scoring, &err), &err);
    ck_assert_uint_eq(card.overall_horizons, 2);
    ck_assert_int_ne(pt_scorecard_result(&card).standing, PT_TOO_FEW_BARS);
    ck_assert_int_eq(pt_contest_result(&card.scores[2]->contest).standing, PT_TOO_FEW_BARS);
}

START_TEST(a_spoilt_model_is_worse_than_its_source_and_a_copy_is_not) {
    pt_test_ok(other = pt_model_copy(base, &err), &err);
    const pt_scoring scoring = {other, base, bars, BARS, .first = FIRST, .end = BARS};
    pt_test_ok(!pt_scorecard_measure(&card, &scoring, &err), &err);
    ck_assert_double_eq(pt_scorecard_result(&card).t, 0);
    const pt_tensor *bias = pt_model_tensor(other, pt_model_head(other, PT_HEAD_FORECASTS), "bias");
    for (size_t i = 0; i < HORIZONS * PT_PRICES * PT_FORECAST_LEVELS; i++)
        pt_model_params(other)[bias->offset + i] += 2;
    pt_test_ok(!pt_scorecard_measure(&card, &scoring, &err), &err);
    ck_assert_int_eq(pt_scorecard_result(&card).standing, PT_WORSE);
    ck_assert_double_gt(pt_scorecard_result(&card).t, 5);
}

START_TEST(a_model_without_forecasts_gets_an_empty_card) {
    other = pt_model_load(pt_test_save_trader("m", (pt_test_trader){.seed = 1}), &err);
    const pt_scoring scoring = {_i ? base : other, _i ? other : base, bars, BARS,
                                .first = 400,      .end = BARS};
    pt_test_ok(!pt_scorecard_measure(&card, &scoring, &err), &err);
    ck_assert_uint_eq(card.horizon_count, 0);
    ck_assert_int_eq(pt_scorecard_result(&card).standing, PT_TOO_FEW_BARS);
}

void pt_test_add(TCase *tests) {
    tcase_add_checked_fixture(tests, set_up, tear_down);
    tcase_add_loop_test(tests, any_number_of_threads_gives_the_bits_of_a_stream, 1, 4);
    tcase_add_test(tests, the_first_failure_ends_a_sweep);
    tcase_add_test(tests, a_card_holds_the_plain_sums_over_the_settled_bars);
    tcase_add_test(tests, a_short_range_is_judged_on_its_short_horizons);
    tcase_add_test(tests, a_spoilt_model_is_worse_than_its_source_and_a_copy_is_not);
    tcase_add_loop_test(tests, a_model_without_forecasts_gets_an_empty_card, 0, 2);
}

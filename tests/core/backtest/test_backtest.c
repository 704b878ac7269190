#include "core/backtest/backtest.h"
#include "tests/support/suite.h"
#include "tests/support/trading.h"

enum { COUNT = 1500, FIRST = PT_TEST_BARS_NEEDED - 1 };

typedef struct {
    pt_model *model;
    pt_device *device;
    pt_bar *bars;
    pt_table *table;
    pt_forecaster forecaster;
    pt_sim sim;
    pt_backtest_setup setup;
} bench;

static float *variances(const pt_model *model) {
    return pt_model_params(model) + pt_model_tensor(model, 0, "running_var")->offset;
}

static void open_bench(bench *b, pt_test_trader trader, bool sees_profit, double spread,
                       size_t count) {
    pt_error err;
    b->model = pt_model_load(pt_test_save_trader("trader", trader), &err);
    if (sees_profit) variances(b->model)[PT_TEST_HISTORY * PT_TEST_FEATURES + 4] = 1e-8f;
    b->device = pt_device_open(&(pt_device_options){.backend = "cpu"}, &err);
    b->bars = pt_test_bars(count);
    b->table = pt_table_of(pt_model_features(b->model), b->bars, count);
    pt_costs costs = {.point = 1e-5};
    snprintf(costs.spread, sizeof costs.spread, "%g", spread);
    ck_assert(!pt_sim_init(&b->sim, b->bars, count, &costs, &err));
    pt_test_ok(!pt_forecaster_open(&b->forecaster, b->model, PT_HEADS, b->device, &err), &err);
    b->setup = (pt_backtest_setup){&b->forecaster, &b->sim, b->table, FIRST, count - 2, false, 0};
    ck_assert_int_eq(pt_forecaster_sees_only_orders(&b->forecaster), !sees_profit);
}

static void close_bench(bench *b) {
    pt_forecaster_close(&b->forecaster);
    pt_device_close(b->device);
    pt_sim_free(&b->sim);
    free(b->table);
    free(b->bars);
    pt_model_free(b->model);
}

/* One row at a time, with nothing guessed or remembered. */
static void check_plainly(const bench *b, double min_edge_bp, const pt_backtest *run) {
    pt_forecaster f = b->forecaster;
    f.market.min_edge_bp = min_edge_bp;
    pt_position position = PT_POSITION_START;
    for (size_t t = FIRST; t < b->setup.end; t++) {
        float row[1024], output[1024], room[1024];
        pt_account account = pt_sim_account(&b->sim, &position, t);
        pt_query query = pt_forecaster_ask(&f, b->table, t, &account, 0, row);
        pt_answer answer;
        pt_error err;
        const pt_decided_bar *decision = &run->decisions[t - FIRST];
        bool same = !pt_forecaster_run(&f, row, 1, output, &err) &&
                    !pt_forecaster_answer(&f, &query, output, room, &answer, &err) &&
                    answer.choice.action == decision->action;
        for (size_t i = 0; i < PT_ACTIONS; i++) same &= output[i] == decision->expected[i];
        if (!same) ck_abort_msg("bar %zu with min_edge %g", t, min_edge_bp);
        pt_sim_fill(&b->sim, &position, t, decision->action);
    }
}

START_TEST(guessing_ahead_changes_no_bit) {
    bench b;
    open_bench(&b, (pt_test_trader){.seed = 1 + (uint64_t)_i, .max_orders = _i / 2 ? 3 : 1}, _i % 2,
               5, COUNT);
    const double edges[] = {0, 1, 3, 1e9};
    pt_backtest runs[4];
    pt_calibration calibration;
    pt_error err;
    pt_test_ok(!pt_backtest_run(&b.setup, edges, 4, runs, _i < 3 ? &calibration : NULL, &err),
               &err);
    ck_assert_uint_gt(runs[0].statistics.orders, 20);
    ck_assert_uint_eq(runs[3].statistics.orders, 0);
    for (size_t i = 0; i < 4; i++) {
        check_plainly(&b, edges[i], &runs[i]);
        pt_backtest_free(&runs[i]);
    }
    close_bench(&b);
}

START_TEST(an_account_without_free_margin_opens_no_more_orders) {
    bench b;
    const double spread = 3 * 120000; /* Each order loses about 3,000. */
    open_bench(&b, (pt_test_trader){.max_orders = 99, .expected = (float[]){1, 0, 0, 0}}, false,
               spread, COUNT);
    pt_backtest run;
    pt_error err;
    pt_test_ok(!pt_backtest_run(&b.setup, &(double){0}, 1, &run, NULL, &err), &err);
    ck_assert_uint_eq(run.statistics.orders, 4);
    ck_assert_double_gt(run.statistics.drawdown_share, 1);
    pt_backtest_free(&run);
    close_bench(&b);
}

START_TEST(an_output_that_is_not_finite_names_its_bar) {
    bench b;
    open_bench(&b, (pt_test_trader){.seed = 1}, false, 5, COUNT);
    *(float *)pt_table_values(b.table, 0, 480) = NAN;
    pt_backtest run;
    pt_error err;
    ck_assert_int_eq(pt_backtest_run(&b.setup, &(double){1e9}, 1, &run, NULL, &err), PT_ERR_DEVICE);
    pt_test_contains(err.message, "2015-02-02T00:00:00: the model's output is not finite");
    pt_backtest_free(&run);
    close_bench(&b);
}

START_TEST(a_long_range_is_scored_on_a_sample) {
    bench b;
    open_bench(&b, (pt_test_trader){.seed = 1}, false, 5, FIRST + PT_SCORED_BARS + 3);
    pt_calibration calibration;
    pt_error err;
    pt_test_ok(!pt_backtest_run(&b.setup, NULL, 0, NULL, &calibration, &err), &err);
    ck_assert_uint_eq(calibration.bars, PT_SCORED_BARS / 2 + 1);
    ck_assert_double_gt(calibration.pinball_bp, calibration.constant_pinball_bp);
    close_bench(&b);
}

void pt_test_add(TCase *tests) {
    tcase_add_loop_test(tests, guessing_ahead_changes_no_bit, 0, 4);
    tcase_add_test(tests, an_account_without_free_margin_opens_no_more_orders);
    tcase_add_test(tests, an_output_that_is_not_finite_names_its_bar);
    tcase_add_test(tests, a_long_range_is_scored_on_a_sample);
}

#include "base/random.h"
#include "core/backtest/output.h"
#include "core/backtest/report/report.h"
#include "core/market/synthetic.h"
#include "core/train/walk_forward.h"
#include "tests/support/suite.h"
#include "tests/support/trading.h"

enum { MARKETS = 2, BARS = 1100, FROM = 500, EVERY = 250, FOLDS = 3 };

static pt_preset preset;
static pt_run run = {.preset = &preset, .seed = 1, .threads = 2};
static pt_bar_file files[MARKETS];
static const pt_member members[MARKETS] = {{"a", &files[0], NULL}, {"b", &files[1], NULL}};
static pt_walk_forward_job job = PT_WALK_FORWARD_DEFAULTS;
static pt_error err;

/* The second market ends within the last fold but one. */
static void prepare(void) {
    pt_test_ok(!pt_preset_load(&preset, "default", &err), &err);
    preset.history = 8;
    preset.significance = 0;
    preset.training.batch = preset.forecasts.batch = 32;
    run.device = pt_device_open(&(pt_device_options){.backend = "cpu"}, &err);
    for (size_t m = 0; m < MARKETS; m++)
        files[m] = (pt_bar_file){pt_synthetic_bars(&(pt_synthetic){PT_EDGE_LAG, 2, m}, BARS),
                                 m ? 900 : BARS, .timeframe_seconds = 3600, .shift_hours = NAN};
    job.basket.members = members;
    job.basket.count = MARKETS;
    job.from = files->bars[FROM].time;
    job.every = EVERY;
    job.effort = 0.01;
}

static void release(void) {
    for (size_t m = 0; m < MARKETS; m++) free(files[m].bars);
    pt_device_close(run.device);
    pt_preset_free(&preset);
}

START_TEST(the_folds_cover_the_range_once_and_the_window_lies_before_each) {
    uint64_t random = 3;
    for (int round = 0; round < 200; round++) {
        size_t first = 1 + pt_random_below(&random, BARS - 3), count;
        job.from = files->bars[first].time - (int64_t)pt_random_below(&random, 3600);
        job.every = 1 + (uint32_t)pt_random_below(&random, 300);
        job.window = (uint32_t)pt_random_below(&random, 600);
        pt_fold *folds = pt_folds_plan(&job, NULL, &count, &err);
        pt_test_ok(folds, &err);
        ck_assert_uint_eq(count, (BARS - 2 - first + job.every - 1) / job.every);
        for (size_t i = 0, t = first; i < count; i++, t += job.every) {
            bool rolls = job.window && job.window < t;
            ck_assert_int_eq(folds[i].from, files->bars[t].time);
            ck_assert_int_eq(folds[i].learn_from,
                             rolls ? files->bars[t - job.window].time : INT64_MIN);
            ck_assert(i + 1 < count ? folds[i].to == folds[i + 1].from
                                    : folds[i].to > files->bars[BARS - 1].time);
        }
        free(folds);
    }
}

START_TEST(folds_trained_alone_and_backwards_join_into_the_same_result) {
    pt_walk_forward whole;
    pt_test_ok(!pt_walk_forward_run(&whole, &run, &job, pt_test_path(""), &err), &err);
    ck_assert_uint_eq(whole.count, FOLDS);
    pt_model *models[FOLDS];
    for (size_t i = FOLDS; i--;)
        pt_test_ok(models[i] = pt_fold_train(&run, &job, &whole.folds[i], &err), &err);
    pt_study study;
    pt_test_ok(!pt_folds_join(&study, &job, whole.folds, models, FOLDS,
                              &(pt_study_options)PT_STUDY_DEFAULTS, &err),
               &err);
    json_t *expected = pt_output_json(&whole.study), *joined = pt_output_json(&study);
    ck_assert(json_equal(expected, joined));
    ck_assert_int_gt(json_integer_value(json_object_get(joined, "orders")), 20);

    FILE *out = fopen(pt_test_path("all"), "w");
    pt_output_text(out, &study);
    pt_test_ok(!pt_report_write(out, &study, "test", &err) &&
                   !pt_output_forecasts(out, &study, &err),
               &err);
    fclose(out);
    size_t rows = 0;
    for (const char *at = pt_test_read(pt_test_path("all"), NULL); (at = strstr(at, ",\"b\"\n"));
         at++)
        rows++;
    ck_assert_uint_eq(rows, 3 * (files[1].count - FROM));

    json_decref(joined);
    json_decref(expected);
    pt_study_free(&study);
    for (size_t i = 0; i < FOLDS; i++) pt_model_free(models[i]);
    pt_walk_forward_free(&whole);
}

START_TEST(later_bars_change_no_earlier_model_or_decision) {
    enum { CHANGED = FROM + EVERY };
    job.window = _i ? 400 : 0;
    pt_walk_forward before, after;
    pt_test_ok(!pt_walk_forward_run(&before, &run, &job, NULL, &err), &err);
    for (size_t m = 0; m < MARKETS; m++)
        for (pt_bar *b = files[m].bars + CHANGED; b < files[m].bars + files[m].count; b++)
            *b = (pt_bar){b->time,        2.5 - b->open, 2.5 - b->low, 2.5 - b->high,
                          2.5 - b->close, 3 * b->volume, .spread = 9};
    pt_test_ok(!pt_walk_forward_run(&after, &run, &job, NULL, &err), &err);
    for (size_t i = 0; i < FOLDS; i++)
        ck_assert_int_eq(
            !strcmp(pt_model_version(before.models[i]), pt_model_version(after.models[i])), i < 2);
    for (size_t m = 0; m < MARKETS; m++) {
        const pt_decided_bar *a = before.study.periods->markets[m].model.decisions,
                             *b = after.study.periods->markets[m].model.decisions;
        for (size_t i = 0; i <= EVERY; i++)
            ck_assert_int_eq(a[i].action == b[i].action &&
                                 a[i].expected[PT_BUY] == b[i].expected[PT_BUY],
                             i < EVERY);
    }
    pt_walk_forward_free(&after);
    pt_walk_forward_free(&before);
}

enum { LATER = FROM + 2 * EVERY + 20 };

/* Reads the first market back with other digits from LATER on, or with a split there. */
static pt_bar_file changed_later(bool split) {
    pt_bar bars[BARS];
    for (size_t t = 0; t < BARS; t++) {
        pt_bar *b = memcpy(&bars[t], &files->bars[t], sizeof *b);
        double *prices[] = {&b->open, &b->high, &b->low, &b->close};
        for (size_t i = 0; t >= LATER && i < 4; i++)
            *prices[i] = split ? round(*prices[i] * 1e5 / 4) / 1e5 : round(*prices[i] * 1e3) / 1e3;
    }
    FILE *out = fopen(pt_test_path("later.csv"), "w");
    pt_test_ok(!pt_bars_write(out, bars, BARS, NULL, &err), &err);
    fclose(out);
    pt_bar_file file;
    const pt_bar_options options = {.jumps = "splits", .shift_hours = NAN};
    pt_test_ok(!pt_bar_file_read(&file, pt_test_path("later.csv"), &options, &err), &err);
    return file;
}

START_TEST(later_digits_or_a_later_split_change_no_cost_in_points) {
    pt_bar_file later = changed_later(_i);
    job.basket.count = 1;
    job.to = files->bars[FROM + 2 * EVERY].time;
    strcpy(job.basket.costs.spread, "3");
    pt_walk_forward before, after;
    pt_test_ok(!pt_walk_forward_run(&before, &run, &job, NULL, &err), &err);
    pt_walk_forward_job other = job;
    other.basket.members = &(pt_member){"a", &later, NULL};
    pt_test_ok(!pt_walk_forward_run(&after, &run, &other, NULL, &err), &err);
    ck_assert_double_eq(after.study.sims->costs.point, _i ? 1e-5 / 4 : 1e-5);
    for (size_t i = 0; i < before.count; i++) {
        ck_assert_str_eq(pt_model_version(before.models[i]), pt_model_version(after.models[i]));
        ck_assert_uint_gt(before.study.folds[i].orders, 0);
        ck_assert_double_eq(before.study.folds[i].net_bp, after.study.folds[i].net_bp);
    }

    pt_study backtest;
    pt_study_options options = PT_STUDY_DEFAULTS;
    options.to = other.to;
    pt_test_ok(!pt_study_run(&backtest, before.models[0], &other.basket, &options, &err), &err);
    ck_assert_double_eq(backtest.sims->costs.point, after.study.sims->costs.point);
    pt_study_free(&backtest);
    pt_walk_forward_free(&after);
    pt_walk_forward_free(&before);
    pt_bar_file_free(&later);
}

START_TEST(costs_in_points_are_refused_where_the_point_changes) {
    pt_bar_file later = changed_later(_i);
    job.basket = (pt_basket){&(pt_member){"a", &later, NULL}, 1, {NAN, .spread = "3"}};
    size_t count;
    ck_assert(!pt_folds_plan(&job, NULL, &count, &err));
    pt_test_contains(err.message, "give them in bp or %, or the size of a point");
    const pt_costs sound[] = {{NAN, .spread = "1bp"}, {1e-5, .spread = "3"}};
    for (size_t i = 0; i < 2; i++) {
        job.basket.costs = sound[i];
        pt_fold *folds = pt_folds_plan(&job, NULL, &count, &err);
        pt_test_ok(folds, &err);
        free(folds);
    }
    pt_bar_file_free(&later);
}

START_TEST(the_least_window_that_an_error_names_works) {
    for (job.window = 109; job.window <= 110; job.window++) {
        size_t count;
        pt_fold *folds = pt_folds_plan(&job, NULL, &count, &err);
        pt_model *model = pt_fold_train(&run, &job, folds, &err);
        if (job.window == 110)
            pt_test_ok(model, &err);
        else
            pt_test_contains(err.message,
                             "too short to train and validate this model on; give at least 110");
        pt_model_free(model);
        free(folds);
    }
}

START_TEST(an_open_order_passes_to_the_next_model_unless_that_never_trades) {
    char *path = pt_test_save_trader("buyer", (pt_test_trader){.expected = (float[]){9, 0, -9, 1}});
    pt_model *models[FOLDS];
    for (size_t i = 0; i < FOLDS; i++) models[i] = pt_model_load(path, &err);
    pt_market market = *pt_model_market(models[2]);
    market.min_edge_bp = PT_NEVER_TRADE_BP;
    pt_test_ok(!pt_model_set_market(models[2], &market, &err), &err);
    size_t count;
    pt_fold *folds = pt_folds_plan(&job, NULL, &count, &err);
    pt_study study;
    pt_test_ok(!pt_folds_join(&study, &job, folds, models, FOLDS,
                              &(pt_study_options)PT_STUDY_DEFAULTS, &err),
               &err);
    const pt_ledger *ledger = &study.periods->markets->model.ledger;
    ck_assert_uint_eq(ledger->order_count, 1);
    ck_assert_uint_lt(ledger->orders->opened, FROM + EVERY);
    ck_assert_uint_eq(ledger->orders->closed, FROM + 2 * EVERY + 1);
    pt_study_free(&study);
    free(folds);
    for (size_t i = 0; i < FOLDS; i++) pt_model_free(models[i]);
}

START_TEST(a_resumed_model_must_not_know_a_folds_bars) {
    size_t count;
    pt_fold *folds = pt_folds_plan(&job, NULL, &count, &err);
    pt_model *middle = pt_fold_train(&run, &job, &folds[1], &err);
    pt_test_ok(run.resumed = middle, &err);
    ck_assert(!pt_fold_train(&run, &job, &folds[0], &err));
    pt_test_contains(err.message, "the resumed model has seen bars up to");
    pt_model *later = pt_fold_train(&run, &job, &folds[2], &err);
    pt_test_ok(later, &err);
    pt_model_free(later);
    pt_model_free(middle);
    free(folds);
}

void pt_test_add(TCase *tests) {
    tcase_add_checked_fixture(tests, prepare, release);
    tcase_add_test(tests, the_folds_cover_the_range_once_and_the_window_lies_before_each);
    tcase_add_test(tests, folds_trained_alone_and_backwards_join_into_the_same_result);
    tcase_add_loop_test(tests, later_bars_change_no_earlier_model_or_decision, 0, 2);
    tcase_add_loop_test(tests, later_digits_or_a_later_split_change_no_cost_in_points, 0, 2);
    tcase_add_loop_test(tests, costs_in_points_are_refused_where_the_point_changes, 0, 2);
    tcase_add_test(tests, the_least_window_that_an_error_names_works);
    tcase_add_test(tests, an_open_order_passes_to_the_next_model_unless_that_never_trades);
    tcase_add_test(tests, a_resumed_model_must_not_know_a_folds_bars);
}

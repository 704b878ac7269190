/* What a trial is given to learn from: its inputs, its batches and its start. */
#include "base/random.h"
#include "core/market/state.h"
#include "core/market/synthetic.h"
#include "core/train/trading.h"
#include "tests/support/suite.h"

enum { BARS = 8000, HISTORY = 8, MOVE = PT_MOVE_SIZE + PT_ACTIONS };

static pt_preset preset;
static pt_run run = {.preset = &preset, .threads = 1};
static pt_bar_file file = {.count = BARS, .timeframe_seconds = 3600};
static pt_trading_data data;
static pt_trial *trial;
static pt_error err;

static void prepare(pt_edge edge, size_t lag) {
    pt_test_ok(!pt_preset_load(&preset, "default", &err), &err);
    preset.history = HISTORY;
    file.bars = pt_synthetic_bars(&(pt_synthetic){edge, lag, 1}, BARS);
}

static void begin(pt_use use) {
    pt_trading_job job = {.file = &file,
                          .costs = PT_COST_DEFAULTS,
                          .dates = {PT_NO_DATE, PT_NO_DATE, PT_NO_DATE, PT_NO_DATE}};
    run.device = pt_device_open(&(pt_device_options){.backend = "cpu"}, &err);
    pt_test_ok(!pt_trading_data_init(&data, &run, &job, &err), &err);
    pt_test_ok(trial = pt_trial_new(&run, &data.history, use, &err), &err);
}

static void release(void) {
    pt_trial_free(trial);
    pt_trading_data_free(&data);
    pt_device_close(run.device);
    free(file.bars);
    pt_preset_free(&preset);
}

static bool is_open(size_t lag, int feature) {
    return trial->open[lag * PT_BAR_FEATURES + feature];
}

static size_t open_count(void) {
    size_t count = 0;
    for (size_t i = 0; i < (size_t)preset.history * PT_BAR_FEATURES; i++) count += trial->open[i];
    return count;
}

START_TEST(the_screen_finds_a_lag_and_little_else) {
    static const uint32_t histories[] = {HISTORY, 320}, lags[] = {5, 300};
    prepare(PT_EDGE_LAG, lags[_i]);
    preset.history = histories[_i];
    file.count = _i ? 2500 : BARS;
    begin(PT_USE_SCREENED);
    ck_assert(is_open(lags[_i], PT_FEATURE_BODY));
    ck_assert_uint_le(open_count(), 4);
}

/* Neither body says anything alone. */
START_TEST(the_screen_finds_an_interaction) {
    prepare(PT_EDGE_NONE, 0);
    double shift = 0;
    for (pt_bar *b = file.bars + 7; b < file.bars + BARS; b++) {
        b->open += shift;
        shift += (b[-2].close > b[-2].open) == (b[-7].close > b[-7].open) ? 25e-5 : -25e-5;
        b->close += shift;
        b->high = fmax(b->open, b->close) + 1e-4 * (double)((b - file.bars) % 7);
        b->low = fmin(b->open, b->close) - 1e-4 * (double)((b - file.bars) % 5);
    }
    begin(PT_USE_SCREENED);
    ck_assert(is_open(1, PT_FEATURE_BODY) && is_open(6, PT_FEATURE_BODY));
}

START_TEST(the_screen_finds_next_to_nothing_in_noise) {
    prepare(PT_EDGE_NONE, 0);
    begin(PT_USE_SCREENED);
    ck_assert_uint_le(open_count(), 2);
}

START_TEST(normalisation_uses_the_training_part_only) {
    prepare(PT_EDGE_NONE, 0);
    for (size_t t = 0; t < BARS; t++) file.bars[t].volume = t < BARS * 3 / 4 ? 2000 : 9000;
    begin(PT_USE_ALL);
    pt_policy policy = pt_policy_of(trial->model);
    ck_assert_float_eq(policy.mean[PT_FEATURE_VOLUME], 2);
    ck_assert_float_eq(policy.variance[PT_FEATURE_VOLUME], 0);
    ck_assert_float_eq_tol(policy.variance[PT_FEATURE_HOUR], (24 * 24 - 1) / 12.0f, 0.3f);
    for (int i = 0; i < PT_ACCOUNT_FEATURES; i++)
        ck_assert_int_eq(policy.variance[HISTORY * PT_BAR_FEATURES + i] > 0,
                         i == PT_STATE_LONG_ORDERS || i == PT_STATE_SHORT_ORDERS);
}

static const float *row_of(const pt_batch *batch, size_t input, size_t row) {
    return batch->inputs[input] + row * trial->objective.widths[input];
}

static int orders_in(const float *state) {
    const float *account = state + HISTORY * PT_BAR_FEATURES;
    return (int)(account[PT_STATE_LONG_ORDERS] - account[PT_STATE_SHORT_ORDERS]);
}

static int orders_after(int orders, int action, int most) {
    int side = (action == PT_BUY) - (action == PT_SELL);
    if (!side) return action == PT_HOLD ? orders : 0;
    return side * orders >= 0 && side * orders < most ? orders + side : side;
}

/* A bar opens where the last closed, so a step's move is the body of the next state's newest. */
START_TEST(every_position_is_taught_every_action) {
    const int most = _i;
    prepare(PT_EDGE_LAG, 5);
    preset.max_orders = (uint32_t)most;
    begin(PT_USE_SCREENED);
    pt_batch batch;
    pt_sampler_next(trial->sampler, 0, &batch);
    bool met[7] = {false};
    for (size_t row = 0; row < batch.rows; row++) {
        const float *state = row_of(&batch, PT_INPUT_STATE, row);
        met[orders_in(state) + most] = true;
        for (int a = 0; a < PT_ACTIONS; a++) {
            const float *move = row_of(&batch, PT_INPUT_OUTCOMES, row) + a * MOVE;
            const float *next = row_of(&batch, PT_INPUT_NEXT + (size_t)move[PT_MOVE_NEXT], row);
            int orders = orders_after(orders_in(state), a, most);
            ck_assert_int_eq(orders_in(next), orders);
            ck_assert_mem_eq(next + PT_BAR_FEATURES, state, sizeof(float[PT_BAR_FEATURES]));
            ck_assert_int_eq(move[PT_MOVE_SIZE + PT_BUY] == 0, orders >= 0 && orders < most);
            ck_assert_int_eq(move[PT_MOVE_SIZE + PT_CLOSE] == 0, orders != 0);
            float points = (float)orders * next[PT_FEATURE_BODY] * 1e5f - (a <= PT_SELL ? 5 : 0);
            if (most > 1) continue;
            /* At a price from 1 to 1.5, a point is from 1/10 to 1/15 of a basis point. */
            ck_assert_float_eq_tol(move[PT_MOVE_REWARD], points / 12, fabsf(points) / 55 + 1e-3f);
        }
    }
    for (int i = 0; i <= 2 * most; i++) ck_assert(met[i]);
}

/* The price doubles halfway, and every move with it, so that nothing changes in basis points. */
START_TEST(volatility_is_taught_at_the_last_price) {
    prepare(PT_EDGE_NONE, 0);
    for (size_t t = 0; t < BARS; t++) {
        double price = t < BARS / 2 ? 1 : 2, open = price * (t % 2 ? 1.001 : 1);
        file.bars[t] = (pt_bar){file.bars[t].time, open, price * 1.001, price, open, 1, 5};
    }
    preset.jitter = 0;
    begin(PT_USE_VOLATILITY);
    pt_batch batch;
    pt_sampler_next(trial->sampler, 0, &batch);
    for (size_t row = 0; row < batch.rows; row++) {
        const float *newest = row_of(&batch, PT_INPUT_STATE, row);
        ck_assert_float_eq_tol(newest[PT_FEATURE_UP] - newest[PT_FEATURE_DOWN], 0.002f, 1e-5f);
    }
}

static float total_bonus(uint32_t step) {
    pt_batch batch;
    pt_sampler_next(trial->sampler, step, &batch);
    float total = 0;
    for (size_t i = 0; i < batch.rows * PT_ACTIONS; i++) {
        const float *move = batch.inputs[PT_INPUT_OUTCOMES] + i * MOVE;
        bool explored = *row_of(&batch, PT_INPUT_LABEL, i / PT_ACTIONS) == (float)(i % PT_ACTIONS);
        ck_assert_int_eq(move[PT_MOVE_NEXT] == 0, explored);
        ck_assert(explored || move[PT_MOVE_BONUS] == 0);
        total += move[PT_MOVE_BONUS];
    }
    return total;
}

START_TEST(curiosity_fades_before_any_checkpoint) {
    prepare(PT_EDGE_NONE, 0);
    preset.bonus = 0.1;
    preset.steps = 100;
    begin(PT_USE_ALL);
    ck_assert_float_eq_tol(total_bonus(0), preset.batch * 0.1 * data.history.typical_return_bp,
                           0.1);
    ck_assert_float_eq_tol(total_bonus(15), total_bonus(0) / 2, 0.1);
    ck_assert_float_eq(total_bonus(trial->loop.first_kept - 15), 0);
}

/* The losses are the inverse model's, the forward model's and the quantiles'. */
static void take_steps(const char *backend, uint32_t steps, double first[3], double last[3]) {
    pt_run own = run;
    pt_test_ok(own.device = pt_device_open(&(pt_device_options){.backend = backend}, &err), &err);
    pt_sampler *sampler =
        pt_sampler_new(&trial->objective, &data.history, &preset, (pt_teaching){0}, 1, &err);
    pt_learner *learner = pt_loop_learner(&own, &trial->loop, trial->params, &err);
    pt_test_ok(sampler && learner, &err);
    pt_step step = {.loss_scale = 1.0f / preset.batch,
                    .rate = 0.002f,
                    .beta1 = 0.9f,
                    .beta2 = 0.999f,
                    .epsilon = 1e-4f, /* So that rounding in a tiny gradient is not a full step. */
                    .averaging = 0.1f};
    for (uint32_t i = 0; i < steps; i++) {
        pt_batch batch;
        pt_sampler_next(sampler, i, &batch);
        pt_test_ok(!pt_learner_step(learner, &batch, &step, i ? last : first, &err), &err);
    }
    pt_learner_free(learner);
    pt_sampler_free(sampler);
    pt_device_close(own.device);
}

static void begin_curious(void) {
    prepare(PT_EDGE_LAG, 5);
    preset.bonus = 0.1;
    preset.batch = 32;
    begin(PT_USE_SCREENED);
}

START_TEST(both_curiosity_models_learn) {
    double first[3], last[3];
    begin_curious();
    /* With the encoder frozen, what they predict holds still. */
    memset(trial->roles, PT_ROLE_FROZEN, pt_model_program(trial->model)->param_count);
    take_steps("cpu", 150, first, last);
    ck_assert_double_lt(last[0], first[0] / 2);
    ck_assert_double_lt(last[1], first[1] / 2);
}

START_TEST(opencl_takes_the_same_steps) {
    double cpu[2][3], device[2][3];
    begin_curious();
    take_steps("cpu", 4, cpu[0], cpu[1]);
    take_steps("opencl", 4, device[0], device[1]);
    for (int i = 0; i < 6; i++)
        ck_assert_double_eq_tol(device[i / 3][i % 3], cpu[i / 3][i % 3], 1e-3 * cpu[i / 3][i % 3]);
}

void pt_test_add(TCase *tests) {
    tcase_add_checked_fixture(tests, NULL, release);
    tcase_add_loop_test(tests, the_screen_finds_a_lag_and_little_else, 0, 2);
    tcase_add_test(tests, the_screen_finds_an_interaction);
    tcase_add_test(tests, the_screen_finds_next_to_nothing_in_noise);
    tcase_add_test(tests, normalisation_uses_the_training_part_only);
    tcase_add_loop_test(tests, every_position_is_taught_every_action, 1, 4);
    tcase_add_test(tests, volatility_is_taught_at_the_last_price);
    tcase_add_test(tests, curiosity_fades_before_any_checkpoint);
    tcase_add_test(tests, both_curiosity_models_learn);
    tcase_add_test(tests, opencl_takes_the_same_steps);
}

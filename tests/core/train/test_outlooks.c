/* What the outlooks are given to learn from: their inputs, their batches and their start. */
#include "base/random.h"
#include "core/market/synthetic.h"
#include "core/train/outlooks.h"
#include "core/train/pruning.h"
#include "core/train/train.h"
#include "tests/support/suite.h"

enum { BODY, VOLUME = 3, HOUR, WIDTH = 12 }; /* Of the default preset's bars. */
enum { BARS = 8000, HISTORY = 8, MOVE = PT_MOVE_SIZE + PT_ACTIONS };

static pt_preset preset;
static pt_run run = {.preset = &preset, .threads = 1};
static pt_bar_file file = {.count = BARS, .timeframe_seconds = 3600};
static pt_model *model;
static pt_corpus corpus;
static pt_summary summary;
static pt_outlook_trainer trainer;
static pt_error err;

static void prepare(pt_edge edge, size_t lag) {
    pt_test_ok(!pt_preset_load(&preset, "default", &err), &err);
    preset.history = HISTORY;
    file.bars = pt_synthetic_bars(&(pt_synthetic){edge, lag, 1}, BARS);
}

static void begin(const char *use) {
    pt_train_job job = {.basket = {&(pt_member){"", &file, NULL}, 1, PT_COST_DEFAULTS},
                        .symbol = "any",
                        .dates = {PT_NO_DATE, PT_NO_DATE, PT_NO_DATE, PT_NO_DATE}};
    run.device = pt_device_open(&(pt_device_options){.backend = "cpu"}, &err);
    pt_test_ok(!pt_settings_set(pt_preset_keys, &preset, "inputs.use", use, &err), &err);
    pt_test_ok(model = pt_train_prepare(&run, &job, &corpus, &summary, &err), &err);
    pt_test_ok(!pt_outlook_trainer_init(&trainer, &run, model, &corpus, &err), &err);
}

static void release(void) {
    pt_outlook_trainer_free(&trainer);
    pt_summary_free(&summary);
    pt_corpus_free(&corpus);
    pt_model_free(model);
    pt_device_close(run.device);
    free(file.bars);
    pt_preset_free(&preset);
}

static bool is_selected(size_t lag, int feature) { return trainer.selected[lag * WIDTH + feature]; }

static size_t selected_count(void) {
    size_t count = 0;
    for (size_t i = 0; i < (size_t)preset.history * WIDTH; i++) count += trainer.selected[i];
    return count;
}

START_TEST(selection_finds_a_lag_and_little_else) {
    static const uint32_t histories[] = {HISTORY, 320}, lags[] = {5, 300};
    prepare(PT_EDGE_LAG, lags[_i]);
    preset.history = histories[_i];
    file.count = _i ? 2500 : BARS;
    begin("screened");
    ck_assert(is_selected(lags[_i], BODY));
    ck_assert_uint_le(selected_count(), 4);
}

/* Neither body says anything alone. */
START_TEST(selection_finds_an_interaction) {
    prepare(PT_EDGE_NONE, 0);
    double shift = 0;
    for (pt_bar *b = file.bars + 7; b < file.bars + BARS; b++) {
        b->open += shift;
        shift += (b[-2].close > b[-2].open) == (b[-7].close > b[-7].open) ? 25e-5 : -25e-5;
        b->close += shift;
        b->high = fmax(b->open, b->close) + 1e-4 * (double)((b - file.bars) % 7);
        b->low = fmin(b->open, b->close) - 1e-4 * (double)((b - file.bars) % 5);
    }
    begin("screened");
    ck_assert(is_selected(1, BODY) && is_selected(6, BODY));
}

START_TEST(selection_finds_next_to_nothing_in_noise) {
    prepare(PT_EDGE_NONE, 0);
    begin("screened");
    ck_assert_uint_le(selected_count(), 2);
}

START_TEST(normalisation_uses_the_training_part_only) {
    prepare(PT_EDGE_NONE, 0);
    for (size_t t = 0; t < BARS; t++) file.bars[t].volume = t < BARS * 3 / 4 ? 2000 : 9000;
    begin("all");
    pt_input_norm norm = pt_model_input_norm(model, PT_HEAD_OUTLOOKS, 0);
    ck_assert_float_eq(norm.mean[VOLUME], 0);
    ck_assert_float_eq(norm.variance[VOLUME], 0);
    ck_assert_float_eq_tol(norm.variance[HOUR], (24 * 24 - 1) / 12.0f, 0.3f);
    pt_forecaster f = pt_forecaster_of(model, NULL);
    for (int i = 0; i < PT_ACCOUNT_MOST_VALUES; i++)
        ck_assert_int_eq(f.reads_account[i], i == PT_ACCOUNT_LONG_ORDERS ||
                                                 i == PT_ACCOUNT_SHORT_ORDERS ||
                                                 i == PT_ACCOUNT_COST);
}

static const float *row_of(const pt_batch *batch, size_t input, size_t row) {
    return batch->inputs[input] + row * trainer.objective.widths[input];
}

static int orders_in(const float *account) {
    return (int)(account[PT_ACCOUNT_LONG_ORDERS] - account[PT_ACCOUNT_SHORT_ORDERS]);
}

/* The bar whose values begin this row. */
static size_t bar_of(const float *row) {
    size_t t = 0;
    const void *bytes = row;
    while (memcmp((const char *)pt_dataset_values(corpus.markets, t), bytes,
                  sizeof(float[WIDTH])) != 0)
        t++;
    return t;
}

static int orders_after(int orders, int action, int most) {
    int side = (action == PT_BUY) - (action == PT_SELL);
    if (!side) return action == PT_HOLD ? orders : 0;
    return side * orders >= 0 && side * orders < most ? orders + side : side;
}

START_TEST(every_position_is_taught_every_action) {
    const int most = _i;
    prepare(PT_EDGE_LAG, 5);
    preset.max_orders = (uint32_t)most;
    begin("screened");
    pt_batch batch;
    pt_sampler_next(trainer.sampler, 0, &batch);
    bool met[7] = {false};
    for (size_t row = 0; row < batch.rows; row++) {
        int held = orders_in(row_of(&batch, PT_INPUT_ACCOUNT, row));
        size_t t = bar_of(row_of(&batch, PT_INPUT_BARS, row));
        met[held + most] = true;
        ck_assert_uint_eq(bar_of(row_of(&batch, PT_INPUT_NEXT_BARS, row)), t + 1);
        for (int a = 0; a < PT_ACTIONS; a++) {
            const float *move = row_of(&batch, PT_INPUT_OUTCOMES, row) + a * MOVE;
            const float *next = row_of(&batch, PT_INPUT_NEXT_ACCOUNTS, row) +
                                (size_t)move[PT_MOVE_NEXT] * PT_ACCOUNT_MOST_VALUES;
            int orders = orders_after(held, a, most);
            ck_assert_int_eq(orders_in(next), orders);
            ck_assert_int_eq(move[PT_MOVE_SIZE + PT_CLOSE] == 0, orders != 0);
            if (orders >= 0 && orders < most) /* The next order's cost, in that bar's unit. */
                ck_assert_float_eq_tol(tanhf(-move[PT_MOVE_SIZE + PT_BUY]), next[PT_ACCOUNT_COST],
                                       1e-6f);
            else
                ck_assert_float_lt(move[PT_MOVE_SIZE + PT_BUY], -1e20f);
            if (most > 1) continue;
            /* It is without the usual cost. An older order was sized at a slightly other price. */
            double move_bp = orders * pt_dataset_return(corpus.markets, t);
            ck_assert_double_eq_tol(move[PT_MOVE_REWARD] * pt_dataset_unit(corpus.markets, t),
                                    move_bp, 0.05 * fabs(move_bp) + 0.03);
        }
    }
    for (int i = 0; i <= 2 * most; i++) ck_assert(met[i]);
}

static float total_bonus(uint32_t step) {
    pt_batch batch;
    pt_sampler_next(trainer.sampler, step, &batch);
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
    preset.training.steps = 100;
    begin("all");
    ck_assert_float_eq_tol(total_bonus(0), preset.training.batch * 0.1 * corpus.typical_return,
                           0.1);
    ck_assert_float_eq_tol(total_bonus(15), total_bonus(0) / 2, 0.1);
    ck_assert_float_eq(total_bonus(trainer.loop.first_kept - 15), 0);
}

/* The losses are the inverse model's, the forward model's and the quantiles'. */
static void take_steps(const char *backend, uint32_t steps, double first[3], double last[3]) {
    pt_run own = run;
    pt_test_ok(own.device = pt_device_open(&(pt_device_options){.backend = backend}, &err), &err);
    pt_sampler *sampler = pt_sampler_new(&trainer.objective, &corpus, &preset,
                                         (pt_augmentation){.steps = 1}, 1, &err);
    pt_learner *learner = pt_loop_learner(&own, &trainer.loop, trainer.params, &err);
    pt_test_ok(sampler && learner, &err);
    pt_step step = {.loss_scale = 1.0f / preset.training.batch,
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
    preset.training.batch = 32;
    begin("screened");
}

START_TEST(both_curiosity_models_learn) {
    double first[3], last[3];
    begin_curious();
    /* With the encoder frozen, what they predict holds still. */
    memset(trainer.roles, PT_ROLE_FROZEN, pt_model_program(model)->param_count);
    take_steps("cpu", 150, first, last);
    ck_assert_double_lt(last[0], first[0] / 2);
    ck_assert_double_lt(last[1], first[1] / 2);
}

static void begin_blind(void) {
    prepare(PT_EDGE_NONE, 0);
    preset.training.batch = 32;
    begin("screened");
}

static int attentions_left(void) {
    pt_program pruned;
    pt_test_ok(
        !pt_prune_training(&pruned, trainer.loop.program, trainer.params, trainer.roles, &err),
        &err);
    int count = 0;
    for (int i = 0; i < pruned.count; i++) count += pruned.ops[i].kind == PT_OP_ATTEND;
    pt_program_free(&pruned);
    return count;
}

START_TEST(without_inputs_the_encoder_is_left_out_and_no_loss_changes) {
    double first[3], last[3], whole_first[3], whole_last[3];
    begin_blind();
    ck_assert_int_eq(attentions_left(), 0);
    take_steps(_i ? "opencl" : "cpu", 10, first, last);
    /* A weight that is not quite 0 keeps all of it. */
    trainer.params[pt_model_tensor(model, 3, "weight")->offset] = 1e-30f;
    ck_assert_int_eq(attentions_left(), 2); /* The target network has one too. */
    take_steps("cpu", 10, whole_first, whole_last);
    ck_assert_double_eq_tol(first[0], whole_first[0], 1e-4 * whole_first[0]);
    ck_assert_double_eq_tol(last[0], whole_last[0], 1e-4 * whole_last[0]);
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
    tcase_add_loop_test(tests, selection_finds_a_lag_and_little_else, 0, 2);
    tcase_add_test(tests, selection_finds_an_interaction);
    tcase_add_test(tests, selection_finds_next_to_nothing_in_noise);
    tcase_add_test(tests, normalisation_uses_the_training_part_only);
    tcase_add_loop_test(tests, every_position_is_taught_every_action, 1, 4);
    tcase_add_test(tests, curiosity_fades_before_any_checkpoint);
    tcase_add_test(tests, both_curiosity_models_learn);
    tcase_add_loop_test(tests, without_inputs_the_encoder_is_left_out_and_no_loss_changes, 0, 2);
    tcase_add_test(tests, opencl_takes_the_same_steps);
}

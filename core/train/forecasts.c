#include "core/train/forecasts.h"

#include <string.h>

#include "base/sort.h"
#include "core/forecast/forecaster.h"
#include "core/train/deck.h"
#include "core/train/input_rates.h"
#include "core/train/normalization.h"

enum {
    CHECKED_ROWS = 16384, /* At most about so many of the validation parts choose the checkpoint. */
    SHAPE_ROWS = 100000,  /* And so many of the training parts give the typical shape. */
    OUTCOME_SIZE = 2,     /* For PT_OP_PINBALL: the outcome and its weight. */
};

enum { INPUT_ROW, INPUT_OUTCOMES, INPUT_LEVELS, INPUTS };

/* In the row's unit. Beyond this the gradient is the same, and the loss would only pass for
 * divergence. */
static const double largest_outcome = 100;
/* A row weighs as its unit beside its market's mean one, as in a loss in basis points, but no one
 * spell may drown out the rest. */
static const double largest_weight = 4;
/* The outcomes of a long horizon overlap, so they tell less, and would be learned by heart. */
static const float horizon_power = -0.3f;
/* Tuning that gains less than this share of the validation loss has fitted much noise too, so only
 * a part of its change to the weights is kept. */
static const double clear_gain = 0.02;
static const float kept_change = 0.65f;

/* The bars of all markets' training parts, or of their validation parts, numbered end to end. */
typedef struct {
    const pt_forecast_market *markets;
    size_t market_count, count;
    bool validation;
    size_t *ends;
    double (*mean_units)[PT_MOST_HORIZONS]; /* Of each market's training part. */
    const pt_features *features;
} samples;

typedef struct {
    samples training, validation;
    pt_forecaster validator;
    pt_deck deck;
    uint64_t random;
    size_t batch, ladders;
    double start_loss; /* On validation; 0 before the first check. */
    float *arrays[INPUTS], *outputs;
} trainer;

static const pt_part *part_of(const samples *s, size_t market) {
    return s->validation ? &s->markets[market].validation : &s->markets[market].training;
}

static pt_code samples_init(samples *s, const pt_model *model, const pt_forecast_market *markets,
                            size_t count, bool validation, pt_error *err) {
    *s = (samples){markets, count, .validation = validation, .features = pt_model_features(model)};
    s->ends = calloc(count, sizeof *s->ends);
    s->mean_units = calloc(count, sizeof *s->mean_units);
    if (!s->ends || !s->mean_units) return pt_fail_memory(err);
    for (size_t m = 0; m < count; m++) {
        const pt_part *part = &markets[m].training;
        s->ends[m] = s->count += pt_part_size(part_of(s, m));
        for (size_t t = part->first; t < part->end; t++)
            for (size_t h = 0; h < s->features->horizon_count; h++)
                s->mean_units[m][h] +=
                    pt_table_units(markets[m].table, t)->forecasts[h] / (double)pt_part_size(part);
    }
    return PT_OK;
}

static void samples_free(samples *s) {
    free(s->mean_units);
    free(s->ends);
}

/* Writes a sample's input row, unless that is NULL, and [horizon][price][OUTCOME_SIZE]. */
static void write_sample(const samples *s, size_t index, float *row, float *outcomes) {
    size_t m = pt_run_holding(s->ends, s->market_count, index);
    const pt_forecast_market *market = &s->markets[m];
    size_t t = part_of(s, m)->end - (s->ends[m] - index);
    if (row) pt_table_row(market->table, s->features, t, row);
    for (size_t h = 0; h < s->features->horizon_count; h++) {
        double prices[PT_PRICES], unit = pt_table_units(market->table, t)->forecasts[h];
        pt_forecast_outcome(prices, &market->bars[t], s->features->horizons[h]);
        double weight = fmin(largest_weight, unit / s->mean_units[m][h]) *
                        powf((float)s->features->horizons[h], horizon_power);
        for (size_t price = 0; price < PT_PRICES; price++) {
            double outcome = log(prices[price] / market->bars[t].close) / unit;
            *outcomes++ = (float)fmax(-largest_outcome, fmin(largest_outcome, outcome));
            *outcomes++ = (float)weight;
        }
    }
}

/* At the shortest horizon, and with outliers tamed. */
static void input_sample(const void *s, size_t index, float *row, double *move, double *size) {
    float outcomes[PT_MOST_HORIZONS * PT_PRICES][OUTCOME_SIZE] = {0};
    write_sample(s, index, row, (float *)outcomes);
    *move = asinhf(*outcomes[PT_PRICE_CLOSE]);
    *size = asinhf(*outcomes[PT_PRICE_HIGH] - *outcomes[PT_PRICE_LOW]);
}

/* Sets the biases from which PT_OP_LADDER makes the quantiles of these outcomes, which it sorts. */
static void shape_ladder(float *bias, double *outcomes, size_t count) {
    static const double least_step = 0.01; /* Many bars make no new low, so levels may tie. */
    pt_sort_doubles(outcomes, count);
    double below = 0;
    for (size_t i = 0; i < PT_FORECAST_LEVELS; i++) {
        double quantile = outcomes[(size_t)((double)pt_forecast_levels[i] * (double)count)];
        if (i == PT_FORECAST_MEDIAN) bias[1] = (float)quantile / PT_LADDER_GAIN;
        if (i > 0) bias[1 + i] = (float)log(fmax(least_step, quantile - below)) / PT_LADDER_GAIN;
        below = quantile;
    }
    bias[0] = 0;
}

static pt_code shape_head(pt_model *model, const samples *s, pt_error *err) {
    int head = pt_model_head(model, PT_HEAD_FORECASTS);
    const pt_tensor *matrix = pt_model_tensor(model, head, "weight");
    memset(pt_model_params(model) + matrix->offset, 0, matrix->count * sizeof(float));
    size_t count = s->count < SHAPE_ROWS ? s->count : SHAPE_ROWS;
    size_t ladders = s->features->horizon_count * PT_PRICES;
    double *all = calloc(ladders * count, sizeof *all);
    if (!all) return pt_fail_memory(err);
    for (size_t i = 0; i < count; i++) {
        float outcomes[PT_MOST_HORIZONS * PT_PRICES * OUTCOME_SIZE] = {0};
        write_sample(s, i * s->count / count, NULL, outcomes);
        for (size_t k = 0; k < ladders; k++) all[k * count + i] = outcomes[k * OUTCOME_SIZE];
    }
    float *bias = pt_model_params(model) + pt_model_tensor(model, head, "bias")->offset;
    for (size_t k = 0; k < ladders; k++)
        shape_ladder(bias + k * (PT_FORECAST_LEVELS + 1), all + k * count, count);
    free(all);
    return PT_OK;
}

pt_code pt_forecasts_initialize(pt_model *model, const pt_forecast_market *markets, size_t count,
                                pt_error *err) {
    pt_table_range *ranges = calloc(count, sizeof *ranges);
    if (!ranges) return pt_fail_memory(err);
    for (size_t m = 0; m < count; m++)
        ranges[m] =
            (pt_table_range){markets[m].table, markets[m].training.first, markets[m].training.end};
    samples s = {0};
    pt_code rc = pt_normalize_groups(model, PT_HEAD_FORECASTS, ranges, count, err);
    if (!rc) rc = samples_init(&s, model, markets, count, false, err);
    if (!rc) rc = shape_head(model, &s, err);
    samples_free(&s);
    free(ranges);
    return rc;
}

static void write_row(const trainer *t, const samples *s, size_t index, size_t row) {
    write_sample(s, index, t->arrays[INPUT_ROW] + row * t->validator.input_size,
                 t->arrays[INPUT_OUTCOMES] + row * t->ladders * OUTCOME_SIZE);
}

static float next_batch(void *context, uint32_t step, pt_batch *batch) {
    (void)step;
    trainer *t = context;
    for (size_t row = 0; row < t->batch; row++)
        write_row(t, &t->training, pt_deck_deal(&t->deck, &t->random), row);
    *batch = (pt_batch){.rows = t->batch};
    for (size_t i = 0; i < INPUTS; i++) batch->inputs[i] = t->arrays[i];
    return 1.0f / (float)(t->batch * t->ladders);
}

static pt_code check(void *context, const float *params, double *loss, pt_error *err) {
    trainer *t = context;
    if (pt_net_set_params(t->validator.net, params, err)) return err->code;
    size_t all = t->validation.count, count = all < CHECKED_ROWS ? all : CHECKED_ROWS;
    double sum = 0;
    for (size_t done = 0, rows; done < count; done += rows) {
        rows = count - done < t->batch ? count - done : t->batch;
        for (size_t row = 0; row < rows; row++)
            write_row(t, &t->validation, (done + row) * all / count, row);
        if (pt_forecaster_run(&t->validator, t->arrays[INPUT_ROW], rows, t->outputs, err))
            return err->code;
        for (size_t k = 0; k < rows * t->ladders; k++) {
            const float *outcome = t->arrays[INPUT_OUTCOMES] + k * OUTCOME_SIZE;
            sum += outcome[1] * pt_pinball_loss(pt_forecast_levels,
                                                t->outputs + k * PT_FORECAST_LEVELS,
                                                PT_FORECAST_LEVELS, outcome[0]);
        }
    }
    *loss = sum / (double)(count * t->ladders);
    if (t->start_loss == 0) t->start_loss = *loss;
    return PT_OK;
}

static pt_code build_program(const trainer *t, const pt_model *model, pt_program *program,
                             size_t widths[INPUTS], pt_error *err) {
    widths[INPUT_ROW] = pt_model_input_size(model);
    widths[INPUT_OUTCOMES] = t->ladders * OUTCOME_SIZE;
    widths[INPUT_LEVELS] = PT_FORECAST_LEVELS;
    int inputs[INPUTS];
    for (uint32_t i = 0; i < INPUTS; i++)
        inputs[i] = pt_program_add(
            program,
            (pt_op){.kind = PT_OP_INPUT, .tokens = 1, .width = (uint32_t)widths[i], .input = {i}});
    pt_model_graph graph = {PT_HEAD_FORECASTS, PT_PASS_TRAIN, .input = inputs[INPUT_ROW]};
    int quantiles = pt_model_append(model, program, &graph).output;
    pt_program_add(program, (pt_op){.kind = PT_OP_PINBALL,
                                    .in = {quantiles, inputs[INPUT_OUTCOMES], inputs[INPUT_LEVELS]},
                                    .tokens = 1,
                                    .width = 1,
                                    .loss_weight = 1});
    return program->failed ? pt_fail_memory(err) : PT_OK;
}

static pt_code allocate(trainer *t, const size_t widths[INPUTS], pt_error *err) {
    t->deck = pt_deck_of(t->training.count);
    t->outputs = calloc(t->batch * t->ladders, sizeof pt_forecast_levels);
    for (size_t i = 0; i < INPUTS; i++)
        if (!(t->arrays[i] = calloc(t->batch, widths[i] * sizeof(float))))
            return pt_fail_memory(err);
    for (size_t row = 0; row < t->batch; row++)
        memcpy(t->arrays[INPUT_LEVELS] + row * PT_FORECAST_LEVELS, pt_forecast_levels,
               sizeof pt_forecast_levels);
    return t->deck.cards && t->outputs ? PT_OK : pt_fail_memory(err);
}

static pt_code tune(const pt_run *run, const pt_loop *loop, const trainer *t, pt_model *model,
                    pt_loop_result *result, pt_error *err) {
    const size_t count = pt_model_program(model)->param_count;
    float *params = pt_model_params(model), *start = malloc(count * sizeof *start);
    if (!start) return pt_fail_memory(err);
    memcpy(start, params, count * sizeof *start);
    const pt_code rc = pt_loop_run(run, loop, params, result, err);
    if (!rc && result->loss > (1 - clear_gain) * t->start_loss)
        for (size_t i = 0; i < count; i++)
            params[i] = start[i] + kept_change * (params[i] - start[i]);
    free(start);
    return rc;
}

pt_code pt_forecasts_train(const pt_run *run, const pt_schedule *schedule, pt_model *model,
                           const pt_forecast_market *markets, size_t count, pt_loop_result *result,
                           pt_error *err) {
    trainer t = {.random = run->seed,
                 .batch = schedule->batch,
                 .ladders = pt_model_features(model)->horizon_count * PT_PRICES};
    pt_program program = {0};
    pt_role *roles = calloc(pt_model_program(model)->param_count, sizeof *roles);
    if (!roles) return pt_fail_memory(err);
    pt_loop_roles(roles, model, PT_HEAD_FORECASTS);
    size_t widths[INPUTS];
    pt_code rc = samples_init(&t.training, model, markets, count, false, err);
    if (!rc) rc = samples_init(&t.validation, model, markets, count, true, err);
    if (!rc)
        rc = pt_input_rates_set(roles, model, input_sample, &t.training, t.training.count, err);
    if (!rc) rc = build_program(&t, model, &program, widths, err);
    const pt_loop loop = {.stage = "forecasts",
                          .schedule = pt_schedule_within(schedule, t.training.count),
                          .program = &program,
                          .roles = roles,
                          .start_counts = true,
                          .context = &t,
                          .next_batch = next_batch,
                          .check = t.validation.count ? check : NULL};
    if (!rc) rc = pt_loop_check_memory(&loop, "forecasts.batch", err);
    if (!rc) rc = allocate(&t, widths, err);
    if (!rc) rc = pt_run_forecaster(run, &t.validator, model, PT_HEAD_FORECASTS, err);
    if (!rc) rc = tune(run, &loop, &t, model, result, err);
    pt_forecaster_close(&t.validator);
    for (size_t i = 0; i < INPUTS; i++) free(t.arrays[i]);
    free(t.outputs);
    free(t.deck.cards);
    samples_free(&t.validation);
    samples_free(&t.training);
    free(roles);
    pt_program_free(&program);
    return rc;
}

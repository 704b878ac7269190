#include "core/backtest/importance.h"

#include <stdlib.h>
#include <string.h>

#include "base/random.h"

enum {
    BATCH = 128,
    BATCHES_WITH_INPUTS = 4, /* So that the sample meets a rare flag. */
};

/* What is hidden: a feature wherever it is read, or else the first group on some of its bars. */
typedef struct {
    const struct pt_ranked_feature *feature;
    size_t first_age, end_age;
} input_set;

typedef struct {
    float outlook[1 + PT_LEVELS], forecast[1 + PT_FORECAST_LEVELS];
} answer_values;

typedef struct {
    const pt_backtest_setup *setup;
    const pt_model *model;
    pt_forecaster forecaster; /* With both heads. */
    size_t samples;
    float *inputs, *outputs, *room;
    answer_values *usual, *changed;
} probe;

static bool is_named(const pt_feature *x, const struct pt_ranked_feature *named) {
    return (x->kind == &pt_feature_input) == named->own && !strcmp(pt_feature_name(x), named->name);
}

/* A group that is read without a batch_norm rests at 0, as a user's inputs do. */
static void hide_in_group(const probe *p, const pt_feature_group *group, const input_set *set) {
    const float *mean = pt_model_input_norm(p->model, PT_HEAD_OUTLOOKS, group->offset).mean;
    const size_t end_age = set->feature ? group->history : set->end_age;
    for (const pt_feature *x = group->features; x < group->features + group->count; x++) {
        if (set->feature && !is_named(x, set->feature)) continue;
        for (size_t age = set->first_age; age < end_age; age++)
            for (size_t column = x->column; column < x->column + x->kind->width; column++) {
                const size_t i = age * group->width + column;
                for (size_t row = 0; row < BATCH; row++)
                    p->inputs[row * p->forecaster.input_size + group->offset + i] =
                        mean ? mean[i] : 0;
            }
    }
}

static void hide(const probe *p, const input_set *set) {
    const pt_features *features = p->forecaster.features;
    for (size_t i = 0; set->feature && i < features->group_count; i++)
        hide_in_group(p, &features->groups[i], set);
    if (set->end_age) hide_in_group(p, p->forecaster.guard.groups->group, set);
}

static void keep_values(answer_values *values, const pt_answer *answer) {
    const pt_outlook *buy = &answer->outlooks[PT_BUY];
    *values = (answer_values){.outlook = {buy->expected}};
    pt_calibration_quantiles(values->outlook + 1, buy->levels, buy->quantiles, answer->quantiles);
    if (!answer->forecast_count) return;
    values->forecast[0] = answer->forecasts->expected;
    memcpy(values->forecast + 1, answer->forecasts->quantiles[PT_PRICE_CLOSE],
           PT_FORECAST_LEVELS * sizeof(float));
}

/* Any bar of an even share of them, so that the sample keeps step with no timetable. */
static size_t sample_bar(const probe *p, uint64_t sample) {
    const size_t bars = p->setup->end - p->setup->first, start = sample * bars;
    return p->setup->first + (start + pt_random_below(&sample, bars)) / p->samples;
}

static pt_code answer_without(const probe *p, input_set hidden, answer_values *values,
                              pt_error *err) {
    const pt_forecaster *f = &p->forecaster;
    for (size_t done = 0; done < p->samples; done += BATCH) {
        pt_query queries[BATCH];
        for (size_t i = 0; i < BATCH; i++)
            queries[i] = pt_backtest_ask(p->setup, &PT_POSITION_START, sample_bar(p, done + i),
                                         p->inputs + i * f->input_size);
        hide(p, &hidden);
        if (pt_forecaster_run(f, p->inputs, BATCH, p->outputs, err)) return err->code;
        for (size_t i = 0; i < BATCH; i++) {
            pt_answer answer;
            if (pt_forecaster_answer(f, &queries[i], p->outputs + i * f->output_size, p->room,
                                     &answer, err))
                return err->code;
            keep_values(values++, &answer);
        }
    }
    return PT_OK;
}

static double mean_distance(const float *a, const float *b, size_t count) {
    double sum = 0;
    for (size_t i = 0; i < count; i++) sum += fabsf(a[i] - b[i]);
    return sum / (double)count;
}

static pt_code measure(const probe *p, input_set hidden, pt_effect *effect, pt_error *err) {
    *effect = (pt_effect){0};
    if (answer_without(p, hidden, p->changed, err)) return err->code;
    for (size_t i = 0; i < p->samples; i++) {
        const answer_values *a = &p->usual[i], *b = &p->changed[i];
        effect->outlook +=
            mean_distance(a->outlook, b->outlook, 1 + PT_LEVELS) / (double)p->samples;
        effect->forecast +=
            mean_distance(a->forecast, b->forecast, 1 + PT_FORECAST_LEVELS) / (double)p->samples;
    }
    return PT_OK;
}

/* Puts it behind those that matter at least as much. */
static pt_code rank(pt_importance *out, const probe *p, const char *name, bool own, pt_error *err) {
    for (size_t i = 0; i < out->feature_count; i++)
        if (out->features[i].own == own && !strcmp(out->features[i].name, name)) return PT_OK;
    if (out->feature_count == PT_IMPORTANCE_FEATURES) return PT_OK;
    struct pt_ranked_feature new = {name, .own = own}, *at = out->features + out->feature_count++;
    if (measure(p, (input_set){.feature = &new}, &new.effect, err)) return err->code;
    const double sum = new.effect.outlook + new.effect.forecast;
    for (; at > out->features && at[-1].effect.outlook + at[-1].effect.forecast < sum; at--)
        *at = at[-1];
    *at = new;
    return PT_OK;
}

static pt_code measure_all(pt_importance *out, const probe *p, pt_error *err) {
    const pt_guard *guard = &p->forecaster.guard;
    const pt_input_names *inputs = &p->forecaster.features->inputs;
    if (answer_without(p, (input_set){0}, p->usual, err)) return err->code;
    for (size_t i = 0; i < inputs->count; i++)
        if (rank(out, p, inputs->names[i], true, err)) return err->code;
    for (const struct pt_guarded *g = guard->groups; g < guard->groups + guard->count; g++)
        for (const pt_feature *x = g->group->features; x < g->group->features + g->group->count;
             x++)
            if (x->kind != &pt_feature_input && rank(out, p, x->kind->name, false, err))
                return err->code;
    size_t history = guard->count ? guard->groups->group->history : 0;
    out->bars_per_age = (history + PT_IMPORTANCE_AGES - 1) / PT_IMPORTANCE_AGES;
    for (size_t first = 0; first < history; first += out->bars_per_age) {
        size_t end = first + out->bars_per_age < history ? first + out->bars_per_age : history;
        pt_effect effect;
        if (measure(p, (input_set){NULL, first, end}, &effect, err)) return err->code;
        out->ages[out->age_count++] = effect.outlook;
    }
    return PT_OK;
}

pt_code pt_importance_measure(pt_importance *importance, const pt_backtest_setup *setup,
                              const pt_model *model, pt_device *device, pt_error *err) {
    *importance = (pt_importance){0};
    probe p = {setup, model,
               .samples =
                   pt_model_features(model)->inputs.count ? BATCHES_WITH_INPUTS * BATCH : BATCH};
    pt_code rc = pt_forecaster_open(&p.forecaster, model, PT_HEADS, device, err);
    p.forecaster.interrupted = setup->forecaster->interrupted;
    p.inputs = calloc(BATCH * p.forecaster.input_size, sizeof *p.inputs);
    p.outputs = calloc(BATCH * p.forecaster.output_size, sizeof *p.outputs);
    p.room = calloc(pt_forecaster_room(&p.forecaster), sizeof *p.room);
    p.usual = calloc(p.samples, sizeof *p.usual);
    p.changed = calloc(p.samples, sizeof *p.changed);
    if (!rc && p.inputs && p.outputs && p.room && p.usual && p.changed)
        rc = measure_all(importance, &p, err);
    else if (!rc)
        rc = pt_fail_memory(err);
    free(p.changed);
    free(p.usual);
    free(p.room);
    free(p.outputs);
    free(p.inputs);
    pt_forecaster_close(&p.forecaster);
    return rc;
}

#include "core/backtest/importance.h"

#include <stdlib.h>

enum { SAMPLES = 128 };

/* Some columns of a group, on some of its bars. */
typedef struct {
    const struct pt_guarded *of;
    size_t first_column, end_column, first_age, end_age;
} input_set;

typedef struct {
    const pt_backtest_setup *setup;
    float *inputs, *outputs, *room;
} probe;

typedef struct {
    float expected, quantiles[PT_LEVELS];
} outlook;

static void hide(float *row, const input_set *set) {
    for (size_t age = set->first_age; age < set->end_age; age++)
        for (size_t column = set->first_column; column < set->end_column; column++) {
            size_t i = age * set->of->group->width + column;
            row[set->of->group->offset + i] = set->of->norm.mean[i];
        }
}

static pt_code forecast_without(const probe *p, input_set hidden, outlook outlooks[SAMPLES],
                                pt_error *err) {
    const pt_backtest_setup *setup = p->setup;
    const pt_forecaster *f = setup->forecaster;
    pt_query queries[SAMPLES];
    for (size_t i = 0; i < SAMPLES; i++) {
        size_t t = setup->first + i * (setup->end - setup->first) / SAMPLES;
        queries[i] = pt_backtest_ask(setup, &PT_POSITION_START, t, p->inputs + i * f->input_size);
        hide(p->inputs + i * f->input_size, &hidden);
    }
    if (pt_forecaster_run(f, p->inputs, SAMPLES, p->outputs, err)) return err->code;
    for (size_t i = 0; i < SAMPLES; i++) {
        pt_answer answer;
        if (pt_forecaster_decide(f, &queries[i], p->outputs + i * f->output_size, p->room, &answer,
                                 err))
            return err->code;
        const pt_outlook *buy = &answer.outlooks[PT_BUY];
        outlooks[i].expected = buy->expected;
        pt_calibration_quantiles(outlooks[i].quantiles, buy->levels, buy->quantiles,
                                 answer.quantiles);
    }
    return PT_OK;
}

static pt_code measure(const probe *p, const outlook usual[SAMPLES], input_set hidden,
                       double *change_bp, pt_error *err) {
    outlook changed[SAMPLES];
    if (forecast_without(p, hidden, changed, err)) return err->code;
    double sum = 0;
    for (size_t i = 0; i < SAMPLES; i++) {
        sum += fabsf(changed[i].expected - usual[i].expected);
        for (size_t k = 0; k < PT_LEVELS; k++)
            sum += fabsf(changed[i].quantiles[k] - usual[i].quantiles[k]);
    }
    *change_bp = sum / (SAMPLES * (1 + PT_LEVELS));
    return PT_OK;
}

static pt_code measure_all(pt_importance *out, const probe *p, pt_error *err) {
    const pt_guard *guard = &p->setup->forecaster->guard;
    outlook usual[SAMPLES];
    if (forecast_without(p, (input_set){0}, usual, err)) return err->code;
    for (const struct pt_guarded *g = guard->groups; g < guard->groups + guard->count; g++) {
        for (size_t i = 0; i < g->group->count && out->feature_count < PT_IMPORTANCE_FEATURES;
             i++) {
            const pt_feature *x = &g->group->features[i];
            input_set set = {g, x->column, x->column + x->kind->width, 0, g->group->history};
            out->names[out->feature_count] = x->kind->name;
            if (measure(p, usual, set, &out->features[out->feature_count++], err)) return err->code;
        }
    }
    size_t history = guard->count ? guard->groups->group->history : 0;
    out->bars_per_age = (history + PT_IMPORTANCE_AGES - 1) / PT_IMPORTANCE_AGES;
    for (size_t first = 0; first < history; first += out->bars_per_age) {
        size_t end = first + out->bars_per_age < history ? first + out->bars_per_age : history;
        input_set set = {guard->groups, 0, guard->groups->group->width, first, end};
        if (measure(p, usual, set, &out->ages[out->age_count++], err)) return err->code;
    }
    return PT_OK;
}

pt_code pt_importance_measure(pt_importance *importance, const pt_backtest_setup *setup,
                              pt_error *err) {
    *importance = (pt_importance){0};
    const pt_forecaster *f = setup->forecaster;
    probe p = {setup, calloc(SAMPLES * f->input_size, sizeof(float)),
               calloc(SAMPLES * f->output_size, sizeof(float)),
               calloc(pt_forecaster_room(f), sizeof(float))};
    pt_code rc =
        p.inputs && p.outputs && p.room ? measure_all(importance, &p, err) : pt_fail_memory(err);
    free(p.inputs);
    free(p.outputs);
    free(p.room);
    return rc;
}

#include "core/train/outlooks.h"

#include <string.h>

#include "base/clamp.h"
#include "core/train/evaluation.h"
#include "core/train/initialization.h"
#include "core/train/selection.h"

enum {
    HOURS_SELECTED = 24,
    /* With no input selected, all that is left to learn is the distribution's shape. That gets a
     * tenth of the steps, within these bounds. */
    FEWEST_BLIND_STEPS = 40,
    MOST_BLIND_STEPS = 300,
};

static size_t model_bytes(const pt_model *model) {
    return pt_model_program(model)->param_count * sizeof(float);
}

static float next_batch(void *context, uint32_t step, pt_batch *batch) {
    const pt_outlook_trainer *t = context;
    pt_sampler_next(t->sampler, step, batch);
    return 1.0f / (float)batch->rows;
}

static pt_code check(void *context, const float *params, double *loss, pt_error *err) {
    const pt_outlook_trainer *t = context;
    if (pt_net_set_params(t->validator.net, params, err) != PT_OK) return err->code;
    return pt_evaluate_outlooks(&t->validator, t->corpus, loss, err);
}

/* A day of hours, each wrapping at its own time, lets a network tell all 24 apart with ease. */
static void select_a_day_of_hours(const pt_feature_group *group, bool *selected) {
    for (const pt_feature *f = group->features; f < group->features + group->count; f++) {
        if (strcmp(f->kind->name, "hour") != 0 || !selected[f->column]) continue;
        for (size_t lag = 1; lag < group->history && lag < HOURS_SELECTED; lag++)
            selected[lag * group->width + f->column] = true;
    }
}

/* Outlooks that read no bar have learned only a shape, and have no weights with which to learn
 * more. Gives them random ones again if there is something to read now. */
static pt_code restart_if_blind(pt_outlook_trainer *t, const pt_run *run, pt_error *err) {
    const pt_feature_group *group = pt_corpus_group(t->corpus);
    const float *gates = pt_model_input_norm(t->model, PT_HEAD_OUTLOOKS, group->offset).weight;
    for (size_t i = 0; i < pt_feature_group_size(group); i++)
        if (gates[i] != 0) return PT_OK;
    if (!memchr(t->selected, true, pt_feature_group_size(group))) return PT_OK;
    pt_model *fresh = pt_model_compose(pt_model_architecture(t->model), run->seed, err);
    if (!fresh) return err->code;
    size_t count;
    const pt_layer_summary *layers = pt_model_layers(fresh, &count);
    const pt_tensor *tensors = pt_model_tensors(fresh, &count);
    for (const pt_tensor *x = tensors; x < tensors + count; x++)
        if (layers[x->layer].feeds[PT_HEAD_OUTLOOKS])
            memcpy(pt_model_params(t->model) + x->offset, pt_model_params(fresh) + x->offset,
                   x->count * sizeof(float));
    pt_model_free(fresh);
    t->resumed = false;
    return PT_OK;
}

static pt_code select_inputs(pt_outlook_trainer *t, const pt_run *run, pt_error *err) {
    const pt_feature_group *group = pt_corpus_group(t->corpus);
    if (!pt_model_input_norm(t->model, PT_HEAD_OUTLOOKS, group->offset).weight)
        return pt_fail(err, PT_ERR_INVALID,
                       "the fqf layer must depend on a batch_norm of the features \"%s\"",
                       group->name);
    t->selected = calloc(pt_feature_group_size(group), sizeof *t->selected);
    if (!t->selected) return pt_fail_memory(err);
    if (!strcmp(run->preset->inputs, "all"))
        memset(t->selected, true, pt_feature_group_size(group));
    else if (pt_select_inputs(run, t->corpus, t->selected, &t->noise_bp, err) != PT_OK)
        return err->code;
    select_a_day_of_hours(group, t->selected);
    if (t->resumed && restart_if_blind(t, run, err)) return err->code;
    if (t->resumed) return PT_OK;
    return pt_initialize_outlooks(t->model, t->corpus, run->preset->whole_account, t->selected,
                                  run->seed, err);
}

static pt_schedule schedule_of(const pt_outlook_trainer *t, const pt_preset *preset) {
    pt_schedule schedule = pt_schedule_within(&preset->training, t->corpus->samples);
    size_t inputs = pt_feature_group_size(pt_corpus_group(t->corpus));
    uint32_t blind =
        (uint32_t)pt_clamp(preset->training.steps / 10, FEWEST_BLIND_STEPS, MOST_BLIND_STEPS);
    if (schedule.patience && !memchr(t->selected, true, inputs) && schedule.steps > blind) {
        schedule.steps = blind;
        schedule.checks = 1;
    }
    return schedule;
}

pt_code pt_outlook_trainer_init(pt_outlook_trainer *t, const pt_run *run, pt_model *model,
                                const pt_corpus *corpus, pt_error *err) {
    *t = (pt_outlook_trainer){.model = model, .corpus = corpus, .resumed = run->resumed};
    const pt_preset *preset = run->preset;
    if (select_inputs(t, run, err) || pt_objective_build(&t->objective, model, corpus, preset, err))
        return err->code;
    const pt_program *program = &t->objective.program;
    t->params = calloc(program->param_count, sizeof *t->params);
    t->roles = calloc(program->param_count, sizeof *t->roles);
    if (!t->params || !t->roles) return pt_fail_memory(err);
    pt_initialize_roles(model, corpus, t->resumed, t->selected, t->roles);
    memcpy(t->params, pt_model_params(model), model_bytes(model));
    pt_objective_start(&t->objective, model, run->seed, t->params, t->roles);

    pt_schedule schedule = schedule_of(t, preset);
    pt_augmentation augmentation = {.noise_bp = t->resumed ? NULL : t->noise_bp,
                                    .bonus = preset->bonus * corpus->typical_return,
                                    .steps = schedule.steps};
    /* A lone checkpoint is kept whatever its loss, which only the progress would show. */
    const bool worth_checking = schedule.checks > 1 || t->resumed || run->progress;
    t->loop = (pt_loop){
        .stage = "outlooks",
        .schedule = schedule,
        .program = program,
        .roles = t->roles,
        .first_kept = pt_augmentation_settled_step(&augmentation),
        .start_counts = t->resumed,
        .context = t,
        .next_batch = next_batch,
        .check = corpus->validation_bars && worth_checking ? check : NULL,
    };
    if (pt_loop_check_memory(&t->loop, "training.batch", err)) return err->code;
    t->sampler = pt_sampler_new(&t->objective, corpus, preset, augmentation, run->seed, err);
    if (!t->sampler) return err->code;
    return pt_run_forecaster(run, &t->validator, model, PT_HEAD_OUTLOOKS, err);
}

pt_code pt_outlook_trainer_run(pt_outlook_trainer *t, const pt_run *run, pt_loop_result *result,
                               pt_error *err) {
    if (pt_loop_run(run, &t->loop, t->params, result, err)) return err->code;
    memcpy(pt_model_params(t->model), t->params, model_bytes(t->model));
    return PT_OK;
}

void pt_outlook_trainer_free(pt_outlook_trainer *t) {
    pt_forecaster_close(&t->validator);
    pt_sampler_free(t->sampler);
    free(t->roles);
    free(t->params);
    pt_program_free(&t->objective.program);
    free(t->noise_bp);
    free(t->selected);
}

#include "core/train/trial.h"

#include <string.h>

#include "core/market/indicators.h"
#include "core/market/state.h"
#include "core/train/initialization.h"
#include "core/train/selection.h"

const char *const pt_use_names[PT_USES] = {"screened", "volatility", "all"};

static size_t model_bytes(const pt_trial *trial) {
    return pt_model_program(trial->model)->param_count * sizeof(float);
}

static float next_batch(void *context, uint32_t step, pt_batch *batch) {
    const pt_trial *trial = context;
    pt_sampler_next(trial->sampler, step, batch);
    return 1.0f / (float)batch->rows;
}

static pt_code check(void *context, const float *params, double *loss, pt_error *err) {
    const pt_trial *trial = context;
    if (pt_net_set_params(trial->judge.net, params, err) != PT_OK) return err->code;
    double emphasis = trial->use == PT_USE_VOLATILITY ? 0 : PT_DIRECTION_EMPHASIS;
    return pt_judge_loss(&trial->judge, emphasis, loss, err);
}

static pt_code make_model(pt_trial *trial, const pt_run *run, const pt_market *market,
                          pt_error *err) {
    json_t *frame = json_pack(
        "{s{sI} s{sI sI}}", "input", "size", (json_int_t)pt_state_size(market->history), "market",
        "history", (json_int_t)market->history, "timeframe", (json_int_t)market->timeframe_seconds);
    if (!frame) return pt_fail_memory(err);
    trial->model = pt_run_model(run, frame, err);
    json_decref(frame);
    return trial->model ? pt_model_set_market(trial->model, market, err) : err->code;
}

/* A day of hours, each wrapping at its own time, lets a network tell all 24 apart with ease. */
static void open_hours(bool *open, size_t history) {
    for (size_t lag = 0; lag < history && lag < 24; lag++)
        open[lag * PT_BAR_FEATURES + PT_FEATURE_HOUR] = true;
}

/* With many more, a network recognises single bars and learns their returns by heart. */
static void open_ranges(bool *open, size_t history) {
    open[PT_FEATURE_UP] = open[PT_FEATURE_DOWN] = open[PT_FEATURE_ATR] = true;
    if (history > PT_INDICATOR_PERIOD)
        open[PT_INDICATOR_PERIOD * PT_BAR_FEATURES + PT_FEATURE_ATR] = true;
}

static pt_code open_inputs(pt_trial *trial, const pt_run *run, const pt_history *history,
                           pt_error *err) {
    size_t inputs = (size_t)history->market.history * PT_BAR_FEATURES;
    trial->open = calloc(inputs, sizeof *trial->open);
    if (!trial->open) return pt_fail_memory(err);
    if (trial->use == PT_USE_ALL)
        memset(trial->open, true, inputs);
    else if (pt_screen_inputs(history, trial->open, &trial->noise_bp, err) != PT_OK)
        return err->code;
    if (trial->use == PT_USE_VOLATILITY) open_ranges(trial->open, history->market.history);
    if (trial->use == PT_USE_VOLATILITY || trial->open[PT_FEATURE_HOUR])
        open_hours(trial->open, history->market.history);
    if (run->resumed)
        pt_start_resumed(trial->model, trial->open);
    else
        pt_start_fresh(trial->model, history, run->preset, trial->open, run->seed);
    return PT_OK;
}

static pt_code prepare(pt_trial *trial, const pt_run *run, const pt_history *history,
                       pt_error *err) {
    if (make_model(trial, run, &history->market, err) || open_inputs(trial, run, history, err) ||
        pt_objective_build(&trial->objective, trial->model, history, run->preset, err))
        return err->code;
    const pt_model *model = trial->model;
    const pt_program *program = &trial->objective.program;
    trial->params = calloc(program->param_count, sizeof *trial->params);
    trial->roles = calloc(program->param_count, sizeof *trial->roles);
    if (!trial->params || !trial->roles) return pt_fail_memory(err);
    memcpy(trial->params, pt_model_params(model), model_bytes(trial));
    bool volatility = trial->use == PT_USE_VOLATILITY;
    /* The penalty would drop the many small contributions to volatility. */
    pt_start_roles(model, trial->open, volatility ? PT_ROLE_PLAIN : PT_ROLE_GATE, trial->roles);
    pt_objective_start(&trial->objective, model, run->seed, trial->params, trial->roles);

    pt_teaching teaching = {.jitter = volatility ? run->preset->jitter : 0,
                            .at_last_price = volatility,
                            .noise_bp = run->resumed ? NULL : trial->noise_bp};
    trial->sampler =
        pt_sampler_new(&trial->objective, history, run->preset, teaching, run->seed, err);
    if (!trial->sampler) return err->code;
    trial->loop = (pt_loop){
        .label = pt_use_names[trial->use],
        .program = program,
        .roles = trial->roles,
        .first_kept = pt_sampler_settled_step(trial->sampler),
        .context = trial,
        .next_batch = next_batch,
        .check = pt_part_size(&history->parts.validation) ? check : NULL,
    };
    pt_net *net = pt_net_new(run->device, pt_model_program(model), trial->params, 1, err);
    trial->judge = (pt_judge){history, model, net};
    return net ? PT_OK : err->code;
}

pt_trial *pt_trial_new(const pt_run *run, const pt_history *history, pt_use use, pt_error *err) {
    pt_trial *trial = calloc(1, sizeof *trial);
    if (!trial) {
        pt_fail_memory(err);
        return NULL;
    }
    trial->use = use;
    if (prepare(trial, run, history, err) == PT_OK) return trial;
    pt_trial_free(trial);
    return NULL;
}

pt_code pt_trial_run(pt_trial *trial, const pt_run *run, pt_error *err) {
    if (pt_loop_run(run, &trial->loop, trial->params, &trial->result, err)) return err->code;
    memcpy(pt_model_params(trial->model), trial->params, model_bytes(trial));
    return pt_net_set_params(trial->judge.net, trial->params, err);
}

void pt_trial_free(pt_trial *trial) {
    if (!trial) return;
    pt_net_free(trial->judge.net);
    pt_sampler_free(trial->sampler);
    free(trial->roles);
    free(trial->params);
    pt_program_free(&trial->objective.program);
    free(trial->noise_bp);
    free(trial->open);
    pt_model_free(trial->model);
    free(trial);
}

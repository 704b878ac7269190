#include "client/lib/models.h"

/* The public structures keep their size, so what is newer lies behind them. */
typedef struct {
    pareto_model_list list;
    const pareto_model_details *details;
} detailed_list;

static pareto_model describe(const Pareto__V1__Model *model) {
    return (pareto_model){.name = model->name,
                          .version = model->version,
                          .load_error = model->load_error,
                          .backend = model->backend,
                          .device = model->device,
                          .input_size = model->input_size,
                          .output_size = model->output_size,
                          .max_tokens = model->max_tokens,
                          .vocabulary = model->vocabulary,
                          .symbol = model->symbol,
                          .timeframe_seconds = model->timeframe_seconds,
                          .bars_needed = model->bars_needed,
                          .max_orders = model->max_orders,
                          .discount = model->discount};
}

/* A daemon of release 0.1 sends none of this, and serves format 1 only. */
static pareto_model_details detail(const Pareto__V1__Model *model) {
    return (pareto_model_details){.format = model->format || !*model->version ? model->format : 1,
                                  .bars_wanted =
                                      model->bars_wanted ? model->bars_wanted : model->bars_needed,
                                  .horizons = model->horizons,
                                  .horizon_count = model->n_horizons,
                                  .inputs = (const char *const *)model->inputs,
                                  .input_count = model->n_inputs,
                                  .drift = model->drift,
                                  .shift_hours = model->shift_hours,
                                  .input_timeframes = model->input_timeframes,
                                  .input_timeframe_count = model->n_input_timeframes};
}

const pareto_model_list *pt_models_fetch(pareto_client *client, pareto_error *err) {
    Pareto__V1__ListModels list_models = PARETO__V1__LIST_MODELS__INIT;
    Pareto__V1__Request request = PARETO__V1__REQUEST__INIT;
    request.call_case = PARETO__V1__REQUEST__CALL_LIST_MODELS;
    request.list_models = &list_models;
    const Pareto__V1__Response *response =
        pt_client_call(client, &request, PARETO__V1__RESPONSE__RESULT_MODEL_LIST, err);
    if (!response) return NULL;
    const size_t count = response->model_list->n_models;
    pareto_model *models = pt_client_alloc(client, count, sizeof *models, err);
    pareto_model_details *details = pt_client_alloc(client, count, sizeof *details, err);
    detailed_list *result = pt_client_alloc(client, 1, sizeof *result, err);
    if (!models || !details || !result) return NULL;
    for (size_t i = 0; i < count; i++) {
        models[i] = describe(response->model_list->models[i]);
        details[i] = detail(response->model_list->models[i]);
    }
    *result = (detailed_list){{models, count}, details};
    return &result->list;
}

const pareto_model_list *pareto_list_models(pareto_client *client, pareto_error *err) {
    pt_client_begin(client);
    return pt_models_fetch(client, err);
}

const pareto_model_details *pareto_model_details_at(const pareto_model_list *list, size_t index) {
    return index < list->count ? &((const detailed_list *)list)->details[index] : NULL;
}

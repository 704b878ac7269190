/* client/lib/models.h: the ListModels call. */
#pragma once

#include "client/lib/call.h"

/* As pareto_list_models, within a call that has begun. */
const pareto_model_list *pt_models_fetch(pareto_client *client, pareto_error *err);

/* core/pretrain/pretrain.h: makes the model `base` from simulated markets alone. */
#pragma once

#include "base/settings.h"
#include "core/train/run.h"

/* As in conf/base.yaml. */
typedef struct {
    json_t *features, *layers;
    uint32_t rounds, markets, batch;
    double rate, decay;
} pt_recipe;

/* Reads the file, or for NULL the built-in recipe. Whatever it returns, free the recipe. */
pt_code pt_recipe_load(pt_recipe *recipe, const char *path, pt_error *err);
void pt_recipe_free(pt_recipe *recipe);

/* Returns a model that the caller owns, or NULL with err set. The run needs no preset, and its
 * progress counts rounds. */
pt_model *pt_pretrain(const pt_run *run, const pt_recipe *recipe, pt_error *err);

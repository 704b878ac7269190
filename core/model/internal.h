/* core/model/internal.h: what model.c and model_file.c share. */
#pragma once

#include "core/model/architecture.h"

enum { PT_MODEL_FORMAT = 2 };

struct pt_model {
    pt_architecture architecture;
    float *params;
    json_t *training;
    char version[65];
    int format;
};

/* Returns a model that has its architecture and no parameters yet, or NULL with err set. */
struct pt_model *pt_model_declare(const char *architecture_json, pt_error *err);
pt_code pt_model_allocate(struct pt_model *model, pt_error *err);

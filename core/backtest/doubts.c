#include "core/backtest/doubts.h"

static bool has(const pt_input_names *list, const char *name) {
    return pt_input_find(list, name) < list->count;
}

/* Adds the names under a key of the training record that neither list has. */
static void gather(pt_doubts *doubts, pt_input_names *list, const pt_model *model,
                   const char *key) {
    const json_t *names = json_object_get(pt_model_training(model), key);
    for (size_t i = 0; i < json_array_size(names) && list->count < PT_MOST_INPUTS; i++) {
        const char *name = json_string_value(json_array_get(names, i));
        if (name && !has(&doubts->leaks, name) && !has(&doubts->suspects, name))
            list->names[list->count++] = name;
    }
}

pt_doubts pt_doubts_of_model(const pt_model *model) {
    pt_doubts doubts = {0};
    gather(&doubts, &doubts.leaks, model, "leaks");
    gather(&doubts, &doubts.suspects, model, "suspects");
    return doubts;
}

pt_doubts pt_doubts_of(const pt_study *study) {
    pt_doubts doubts = {0};
    for (size_t i = 0; i < study->fold_count; i++)
        gather(&doubts, &doubts.leaks, study->folds[i].model, "leaks");
    for (size_t i = 0; i < study->fold_count; i++)
        gather(&doubts, &doubts.suspects, study->folds[i].model, "suspects");
    return doubts;
}

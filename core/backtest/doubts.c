#include "core/backtest/doubts.h"

static bool has(const pt_input_names *list, const char *name) {
    return pt_input_find(list, name) < list->count;
}

/* Adds the names under a key of the training records that neither list has. */
static void gather(pt_doubts *doubts, pt_input_names *list, const pt_study *study,
                   const char *key) {
    for (const pt_study_fold *f = study->folds; f < study->folds + study->fold_count; f++) {
        const json_t *names = json_object_get(pt_model_training(f->model), key);
        for (size_t i = 0; i < json_array_size(names) && list->count < PT_MOST_INPUTS; i++) {
            const char *name = json_string_value(json_array_get(names, i));
            if (name && !has(&doubts->leaks, name) && !has(&doubts->suspects, name))
                list->names[list->count++] = name;
        }
    }
}

pt_doubts pt_doubts_of(const pt_study *study) {
    pt_doubts doubts = {0};
    gather(&doubts, &doubts.leaks, study, "leaks");
    gather(&doubts, &doubts.suspects, study, "suspects");
    return doubts;
}

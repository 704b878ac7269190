#include "core/model/runs.h"

#include <string.h>

#include "base/stamp.h"

static json_t *recorded_by(const pt_model *model) {
    json_t *runs = json_object_get(pt_model_training(model), "other_runs");
    return json_is_object(runs) ? runs : NULL;
}

pt_code pt_runs_add(json_t *runs, const pt_model *model, pt_error *err) {
    json_t *test = json_object_get(pt_model_training(model), "test"), *known = recorded_by(model);
    const char *from, *to;
    if (known && json_object_update(runs, known) != 0) return pt_fail_memory(err);
    if (json_unpack(test, "{ss ss}", "from", &from, "to", &to) != 0) return PT_OK;
    json_t *own = json_pack("{ss ss}", "from", from, "to", to);
    return json_object_set_new(runs, pt_model_version(model), own) ? pt_fail_memory(err) : PT_OK;
}

pt_code pt_runs_record(pt_model *model, const json_t *runs, pt_error *err) {
    if (json_object_size(runs) == (json_object_get(runs, pt_model_version(model)) ? 1 : 0))
        return PT_OK;
    json_t *record = json_deep_copy(pt_model_training(model)), *others = json_deep_copy(runs);
    json_object_del(others, pt_model_version(model));
    json_t *more = json_pack("{so}", "other_runs", others);
    bool ok = json_object_update_recursive(record, more) == 0;
    if (ok) pt_model_set_training(model, record);
    json_decref(more);
    json_decref(record);
    return ok ? PT_OK : pt_fail_memory(err);
}

static bool overlaps(json_t *run, int64_t from, int64_t to) {
    const char *texts[2];
    int64_t first, end;
    return json_unpack(run, "{ss ss}", "from", &texts[0], "to", &texts[1]) == 0 &&
           pt_time_parse(texts[0], &first) && pt_time_parse(texts[1], &end) && first < to &&
           from < end;
}

static size_t count_others(const json_t *runs, const json_t *counted, const char *own, int64_t from,
                           int64_t to) {
    size_t count = 0;
    const char *version;
    json_t *run;
    json_object_foreach((json_t *)runs, version, run) {
        count += strcmp(version, own) != 0 && !json_object_get(counted, version) &&
                 overlaps(run, from, to);
    }
    return count;
}

size_t pt_runs_count(const pt_model *model, const json_t *more, int64_t from, int64_t to) {
    const char *own = pt_model_version(model);
    return 1 + count_others(recorded_by(model), NULL, own, from, to) +
           count_others(more, recorded_by(model), own, from, to);
}

#include "client/common/json_output.h"

pt_code pt_json_write(FILE *out, json_t *value, pt_error *err) {
    char *text = json_dumps(value, JSON_ENSURE_ASCII | JSON_REAL_PRECISION(9));
    json_decref(value);
    if (!text)
        return pt_fail(err, PT_ERR_INVALID,
                       "cannot write JSON: a text is not UTF-8, a number is not finite, or memory "
                       "ran out");
    fprintf(out, "%s\n", text);
    free(text);
    return PT_OK;
}

pt_code pt_json_print(json_t *value, pt_error *err) { return pt_json_write(stdout, value, err); }

json_t *pt_json_append(json_t *array, json_t *item) {
    if (json_array_append_new(array, item) == 0) return array;
    json_decref(array);
    return NULL;
}

json_t *pt_json_floats(const float *values, size_t count) {
    json_t *array = json_array();
    for (size_t i = 0; i < count; i++) array = pt_json_append(array, json_real(values[i]));
    return array;
}

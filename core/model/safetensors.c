#include "core/model/safetensors.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/fields.h"
#include "core/model/limits.h"

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "numbers are copied as they are stored");

enum { LENGTH_BYTES = sizeof(uint64_t) };

typedef struct {
    const char *name;
    uint64_t begin, end;
} span;

static bool is_list_of_sizes(const json_t *list) {
    for (size_t i = 0; i < json_array_size(list); i++) {
        const json_t *item = json_array_get(list, i);
        if (!json_is_integer(item) || json_integer_value(item) < 0) return false;
    }
    return json_is_array(list);
}

static uint64_t size_at(const json_t *entry, const char *key, size_t index) {
    return (uint64_t)json_integer_value(json_array_get(json_object_get(entry, key), index));
}

static pt_code read_span(const char *name, const json_t *entry, span *out, pt_error *err) {
    const char *dtype = json_string_value(json_object_get(entry, "dtype"));
    const json_t *shape = json_object_get(entry, "shape");
    const json_t *offsets = json_object_get(entry, "data_offsets");
    if (!dtype || !is_list_of_sizes(shape) || !is_list_of_sizes(offsets) ||
        json_array_size(offsets) != 2)
        return pt_fail(err, PT_ERR_INVALID,
                       "tensor \"%.64s\" needs a dtype, a shape and two data_offsets", name);
    if (strcmp(dtype, "F32") != 0)
        return pt_fail(err, PT_ERR_INVALID, "tensor \"%.64s\" is %.16s, and must be F32", name,
                       dtype);
    *out = (span){name, size_at(entry, "data_offsets", 0), size_at(entry, "data_offsets", 1)};
    uint64_t bytes = sizeof(float);
    bool wrapped = false;
    for (size_t i = 0; i < json_array_size(shape); i++)
        wrapped |= __builtin_mul_overflow(bytes, size_at(entry, "shape", i), &bytes);
    if (wrapped || out->end < out->begin || out->end - out->begin != bytes)
        return pt_fail(err, PT_ERR_INVALID,
                       "the data_offsets of tensor \"%.64s\" do not fit its shape", name);
    return PT_OK;
}

static int by_place(const void *left, const void *right) {
    const span *a = left, *b = right;
    if (a->begin != b->begin) return a->begin < b->begin ? -1 : 1;
    return (a->end > b->end) - (a->end < b->end);
}

static pt_code check_cover(span *spans, size_t count, size_t data_size, pt_error *err) {
    qsort(spans, count, sizeof *spans, by_place);
    size_t end = 0;
    for (size_t i = 0; i < count; end = spans[i++].end)
        if (spans[i].begin != end)
            return pt_fail(err, PT_ERR_INVALID, "tensor \"%.64s\" %s", spans[i].name,
                           spans[i].begin < end ? "overlaps another"
                                                : "follows a hole in the data");
    if (end > data_size)
        return pt_fail(err, PT_ERR_INVALID,
                       "the file is truncated: it has %zu of its %zu bytes of tensors", data_size,
                       end);
    if (end < data_size)
        return pt_fail(err, PT_ERR_INVALID, "%zu stray bytes follow the last tensor",
                       data_size - end);
    return PT_OK;
}

static pt_code check_entries(json_t *header, size_t data_size, pt_error *err) {
    span *spans = calloc(json_object_size(header) + 1, sizeof *spans);
    if (!spans) return pt_fail_memory(err);
    pt_code rc = PT_OK;
    size_t count = 0;
    const char *name;
    const json_t *entry;
    json_object_foreach(header, name, entry) {
        if (rc == PT_OK) rc = read_span(name, entry, &spans[count++], err);
    }
    if (rc == PT_OK) rc = check_cover(spans, count, data_size, err);
    free(spans);
    return rc;
}

static pt_code take_metadata(pt_safetensors *file, pt_error *err) {
    file->metadata = json_incref(json_object_get(file->header, "__metadata__"));
    json_object_del(file->header, "__metadata__");
    if (file->metadata && !json_is_object(file->metadata))
        return pt_fail(err, PT_ERR_INVALID, "__metadata__ must be a JSON object");
    const char *key;
    const json_t *value;
    json_object_foreach(file->metadata, key, value) {
        if (!json_is_string(value))
            return pt_fail(err, PT_ERR_INVALID, "metadata \"%.64s\" must be a string", key);
    }
    return PT_OK;
}

pt_code pt_safetensors_open(pt_safetensors *file, const void *bytes, size_t size, pt_error *err) {
    *file = (pt_safetensors){0};
    if (size < LENGTH_BYTES)
        return pt_fail(err, PT_ERR_INVALID, "the file is truncated: it has only %zu bytes", size);
    uint64_t length;
    memcpy(&length, bytes, LENGTH_BYTES);
    size -= LENGTH_BYTES;
    if (length > UINT32_MAX) /* As the first bytes of text and of most other formats read. */
        return pt_fail(err, PT_ERR_INVALID, "not a safetensors file");
    if (length > PT_MODEL_MAX_HEADER_BYTES)
        return pt_fail(err, PT_ERR_TOO_LARGE, "a header of %zu bytes passes the limit of %d",
                       (size_t)length, PT_MODEL_MAX_HEADER_BYTES);
    if (length > size)
        return pt_fail(err, PT_ERR_INVALID,
                       "the file is truncated: it has %zu of its %zu bytes of header", size,
                       (size_t)length);
    const char *text = (const char *)bytes + LENGTH_BYTES;
    file->data = (const unsigned char *)text + length;
    file->header = pt_fields_parse(text, length, "the header", err);
    if (!file->header || take_metadata(file, err) != PT_OK) return err->code;
    return check_entries(file->header, size - length, err);
}

void pt_safetensors_close(pt_safetensors *file) {
    json_decref(file->metadata);
    json_decref(file->header);
}

static json_t *shape_of(const pt_tensor *tensor) {
    return json_pack(tensor->rank == 2 ? "[II]" : "[I]", (json_int_t)tensor->shape[0],
                     (json_int_t)tensor->shape[1]);
}

static pt_code match_tensor(const pt_safetensors *file, const pt_tensor *tensor, pt_error *err) {
    const json_t *found = json_object_get(json_object_get(file->header, tensor->name), "shape");
    if (!found) return pt_fail(err, PT_ERR_INVALID, "tensor \"%s\" is missing", tensor->name);
    json_t *wanted = shape_of(tensor);
    pt_code rc = PT_OK;
    if (!json_equal(found, wanted)) {
        char shapes[2][96] = {"", ""};
        json_dumpb(found, shapes[0], sizeof shapes[0] - 1, 0);
        json_dumpb(wanted, shapes[1], sizeof shapes[1] - 1, 0);
        rc = pt_fail(err, PT_ERR_INVALID, "tensor \"%s\" has the shape %s, and its layer needs %s",
                     tensor->name, shapes[0], shapes[1]);
    }
    json_decref(wanted);
    return rc;
}

pt_code pt_safetensors_match(const pt_safetensors *file, const pt_tensor *tensors, size_t count,
                             pt_error *err) {
    json_t *extra = json_copy(file->header);
    pt_code rc = extra ? PT_OK : pt_fail_memory(err);
    for (size_t i = 0; i < count && rc == PT_OK; i++) {
        rc = match_tensor(file, &tensors[i], err);
        json_object_del(extra, tensors[i].name);
    }
    if (rc == PT_OK && json_object_size(extra))
        rc = pt_fail(err, PT_ERR_INVALID, "extra tensor \"%.64s\": no layer uses it",
                     json_object_iter_key(json_object_iter(extra)));
    json_decref(extra);
    return rc;
}

void pt_safetensors_copy(const pt_safetensors *file, const pt_tensor *tensors, size_t count,
                         float *params) {
    for (const pt_tensor *t = tensors; t < tensors + count; t++) {
        size_t begin = size_at(json_object_get(file->header, t->name), "data_offsets", 0);
        memcpy(params + t->offset, file->data + begin, t->count * sizeof *params);
    }
}

/* Returns the text that the caller frees, or NULL without memory. */
static char *header_text(json_t *metadata, const pt_tensor *tensors, size_t count) {
    json_t *header = json_pack("{sO}", "__metadata__", metadata);
    int failed = 0;
    for (const pt_tensor *t = tensors; t < tensors + count; t++) {
        size_t begin = t->offset * sizeof(float), end = begin + t->count * sizeof(float);
        json_t *entry = json_pack("{ss so s[II]}", "dtype", "F32", "shape", shape_of(t),
                                  "data_offsets", (json_int_t)begin, (json_int_t)end);
        failed |= json_object_set_new(header, t->name, entry);
    }
    char *text = failed ? NULL : json_dumps(header, JSON_COMPACT);
    json_decref(header);
    return text;
}

char *pt_safetensors_pack(json_t *metadata, const pt_tensor *tensors, size_t count,
                          const float *params, size_t *size, pt_error *err) {
    char *header = header_text(metadata, tensors, count);
    uint64_t length = header ? (strlen(header) + 7) / 8 * 8 : 0; /* Spaces align the data. */
    size_t data_size = (tensors[count - 1].offset + tensors[count - 1].count) * sizeof *params;
    *size = LENGTH_BYTES + length + data_size;
    char *bytes = NULL;
    if (length > PT_MODEL_MAX_HEADER_BYTES) {
        pt_fail(err, PT_ERR_TOO_LARGE, "the header would pass the limit of %d bytes",
                PT_MODEL_MAX_HEADER_BYTES);
    } else if (header && (bytes = malloc(*size))) {
        memcpy(bytes, &length, LENGTH_BYTES);
        sprintf(bytes + LENGTH_BYTES, "%-*s", (int)length, header);
        memcpy(bytes + LENGTH_BYTES + length, params, data_size);
    } else {
        pt_fail_memory(err);
    }
    free(header);
    return bytes;
}

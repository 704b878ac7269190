/* What a safetensors file must hold to be a model: its metadata, checksum and values. */
#include <math.h>
#include <openssl/evp.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "base/file.h"
#include "core/model/internal.h"
#include "core/model/limits.h"
#include "core/model/model.h"
#include "core/model/safetensors.h"

/* Format 2 only adds keys to the architecture, so one reader serves both. */
#define FORMAT "2"

enum { KEY_FORMAT, KEY_ARCHITECTURE, KEY_SHA256, KEY_TRAINING, KEYS };
static const char *const keys[KEYS] = {"pareto.format", "pareto.architecture", "pareto.sha256",
                                       "pareto.training"};

static int by_name(const void *a, const void *b) {
    return strcmp(((const pt_tensor *)a)->name, ((const pt_tensor *)b)->name);
}

pt_code pt_model_update_version(pt_model *model, pt_error *err) {
    const pt_architecture *a = &model->architecture;
    pt_tensor *sorted = malloc(a->tensor_count * sizeof *sorted);
    if (!sorted) return pt_fail_memory(err);
    memcpy(sorted, a->tensors, a->tensor_count * sizeof *sorted);
    qsort(sorted, a->tensor_count, sizeof *sorted, by_name);
    EVP_MD_CTX *hash = EVP_MD_CTX_new();
    bool ok = hash && EVP_DigestInit_ex(hash, EVP_sha256(), NULL) &&
              EVP_DigestUpdate(hash, a->text, strlen(a->text));
    for (const pt_tensor *t = sorted; ok && t < sorted + a->tensor_count; t++)
        ok = EVP_DigestUpdate(hash, model->params + t->offset, t->count * sizeof(float));
    unsigned char digest[sizeof model->version / 2];
    ok = ok && EVP_DigestFinal_ex(hash, digest, NULL);
    EVP_MD_CTX_free(hash);
    free(sorted);
    if (!ok) return pt_fail(err, PT_ERR_MEMORY, "OpenSSL could not compute SHA-256");
    for (size_t i = 0; i < sizeof digest; i++) sprintf(model->version + 2 * i, "%02x", digest[i]);
    return PT_OK;
}

static const char *fault_of(pt_tensor_role role, float value) {
    if (!isfinite(value)) return "a value that is not finite";
    if (role == PT_TENSOR_VARIANCE && value < 0) return "a negative variance";
    if (role == PT_TENSOR_SCALE && value <= 0) return "a scale that is not positive";
    return NULL;
}

static pt_code check_values(const pt_model *model, pt_error *err) {
    const pt_architecture *a = &model->architecture;
    for (const pt_tensor *t = a->tensors; t < a->tensors + a->tensor_count; t++) {
        const float *values = model->params + t->offset;
        for (size_t i = 0; i < t->count; i++) {
            const char *fault = fault_of(t->role, values[i]);
            if (fault)
                return pt_fail(err, PT_ERR_INVALID, "tensor \"%s\" has %s: %g at index %zu",
                               t->name, fault, values[i], i);
        }
    }
    return PT_OK;
}

/* Keys outside our prefix belong to other tools, and are ignored. */
static pt_code read_metadata(json_t *metadata, const char *values[KEYS], pt_error *err) {
    for (int k = 0; k < KEYS; k++)
        values[k] = json_string_value(json_object_get(metadata, keys[k]));
    const char *format = values[KEY_FORMAT];
    if (format && strcmp(format, "1") != 0 && strcmp(format, FORMAT) != 0)
        return pt_fail(err, PT_ERR_INVALID,
                       "unknown %s \"%.32s\": this version reads 1 and " FORMAT, keys[KEY_FORMAT],
                       values[KEY_FORMAT]);
    for (int k = 0; k < KEY_TRAINING; k++)
        if (!values[k])
            return pt_fail(err, PT_ERR_INVALID, "not a pareto model: the metadata lacks %s",
                           keys[k]);
    const char *key;
    const json_t *value;
    json_object_foreach(metadata, key, value) {
        bool known = strncmp(key, "pareto.", strlen("pareto.")) != 0;
        for (int k = 0; k < KEYS; k++) known |= !strcmp(key, keys[k]);
        if (!known) return pt_fail(err, PT_ERR_INVALID, "unknown metadata key \"%.64s\"", key);
    }
    return PT_OK;
}

/* The shapes are matched first, so that a small file cannot cause a large allocation. */
static pt_code fill(pt_model *model, const pt_safetensors *file, const char *const values[KEYS],
                    pt_error *err) {
    const pt_architecture *a = &model->architecture;
    if (pt_safetensors_match(file, a->tensors, a->tensor_count, err) ||
        pt_model_allocate(model, err))
        return err->code;
    pt_safetensors_copy(file, a->tensors, a->tensor_count, model->params);
    if (pt_model_update_version(model, err) != PT_OK) return err->code;
    if (strcasecmp(model->version, values[KEY_SHA256]) != 0)
        return pt_fail(err, PT_ERR_INVALID,
                       "wrong checksum: the contents give %s, and the file states %.64s",
                       model->version, values[KEY_SHA256]);
    model->format = values[KEY_FORMAT][0] - '0';
    const char *training = values[KEY_TRAINING];
    if (training) {
        model->training = pt_fields_parse(training, strlen(training), keys[KEY_TRAINING], err);
        if (!model->training) return err->code;
    }
    return check_values(model, err);
}

pt_model *pt_model_parse(const void *bytes, size_t size, pt_error *err) {
    pt_safetensors file;
    const char *values[KEYS];
    pt_model *model = NULL;
    if (pt_safetensors_open(&file, bytes, size, err) == PT_OK &&
        read_metadata(file.metadata, values, err) == PT_OK)
        model = pt_model_declare(values[KEY_ARCHITECTURE], err);
    if (model && fill(model, &file, values, err) != PT_OK) {
        pt_model_free(model);
        model = NULL;
    }
    pt_safetensors_close(&file);
    return model;
}

pt_model *pt_model_load(const char *path, pt_error *err) {
    size_t size;
    char *bytes = pt_file_read(path, PT_MODEL_MAX_FILE_BYTES, &size, err);
    if (!bytes) return NULL;
    pt_model *model = pt_model_parse(bytes, size, err);
    if (!model) pt_error_prefix(err, "%s", path);
    free(bytes);
    return model;
}

void pt_model_drop_params(pt_model *model) {
    free(model->params);
    model->params = NULL;
}

char *pt_model_pack(pt_model *model, size_t *size, pt_error *err) {
    if (check_values(model, err) || pt_model_update_version(model, err)) return NULL;
    const pt_architecture *a = &model->architecture;
    char *training = model->training ? json_dumps(model->training, PT_MODEL_JSON) : NULL;
    json_t *metadata =
        json_pack("{ss ss ss ss*}", keys[KEY_FORMAT], FORMAT, keys[KEY_ARCHITECTURE], a->text,
                  keys[KEY_SHA256], model->version, keys[KEY_TRAINING], training);
    char *bytes = NULL;
    if (metadata && (training || !model->training))
        bytes =
            pt_safetensors_pack(metadata, a->tensors, a->tensor_count, model->params, size, err);
    else
        pt_fail_memory(err);
    json_decref(metadata);
    free(training);
    return bytes;
}

pt_code pt_model_save(pt_model *model, const char *path, pt_error *err) {
    size_t size;
    char *bytes = pt_model_pack(model, &size, err);
    if (!bytes) return pt_error_prefix(err, "%s was not saved", path);
    pt_code rc = pt_file_write(path, bytes, size, err);
    free(bytes);
    return rc;
}

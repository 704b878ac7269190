/* core/model/safetensors.h: the container of a model file, for float32 tensors.
 *
 * A file is a little-endian u64 N, N bytes of JSON that place each tensor, and the tensors. */
#pragma once

#include "core/model/model.h"

typedef struct {
    json_t *header;            /* The tensors' entries by name. */
    json_t *metadata;          /* Every value is a string. NULL if the file has none. */
    const unsigned char *data; /* Within the caller's bytes. */
} pt_safetensors;

/* Checks that the entries cover the data exactly. The caller closes file in any case. */
pt_code pt_safetensors_open(pt_safetensors *file, const void *bytes, size_t size, pt_error *err);
void pt_safetensors_close(pt_safetensors *file);
/* Checks that the file holds these tensors, in these shapes, and no others. */
pt_code pt_safetensors_match(const pt_safetensors *file, const pt_tensor *tensors, size_t count,
                             pt_error *err);
/* Copies matched tensors to their offsets in params. */
void pt_safetensors_copy(const pt_safetensors *file, const pt_tensor *tensors, size_t count,
                         float *params);
/* Returns a file's bytes, which the caller frees, or NULL with err set. The tensors must lie end to
 * end in params. */
char *pt_safetensors_pack(json_t *metadata, const pt_tensor *tensors, size_t count,
                          const float *params, size_t *size, pt_error *err);

#include "kernels/opencl/tuning_cache.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "base/file.h"
#include "base/path.h"

/* FNV-1a. A collision only costs speed. */
static uint64_t mix(uint64_t hash, const void *bytes, size_t size) {
    for (size_t i = 0; i < size; i++) hash = (hash ^ ((const uint8_t *)bytes)[i]) * 0x100000001b3;
    return hash;
}

static uint64_t mix_text(uint64_t hash, const char *text) {
    return mix(hash, text, strlen(text) + 1);
}

uint64_t pt_cl_tuning_key(const pt_cl_device *device, const pt_cl_plan *plan,
                          const pt_cl_shape *shapes, size_t count) {
    uint64_t key = mix_text(0xcbf29ce484222325, PT_VERSION);
    key = mix_text(mix_text(key, device->base.info.name), device->driver);
    key = mix(key, &shapes->lone, sizeof shapes->lone);
    for (size_t i = 0; i < count; i++) key = mix_text(key, pt_cl_shape_describe(&shapes[i]).text);
    return mix(key, plan->stages, plan->stage_count * sizeof *plan->stages);
}

/* Empty without a cache. */
static pt_path path_of(uint64_t key) {
    const pt_path cache = pt_path_cache("");
    return *cache.text ? pt_path_format("%s/shape-%016" PRIx64, cache.text, key) : cache;
}

size_t pt_cl_tuning_recall(uint64_t key) {
    size_t size = 0;
    char *text = pt_file_read(path_of(key).text, 2, &size, &(pt_error){0});
    size_t index = text && size == 2 ? (size_t)(*text - '0') : SIZE_MAX;
    free(text);
    return index;
}

void pt_cl_tuning_remember(uint64_t key, size_t index) {
    const pt_path path = path_of(key);
    if (*path.text)
        pt_file_write(path.text, (char[]){(char)('0' + index), '\n'}, 2, &(pt_error){0});
}

#include "kernels/opencl/tuning_cache.h"

#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "base/file.h"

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

static bool find_path(char path[PATH_MAX], uint64_t key) {
    const char *cache = getenv("XDG_CACHE_HOME"), *home = getenv("HOME");
    bool own = cache && *cache;
    return (own || home) && snprintf(path, PATH_MAX, "%s%s/pareto/shape-%016" PRIx64,
                                     own ? cache : home, own ? "" : "/.cache", key) < PATH_MAX;
}

size_t pt_cl_tuning_recall(uint64_t key) {
    char path[PATH_MAX];
    size_t size = 0;
    char *text = find_path(path, key) ? pt_file_read(path, 2, &size, &(pt_error){0}) : NULL;
    size_t index = text && size == 2 ? (size_t)(*text - '0') : SIZE_MAX;
    free(text);
    return index;
}

void pt_cl_tuning_remember(uint64_t key, size_t index) {
    char path[PATH_MAX];
    if (!find_path(path, key)) return;
    for (char *slash = path; (slash = strchr(slash + 1, '/')); *slash = '/') {
        *slash = '\0';
        mkdir(path, 0700);
    }
    pt_file_write(path, (char[]){(char)('0' + index), '\n'}, 2, &(pt_error){0});
}

#include "daemon/models/folder.h"

#include <dirent.h>
#include <errno.h>
#include <fnmatch.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "base/file.h"
#include "core/model/limits.h"

#define SUFFIX ".safetensors"

pt_path pt_folder_path(const char *folder, const char *name) {
    return pt_path_format("%s/%s" SUFFIX, folder, name);
}

/* Hidden files are what copying tools leave beside the real ones. */
static int is_model(const struct dirent *entry) {
    return !fnmatch("[!.]*" SUFFIX, entry->d_name, 0);
}

pt_code pt_folder_each(const char *folder, void (*visit)(void *context, const char *name),
                       void *context, pt_error *err) {
    struct dirent **entries;
    int count = scandir(folder, &entries, is_model, alphasort);
    if (count < 0)
        return pt_fail(err, PT_ERR_IO, "read the model folder %s: %s", folder, strerror(errno));
    for (int i = 0; i < count; i++) {
        *strrchr(entries[i]->d_name, '.') = '\0';
        visit(context, entries[i]->d_name);
        free(entries[i]);
    }
    free(entries);
    return PT_OK;
}

char *pt_folder_read(const char *folder, const char *name, size_t *size, pt_error *err) {
    pt_path path = pt_folder_path(folder, name);
    struct stat info;
    if (stat(path.text, &info) == 0 && !S_ISREG(info.st_mode)) { /* A pipe would block. */
        pt_fail(err, PT_ERR_INVALID, "%s is not a regular file", path.text);
        return NULL;
    }
    return pt_file_read(path.text, PT_MODEL_MAX_FILE_BYTES, size, err);
}

pt_code pt_folder_keep(const char *folder, const char *name, const void *bytes, size_t size,
                       pt_error *err) {
    size_t kept_size;
    char *kept = pt_folder_read(folder, name, &kept_size, err);
    bool same = kept && kept_size == size && !memcmp(kept, bytes, size);
    free(kept);
    return same ? PT_OK : pt_file_write(pt_folder_path(folder, name).text, bytes, size, err);
}

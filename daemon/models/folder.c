#include "daemon/models/folder.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/sysmacros.h>

#define SUFFIX ".safetensors"

pt_folder_id pt_folder_identify(const char *folder) {
    struct statx info;
    if (statx(AT_FDCWD, folder, 0, STATX_INO | STATX_BTIME, &info) != 0) return (pt_folder_id){0};
    uint64_t birth_ns = (uint64_t)info.stx_btime.tv_sec * 1000000000 + info.stx_btime.tv_nsec;
    return (pt_folder_id){info.stx_ino, info.stx_mask & STATX_BTIME ? birth_ns : 0,
                          makedev(info.stx_dev_major, info.stx_dev_minor)};
}

bool pt_folder_same(pt_folder_id a, pt_folder_id b) {
    return a.inode == b.inode && a.birth_ns == b.birth_ns &&
           (a.device == b.device || !a.device || !b.device);
}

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

#include "core/publish/backups.h"

#include <dirent.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"
#include "core/model/model.h"

enum { MAX_DIGITS = 15 };

/* The highest N below `limit` for which FILE.N and then the ending is a name, or 0. */
static long long newest(const char *file, const char *ending, long long limit) {
    DIR *folder = opendir(pt_path_folder(file).text);
    if (!folder) return 0;
    const char *name = basename(file);
    const size_t length = strlen(name);
    long long highest = 0;
    for (const struct dirent *entry; (entry = readdir(folder));) {
        if (strncmp(entry->d_name, name, length) != 0 || entry->d_name[length] != '.') continue;
        const char *number = entry->d_name + length + 1;
        const size_t digits = strspn(number, "0123456789");
        if (*number == '0' || digits > MAX_DIGITS || strcmp(number + digits, ending) != 0) continue;
        const long long found = strtoll(number, NULL, 10);
        if (found > highest && found < limit) highest = found;
    }
    closedir(folder);
    return highest;
}

static pt_code move(const char *from, const char *to, pt_error *err) {
    if (rename(from, to) == 0) return PT_OK;
    return pt_fail(err, PT_ERR_IO, "rename %s to %s: %s", from, to, strerror(errno));
}

/* A folder that cannot be listed hides its numbers, so each name is tried as well. */
static pt_path next_name(const char *top) {
    struct stat info;
    for (long long number = newest(top, "", LLONG_MAX) + 1;; number++) {
        const pt_path name = pt_path_format("%s.%lld", top, number);
        if (lstat(name.text, &info) != 0) return name;
    }
}

pt_code pt_backups_push(const char *top, pt_path *moved, pt_error *err) {
    struct stat info;
    *moved->text = '\0';
    if (lstat(top, &info) != 0 && errno == ENOENT) return PT_OK;
    *moved = next_name(top);
    return move(top, moved->text, err);
}

pt_code pt_backups_pop(const char *top, pt_error *err) {
    const long long number = newest(top, "", LLONG_MAX);
    if (number) return move(pt_path_format("%s.%lld", top, number).text, top, err);
    if (unlink(top) == 0 || errno == ENOENT) return PT_OK;
    return pt_fail(err, PT_ERR_IO, "remove %s: %s", top, strerror(errno));
}

void pt_backups_recover(const char *top, const char *written) {
    for (long long id = LLONG_MAX; (id = newest(written, PT_FILE_TEMPORARY, id));) {
        const pt_path left = pt_path_format("%s.%lld" PT_FILE_TEMPORARY, written, id);
        pt_error err;
        pt_model *model = pt_model_load(left.text, &err);
        if (model)
            move(left.text, next_name(top).text, &err);
        else if (err.code == PT_ERR_INVALID)
            unlink(left.text);
        pt_model_free(model);
    }
}

#include "core/journal/rotation.h"

#include <ctype.h>
#include <dirent.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/words.h"

enum { SHORTEST_DATE = 6 };

static const char *const endings[] = {".gz", ".bz2", ".xz", ".zst", NULL};

static bool is_rotated(const char *suffix) {
    if ((*suffix != '.' && *suffix != '-') || !isdigit((unsigned char)suffix[1])) return false;
    const char *ending = suffix + 1 + strspn(suffix + 1, "0123456789-_T");
    if (*suffix == '-' && ending - suffix <= SHORTEST_DATE) return false; /* Another daemon's. */
    return !*ending || pt_words_find(ending, endings) >= 0;
}

/* Numbers fall with time. A date, which rises, gives 0. */
static long number_of(const char *suffix) {
    const size_t digits = strspn(suffix + 1, "0123456789");
    const bool number =
        digits < SHORTEST_DATE && (!suffix[1 + digits] || suffix[1 + digits] == '.');
    return number ? 1 + strtol(suffix + 1, NULL, 10) : 0;
}

static int by_age(const void *left, const void *right, void *length) {
    const char *a = *(char *const *)left + *(size_t *)length;
    const char *b = *(char *const *)right + *(size_t *)length;
    const long x = number_of(a), y = number_of(b);
    return x != y ? (x < y) - (x > y) : strcmp(a + 1, b + 1);
}

static pt_code add(pt_journal_files *files, const char *path, const char *suffix, pt_error *err) {
    char **grown = reallocarray(files->paths, files->count + 1, sizeof *grown);
    if (grown) files->paths = grown;
    if (!grown || asprintf(&grown[files->count], "%s%s", path, suffix) < 0)
        return pt_fail_memory(err);
    files->count++;
    return PT_OK;
}

static pt_code add_rotated(pt_journal_files *files, const char *path, pt_error *err) {
    const char *name = basename(path);
    char *folder = name > path ? strndup(path, (size_t)(name - path)) : strdup(".");
    if (!folder) return pt_fail_memory(err);
    DIR *listing = opendir(folder);
    pt_code rc = listing ? PT_OK : pt_fail(err, PT_ERR_IO, "list %s: %s", folder, strerror(errno));
    free(folder);
    if (!listing) return rc;
    const size_t length = strlen(name);
    for (const struct dirent *entry; !rc && (entry = readdir(listing));)
        if (!strncmp(entry->d_name, name, length) && is_rotated(entry->d_name + length))
            rc = add(files, path, entry->d_name + length, err);
    closedir(listing);
    return rc;
}

pt_code pt_journal_files_find(pt_journal_files *files, const char *path, pt_error *err) {
    *files = (pt_journal_files){0};
    if (add_rotated(files, path, err)) return err->code;
    size_t length = strlen(path);
    if (files->count) qsort_r(files->paths, files->count, sizeof *files->paths, by_age, &length);
    return files->count && access(path, F_OK) != 0 ? PT_OK : add(files, path, "", err);
}

void pt_journal_files_free(pt_journal_files *files) {
    for (size_t i = 0; i < files->count; i++) free(files->paths[i]);
    free(files->paths);
}

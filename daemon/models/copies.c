#include "daemon/models/copies.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"
#include "daemon/base/log.h"

#define STAGED ".staged-"

static pt_path inside(const pt_copies *copies, const char *name) {
    return pt_path_format("%s/%s", copies->folder, name);
}

static pt_path staged_path(const pt_copies *copies, unsigned number) {
    return pt_path_format("%s/" STAGED "%u", copies->folder, number);
}

/* A daemon that stops during a load leaves one behind. */
static void delete_staged(const pt_copies *copies) {
    DIR *folder = opendir(copies->folder);
    if (!folder) return;
    for (const struct dirent *entry; (entry = readdir(folder));)
        if (!strncmp(entry->d_name, STAGED, strlen(STAGED)))
            unlinkat(dirfd(folder), entry->d_name, 0);
    closedir(folder);
}

static void read_origin(pt_copies *copies) {
    pt_error unknown;
    size_t size;
    char *text = pt_file_read(inside(copies, ".origin").text, PATH_MAX, &size, &unknown), *rest;
    if (!text) return;
    copies->origin.inode = strtoull(text, &rest, 10);
    copies->origin.birth_ns = strtoull(rest, NULL, 10);
    free(text);
}

void pt_copies_set_origin(pt_copies *copies, pt_folder_id origin) {
    if (!*copies->folder || pt_folder_same(copies->origin, origin)) return;
    copies->origin = origin;
    char text[48];
    snprintf(text, sizeof text, "%" PRIu64 " %" PRIu64 "\n", origin.inode, origin.birth_ns);
    pt_error err;
    if (pt_file_write(inside(copies, ".origin").text, text, strlen(text), &err) != PT_OK)
        pt_log(LOG_WARNING, "%s", err.message);
}

pt_code pt_copies_open(pt_copies *copies, const char *state_folder, pt_error *err) {
    *copies = (pt_copies){0};
    if (!*state_folder) state_folder = getenv("STATE_DIRECTORY");
    if (!state_folder) return PT_OK;
    snprintf(copies->folder, sizeof copies->folder, "%s/last-good", state_folder);
    mkdir(state_folder, 0750);
    if (mkdir(copies->folder, 0750) != 0 && errno != EEXIST)
        return pt_fail(err, PT_ERR_IO, "create %s: %s", copies->folder, strerror(errno));
    delete_staged(copies);
    read_origin(copies);
    return PT_OK;
}

bool pt_copies_have(const pt_copies *copies, const char *name) {
    return *copies->folder && access(pt_folder_path(copies->folder, name).text, F_OK) == 0;
}

/* In pieces, since a model may take much of the memory. */
static bool holds(const char *path, const char *bytes, size_t size) {
    int fd = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    if (fd < 0) return false;
    char piece[64 << 10];
    size_t at = 0;
    ssize_t got;
    while ((got = read(fd, piece, sizeof piece)) > 0 && (size_t)got <= size - at &&
           !memcmp(piece, bytes + at, (size_t)got))
        at += (size_t)got;
    close(fd);
    return got == 0 && at == size;
}

bool pt_copies_stage(const pt_copies *copies, unsigned number, const char *name, const void *bytes,
                     size_t size) {
    if (!*copies->folder || holds(pt_folder_path(copies->folder, name).text, bytes, size))
        return false;
    pt_error err;
    if (pt_file_write(staged_path(copies, number).text, bytes, size, &err) == PT_OK) return true;
    pt_log(LOG_WARNING, "model %s: no last good copy: %s", name, err.message);
    return false;
}

void pt_copies_commit(const pt_copies *copies, unsigned number, const char *name) {
    pt_path staged = staged_path(copies, number);
    if (name && rename(staged.text, pt_folder_path(copies->folder, name).text) == 0) return;
    if (name) pt_log(LOG_WARNING, "model %s: no last good copy: %s", name, strerror(errno));
    unlink(staged.text);
}

void pt_copies_delete(const pt_copies *copies, const char *name) {
    if (*copies->folder) unlink(pt_folder_path(copies->folder, name).text);
}

void pt_copies_set_aside(const pt_copies *copies, const char *name) {
    if (!pt_copies_have(copies, name)) return;
    pt_path folder = inside(copies, "removed"), aside = pt_folder_path(folder.text, name);
    mkdir(folder.text, 0750);
    if (rename(pt_folder_path(copies->folder, name).text, aside.text) == 0)
        pt_log(LOG_WARNING, "model %s: its last good copy is kept as %s", name, aside.text);
}

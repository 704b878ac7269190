#include "daemon/models/scanner.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#include "base/clock.h"
#include "daemon/base/utf8.h"

enum { FILE_CLOCK_TICK_US = 10000 };

typedef struct {
    pt_updates *updates;
    pt_folder_id folder;
    size_t found; /* Model files. */
} scan;

static void add_file(void *context, const char *name) {
    scan *s = context;
    s->found++;
    pt_model_file *f;
    TAILQ_FOREACH (f, &s->updates->files, link)
        if (!strcmp(f->name, name)) return;
    size_t size = strlen(name) + 1;
    if (!(f = calloc(1, sizeof *f + size))) return; /* The next scan tries again. */
    memcpy(f->name, name, size);
    f->home = s->folder;
    TAILQ_INSERT_TAIL(&s->updates->files, f, link);
}

pt_code pt_scanner_add_copies(pt_updates *u, pt_error *err) {
    if (!*u->copies.folder) return PT_OK;
    return pt_folder_each(u->copies.folder, add_file, &(scan){u, u->copies.origin, 0}, err);
}

static bool unchanged(const struct stat *a, const struct stat *b) {
    return a->st_dev == b->st_dev && a->st_ino == b->st_ino && a->st_size == b->st_size &&
           !memcmp(&a->st_ctim, &b->st_ctim, sizeof a->st_ctim);
}

/* File times move in ticks, so a write in the tick that `info` shows would not change it. Reading
 * only after that tick means that any write we miss does. */
static void outwait_tick(const struct stat *info) {
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    double age_us = (double)(now.tv_sec - info->st_ctim.tv_sec) * 1e6 +
                    (double)(now.tv_nsec - info->st_ctim.tv_nsec) / 1e3;
    if (age_us >= 0 && age_us < FILE_CLOCK_TICK_US) usleep(FILE_CLOCK_TICK_US - (unsigned)age_us);
}

static void refresh(const scan *s, pt_model_file *f, const char *path, bool retry) {
    struct stat info = {0};
    stat(path, &info);
    bool afresh =
        !f->seen.st_ino || !unchanged(&info, &f->seen) || (retry && f->fault.code != PT_OK);
    f->home = s->folder;
    if (!afresh && !(f->retry_ns && f->retry_ns <= pt_clock_ns())) return;
    if (afresh) f->retries = 0;
    f->retry_ns = 0;
    f->seen = info;
    f->wanted = true;
    outwait_tick(&info);
    if (!pt_utf8_valid(f->name))
        pt_updates_fail(s->updates, f, &(pt_error){PT_ERR_INVALID, "the name is not UTF-8"});
}

static void hold(pt_updates *u, pt_model_file *f, const pt_error *why) {
    f->seen = (struct stat){0};
    pt_updates_fail(u, f, why);
}

/* Unmounting a volume uncovers another folder, which is on another device and usually empty. A
 * folder that has been swapped for one with other models is a new set of them. */
static bool may_be_unmounted(const scan *s, const pt_model_file *f) {
    if (pt_folder_same(f->home, s->folder)) return false;
    return !s->found || (f->home.device && f->home.device != s->folder.device);
}

/* A copy is deleted only where nothing but a removal explains that its file is missing. */
static void unload(const scan *s, pt_model_file *f) {
    if (pt_folder_same(f->home, s->folder) && (s->found || f->seen.st_ino))
        pt_copies_delete(&s->updates->copies, f->name);
    else
        pt_copies_set_aside(&s->updates->copies, f->name);
    pt_updates_remove(s->updates, f);
}

/* Returns whether it is held in service although its file is missing. */
static bool check(const scan *s, pt_model_file *f, pt_watch *watch, bool retry) {
    pt_updates *u = s->updates;
    pt_path path = pt_folder_path(u->folder, f->name);
    if (lstat(path.text, &(struct stat){0}) == 0 || errno != ENOENT) {
        pt_watch_add(watch, path.text);
        refresh(s, f, path.text, retry);
        return false;
    }
    /* If the folder has changed during this scan, the next one decides. */
    if (!pt_folder_same(pt_folder_identify(u->folder), s->folder)) return true;
    if (!may_be_unmounted(s, f) || !(f->serving || pt_copies_have(&u->copies, f->name))) {
        unload(s, f);
        return false;
    }
    pt_error why;
    pt_fail(&why, PT_ERR_IO,
            "%s is missing, and the folder is not the one that held it: is a volume unmounted?",
            path.text);
    hold(u, f, &why);
    return true;
}

pt_code pt_scanner_run(pt_updates *u, pt_watch *watch, bool retry, pt_error *err) {
    pt_watch_add(watch, u->folder);
    scan s = {u, pt_folder_identify(u->folder), 0};
    pt_code rc = pt_folder_each(u->folder, add_file, &s, err);
    bool held = false;
    for (pt_model_file *f = TAILQ_FIRST(&u->files), *next; f; f = next) {
        next = TAILQ_NEXT(f, link);
        if (rc == PT_OK)
            held |= check(&s, f, watch, retry);
        else
            hold(u, f, err);
    }
    if (s.found && !held) pt_copies_set_origin(&u->copies, s.folder);
    return rc;
}

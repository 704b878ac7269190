#include "base/file.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/host.h"
#include "base/path.h"

static pt_code fail_io(pt_error *err, const char *verb, const char *path) {
    return pt_fail(err, PT_ERR_IO, "%s %s: %s", verb, path, strerror(errno));
}

static pt_code read_all(int fd, const char *path, size_t limit, char **bytes, size_t *size,
                        pt_error *err) {
    struct stat info;
    if (fstat(fd, &info) != 0) return fail_io(err, "read", path);
    for (size_t capacity = (size_t)info.st_size + 4096;; capacity = 2 * capacity + 1) {
        if ((size_t)info.st_size > limit || *size > limit)
            return pt_fail(err, PT_ERR_TOO_LARGE, "%s is larger than the limit of %zu bytes", path,
                           limit);
        if (capacity > limit) capacity = limit + 1;
        char *grown = *bytes ? realloc(*bytes, capacity) : pt_host_allocate(capacity);
        if (!grown) return pt_fail_memory(err);
        *bytes = grown;
        while (*size < capacity) {
            ssize_t got = read(fd, grown + *size, capacity - *size);
            if (got < 0 && errno != EINTR) return fail_io(err, "read", path);
            if (got > 0) *size += (size_t)got;
            if (got == 0) {
                grown[*size] = '\0';
                return PT_OK;
            }
        }
    }
}

char *pt_file_read(const char *path, size_t limit, size_t *size, pt_error *err) {
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0) {
        fail_io(err, "open", path);
        return NULL;
    }
    char *bytes = NULL;
    *size = 0;
    pt_code rc = read_all(fd, path, limit, &bytes, size, err);
    close(fd);
    if (rc == PT_OK) return bytes;
    free(bytes);
    return NULL;
}

/* Only root may give a file away, its owner may choose among their own groups, and a sandbox such
 * as paretod.service allows neither. */
static void resemble(int fd, const struct stat *like) {
    struct stat now;
    const bool same_group = !fchown(fd, like->st_uid, like->st_gid) ||
                            !fchown(fd, (uid_t)-1, like->st_gid) ||
                            (!fstat(fd, &now) && now.st_gid == like->st_gid);
    /* Another group gets no more than everybody has. */
    const mode_t withheld = same_group ? 0 : S_IRWXG & ~(like->st_mode << 3);
    fchmod(fd, like->st_mode & ACCESSPERMS & ~withheld);
}

/* Closes fd, which may be -1. */
static pt_code put(int fd, const char *path, pt_file_printer *print, void *context, bool sync,
                   pt_error *err) {
    FILE *out = fd < 0 ? NULL : fdopen(fd, "w");
    if (!out) {
        fail_io(err, "write", path);
        if (fd >= 0) close(fd);
        return err->code;
    }
    pt_code rc = print(out, context, err);
    if (ferror(out) || (!rc && (fflush(out) != 0 || (sync && fsync(fd) != 0))))
        rc = fail_io(err, "write", path);
    return fclose(out) != 0 && !rc ? fail_io(err, "write", path) : rc;
}

static pt_code replace(const char *path, const char *like, pt_file_printer *print, void *context,
                       pt_error *err) {
    struct stat info;
    const bool exists = stat(path, &info) == 0;
    if (!exists && errno != ENOENT) return fail_io(err, "write", path);
    if (exists && !S_ISREG(info.st_mode))
        return put(open(path, O_WRONLY | O_CLOEXEC), path, print, context, false, err);
    const pt_path target = pt_path_follow(path);
    const pt_path temporary = pt_path_format("%s.%d" PT_FILE_TEMPORARY, target.text, gettid());
    unlink(temporary.text); /* A killed writer with the same id may have left one. */
    const bool alike = stat(like, &info) == 0;
    const int fd = open(temporary.text, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC,
                        alike ? S_IRUSR | S_IWUSR : DEFFILEMODE);
    if (fd >= 0 && alike) resemble(fd, &info);
    if (put(fd, path, print, context, true, err) ||
        (rename(temporary.text, target.text) != 0 && fail_io(err, "write", path))) {
        unlink(temporary.text);
        return err->code;
    }
    const int folder = open(pt_path_folder(target.text).text, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (folder >= 0) {
        fsync(folder);
        close(folder);
    }
    return PT_OK;
}

pt_code pt_file_print(const char *path, pt_file_printer *print, void *context, pt_error *err) {
    return replace(path, path, print, context, err);
}

typedef struct {
    const void *bytes;
    size_t size;
} contents;

static pt_code print_contents(FILE *out, void *context, pt_error *err) {
    (void)err;
    const contents *c = context;
    if (c->size) fwrite(c->bytes, 1, c->size, out);
    return PT_OK;
}

pt_code pt_file_write_like(const char *path, const char *like, const void *bytes, size_t size,
                           pt_error *err) {
    return replace(path, like, print_contents, &(contents){bytes, size}, err);
}

pt_code pt_file_write(const char *path, const void *bytes, size_t size, pt_error *err) {
    return pt_file_write_like(path, path, bytes, size, err);
}

pt_code pt_file_check_writable(const char *path, pt_error *err) {
    struct stat info;
    const bool exists = stat(path, &info) == 0;
    if (!exists && (errno != ENOENT || !*path)) return fail_io(err, "write", path);
    if (exists && S_ISDIR(info.st_mode))
        return pt_fail(err, PT_ERR_IO, "write %s: %s", path, strerror(EISDIR));
    const pt_path written = exists && !S_ISREG(info.st_mode)
                                ? pt_path_format("%s", path)
                                : pt_path_folder(pt_path_follow(path).text);
    return access(written.text, W_OK) == 0 ? PT_OK : fail_io(err, "write", path);
}

bool pt_file_same(const char *a, const char *b) {
    struct stat x, y;
    return a && b &&
           (strcmp(a, b) == 0 ||
            (!stat(a, &x) && !stat(b, &y) && x.st_dev == y.st_dev && x.st_ino == y.st_ino));
}

pt_code pt_file_check_outputs(const char *const *paths, size_t outputs, size_t count,
                              pt_error *err) {
    for (size_t output = 0; output < outputs; output++)
        for (size_t other = output + 1; other < count; other++)
            if (pt_file_same(paths[output], paths[other]))
                return pt_fail(err, PT_ERR_USAGE, "%s is named twice, and would be overwritten",
                               paths[output]);
    return PT_OK;
}

#include "base/file.h"

#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/host.h"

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

/* Leaves the cause in errno. */
static bool put(const char *path, const char *mode, const void *bytes, size_t size, bool sync) {
    FILE *f = fopen(path, mode);
    if (!f) return false;
    bool ok = fwrite(bytes, 1, size, f) == size && fflush(f) == 0 && (!sync || !fsync(fileno(f)));
    int cause = errno;
    if (fclose(f) != 0) return false;
    errno = cause;
    return ok;
}

pt_code pt_file_write(const char *path, const void *bytes, size_t size, pt_error *err) {
    struct stat info;
    if (stat(path, &info) == 0 && !S_ISREG(info.st_mode))
        return put(path, "we", bytes, size, false) ? PT_OK : fail_io(err, "write", path);
    char *temporary;
    if (asprintf(&temporary, "%s.%d.tmp", path, gettid()) < 0) return pt_fail_memory(err);
    pt_code rc = PT_OK;
    unlink(temporary); /* A killed writer with the same id may have left one. */
    if (!put(temporary, "wxe", bytes, size, true) || rename(temporary, path) != 0) {
        rc = fail_io(err, "write", path);
        unlink(temporary);
    }
    int folder = open(dirname(temporary), O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (folder >= 0) {
        fsync(folder);
        close(folder);
    }
    free(temporary);
    return rc;
}

bool pt_file_same(const char *a, const char *b) {
    struct stat x, y;
    return a && b &&
           (strcmp(a, b) == 0 ||
            (!stat(a, &x) && !stat(b, &y) && x.st_dev == y.st_dev && x.st_ino == y.st_ino));
}

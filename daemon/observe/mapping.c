#include "daemon/observe/mapping.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <string.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <unistd.h>

#include "daemon/base/log.h"

enum {
    STEP = 1 << 20, /* The size at rest, and the unit of growth. */
    SHRINK_STEP = 8 * STEP,
    PATCH = 64 << 10, /* A multiple of any page size. */
    /* Growth leaves this many times the size free. Else the records could take the room that their
     * own lines need, and would wait for ever. */
    FREE_SPACE_FACTOR = 4,
};

static pt_mapping *guarded;
static struct sigaction usual_action;

static char *map_memory(size_t size) {
    return mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1,
                0);
}

/* Allocating ahead does not rule SIGBUS out: a file system that copies on write needs new blocks
 * for old pages, a disk can fail, and anyone may truncate the file. */
static void on_bus_error(int number, siginfo_t *info, void *context) {
    (void)context;
    int cause = errno;
    pt_mapping *m = guarded;
    size_t at = ((uintptr_t)info->si_addr - (uintptr_t)m->bytes) / PATCH * PATCH;
    char *patch = at < m->capacity ? map_memory(PATCH) : MAP_FAILED;
    if (patch != MAP_FAILED) {
        (void)!pread(m->fd, patch, PATCH, (off_t)at);
        patch = mremap(patch, PATCH, PATCH, MREMAP_MAYMOVE | MREMAP_FIXED, m->bytes + at);
        m->faulty = true;
    }
    if (patch == MAP_FAILED) {
        sigaction(number, &usual_action, NULL);
        raise(number);
    }
    errno = cause;
}

/* Returns the locked file, with at least `least` bytes and *size set, or -1 with errno set. */
static int open_file(const char *path, size_t least, size_t *size) {
    int fd = open(path, O_RDWR | O_CREAT | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC, 0640);
    if (fd < 0) return -1;
    struct stat info;
    if (!flock(fd, LOCK_EX | LOCK_NB) && !fstat(fd, &info)) {
        *size = MAX((size_t)info.st_size, least);
        if ((size_t)info.st_size >= least || !(errno = posix_fallocate(fd, 0, (off_t)least)))
            return fd;
    }
    int cause = errno;
    close(fd);
    errno = cause;
    return -1;
}

static bool attach(pt_mapping *m, int fd, size_t size) {
    if (mmap(m->bytes, m->capacity, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_FIXED, fd, 0) ==
        MAP_FAILED) {
        close(fd);
        return false;
    }
    if (m->fd >= 0) close(m->fd);
    m->fd = fd;
    m->size = size;
    m->faulty = false;
    return true;
}

pt_code pt_mapping_open(pt_mapping *m, const char *path, size_t capacity, pt_error *err) {
    size_t size = 0;
    int fd = open_file(path, MIN(capacity, STEP), &size), cause = errno;
    if (fd < 0 && cause == EWOULDBLOCK)
        return pt_fail(err, PT_ERR_IO, "another paretod is using %s; give each its own", path);
    capacity = roundup(MAX(capacity, size), PATCH);
    *m = (pt_mapping){map_memory(capacity),     MIN(capacity, STEP), capacity, path, -1, false,
                      PTHREAD_MUTEX_INITIALIZER};
    if (m->bytes == MAP_FAILED) {
        if (fd >= 0) close(fd);
        return pt_fail_memory(err);
    }
    if (fd < 0 || !attach(m, fd, size))
        pt_log(LOG_WARNING, "journal: %s: %s; meanwhile a crash loses the decisions that wait",
               path, strerror(fd < 0 ? cause : errno));
    guarded = m;
    sigaction(SIGBUS, &(struct sigaction){.sa_sigaction = on_bus_error, .sa_flags = SA_SIGINFO},
              &usual_action);
    return PT_OK;
}

static bool allocate(const pt_mapping *m, size_t from, size_t to) {
    struct statvfs disk;
    if (m->fd < 0) return true;
    if (!fstatvfs(m->fd, &disk) && disk.f_blocks &&
        disk.f_bavail * disk.f_frsize < FREE_SPACE_FACTOR * to)
        return false;
    return posix_fallocate(m->fd, (off_t)from, (off_t)(to - from)) == 0;
}

bool pt_mapping_grow(pt_mapping *m, size_t size) {
    if (size <= m->size) return true;
    if (size > m->capacity) return false;
    pthread_mutex_lock(&m->growing);
    size_t from = m->size, to = MIN(roundup(size, STEP), m->capacity);
    bool grown = from < to && allocate(m, from, to);
    if (grown) m->size = to;
    pthread_mutex_unlock(&m->growing);
    /* Only a hint: one call is much cheaper than a fault for each page. */
    if (grown) madvise(m->bytes + from, to - from, MADV_POPULATE_WRITE);
    return size <= m->size;
}

bool pt_mapping_shrink(pt_mapping *m) {
    if (m->size <= STEP) return false;
    size_t size = m->size > STEP + SHRINK_STEP ? m->size - SHRINK_STEP : STEP;
    if (m->fd >= 0 ? ftruncate(m->fd, (off_t)size)
                   : madvise(m->bytes + size, m->size - size, MADV_DONTNEED))
        return false;
    m->size = size;
    return size > STEP;
}

bool pt_mapping_is_lost(const pt_mapping *m) {
    struct stat info;
    return m->faulty || fstat(m->fd, &info) != 0 || !info.st_nlink;
}

/* Unless it has been deleted, and the name may be another process's by now. */
static void delete_file(const pt_mapping *m) {
    struct stat info;
    if (fstat(m->fd, &info) == 0 && info.st_nlink) unlink(m->path);
}

bool pt_mapping_renew(pt_mapping *m) {
    delete_file(m);
    size_t size;
    int fd = open_file(m->path, MIN(m->capacity, STEP), &size);
    if (fd < 0 || !attach(m, fd, MIN(m->capacity, STEP))) return false;
    memset(m->bytes, 0, m->size);
    return true;
}

void pt_mapping_close(pt_mapping *m, bool keep_file) {
    sigaction(SIGBUS, &usual_action, NULL);
    munmap(m->bytes, m->capacity);
    if (!keep_file) delete_file(m);
    if (m->fd >= 0) close(m->fd);
}

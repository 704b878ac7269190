#include "daemon/observe/journal_file.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/path.h"
#include "daemon/base/log.h"

/* The first line is a decision, or the beginning of one. */
static bool begins_as_journal(int fd) {
    static const char opening[] = "{\"time\":\"";
    char text[8192]; /* The action comes after three names, which are short. */
    ssize_t got = pread(fd, text, sizeof text - 1, 0);
    if (got < 0 || memcmp(text, opening, MIN((size_t)got, strlen(opening))) != 0) return false;
    text[got] = '\0';
    char *end = strchrnul(text, '\n');
    *end = '\0';
    bool cut_short = !strchr(text, '}') && end < text + sizeof text - 1;
    return cut_short || strstr(text, "\"action\":");
}

int pt_journal_file_open(const char *path, pt_error *err) {
    struct stat info;
    if (stat(path, &info) == 0 && !S_ISREG(info.st_mode)) {
        pt_fail(err, PT_ERR_INVALID, "%s is not a regular file; name one, or \"off\"", path);
        return -1;
    }
    int fd = open(path, O_RDWR | O_APPEND | O_CREAT | O_NONBLOCK | O_CLOEXEC, 0640);
    if (fd < 0) {
        pt_fail(err, PT_ERR_IO, "open %s: %s", path, strerror(errno));
    } else if (!begins_as_journal(fd)) {
        pt_fail(err, PT_ERR_INVALID, "%s is not a decision journal; name a journal or a new file",
                path);
        close(fd);
        return -1;
    }
    return fd;
}

void pt_journal_file_end_line(int fd, const char *path) {
    char last;
    if (lseek(fd, -1, SEEK_END) >= 0 && read(fd, &last, 1) == 1 && last != '\n' &&
        write(fd, "\n", 1) == 1)
        pt_log(LOG_WARNING, "journal: the last line of %s was cut short", path);
}

/* The file holds the first `size` bytes of lines, and ends with them if they end within a line.
 * Takes that part back, and returns what is left. */
static size_t keep_whole_lines(int fd, const char *lines, size_t size) {
    const char *last = memrchr(lines, '\n', size);
    size_t whole = last ? (size_t)(last + 1 - lines) : 0;
    if (whole < size && ftruncate(fd, lseek(fd, 0, SEEK_END) - (off_t)(size - whole)) != 0)
        pt_log(LOG_WARNING, "journal: half a line stays in the file: %s", strerror(errno));
    return whole;
}

size_t pt_journal_file_append(int fd, const char *lines, size_t size) {
    for (size_t done = 0; done < size;) {
        ssize_t wrote = TEMP_FAILURE_RETRY(write(fd, lines + done, size - done));
        if (wrote <= 0) {
            int cause = errno;
            done = keep_whole_lines(fd, lines, done);
            errno = cause;
            return done;
        }
        done += (size_t)wrote;
    }
    return size;
}

static int open_by_inode(const char *path, uint64_t inode) {
    DIR *folder = opendir(pt_path_folder(pt_path_follow(path).text).text);
    if (!folder) return -1;
    int fd = -1;
    struct stat info;
    for (const struct dirent *entry; fd < 0 && (entry = readdir(folder));)
        if (!fstatat(dirfd(folder), entry->d_name, &info, 0) && S_ISREG(info.st_mode) &&
            info.st_ino == inode)
            fd = openat(dirfd(folder), entry->d_name, O_RDWR | O_CLOEXEC);
    closedir(folder);
    return fd;
}

/* The bytes are compared, since a file can be truncated and its inode can be used again. */
size_t pt_journal_file_recover(const char *path, pt_spool_target target, const char *lines,
                               size_t size) {
    int fd = open_by_inode(path, target.inode);
    if (fd < 0) return 0;
    char *found = malloc(size);
    ssize_t got = found ? pread(fd, found, size, (off_t)target.offset) : 0;
    size_t same = 0;
    while ((ssize_t)same < got && found[same] == lines[same]) same++;
    if ((ssize_t)same < got) /* What follows is somebody else's, and stays. */
        while (same && lines[same - 1] != '\n') same--;
    same = keep_whole_lines(fd, lines, same);
    free(found);
    close(fd);
    return same;
}

/* tests/support/bar_text.h: reading a bar file whose bytes are in memory. */
#pragma once

#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "core/market/bar_file.h"

/* As pt_bar_file_read, but an error does not begin with a path. */
static inline pt_code pt_test_parse_bars(pt_bar_file *file, const void *bytes, size_t size,
                                         const pt_bar_options *options, pt_error *err) {
    const int fd = memfd_create("bars", MFD_CLOEXEC);
    if (fd < 0 || write(fd, bytes, size) != (ssize_t)size) abort();
    char path[32];
    const size_t length = (size_t)snprintf(path, sizeof path, "/dev/fd/%d", fd);
    const pt_code rc = pt_bar_file_read(file, path, options, err);
    close(fd);
    if (rc && strncmp(err->message, path, length) == 0) {
        const char *cause = err->message + length + strlen(": ");
        memmove(err->message, cause, strlen(cause) + 1);
    }
    return rc;
}

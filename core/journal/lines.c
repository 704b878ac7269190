#include "core/journal/lines.h"

#include <archive.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <zlib.h>

enum { LONGEST_LINE = 64 << 20, BLOCK = 256 << 10 };

/* zlib reads first, and passes on what is not gzip: libarchive would ignore gzip's checksum. */
typedef struct {
    gzFile file;
    char block[BLOCK];
} source;

static la_ssize_t read_block(struct archive *archive, void *context, const void **bytes) {
    source *s = context;
    *bytes = s->block;
    int size = gzread(s->file, s->block, sizeof s->block), cause;
    const char *message = gzerror(s->file, &cause);
    if (cause == Z_OK || size > 0) return size; /* The next read meets the fault again. */
    const char *after_path = strrchr(message, ':');
    archive_set_error(archive, EIO, "%s", after_path ? after_path + 2 : message);
    return -1;
}

static pt_code fail_reading(struct archive *archive, pt_error *err) {
    const char *cause = archive_error_string(archive);
    return pt_fail(err, PT_ERR_IO, "cannot be read: %s", cause ? cause : "it is damaged");
}

static pt_code split(struct archive *archive, char *text, pt_line_reader *reader, void *context,
                     pt_error *err) {
    for (size_t kept = 0;;) {
        const void *block;
        size_t got;
        la_int64_t offset;
        /* archive_read_data would drop what it had read before a fault. */
        const int status = archive_read_data_block(archive, &block, &got, &offset);
        if (status == ARCHIVE_EOF) {
            text[kept] = '\0';
            return kept ? reader(context, text, kept, err) : PT_OK;
        }
        if (status != ARCHIVE_OK) return fail_reading(archive, err);
        if (kept + got > LONGEST_LINE)
            return pt_fail(err, PT_ERR_INVALID, "is no journal: a line is over %d MiB",
                           LONGEST_LINE >> 20);
        char *line = text, *end = mempcpy(text + kept, block, got);
        for (char *from = text + kept, *feed; (feed = memchr(from, '\n', (size_t)(end - from)));
             from = line = feed + 1) {
            *feed = '\0';
            if (reader(context, line, (size_t)(feed - line), err)) return err->code;
        }
        kept = (size_t)(end - line);
        if (line > text) memmove(text, line, kept);
    }
}

static pt_code unpack(struct archive *archive, source *s, char *text, pt_line_reader *reader,
                      void *context, pt_error *err) {
    archive_read_support_filter_bzip2(archive);
    archive_read_support_filter_xz(archive);
    archive_read_support_filter_zstd(archive);
    archive_read_support_format_empty(archive);
    archive_read_support_format_raw(archive);
    struct archive_entry *entry;
    int status = archive_read_open(archive, s, NULL, read_block, NULL);
    if (status == ARCHIVE_OK) status = archive_read_next_header(archive, &entry);
    if (status == ARCHIVE_EOF) return PT_OK;
    return status == ARCHIVE_OK ? split(archive, text, reader, context, err)
                                : fail_reading(archive, err);
}

pt_code pt_journal_lines_read(const char *path, pt_line_reader *reader, void *context,
                              pt_error *err) {
    gzFile file = gzopen(path, "rbe");
    if (!file) return pt_fail(err, PT_ERR_IO, "open %s: %s", path, strerror(errno));
    source *s = malloc(sizeof *s);
    char *text = malloc(LONGEST_LINE + 1); /* Only the pages in use take memory. */
    struct archive *archive = archive_read_new();
    if (s) s->file = file;
    const pt_code rc =
        s && text && archive ? unpack(archive, s, text, reader, context, err) : pt_fail_memory(err);
    archive_read_free(archive);
    free(text);
    free(s);
    gzclose(file);
    return rc ? pt_error_prefix(err, "%s", path) : PT_OK;
}

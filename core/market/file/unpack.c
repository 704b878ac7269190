#include "core/market/file/unpack.h"

#include <archive.h>
#include <archive_entry.h>
#include <endian.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <zlib.h>

#include "base/words.h"

#define WITH_PANDAS(reader) "save it as CSV: pandas." reader "(FILE).to_csv(\"bars.csv\")"

typedef struct {
    const char *start, *name, *way_in;
} format;

static const format foreign_formats[] = {
    {"PAR1", "a Parquet file", WITH_PANDAS("read_parquet")},
    {"ARROW1", "a Feather (Arrow) file", WITH_PANDAS("read_feather")},
    {"FEA1", "a Feather file", WITH_PANDAS("read_feather")},
    {"\x89HDF", "an HDF5 file", WITH_PANDAS("read_hdf")},
    {"\x80\x04\x95", "a Python pickle", WITH_PANDAS("read_pickle")},
    {"\x80\x05\x95", "a Python pickle", WITH_PANDAS("read_pickle")},
    {"\xd0\xcf\x11\xe0", "an Excel workbook (xls)", "save its sheet as CSV"},
    {"SQLite format 3", "an SQLite database", "export its table with sqlite3 -csv -header"},
    {"7z\xbc\xaf", "a 7z archive", "unpack it"},
    {"Rar!", "a RAR archive", "unpack it"},
    {0},
};

/* Zip files that are documents, by the name of an entry. */
static const format workbooks[] = {
    {"xl/workbook.", "an Excel workbook (xlsx)",
     "save its sheet as CSV, or with pandas.read_excel"},
    {"META-INF/manifest.xml", "an OpenDocument spreadsheet (ods)", "save its sheet as CSV"},
    {0},
};

static const char gzip[] = "\x1f\x8b";
static const struct packing {
    const char *start, *ending;
} packings[] = {
    {gzip, ".gz"},       {"PK\3\4", ".zip"},           {"BZh", ".bz2"},
    {"\3757zXZ", ".xz"}, {"\x28\xb5\x2f\xfd", ".zst"}, {0},
};
static const char notes_ending[] = ".txt";
static const char *const table_endings[] = {".csv", ".tsv", notes_ending, ".json", ".jsonl", NULL};

static size_t without_ending(const char *name, size_t length, const char *ending) {
    const size_t size = strlen(ending);
    return length > size && !strncasecmp(name + length - size, ending, size) ? length - size
                                                                             : length;
}

size_t pt_unpack_stem_length(const char *name) {
    size_t length = strlen(name);
    for (const struct packing *p = packings; p->start; p++)
        length = without_ending(name, length, p->ending);
    for (const char *const *ending = table_endings; *ending; ending++)
        length = without_ending(name, length, *ending);
    return length;
}

static bool starts_with(const char *text, const char *start) {
    return strncmp(text, start, strlen(start)) == 0;
}

static pt_code refuse_formats(const char *text, const format *formats, pt_error *err) {
    for (; formats->start; formats++)
        if (starts_with(text, formats->start))
            return pt_fail(err, PT_ERR_INVALID, "this is %s, which cannot be read directly; %s",
                           formats->name, formats->way_in);
    return PT_OK;
}

static pt_code fail_damaged(struct archive *archive, pt_error *err) {
    const char *cause = archive_error_string(archive);
    return pt_fail(err, PT_ERR_INVALID, "cannot be unpacked: %s", cause ? cause : "it is damaged");
}

static struct archive *open_archive(const char *bytes, size_t size, pt_error *err) {
    struct archive *archive = archive_read_new();
    if (!archive) {
        pt_fail_memory(err);
        return NULL;
    }
    archive_read_support_filter_gzip(archive);
    archive_read_support_filter_bzip2(archive);
    archive_read_support_filter_xz(archive);
    archive_read_support_filter_zstd(archive);
    archive_read_support_format_empty(archive);
    if (starts_with(bytes, "PK"))
        archive_read_support_format_zip(archive);
    else
        archive_read_support_format_raw(archive);
    if (archive_read_open_memory(archive, bytes, size) == ARCHIVE_OK) return archive;
    fail_damaged(archive, err);
    archive_read_free(archive);
    return NULL;
}

/* A vendor's notes may lie beside the table, and macOS adds hidden files. */
typedef enum { NO_FILE, ANY_FILE, TABLE } merit;

static merit merit_of(struct archive_entry *entry, const char *path) {
    const char *name = basename(path), *ending = strrchr(name, '.');
    if (archive_entry_filetype(entry) != AE_IFREG || *name == '.') return NO_FILE;
    const int known = ending ? pt_words_find(ending, table_endings) : -1;
    return known >= 0 && table_endings[known] != notes_ending ? TABLE : ANY_FILE;
}

static pt_code choose_entry(struct archive *archive, size_t *chosen, pt_error *err) {
    struct archive_entry *entry;
    merit best = NO_FILE;
    size_t rivals = 0;
    char names[2][64];
    int status;
    for (size_t i = 0; (status = archive_read_next_header(archive, &entry)) != ARCHIVE_EOF; i++) {
        if (status < ARCHIVE_WARN) return fail_damaged(archive, err);
        const char *path = archive_entry_pathname(entry);
        if (!path) path = "unnamed.csv"; /* Its name is not ASCII. */
        if (refuse_formats(path, workbooks, err)) return err->code;
        merit found = merit_of(entry, path);
        if (found == NO_FILE || found < best) continue;
        if (found > best) rivals = 0;
        best = found;
        *chosen = i;
        snprintf(names[rivals++ > 0], sizeof *names, "%s", path);
    }
    if (rivals == 0) return pt_fail(err, PT_ERR_INVALID, "no bars: the archive is empty");
    if (rivals == 1) return PT_OK;
    return pt_fail(err, PT_ERR_INVALID,
                   "the archive holds %zu files, such as %s and %s; unpack the one that you mean",
                   rivals, names[0], names[1]);
}

static pt_code read_entry(struct archive *archive, size_t index, size_t limit, char **text,
                          size_t *size, pt_error *err) {
    struct archive_entry *entry;
    for (size_t i = 0; i <= index; i++)
        if (archive_read_next_header(archive, &entry) < ARCHIVE_WARN)
            return fail_damaged(archive, err);
    bool fits = (size_t)archive_entry_size(entry) <= limit;
    for (size_t room = 0; fits; fits = *size <= limit) {
        if (*size == room) {
            room = room < limit / 2 ? 2 * room + (1 << 16) : limit + 1;
            char *grown = realloc(*text, room + 1);
            if (!grown) return pt_fail_memory(err);
            *text = grown;
        }
        la_ssize_t got = archive_read_data(archive, *text + *size, room - *size);
        if (got < 0) return fail_damaged(archive, err);
        *size += (size_t)got;
        (*text)[*size] = '\0';
        if (got == 0) return PT_OK;
    }
    return pt_fail(err, PT_ERR_TOO_LARGE, "unpacks to more than the limit of %zu bytes", limit);
}

/* libarchive ignores gzip's checksum, so a damaged download would give wrong prices. The trailer is
 * that of the last member. */
static pt_code check_gzip(const char *packed, size_t packed_size, const char *text, size_t size,
                          pt_error *err) {
    uint32_t trailer[2];
    if (!starts_with(packed, gzip)) return PT_OK;
    memcpy(trailer, packed + packed_size - sizeof trailer, sizeof trailer);
    uint32_t length = le32toh(trailer[1]);
    if (length <= size &&
        crc32(0, (const Bytef *)text + size - length, length) == le32toh(trailer[0]))
        return PT_OK;
    return pt_fail(err, PT_ERR_INVALID,
                   "cannot be unpacked: its checksum shows that it is damaged");
}

static char *extract(const char *packed, size_t *size, size_t limit, pt_error *err) {
    size_t packed_size = *size, index = 0;
    char *text = NULL;
    *size = 0;
    struct archive *archive = open_archive(packed, packed_size, err);
    pt_code rc = archive ? choose_entry(archive, &index, err) : err->code;
    archive_read_free(archive);
    if (rc || !(archive = open_archive(packed, packed_size, err))) return NULL;
    rc = read_entry(archive, index, limit, &text, size, err);
    archive_read_free(archive);
    if (!rc && !check_gzip(packed, packed_size, text, *size, err)) return text;
    free(text);
    return NULL;
}

char *pt_unpack(char *bytes, size_t *size, size_t limit, pt_error *err) {
    const struct packing *packing = packings;
    while (packing->start && !starts_with(bytes, packing->start)) packing++;
    if (packing->start && *size >= 2 * sizeof(uint32_t)) {
        char *packed = bytes;
        bytes = extract(packed, size, limit, err);
        free(packed);
    }
    if (!bytes || !refuse_formats(bytes, foreign_formats, err)) return bytes;
    free(bytes);
    return NULL;
}

#include "core/market/file/unpack.h"

#include "base/file.h"
#include "core/market/bar_file.h"
#include "tests/support/suite.h"

#define ZIP "python3 -m zipfile -c packed "

/* A command that packs bars.csv, and part of the summary or of the error. */
static const char *const cases[][2] = {
    {"gzip -c bars.csv > packed", "bars: 2,"},
    {"(head -2 bars.csv | gzip; tail -1 bars.csv | gzip) > packed", "bars: 2,"},
    {"iconv -t UTF-16 bars.csv | gzip > packed", "bars: 2,"},
    {"echo '[[1710320400,2,3,1,2]]' | gzip > packed", "notation: JSON"},
    {"python3 -c 'import lzma; lzma.open(\"packed\", \"w\").write(open(\"bars.csv\", "
     "\"rb\").read())'",
     "bars: 2,"},
    {ZIP "bars.csv", "bars: 2,"},
    {"mkdir d; touch d/notes.txt d/._bars.csv; cp bars.csv d/größe.CSV; " ZIP "d", "bars: 2,"},
    {"cp bars.csv more.csv; " ZIP "bars.csv more.csv",
     "holds 2 files, such as bars.csv and more.csv"},
    {"mkdir d; " ZIP "d", "the archive is empty"},
    {"mkdir xl; touch xl/workbook.xml; " ZIP "xl", "this is an Excel workbook (xlsx)"},
    {"echo PAR1 | gzip > packed", "this is a Parquet file"},
    {"gzip < bars.csv | head -c 40 > packed", "cannot be unpacked"},
    {"(gzip < bars.csv | head -c -8; tr 3 4 < bars.csv | gzip | tail -c 8) > packed",
     "it is damaged"},
    {ZIP "bars.csv; truncate -s 60 packed", "cannot be unpacked"},
};

static char *pack(const char *command) {
    pt_test_write("bars.csv", "t,o,h,l,c\n2024-03-13,2,3,1,2\n2024-03-14,2,3,1,2.5\n");
    ck_assert_int_eq(pt_test_shell("cd %s && %s", pt_test_path(""), command).status, 0);
    return pt_test_path("packed");
}

START_TEST(a_packed_file_is_read_or_its_fault_is_named) {
    pt_bar_file file;
    pt_error err;
    pt_code rc = pt_bar_file_read(&file, pack(cases[_i][0]), NULL, &err);
    pt_test_contains(rc ? err.message : file.summary, cases[_i][1]);
    pt_bar_file_free(&file);
}

START_TEST(the_limit_is_on_the_unpacked_size) {
    const char *path = pack(_i ? "seq 100000 > big; " ZIP "big" : "seq 100000 | gzip > packed");
    for (size_t limit = 588894; limit <= 588895; limit++) {
        size_t size;
        pt_error err = {0};
        char *bytes = pt_file_read(path, limit, &size, &err);
        free(pt_unpack(bytes, &size, limit, &err));
        ck_assert_int_eq(err.code, limit == 588895 ? PT_OK : PT_ERR_TOO_LARGE);
    }
}

void pt_test_add(TCase *tests) {
    tcase_add_loop_test(tests, a_packed_file_is_read_or_its_fault_is_named, 0,
                        sizeof cases / sizeof *cases);
    tcase_add_loop_test(tests, the_limit_is_on_the_unpacked_size, 0, 2);
}

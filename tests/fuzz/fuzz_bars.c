/* A bar file. Whatever is read must be in order, and must read back the same once written. */
#include "core/market/bar_file.h"
#include "tests/fuzz/fuzz.h"
#include "tests/support/bar_text.h"

static void check_round_trip(const pt_bar_file *file) {
    pt_error err;
    pt_bar_file again;
    char *text;
    size_t size;
    FILE *out = open_memstream(&text, &size);
    if (pt_bars_write(out, file->bars, file->count, NULL, &err) || fclose(out) ||
        pt_test_parse_bars(&again, text, size,
                           &(pt_bar_options){.decimal = "point", .jumps = "real"}, &err)) {
        fprintf(stderr, "%s\n", err.message);
        abort();
    }
    assert(again.count == file->count);
    for (size_t i = 0; i < file->count; i++) {
        const pt_bar *a = &file->bars[i], *b = &again.bars[i];
        assert(a->time == b->time && a->open == b->open && a->high == b->high && a->low == b->low &&
               a->close == b->close && a->volume == b->volume && a->spread == b->spread);
    }
    pt_bar_file_free(&again);
    free(text);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    static const pt_bar_options options[3] = {
        {.date_order = "dmy",
         .decimal = "comma",
         .repeats = "first",
         .jumps = "splits",
         .shift_hours = -7},
        {.date_order = "mdy",
         .decimal = "point",
         .repeats = "last",
         .inputs = "volume",
         .shift_hours = 0},
        {.columns = "date,time,open,high,low,close,-,volume", .shift_hours = NAN},
    };
    pt_error err = {0};
    pt_bar_file file;
    const size_t k = size % 8; /* More than half of the inputs get no options. */
    if (pt_test_parse_bars(&file, data, size, k < 3 ? &options[k] : NULL, &err) != PT_OK) {
        pt_fuzz_refused(&err);
        return 0;
    }
    assert(file.count > 0);
    for (size_t i = 0; i < file.count; i++) {
        const pt_bar *bar = &file.bars[i];
        assert(bar->low > 0 && bar->high >= bar->low && isfinite(bar->high));
        assert(i == 0 || bar->time > bar[-1].time);
    }
    check_round_trip(&file);
    pt_bar_file_free(&file);
    return 0;
}

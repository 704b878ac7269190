/* What becomes of a row's values, whether they were text or a sheet's cells. */
#include "base/times.h"
#include "core/market/check.h"
#include "core/market/file/reading.h"

bool pt_reading_has_prices(pt_file_reading *reading, bool filled) {
    pt_bar_entry *entry = &reading->entries[reading->count];
    pt_bar *bar = &entry->bar;
    if (bar->volume == -1) bar->volume = 0; /* Interactive Brokers' word for none. */
    /* Fractions mean pips or units of price, and taken for points they would hide the costs. */
    reading->spread_unread |=
        !(bar->spread >= 0 && bar->spread < 1e15 && bar->spread == (double)(int64_t)bar->spread);
    if (filled && reading->layout.values) return true;
    if (bar->open != 0 || bar->high != 0 || bar->low != 0 || bar->close != 0) return true;
    pt_skipped_add(&reading->priceless, entry->line);
    return false;
}

static pt_code check_value(const pt_bar *bar, pt_error *err) {
    if (isinf(bar->close)) return pt_fail(err, PT_ERR_INVALID, "the value is infinite");
    return pt_check_bar(&(pt_bar){bar->time, .open = 1, .high = 1, .low = 1, .close = 1}, err);
}

pt_code pt_reading_keep_entry(pt_file_reading *reading, pt_error *err) {
    pt_bar_entry *entry = &reading->entries[reading->count];
    pt_bar *bar = &entry->bar;
    const double shift_hours = reading->options->shift_hours;
    if (!isnan(shift_hours)) bar->time += llround(shift_hours * PT_HOUR);
    if (reading->layout.values ? check_value(bar, err) : pt_check_bar(bar, err)) {
        if (!reading->layout.assumed) return err->code;
        return pt_layout_advise(
            &reading->layout,
            "if the columns are not open, high, low and close, give their order with " PT_NAMED(
                "columns"),
            err);
    }
    if (reading->symbols.changed && reading->count > 0)
        pt_reading_note_change(reading, &entry[-1].bar, bar);
    reading->falls += reading->count++ > 0 && bar->time < entry[-1].bar.time;
    return PT_OK;
}

pt_code pt_reading_end_entries(pt_file_reading *reading, const pt_bar_file *file, pt_error *err) {
    if (pt_reading_check_symbols(reading, err)) return err->code;
    for (size_t i = 0; reading->extra_count && i < reading->count; i++)
        reading->entries[i].bar.inputs = file->input_values + i * reading->extra_count;
    for (size_t i = 0; reading->spread_unread && i < reading->count; i++)
        reading->entries[i].bar.spread = 0;
    return reading->count ? PT_OK : pt_fail(err, PT_ERR_INVALID, "no row has prices");
}

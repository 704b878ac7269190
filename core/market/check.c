#include "core/market/check.h"

#include <math.h>
#include <stdbool.h>
#include <string.h>

#include "base/times.h"
#include "core/market/symbol.h"
#include "core/market/timeframe.h"

typedef enum { ANY_SIGN, NOT_NEGATIVE, POSITIVE } sign;

typedef struct {
    const char *name;
    double value;
    sign sign;
} field;

static inline pt_code check_fields(const field *fields, size_t count, pt_error *err) {
    static const char *const demands[] = {"", " and not negative", " and positive"};
#pragma GCC unroll 8
    for (const field *f = fields; f < fields + count; f++)
        if (!isfinite(f->value) || (f->sign == NOT_NEGATIVE && f->value < 0) ||
            (f->sign == POSITIVE && f->value <= 0))
            return pt_fail(err, PT_ERR_INVALID, "%s is %.10g, but must be finite%s", f->name,
                           f->value, demands[f->sign]);
    return PT_OK;
}

/* Vendors do send an open or a close a little outside the range. */
static pt_code check_in_range(const pt_bar *bar, const char *name, double price, pt_error *err) {
    double slack = 0.01 * price;
    if (price <= bar->high + slack && price >= bar->low - slack) return PT_OK;
    return pt_fail(err, PT_ERR_INVALID, "%s %.10g is more than 1%% outside low %.10g to high %.10g",
                   name, price, bar->low, bar->high);
}

pt_code pt_check_bar(const pt_bar *bar, pt_error *err) {
    const field fields[] = {
        {"open", bar->open, POSITIVE},         {"high", bar->high, POSITIVE},
        {"low", bar->low, POSITIVE},           {"close", bar->close, POSITIVE},
        {"volume", bar->volume, NOT_NEGATIVE},
    };
    if (check_fields(fields, sizeof fields / sizeof *fields, err)) return err->code;
    if (bar->time < PT_TIME_FIRST || bar->time >= PT_TIME_YEAR_2200)
        return pt_fail(err, PT_ERR_INVALID,
                       "time %s must be in seconds, from the year 1 and before the year 2200",
                       pt_time_format(bar->time).text);
    if (bar->high < bar->low)
        return pt_fail(err, PT_ERR_INVALID, "high %.10g is below low %.10g", bar->high, bar->low);
    if (check_in_range(bar, "open", bar->open, err)) return err->code;
    return check_in_range(bar, "close", bar->close, err);
}

pt_code pt_check_bars(const pt_bar *bars, size_t count, pt_error *err) {
    for (size_t i = 0; i < count; i++) {
        if (pt_check_bar(&bars[i], err)) return pt_error_prefix(err, "bars[%zu]", i);
        if (i > 0 && bars[i].time <= bars[i - 1].time)
            return pt_fail(err, PT_ERR_INVALID, "bars[%zu]: times must rise, but %s follows %s", i,
                           pt_time_format(bars[i].time).text,
                           pt_time_format(bars[i - 1].time).text);
    }
    return PT_OK;
}

pt_code pt_check_history(const pt_market *market, const pt_bar *bars, size_t count, pt_error *err) {
    if (count < market->bars_needed)
        return pt_fail(err, PT_ERR_MORE_BARS, "the model needs %u bars, but there are %zu",
                       market->bars_needed, count);
    pt_timeframe timeframe = pt_timeframe_of(bars, count);
    return pt_timeframe_check(&timeframe, market->timeframe_seconds, err);
}

pt_code pt_check_symbol(const pt_market *market, const char *symbol, pt_error *err) {
    if (!*market->symbol || (symbol && pt_symbol_matches(symbol, market->symbol))) return PT_OK;
    if (!symbol || !*symbol)
        return pt_fail(err, PT_ERR_INVALID, "symbol is missing, and the model is for %s",
                       market->symbol);
    return pt_fail(err, PT_ERR_INVALID, "symbol is %s, but the model is for %s",
                   strlen(symbol) < sizeof market->symbol ? symbol : "another", market->symbol);
}

pt_code pt_check_account(const pt_account *account, pt_error *err) {
    /* A purchase on an exchange account can take the whole balance, or more. */
    const bool invested = account->long_lots > 0 || account->short_lots > 0 ||
                          (account->balance < 0 && account->equity > 0);
    const field fields[] = {
        {"account.balance", account->balance, invested ? ANY_SIGN : POSITIVE},
        {"account.equity", account->equity, ANY_SIGN},
        {"account.free_margin", account->free_margin, ANY_SIGN},
        {"account.order_lots", account->order_lots, POSITIVE},
        {"account.long_lots", account->long_lots, NOT_NEGATIVE},
        {"account.short_lots", account->short_lots, NOT_NEGATIVE},
        {"account.long_profit", account->long_profit, ANY_SIGN},
        {"account.short_profit", account->short_profit, ANY_SIGN},
    };
    return check_fields(fields, sizeof fields / sizeof *fields, err);
}

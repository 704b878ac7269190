#include "core/pretrain/laws.h"

#include <stddef.h>

#include "base/times.h"
#include "core/pretrain/draw.h"

enum {
    STOCK = 1 << 0,
    INDEX = 1 << 1,  /* In its exchange's hours. */
    FUTURE = 1 << 2, /* An index, nearly round the clock. */
    CURRENCY = 1 << 3,
    COMMODITY = 1 << 4,
    COIN = 1 << 5,
    FUND = 1 << 6, /* Of what trades while its exchange is closed, such as gold or bonds. */
    KINDS = 7,
    ANY = (1 << KINDS) - 1,
    EXCHANGE = STOCK | INDEX | FUND,
    WEEKDAYS = FUTURE | CURRENCY | COMMODITY,
    /* These narrow a row to some timeframes. */
    INTRADAY = 1 << KINDS,
    DAILY = 2 << KINDS,
};

static const int timeframes[] = {PT_MINUTE, 5 * PT_MINUTE, 15 * PT_MINUTE, 30 * PT_MINUTE,
                                 PT_HOUR,   4 * PT_HOUR,   PT_DAY,         7 * PT_DAY};
static const double timeframe_shares[] = {0.04, 0.1, 0.09, 0.02, 0.32, 0.06, 0.34, 0.03};
static const double intraday_shares[KINDS] = {0.15, 0.07, 0.13, 0.35, 0.13, 0.14, 0.03};
static const double daily_shares[KINDS] = {0.42, 0.22, 0.04, 0.1, 0.06, 0.07, 0.09};

/* A law is low + (high - low) * u^power for a uniform u, so a power above 1 favours low values. A
 * later row replaces an earlier one, with its chance. */
typedef struct {
    size_t offset;
    unsigned markets;
    double low, high, power, chance;
} row;

#define SOME(chance, law, markets, low, high, power)                                               \
    { offsetof(pt_laws, law), markets, low, high, power, chance }
#define LAW(law, markets, low, high) SOME(1, law, markets, low, high, 1)

static const row rows[] = {
    LAW(hours, ANY, 24, 24),
    LAW(hours, EXCHANGE, 7, 7),
    SOME(0.3, hours, EXCHANGE, 5, 10, 1),
    LAW(hours, FUTURE | COMMODITY, 23, 23),
    SOME(0.2, hours, FUTURE | COMMODITY, 14, 23, 1),
    SOME(1, volatility, STOCK | COMMODITY, 0.7, 3.5, 2),
    SOME(1, volatility, INDEX | FUTURE, 0.5, 1.5, 1),
    SOME(1, volatility, CURRENCY, 0.2, 0.9, 1),
    SOME(1, volatility, COIN, 1.8, 7, 1.5),
    SOME(1, volatility, FUND, 0.25, 1.5, 1),
    SOME(0.04, volatility, ANY, 0.03, 8, 3),
    LAW(sharpe, STOCK | COIN, -0.1, 0.9),
    LAW(sharpe, INDEX | FUTURE, 0.3, 1),
    LAW(sharpe, COMMODITY | FUND, -0.1, 0.5),
    LAW(sharpe, CURRENCY, -0.2, 0.2),

    LAW(fast, ANY, 0.06, 0.13),
    LAW(fast, INDEX | FUTURE | COIN, 0.08, 0.18),
    LAW(slow, ANY, 0.11, 0.24),
    LAW(slow, INDEX | FUTURE | COIN, 0.15, 0.29),
    LAW(first, ANY | INTRADAY, 0.05, 0.6),
    LAW(first, ANY | DAILY, 0, 0.15),
    LAW(leverage, ANY, -0.3, 0.25),
    LAW(leverage, STOCK, -0.5, -0.05),
    LAW(leverage, INDEX | FUTURE, -0.8, -0.35),
    LAW(feedback, ANY, 0.08, 0.52),
    LAW(chasing, ANY, 0, 0.15),
    LAW(chasing, INDEX | FUTURE, 0.1, 0.4),
    LAW(crises, ANY, 0, 0.002),
    SOME(0.03, breaks, ANY, 0, 0.001, 1),

    LAW(noise, ANY | INTRADAY, 0.07, 0.23),
    LAW(noise, ANY | DAILY, 0.03, 0.15),
    LAW(bursts, ANY | INTRADAY, 0.1, 0.45),
    LAW(bursts, ANY | DAILY, 0.1, 0.4),
    LAW(skew, ANY, -0.03, 0.06),
    LAW(skew, INDEX | FUTURE, 0.03, 0.18),
    LAW(skew, INDEX | FUTURE | DAILY, 0.12, 0.4),
    SOME(1, jumps, ANY | INTRADAY, 0.005, 0.065, 1.5),
    SOME(1, jumps, ANY | DAILY, 0.002, 0.025, 1.5),
    SOME(1, jumps, INDEX | DAILY, 0, 0.01, 1.5),
    LAW(aftershocks, ANY | INTRADAY, 0.08, 0.42),
    LAW(aftershocks, ANY | DAILY, 0, 0.3),
    LAW(jump_size, ANY, 1.3, 2.8),
    LAW(wicks, ANY, 0.75, 1.15),
    LAW(wicks, STOCK | FUND, 0.72, 1.1),
    LAW(wicks, INDEX | DAILY, 0.6, 1),
    LAW(wicks, COIN, 0.9, 1.3),
    LAW(churn, ANY, 0.03, 0.22),
    LAW(churn, INDEX | FUND | DAILY, 0, 0.18),
    LAW(chop, ANY, 0.18, 0.42),

    LAW(echo, ANY, -0.05, 0.025),
    LAW(echo, CURRENCY | COIN | INTRADAY, -0.06, 0.01),
    LAW(reversion, ANY | INTRADAY, -0.1, 0.14),
    LAW(reversion, ANY | DAILY, -0.06, 0.17),
    LAW(fade, ANY, 0, 0.12),
    LAW(fade, CURRENCY, 0, 0.18),
    LAW(fade, STOCK | DAILY, 0, 0.36),

    LAW(day_season, WEEKDAYS | INTRADAY, 0.2, 0.6),
    LAW(day_season, EXCHANGE | INTRADAY, 0.02, 0.08),
    LAW(day_season, COIN | INTRADAY, 0.04, 0.18),
    LAW(slot_season, ANY | INTRADAY, 0.02, 0.12),
    LAW(weekday_season, ANY, 0.01, 0.06),
    LAW(week_season, ANY | INTRADAY, 0, 0.09),
    LAW(season_drift, ANY | INTRADAY, 0, 0.15),
    SOME(0.5, new_habits, WEEKDAYS | INTRADAY, 0, 0.004, 1),
    SOME(0.7, new_habits, FUTURE | INTRADAY, 0, 0.01, 1),
    LAW(wick_season, ANY | INTRADAY, 0, 0.15),
    LAW(opening, EXCHANGE | INTRADAY, 0.4, 1.1),
    LAW(closing, EXCHANGE | INTRADAY, 0, 0.4),
    LAW(monday, ANY, 0, 0.06),
    LAW(monday, CURRENCY | COMMODITY, 0, 0.15),
    LAW(weekend, COIN, 0, 0.35),
    LAW(holiday_lull, EXCHANGE | WEEKDAYS, 0, 0.45),
    SOME(0.7, short_ends, WEEKDAYS | INTRADAY, 0.2, 0.85, 1),
    SOME(0.3, short_ends, WEEKDAYS | DAILY, 0.1, 0.7, 1),
    LAW(day_noise, ANY | INTRADAY, 0, 0.08),
    LAW(pull, ANY | INTRADAY, 0, 0.04),
    LAW(pull, CURRENCY | COMMODITY | INTRADAY, 0.01, 0.08),
    SOME(0.4, summer_weeks, WEEKDAYS | COIN | INTRADAY, 3, 22, 2),
    SOME(0.7, summer_weeks, FUTURE | INTRADAY, 3, 22, 2),
    LAW(news, EXCHANGE | INTRADAY, 0, 0.2),
    LAW(news, WEEKDAYS | INTRADAY, 0.1, 0.6),
    LAW(news_size, ANY, 0.7, 1.8),
    SOME(0.9, earnings, STOCK, 0.8, 3.5, 1),
    LAW(earnings_jitter, STOCK, 0, 0.35),
    LAW(gap, WEEKDAYS, 0.08, 0.4),
    LAW(gap, STOCK, 0.2, 0.7),
    LAW(gap, INDEX, 0.3, 0.8),
    LAW(gap, STOCK | INDEX | INTRADAY, 0.35, 0.9),
    SOME(0.35, gap, INDEX | DAILY, 0, 0.1, 1),
    LAW(gap, FUND, 0.5, 1.1),
    LAW(gap_tails, ANY | INTRADAY, 0.35, 0.65),
    LAW(gap_tails, ANY | DAILY, 0.25, 0.6),
    SOME(0.6, small_gap, ANY, 0, 0.1, 1.5),

    LAW(volume_level, ANY, 0.3, 1.2),
    LAW(volume_slow, ANY, 0, 0.8),
    LAW(volume_season, ANY, 0.6, 1.7),
    LAW(volume_range, ANY, 0.2, 0.7),
    LAW(volume_range, COIN, 0.6, 1.1),
    LAW(volume_noise, EXCHANGE | COIN, 0.1, 0.38),
    LAW(volume_noise, WEEKDAYS, 0.05, 0.22),
    LAW(volume_wander, ANY, 0.04, 0.2),
    LAW(volume_slots, ANY | INTRADAY, 0, 0.25),

    SOME(0.75, rollover, CURRENCY | INTRADAY, 0.04, 0.8, 2.5),
    SOME(0.4, rollover, COMMODITY | INTRADAY, 0.04, 0.4, 3),
    LAW(rollover_wick, ANY, 1.5, 9),
    SOME(0.3, rollover_volume, ANY, 0, 3, 1),
    SOME(0.15, tick, ANY, 0.05, 0.6, 2),
    SOME(0.03, tick, ANY, 0.5, 3, 2),
    SOME(0.1, strays, ANY, 0, 0.002, 1),
    SOME(0.06, missing, ANY, 0, 0.3, 2),
    SOME(0.15, halts, ANY, 0, 0.004, 1),
    SOME(0.4, halted_volume, ANY, 1, 1, 1),
    SOME(0.12, no_volume, ANY, 1, 1, 1),
    SOME(0.1, volume_cap, WEEKDAYS | STOCK | INTRADAY, 0.3, 1, 1),
    SOME(0.015, closes_only, ANY, 1, 1, 1),
    SOME(0.02, flat_weekends, WEEKDAYS, 1, 1, 1),
};

static size_t pick(uint64_t *random, const double *shares, size_t count) {
    size_t i = 0;
    for (double left = pt_random_uniform(random); i + 1 < count && left >= shares[i]; i++)
        left -= shares[i];
    return i;
}

pt_laws pt_laws_draw(uint64_t *random) {
    size_t count = sizeof timeframes / sizeof *timeframes;
    pt_laws laws = {.timeframe = timeframes[pick(random, timeframe_shares, count)]};
    laws.intraday = laws.timeframe < PT_DAY;
    unsigned kind = 1u << pick(random, laws.intraday ? intraday_shares : daily_shares, KINDS);
    laws.sessions = kind & EXCHANGE;
    laws.weekends = kind & COIN;
    for (const row *r = rows; r < rows + sizeof rows / sizeof *rows; r++) {
        if (!(r->markets & kind) || r->markets & (laws.intraday ? DAILY : INTRADAY)) continue;
        if (!pt_draw_chance(random, r->chance)) continue;
        *(double *)((char *)&laws + r->offset) =
            r->low + (r->high - r->low) * pow(pt_random_uniform(random), r->power);
    }
    laws.hours = floor(laws.hours);
    laws.day_slots = laws.intraday ? (int)ceil(laws.hours * PT_HOUR / laws.timeframe) : 1;
    laws.days = laws.timeframe > PT_DAY ? 5 : 1.0 / laws.day_slots;
    return laws;
}

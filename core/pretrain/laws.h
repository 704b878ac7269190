/* core/pretrain/laws.h: the numbers that govern one simulated market. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* A "deviation" is that of a logarithm. Sizes are in a usual bar's standard deviations, unless they
 * say otherwise. A law of 0 is absent. */
typedef struct {
    int timeframe; /* In seconds. */
    bool intraday;
    bool sessions; /* It closes each night, as an exchange does. */
    bool weekends; /* It trades on them. */
    int day_slots; /* Bars in a day; 1 for days and weeks. */
    double days;   /* Trading days in a bar. */

    double hours;      /* Open each day; the fraction is dropped. */
    double volatility; /* A day's, in percent. */
    double sharpe;     /* A year's drift over its volatility. */

    /* Volatility is a product of factors, with half-lives from a bar to years. */
    double fast, slow; /* The deviation of each that lasts less than days, or longer than weeks. */
    double first;      /* Scales that of the factor that lasts about one bar. */
    double leverage;   /* How a bar's change moves them, as a correlation, */
    double feedback;   /* how its range does, */
    double chasing;    /* and how a long swing either way does. */
    double crises;     /* In a day: crashes and squeezes, which raise them at once. */
    double breaks;     /* In a bar: volatility grows many times over, as when a peg is given up. */

    /* Within a bar. */
    double noise, bursts; /* The deviation of a bar's volatility, and of a part's. */
    double skew;          /* How much falls outrun rises. */
    double jumps, jump_size;
    double aftershocks; /* The share of a jump or of news that the next bars keep. */
    double churn;       /* The chance that a bar gets half as far for its wicks. */
    double wicks, chop; /* How far a price strays from its path, and the deviation of that. */

    /* The shares that carry into the next change: of the last change, against the last swing, and
     * against a close that is beyond its bar's middle. */
    double echo, reversion, fade;

    /* Seasons, as deviations. */
    double day_season, slot_season, weekday_season, week_season, season_drift, wick_season;
    double new_habits;       /* The chance in a day that an hour gets another season for good. */
    double opening, closing; /* The rush at a session's two ends. */
    double monday, weekend;  /* How much quieter they are. */
    double holiday_lull;     /* How much quieter the days around holidays are. */
    double short_ends;       /* How much of the week's first and last bar is missing. */
    double day_noise;        /* The deviation of a day's volatility. */
    double pull;             /* The size of a time of day's own drift. */
    double summer_weeks;     /* In a year, when part of the day's season comes an hour later. */
    double news, news_size;  /* The highest chance of a scheduled release, and its size. */
    double earnings;         /* Their gap, in a day's standard deviations. */
    double earnings_jitter;  /* The chance that they come on another day. */
    double gap, gap_tails;   /* After a night or a weekend, in a day's standard deviations. */
    double small_gap;        /* Between any two bars. */

    /* Volume. How it follows volatility, its slow factors, the season and the bar's range, */
    double volume_level, volume_slow, volume_season, volume_range;
    double volume_noise, volume_wander, volume_slots; /* and deviations of its own. */

    /* The flaws of a feed. */
    double rollover;                       /* How far the bid dips as the day ends, */
    double rollover_wick, rollover_volume; /* in those dips within the next hour, and its ticks. */
    double tick;                           /* The step of prices. */
    double strays, missing, halts;         /* Chances for each bar. */
    double halted_volume;                  /* Whether bars show volume while the prices stall. */
    double no_volume, volume_cap, closes_only, flat_weekends;
} pt_laws;

/* Picks a timeframe and a kind of market, and then each law from what is usual for those. */
pt_laws pt_laws_draw(uint64_t *random);

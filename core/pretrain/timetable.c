#include "core/pretrain/timetable.h"

#include "base/times.h"
#include "core/pretrain/draw.h"

enum { WAVES = 4, RUSHES = 3, HALF_HOUR = PT_HOUR / 2, QUARTER_DAYS = PT_YEAR_DAYS / 4 };

/* Adds smooth waves to the log of each slot's season, and rushes where other exchanges open. */
static void add_waves(pt_timetable *t) {
    const pt_laws *laws = t->laws;
    for (int wave = 1; wave <= WAVES; wave++) {
        double height = wave == 1 ? pt_draw_between(t->random, 0.7, 1.3)
                                  : pt_random_normal(t->random) * 0.5 / (wave - 1);
        double phase = pt_random_uniform(t->random);
        height *= laws->day_season * (laws->timeframe > PT_HOUR ? 0.7 : 1);
        for (int s = 0; s < laws->day_slots; s++)
            t->slots[s].season +=
                height * cos(2 * M_PI * (phase + wave * s * (double)laws->timeframe / PT_DAY));
    }
    for (int rush = 0; rush < RUSHES; rush++) {
        double begins = pt_draw_below(t->random, 2 * (int)laws->hours) * HALF_HOUR;
        double height = pt_draw_between(t->random, 0, 2) * laws->day_season * PT_HOUR /
                        (PT_HOUR + laws->timeframe);
        for (int s = (int)begins / laws->timeframe; s < laws->day_slots; s++)
            t->slots[s].season += height * exp(fmin(0, begins - s * laws->timeframe) / 2500);
    }
}

static void draw_day(pt_timetable *t) {
    const pt_laws *laws = t->laws;
    add_waves(t);
    double calming = pt_draw_between(t->random, 1500, 6000), length = laws->hours * PT_HOUR;
    double night = laws->rollover > 0 && laws->timeframe <= PT_HOUR
                       ? pt_draw_between(t->random, -0.9, -0.1)
                       : 0;
    double squares = 0;
    for (int s = 0; s < laws->day_slots; s++) {
        double second = s * laws->timeframe, left = length - second - laws->timeframe;
        double x = t->slots[s].season + laws->closing * exp(-fmax(0, left) / 2500) +
                   laws->opening * exp(-second / calming) * (laws->timeframe < PT_HOUR ? 1 : 0.6);
        if (laws->sessions) x += 0.25 * pow(2 * second / length - 1.1, 2);
        if (second < 2 * PT_HOUR || left < PT_HOUR) x += night;
        /* Short bars differ less from their neighbours, but for those on the half hour. */
        bool on_half_hour = s * laws->timeframe % HALF_HOUR == 0;
        double own = pt_random_normal(t->random);
        x += laws->slot_season * (laws->timeframe < HALF_HOUR ? own / 2 + 1.5 * on_half_hour : own);
        t->slots[s].season = exp(x);
        squares += exp(2 * x);
        t->slots[s].wicks = pt_draw_factor(t->random, laws->wick_season);
        t->slots[s].pull = laws->pull * pt_random_normal(t->random);
        t->slots[s].volume = laws->volume_slots * pt_random_normal(t->random) +
                             2 * laws->closing * exp(-fmax(0, left) / 2000);
    }
    for (int s = 0; s < laws->day_slots; s++) t->slots[s].season /= sqrt(squares / laws->day_slots);
    t->summer_slot = pt_draw_chance(t->random, 0.5) ? 0 : pt_draw_below(t->random, laws->day_slots);
}

static void draw_week(pt_timetable *t) {
    const pt_laws *laws = t->laws;
    for (int day = 0; day < 7; day++) {
        double x = laws->weekday_season * pt_random_normal(t->random) - (day == 0) * laws->monday -
                   (day > 4) * laws->weekend;
        for (int hour = 0; hour < 24; hour++)
            t->week_hours[day][hour] = x + laws->week_season * pt_random_normal(t->random) -
                                       (day == 4 && hour > 20) * 2 * laws->monday;
    }
    /* Figures come out at a few times of day, each on some weeks only. */
    for (int i = 0, slot = 0; i < PT_RELEASES; i++) {
        if (i % 3 == 0)
            slot = pt_draw_below(t->random, 2 * (int)laws->hours) * HALF_HOUR / laws->timeframe;
        t->releases[i].slot = slot;
        t->releases[i].weekday = pt_draw_below(t->random, 5);
        t->releases[i].chance = pt_draw_between(t->random, 0, laws->news);
    }
}

static void draw_year(pt_timetable *t) {
    const pt_laws *laws = t->laws;
    for (int day = 0; day < PT_YEAR_DAYS; day++) t->year[day] = 1;
    if (laws->weekends || laws->timeframe > PT_DAY) return;
    /* An exchange closes after a quiet half day. Other markets mostly stay open, and thin. */
    for (int holiday = 0; holiday < 8; holiday++) {
        int day = 1 + pt_draw_below(t->random, PT_YEAR_DAYS - 1);
        bool closes = laws->sessions || holiday < 2;
        t->year[day - closes] *=
            exp(-laws->holiday_lull * pt_draw_between(t->random, 0, 2 - closes));
        if (closes) t->year[day] = 0;
    }
    int lull = pt_draw_below(t->random, PT_YEAR_DAYS - 9);
    for (int day = lull; day < lull + 9; day++) t->year[day] *= exp(-0.7 * laws->holiday_lull);
}

/* A company reports on nearly the same days each year. */
static void schedule_earnings(pt_timetable *t) {
    t->quarter++;
    t->next_earnings = t->quarter * QUARTER_DAYS + t->earnings_days[t->quarter % 4];
    if (pt_draw_chance(t->random, t->laws->earnings_jitter))
        t->next_earnings += pt_draw_below(t->random, 3) - 1;
    if (pt_draw_chance(t->random, t->laws->earnings_jitter / 2))
        t->next_earnings += pt_draw_chance(t->random, 0.5) ? 7 : -7;
}

void pt_timetable_init(pt_timetable *t, const pt_laws *laws, uint64_t *random) {
    *t = (pt_timetable){.laws = laws, .random = random, .today = 1};
    draw_day(t);
    draw_week(t);
    draw_year(t);
    int usual = 7 * pt_draw_below(random, 13);
    usual += pt_draw_below(random, 4);
    for (int i = 0; i < 4; i++)
        t->earnings_days[i] =
            usual + (pt_draw_chance(random, 0.3) ? 7 * pt_draw_below(random, 3) - 7 : 0);
    t->day = laws->timeframe > PT_DAY ? 0 : pt_draw_below(random, PT_YEAR_DAYS);
    t->slot = pt_draw_below(random, laws->day_slots);
    t->quarter = t->day / QUARTER_DAYS - 1;
    do schedule_earnings(t);
    while (t->next_earnings < t->day);
}

static bool is_closed(const pt_timetable *t) {
    return t->year[t->day % PT_YEAR_DAYS] == 0 || (t->day % 7 > 4 && !t->laws->weekends);
}

static void begin_day(pt_timetable *t) {
    do {
        t->day += t->laws->timeframe > PT_DAY ? 7 : 1;
        t->rested |= is_closed(t);
    } while (is_closed(t) && t->laws->flat_weekends == 0);
    t->slot = 0;
    t->today = pt_draw_factor(t->random, t->laws->day_noise);
}

static double season_now(pt_timetable *t) {
    const pt_laws *laws = t->laws;
    int weekday = t->day % 7, second = t->slot * laws->timeframe, hour = second / PT_HOUR;
    double *of_day = &t->hours[hour], *of_week = &t->week_drifts[weekday][hour];
    if (laws->intraday && second % PT_HOUR == 0) {
        *of_day = pt_draw_wander(t->random, *of_day, 0.99, laws->season_drift);
        *of_week = pt_draw_wander(t->random, *of_week, 0.96, 0.7 * laws->season_drift);
        if (pt_draw_chance(t->random, laws->new_habits))
            *of_day = 0.7 * pt_random_normal(t->random);
    }
    bool summer = t->day / 7 % 52 < laws->summer_weeks;
    double season = t->slots[t->slot].season;
    if (summer && t->slot >= t->summer_slot) {
        /* A bar longer than an hour gets a part of the next one's. */
        int later = (int)ceil((double)PT_HOUR / laws->timeframe);
        season += (t->slots[(t->slot + later) % laws->day_slots].season - season) * PT_HOUR /
                  (later * laws->timeframe);
    }
    /* The week's first and last bar can be cut short, by as much as summer time leaves of them. */
    bool first = weekday == 0 && t->slot == 0;
    bool last = weekday == 4 && t->slot == laws->day_slots - 1 && laws->intraday;
    if (laws->timeframe > PT_HOUR && laws->timeframe <= PT_DAY && (first || last))
        season *= 1 - laws->short_ends * (first == summer ? 0.6 : 1);
    return season * t->year[t->day % PT_YEAR_DAYS] *
           exp(*of_day + *of_week + t->week_hours[weekday][hour]);
}

static double news_now(pt_timetable *t) {
    double size = t->laws->news_size * pow(24 * t->laws->days, -0.3), news = 0;
    for (int i = 0; i < PT_RELEASES; i++)
        if (t->releases[i].slot == t->slot && t->releases[i].weekday == t->day % 7 &&
            pt_draw_chance(t->random, t->releases[i].chance))
            news = log1p(size * pt_draw_exponential(t->random));
    return news;
}

static double gap_now(const pt_timetable *t) {
    const pt_laws *laws = t->laws;
    double gap = laws->gap / sqrt(laws->days);
    if (t->slot == 0 && laws->sessions) return t->rested ? 1.1 * gap : gap;
    if (t->slot == 0 && t->rested) return gap;
    if (t->slot == 0 && laws->hours < 24) return 0.2 * gap;
    return laws->small_gap * t->slots[t->slot].season;
}

pt_moment pt_timetable_next(pt_timetable *t) {
    const pt_laws *laws = t->laws;
    if (t->slot == laws->day_slots || (is_closed(t) && laws->flat_weekends == 0)) begin_day(t);
    pt_moment m = {.second = t->slot * laws->timeframe, .closed = is_closed(t)};
    m.time = (int64_t)t->day * PT_DAY + m.second;
    if (!m.closed) {
        m.earnings = laws->earnings > 0 && t->slot == 0 && t->day >= t->next_earnings;
        if (m.earnings) schedule_earnings(t);
        m.season = season_now(t);
        m.news = news_now(t);
        m.today = log(t->today);
        m.gap = gap_now(t);
        m.wicks = t->slots[t->slot].wicks;
        m.pull = t->slots[t->slot].pull * m.season;
        m.volume = t->slots[t->slot].volume + laws->volume_season * log(m.season) +
                   0.7 * log(t->year[t->day % PT_YEAR_DAYS]);
        t->rested = false;
    }
    t->slot++;
    return m;
}

/* core/market/series.h: the bars of one file, and the options by which it is read. */
#pragma once

#include <math.h>
#include <stdbool.h>
#include <stddef.h>

#include "base/error.h"
#include "core/market/market.h"

enum { PT_MOST_INPUTS = 64, PT_INPUT_NAME_BYTES = 64 };

/* What settles a file that can be read in more than one way. NULL leaves it to the file. */
typedef struct {
    const char *columns;    /* Each column's meaning in order, as "date,time,open,-,...". */
    const char *date_order; /* dmy, mdy or ymd. */
    const char *decimal;    /* point or comma. */
    const char *clock;      /* hhmmss or hhmm: how to read a time of day such as 900. */
    const char *repeats; /* first or last: the row to keep where a time has two sets of prices. */
    const char *jumps;   /* splits or real: what a price that halves or more overnight is. */
    const char *select;  /* The symbols whose rows are read, with commas between, or "any". */
    const char *inputs;  /* The headings of further columns to read, with commas between. */
    double shift_hours;  /* Added to every time; NAN if the user has not said. */
    bool utc;            /* Apply the offsets that times carry, instead of dropping them. */
    bool values_too;     /* A time and one value, of any sign, also pass for a bar. */
} pt_bar_options;

#define PT_BAR_DEFAULTS                                                                            \
    { .shift_hours = NAN }

/* A split that was undone. */
typedef struct {
    size_t bar;     /* The first after it. */
    double divisor; /* Of the prices before it, back to the split before. */
} pt_undone_split;

/* What a time says of its clock. */
typedef struct {
    int32_t seconds; /* East of UTC, if there is no name. */
    uint32_t name;   /* 0; or where the offset is unknown, PT_ZONE_UNSAID or a hash of the name. */
} pt_zone;

enum { PT_ZONE_UNSAID = 1 };

typedef struct {
    int64_t time; /* Of the first bar that has it. */
    pt_zone zone;
} pt_zone_change;

static inline bool pt_zone_same(pt_zone a, pt_zone b) {
    return a.seconds == b.seconds && a.name == b.name;
}

typedef struct {
    pt_bar *bars; /* Checked, oldest first; at least one. */
    size_t count;
    pt_undone_split *splits; /* Oldest first. */
    size_t split_count;
    double point;              /* That of a part of another file, which has no `splits`; else 0. */
    int64_t timeframe_seconds; /* As timeframe.h finds it; 0 for a single bar. */
    bool foreign_clock;        /* Times were epochs or had a zone, so may not be the broker's. */
    double shift_hours;        /* As in the options, */
    bool utc;                  /* and likewise. */
    pt_zone_change *zones;     /* Oldest first; none if no time has a zone, and in a part. */
    size_t zone_count;
    pt_bar wild_bar;    /* The first with a jump inside it that nothing explains; else zeros. */
    char *summary;      /* What was understood, as lines for the user. */
    size_t input_count; /* Of each bar's inputs. */
    char (*input_names)[PT_INPUT_NAME_BYTES];
    uint32_t input_timeframes[PT_MOST_INPUTS]; /* Of other files that plainly have one; else 0. */
    double *input_values; /* What the bars' inputs point into, in no particular order. */
} pt_bar_file;

void pt_bar_file_free(pt_bar_file *file);
/* Fails if the bars reach the wild one. A forecast can pass over it, but a profit cannot. */
pt_code pt_bar_file_check_jumps(const pt_bar_file *file, pt_error *err);

/* The size of a point at the last of the first `end` bars, or NAN: the last digit as it was quoted
 * then. No later bar changes what share of the price that is. */
double pt_bar_file_point(const pt_bar_file *file, size_t end);
/* The bars from first up to end, as a file that borrows from this one. */
pt_bar_file pt_bar_file_part(const pt_bar_file *file, size_t first, size_t end);

/* Adds an input: at each bar, the close of the given file's last bar that had closed when this one
 * did, or NAN before the first. Unless both have zones, they must be on one clock. The bars'
 * earlier `inputs` move. */
pt_code pt_bar_file_join(pt_bar_file *file, const char *name, const pt_bar_file *given,
                         pt_error *err);
/* How far the file's clock is, at one of its times, ahead of that on which it is joined with the
 * other. */
int64_t pt_bar_file_lead(const pt_bar_file *file, const pt_bar_file *other, int64_t time);
/* For whoever then gives each bar the value: counts one more input, and checks its name. */
pt_code pt_bar_file_name_input(pt_bar_file *file, const char *name, size_t length, pt_error *err);

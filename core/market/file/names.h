/* core/market/file/names.h: what vendors call their columns. */
#pragma once

#include <stdbool.h>

typedef enum {
    PT_COLUMN_DATE, /* With or without the time of day. */
    PT_COLUMN_TIME,
    PT_COLUMN_OPEN,
    PT_COLUMN_HIGH,
    PT_COLUMN_LOW,
    PT_COLUMN_CLOSE,
    PT_COLUMN_VOLUME,
    PT_COLUMN_SPREAD,
    PT_COLUMN_ADJUSTED, /* The close, adjusted for splits. */
    PT_COLUMN_SPLIT,
    PT_COLUMN_SYMBOL,
    PT_COLUMNS,
} pt_column;

/* What a file may give a column of its own, besides the hour, which is a time. */
typedef enum {
    PT_PART_NONE,
    PT_PART_YEAR,
    PT_PART_MONTH,
    PT_PART_DAY,
    PT_PART_MINUTE,
    PT_PART_SECOND,
    PT_PARTS,
} pt_time_part;

typedef struct {
    pt_column column; /* PT_COLUMNS for a name that means nothing here. */
    int rank;         /* Among names for one column, the lowest is the best. */
    pt_time_part part;
    bool adjusted; /* The name says that the values are. */
} pt_meaning;

/* Our own names, as --columns takes them; NULL ends the list. */
extern const char *const pt_column_names[PT_COLUMNS + 1];

pt_meaning pt_names_meaning(const char *name);

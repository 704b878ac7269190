#include "core/market/file/json.h"

#include <jansson.h>
#include <stdlib.h>
#include <string.h>

#include "base/charconv.h"
#include "base/stamp.h"
#include "base/words.h"
#include "core/market/file/decode.h"
#include "core/market/file/names.h"

enum { FEWEST_CELLS = 5, MOST_DEPTH = 8, MOST_BRANCHES = 64, NAME_BYTES = 128 };

typedef enum {
    LISTS,   /* [[time, open, ...], ...], perhaps beside "columns" and "index" */
    RECORDS, /* [{"time": ..., "open": ...}, ...] */
    BY_DATE, /* {"2024-03-13": {"open": ...}, ...} */
    BY_ROW,  /* {"0": {"time": ..., "open": ...}, ...} */
    COLUMNS, /* {"time": [...], "open": [...]}, or with an object by date for each list */
} shape;

typedef struct {
    shape shape;
    json_t *candles, *parent;
    json_t *times; /* A list further out, as Yahoo's "timestamp". */
    const char *key;
} table;

static const char blanks[] = " \t\r\n";

bool pt_json_candles_begin(const char *text) {
    text += strspn(text, blanks);
    if (*text != '[' && *text != '{') return false;
    char next = text[1 + strspn(text + 1, blanks)];
    if (*text == '{') return next == '"' || next == '}';
    return next == '[' || next == '{' || next == ']';
}

static bool is_container(const json_t *value) {
    return json_is_array(value) || json_is_object(value);
}

static json_t *first_of(json_t *value) {
    return json_is_array(value) ? json_array_get(value, 0)
                                : json_object_iter_value(json_object_iter(value));
}

/* The prices that an object names, as bits. A candle may hold them in an object, such as "mid". */
static unsigned prices_in(json_t *object, bool lists, int depth) {
    unsigned prices = 0;
    const char *key;
    json_t *value;
    json_object_foreach(object, key, value) {
        if (is_container(value) == lists) prices |= 1U << pt_names_meaning(key).column;
        if (!lists && depth == 0) prices |= prices_in(value, false, 1);
    }
    return prices;
}

static bool names_prices(json_t *object, bool lists) {
    const unsigned all = 0xfU << PT_COLUMN_OPEN;
    return (prices_in(object, lists, 0) & all) == all;
}

static bool find_shape(json_t *value, shape *found) {
    json_t *first = first_of(value);
    const char *key = json_object_iter_key(json_object_iter(value));
    if (json_is_array(value)) {
        *found = json_is_array(first) ? LISTS : RECORDS;
        return (json_array_size(first) >= FEWEST_CELLS && !is_container(first_of(first))) ||
               names_prices(first, false);
    }
    const bool numbered = key && !key[pt_count_digits(key)] && names_prices(first, false);
    *found = key && pt_stamp_evident(key) ? BY_DATE : numbered ? BY_ROW : COLUMNS;
    return *found == COLUMNS ? names_prices(value, true) : names_prices(first, false);
}

/* Vendors wrap their candles in objects of their own. Keeps the first two tables. */
static void find_tables(table here, int depth, table found[2], size_t *count) {
    json_t *value = here.candles, *child;
    if (find_shape(value, &here.shape)) {
        if (*count < 2) found[(*count)++] = here;
        return;
    }
    if (depth == MOST_DEPTH || json_array_size(value) > MOST_BRANCHES) return;
    if (json_is_array(json_object_get(value, "timestamp")))
        here.times = json_object_get(value, "timestamp");
    here.parent = value;
    size_t i;
    json_array_foreach(value, i, here.candles) find_tables(here, depth + 1, found, count);
    json_object_foreach(value, here.key, child) {
        here.candles = child;
        find_tables(here, depth + 1, found, count);
    }
}

static void put_text(FILE *out, const char *text) {
    fputc('"', out);
    for (; *text; text++) fputc(*text == '"' || (unsigned char)*text < ' ' ? ' ' : *text, out);
    fputs("\",", out);
}

static void put_value(FILE *out, const json_t *value) {
    char text[PT_NUMBER_BYTES + 1] = "";
    if (json_is_real(value)) *pt_number_format(text, json_real_value(value)) = '\0';
    if (json_is_integer(value))
        snprintf(text, sizeof text, "%" JSON_INTEGER_FORMAT, json_integer_value(value));
    put_text(out, json_is_string(value)    ? json_string_value(value)
                  : json_is_boolean(value) ? (json_is_true(value) ? "true" : "false")
                                           : text);
}

/* Candles with few of the first one's keys could make a table far larger than their JSON. */
static bool is_full(FILE *out) { return ftell(out) > PT_DECODE_MOST_BYTES; }

/* The values that a candle has under the keys of the first, or as a heading those keys. */
static void put_record(FILE *out, json_t *first, json_t *candle, const char *outer, bool heading) {
    const char *key;
    json_t *value;
    json_object_foreach(first, key, value) {
        char name[NAME_BYTES];
        if (json_is_object(value) && !outer)
            put_record(out, value, json_object_get(candle, key), key, heading);
        else if (!heading)
            put_value(out, json_object_get(candle, key));
        else if (snprintf(name, sizeof name, "%s %s", outer ? outer : "", key) > 0)
            put_text(out, name);
    }
}

static void put_records(FILE *out, const table *t) {
    json_t *first = first_of(t->candles), *candle;
    if (t->shape != RECORDS) put_text(out, t->shape == BY_DATE ? "date" : "");
    put_record(out, first, NULL, NULL, true);
    size_t i;
    json_array_foreach(t->candles, i, candle) {
        if (is_full(out)) return;
        fputc('\n', out);
        put_record(out, first, candle, NULL, false);
    }
    const char *date;
    json_object_foreach(t->candles, date, candle) {
        if (is_full(out)) return;
        fputc('\n', out);
        put_text(out, date);
        put_record(out, first, candle, NULL, false);
    }
}

static void put_list(FILE *out, const json_t *list) {
    for (size_t i = 0; i < json_array_size(list); i++) put_value(out, json_array_get(list, i));
    fputc('\n', out);
}

static void put_lists(FILE *out, const table *t) {
    json_t *names = json_object_get(t->parent, "columns"),
           *index = json_object_get(t->parent, "index");
    if (!json_is_array(names)) names = index = NULL;
    if (index) put_text(out, "");
    if (names) put_list(out, names);
    for (size_t i = 0; i < json_array_size(t->candles); i++) {
        if (index) put_value(out, json_array_get(index, i));
        put_list(out, json_array_get(t->candles, i));
    }
}

static void put_columns(FILE *out, const table *t) {
    const char *key;
    json_t *column, *longest = NULL;
    size_t count = 0;
    put_text(out, "");
    json_object_foreach(t->candles, key, column) {
        if (is_container(column)) put_text(out, key);
        if (json_array_size(column) + json_object_size(column) <= count) continue;
        count = json_array_size(column) + json_object_size(column);
        longest = column;
    }
    void *label = json_object_iter(longest);
    for (size_t i = 0; i < count; i++, label = json_object_iter_next(longest, label)) {
        if (is_full(out)) return;
        fputc('\n', out);
        if (label)
            put_text(out, json_object_iter_key(label));
        else
            put_value(out, json_array_get(t->times, i));
        json_object_foreach(t->candles, key, column) {
            if (!is_container(column)) continue;
            put_value(out, label ? json_object_get(column, json_object_iter_key(label))
                                 : json_array_get(column, i));
        }
    }
}

/* A list of all the values, as a file may have one on each line. */
static json_t *load_values(const char *text, size_t size, pt_error *err) {
    json_t *values = json_array();
    for (size_t at = 0; at < size; at += strspn(text + at, blanks)) {
        json_error_t error;
        json_t *value = json_loadb(text + at, size - at, JSON_DISABLE_EOF_CHECK, &error);
        at += (size_t)error.position;
        if (json_array_append_new(values, value) == 0) continue;
        pt_fail(err, PT_ERR_INVALID, "the JSON is broken at byte %zu: %s", at, error.text);
        json_decref(values);
        return NULL;
    }
    return values;
}

static char *write_table(const table *t, size_t *size, pt_error *err) {
    char *csv = NULL;
    FILE *out = open_memstream(&csv, size);
    if (!out) {
        pt_fail_memory(err);
        return NULL;
    }
    (t->shape == LISTS ? put_lists : t->shape == COLUMNS ? put_columns : put_records)(out, t);
    bool full = is_full(out);
    if (ferror(out) | fclose(out))
        pt_fail_memory(err);
    else if (full)
        pt_fail(err, PT_ERR_TOO_LARGE, "as a table it passes the limit of %d bytes",
                PT_DECODE_MOST_BYTES);
    else
        return csv;
    free(csv);
    return NULL;
}

char *pt_json_candles_to_csv(const char *text, size_t *size, pt_error *err) {
    if (*size > PT_JSON_MOST_BYTES) {
        pt_fail(err, PT_ERR_TOO_LARGE, "JSON may have at most %d bytes; save it as CSV",
                PT_JSON_MOST_BYTES);
        return NULL;
    }
    json_t *values = load_values(text, *size, err);
    if (!values) return NULL;
    table found[2], whole = {.candles = json_array_size(values) > 1 ? values : first_of(values),
                             .key = "a list"};
    size_t count = 0;
    find_tables(whole, 0, found, &count);
    char *csv = count == 1 ? write_table(found, size, err) : NULL;
    if (count == 0)
        pt_fail(err, PT_ERR_INVALID,
                "no bars: the JSON has no list of candles, each a list or an object with a time, "
                "an open, a high, a low and a close");
    if (count > 1)
        pt_fail(err, PT_ERR_INVALID,
                "the JSON has several series of candles, under %.40s and %.40s; save one of them",
                found[0].key, found[1].key);
    json_decref(values);
    return csv;
}

#include "core/features/table.h"

#include <assert.h>
#include <stdalign.h>
#include <string.h>

#include "base/host.h"
#include "base/prefetch.h"
#include "core/features/jump.h"

/* All that must be copied to go back to an earlier bar. */
typedef struct {
    size_t count;
    double close;
    pt_jump jump;
    double rest[]; /* The volatility, where there is one, and then each feature's state. */
} state;

/* A group's values, with bar t at t % rows. */
typedef struct {
    uint32_t rows, width;
    size_t at;
} ring;

/* The offsets count bytes from the table's own start. */
struct pt_table {
    size_t capacity, bytes, state_bytes;
    size_t definition_at, states_at, memory_at, units_at;
    size_t open_count;
    int64_t open_times[PT_TABLE_OPEN_BARS]; /* Bar t at t % PT_TABLE_OPEN_BARS. */
    ring rings[];
};

static void *part(const pt_table *table, size_t offset) { return (char *)table + offset; }

static size_t claim(size_t *used, size_t bytes) {
    size_t at = *used;
    *used += bytes + -bytes % alignof(double);
    return at;
}

static size_t volatility_bytes(const pt_features *f) {
    return f->unit == PT_UNIT_VOLATILITY ? sizeof(pt_volatility) : 0;
}

/* Each ring has room for the open bars too, so that taking them back uncovers the older rows. */
static pt_table lay_out(const pt_features *f, size_t capacity, ring rings[PT_MOST_GROUPS]) {
    pt_table t = {.capacity = capacity,
                  .state_bytes = sizeof(state) + volatility_bytes(f) + f->state_bytes};
    claim(&t.bytes, sizeof t + f->group_count * sizeof *rings);
    t.definition_at = claim(&t.bytes, strlen(f->definition) + 1);
    t.states_at = claim(&t.bytes, (1 + PT_TABLE_OPEN_BARS) * t.state_bytes);
    t.units_at = claim(&t.bytes, capacity * sizeof(pt_bar_units));
    for (size_t i = 0; i < f->group_count; i++) {
        const pt_feature_group *g = &f->groups[i];
        size_t rows = capacity + g->history - 1 + (g->history > 1 ? PT_TABLE_OPEN_BARS - 1 : 0);
        rings[i] =
            (ring){(uint32_t)rows, g->width, claim(&t.bytes, rows * g->width * sizeof(float))};
    }
    t.memory_at = claim(&t.bytes, volatility_bytes(f) ? sizeof(pt_volatility_memory) : 0);
    return t;
}

size_t pt_table_bytes(const pt_features *features, size_t capacity) {
    ring rings[PT_MOST_GROUPS];
    return lay_out(features, capacity, rings).bytes;
}

static state *present(const pt_table *table) { return part(table, table->states_at); }

static state *before_open_bar(const pt_table *table, size_t t) {
    return part(table, table->states_at + (1 + t % PT_TABLE_OPEN_BARS) * table->state_bytes);
}

pt_table *pt_table_init(void *memory, const pt_features *features, size_t capacity) {
    pt_table *table = memory;
    *table = lay_out(features, capacity, table->rings);
    memcpy(part(table, table->definition_at), features->definition,
           strlen(features->definition) + 1);
    memset(present(table), 0, table->state_bytes);
    return table;
}

pt_table *pt_table_of(const pt_features *features, const pt_bar *bars, size_t count) {
    pt_table *table = pt_host_allocate(pt_table_bytes(features, count));
    if (table) pt_table_append(pt_table_init(table, features, count), features, bars, count);
    return table;
}

bool pt_table_serves(const pt_table *table, const pt_features *features) {
    if (strcmp(part(table, table->definition_at), features->definition) != 0) return false;
    ring wanted[PT_MOST_GROUPS];
    lay_out(features, table->capacity, wanted);
    for (size_t i = 0; i < features->group_count; i++)
        if (table->rings[i].rows < wanted[i].rows) return false;
    return true;
}

static float *values_at(const pt_table *table, const ring *r, size_t place) {
    return (float *)part(table, r->at) + place * r->width;
}

const float *pt_table_values(const pt_table *table, size_t group, size_t t) {
    const ring *r = &table->rings[group];
    return values_at(table, r, t % r->rows);
}

const pt_bar_units *pt_table_units(const pt_table *table, size_t t) {
    return (pt_bar_units *)part(table, table->units_at) + t % table->capacity;
}

/* The season costs as much as several bars, so it is worked out once, and only if it is read. */
static void find_season(pt_feature_bar *in, pt_season *season) {
    if (in->season || !in->volatility) return;
    pt_season_around(&in->volatility->clock, &in->memory->season, 0, season);
    in->season = season;
}

static void write_units(pt_bar_units *units, const pt_features *f, const pt_feature_bar *in) {
    units->step_bp = 1;
    if (!in->volatility) return;
    units->step_bp = (float)(1e4 * pt_volatility_step_unit(in->volatility, in->season));
    for (size_t i = 0; i < f->horizon_count; i++)
        units->forecasts[i] =
            (float)pt_volatility_unit(in->volatility, in->memory, in->season, f->horizons[i]);
}

/* `later` bars follow in the same call. What they would overwrite is not worked out. */
static void push(pt_table *table, const pt_features *f, const pt_bar *bar, size_t later) {
    state *s = present(table);
    size_t t = s->count++;
    pt_feature_bar in = {
        .bar = bar, .count = s->count, .previous_close = t ? s->close : bar->close};
    s->close = bar->close;
    pt_jump_push(&s->jump, bar, in.previous_close);
    if (volatility_bytes(f)) {
        pt_volatility_push((pt_volatility *)s->rest, part(table, table->memory_at), bar);
        in.volatility = (pt_volatility *)s->rest;
        in.memory = part(table, table->memory_at);
    }
    pt_season season;
    bool strange = false;
    char *states = (char *)s->rest + volatility_bytes(f);
    for (size_t i = 0; i < f->group_count; i++) {
        const pt_feature_group *g = &f->groups[i];
        float *values = later < table->rings[i].rows ? (float *)pt_table_values(table, i, t) : NULL;
        for (const pt_feature *x = g->features; x < g->features + g->count; x++) {
            if (x->kind->update) x->kind->update(x, states + x->state_offset, &in);
            if (!values) continue;
            if (x->kind->out_of_range) strange |= x->kind->out_of_range(states + x->state_offset);
            if (x->kind->needs_season) find_season(&in, &season);
            x->kind->write(x, states + x->state_offset, &in, values + x->column);
        }
    }
    if (later >= table->capacity) return;
    pt_bar_units *units = (pt_bar_units *)pt_table_units(table, t);
    find_season(&in, &season);
    write_units(units, f, &in);
    /* A stall shrinks the volatility, and with it every forecast. */
    units->after_jump =
        pt_jump_is_recent(&s->jump) || (in.volatility && pt_stall_is_recent(&s->jump));
    units->strange_input = strange;
}

void pt_table_prefetch(const pt_table *table) {
    pt_prefetch(table, table->memory_at);
    if (table->bytes > table->memory_at)
        pt_season_prefetch(&((pt_volatility_memory *)part(table, table->memory_at))->season);
}

void pt_table_append(pt_table *table, const pt_features *features, const pt_bar *bars,
                     size_t count) {
    for (size_t i = 0; i < count; i++) {
        size_t later = count - 1 - i, t = pt_table_count(table);
        if (later < PT_TABLE_OPEN_BARS) {
            memcpy(before_open_bar(table, t), present(table), table->state_bytes);
            table->open_times[t % PT_TABLE_OPEN_BARS] = bars[i].time;
            table->open_count += table->open_count < PT_TABLE_OPEN_BARS;
        }
        push(table, features, &bars[i], later);
    }
}

size_t pt_table_count(const pt_table *table) { return present(table)->count; }

int64_t pt_table_find_open(const pt_table *table, int64_t time) {
    size_t count = pt_table_count(table);
    for (size_t t = count - table->open_count; t < count; t++)
        if (table->open_times[t % PT_TABLE_OPEN_BARS] == time) return (int64_t)t;
    return -1;
}

void pt_table_take_back(pt_table *table, size_t index) {
    size_t taken = pt_table_count(table) - index;
    assert(taken >= 1 && taken <= table->open_count);
    table->open_count -= taken;
    memcpy(present(table), before_open_bar(table, index), table->state_bytes);
}

/* A bar's few values would not pay for a call of memcpy. */
static inline float *put_values(float *to, const float *from, size_t count) {
    enum { QUAD = 4, FEW = 16 };
    if (count < QUAD || count > FEW) return mempcpy(to, from, count * sizeof *to);
    for (size_t i = 0; i < FEW; i += QUAD) { /* The last ones overlap. */
        const size_t at = i < count - QUAD ? i : count - QUAD;
        memcpy(to + at, from + at, QUAD * sizeof *to);
    }
    return to + count;
}

void pt_table_row(const pt_table *table, const pt_features *features, size_t t, float *row) {
    assert(t < pt_table_count(table) && pt_table_count(table) - t <= table->capacity);
    for (size_t i = 0; i < features->group_count; i++) {
        const ring *r = &table->rings[i];
        size_t history = features->groups[i].history, known = t < history ? t + 1 : history;
        for (size_t age = 0, place = t % r->rows; age < known; age++) {
            row = put_values(row, values_at(table, r, place), r->width);
            place = (place ? place : r->rows) - 1;
        }
        memset(row, 0, (history - known) * r->width * sizeof *row);
        row += (history - known) * r->width;
    }
}

#include "core/train/leaks.h"

#include "base/correlation.h"
#include "base/sort.h"
#include "base/text.h"
#include "base/times.h"

enum {
    MOST_BARS = 4096,
    MOST_AHEAD = 24, /* A wrong clock, or a return over the coming bars, shows this far ahead. */
};

typedef enum { MOVE, GAP, MOVE_SIZE, RANGE, TARGETS } target;
static const char *const target_names[TARGETS] = {"move", "opening gap", "size", "range"};

/* A planted rule that drifts by half a deviation, far more than any real one, reaches 0.45. The
 * next return under as much noise again reaches 0.69. */
static const double leaking_move = 0.6, suspect_move[TARGETS] = {[MOVE] = 0.4};
/* Volatility and the bounce between bid and ask can honestly be told well, though not so well. */
static const double leaking_size = 0.98;
/* A market that closes hours later leads daily bars by up to 0.5, and their opening gaps by up to
 * 0.7. Between markets that close together, neither reaches 0.12. */
static const double early_daily[TARGETS] = {[MOVE] = 0.2, [GAP] = 0.15};
static const double early_intraday[TARGETS] = {[MOVE] = 0.35};
/* In standard errors, beyond what thousands of tries find in noise. */
static const double significant = 5.5;

/* A series has a value for each bar, or NAN. */
typedef struct {
    const pt_bar *bars;
    size_t count;
    const double *early;
    double targets[TARGETS][MOST_BARS], view[MOST_BARS], held[MOST_BARS], sorted[MOST_BARS];
} market;

/* How many of the sorted values are below x, or with `ties` at most x. */
static size_t count_below(const double *sorted, size_t count, double x, bool ties) {
    size_t low = 0;
    while (low < count) {
        const size_t middle = low + (count - low) / 2;
        if (sorted[middle] < x || (ties && sorted[middle] == x))
            low = middle + 1;
        else
            count = middle;
    }
    return low;
}

static void rank(market *m, double *series) {
    size_t count = 0;
    for (size_t t = 0; t < m->count; t++)
        if (!isnan(series[t])) m->sorted[count++] = series[t];
    pt_sort_doubles(m->sorted, count);
    for (size_t t = 0; t < m->count; t++)
        if (!isnan(series[t]))
            series[t] = (double)(count_below(m->sorted, count, series[t], false) +
                                 count_below(m->sorted, count, series[t], true));
}

/* Without its sign, and 0 unless it is significant. */
static double correlation(const double *x, const double *y, size_t count) {
    pt_correlation c = {0};
    for (size_t t = 0; t < count; t++)
        if (!isnan(x[t] + y[t])) pt_correlation_add(&c, x[t], y[t]);
    const double r = fabs(pt_correlation_of(&c));
    return r * sqrt(c.count) >= significant ? r : 0;
}

static void fill_targets(market *m) {
    for (size_t t = 0; t < m->count; t++) {
        const pt_bar *bar = &m->bars[t];
        const double before = bar[-1].close;
        m->targets[MOVE][t] = bar->close / before - 1;
        m->targets[GAP][t] = bar->open / before - 1;
        m->targets[MOVE_SIZE][t] = fabs(m->targets[MOVE][t]);
        m->targets[RANGE][t] = (bar->high - bar->low) / before;
    }
    for (target i = 0; i < TARGETS; i++) rank(m, m->targets[i]);
}

/* Keeps the gravest finding, and among equals the strongest. */
static void note(pt_input_finding *f, pt_finding finding, double r, target with, size_t ahead) {
    if (finding < f->finding || (finding == f->finding && r <= f->correlation)) return;
    f->finding = finding;
    f->correlation = r;
    f->target = target_names[with];
    f->bars_ahead = (uint32_t)ahead;
}

/* Ranks the view, and tries it against the bars that follow. A target's `suspect` of 0 is none. */
static void try_view(pt_input_finding *f, market *m, const double *suspect) {
    rank(m, m->view);
    for (target i = 0; i < TARGETS; i++)
        for (size_t ahead = 1; ahead <= (i == MOVE ? MOST_AHEAD : 1) && ahead < m->count; ahead++) {
            const double r = correlation(m->view, m->targets[i] + ahead, m->count - ahead);
            if (r >= (i == MOVE ? leaking_move : leaking_size))
                note(f, PT_INPUT_LEAKS, r, i, ahead);
            else if (suspect[i] > 0 && r >= suspect[i])
                note(f, PT_INPUT_SUSPECT, r, i, ahead);
        }
}

/* A day's close that stands on all of that day's bars changes by what the price is about to do. */
static void try_held_values(pt_input_finding *f, market *m, size_t index) {
    size_t changed = m->count; /* The next bar on which it changes. */
    for (size_t t = m->count; t-- > 0;) {
        const pt_bar *bar = &m->bars[t];
        const double change = pt_input_value(bar, index) - pt_input_value(bar - 1, index);
        const bool held = fabs(change) > 0 && changed < m->count && changed > t + 1;
        m->view[t] = held ? change : NAN;
        m->held[t] = held ? m->bars[changed - 1].close - bar[-1].close : NAN;
        if (change != 0) changed = t;
    }
    rank(m, m->view);
    rank(m, m->held);
    const double r = correlation(m->view, m->held, m->count);
    if (r >= leaking_size) note(f, PT_INPUT_LEAKS, r, MOVE, 0);
}

static void try_input(pt_input_finding *f, market *m, size_t index, bool drifts) {
    const pt_bar *bars = m->bars;
    for (size_t t = 0; t < m->count; t++) m->view[t] = pt_input_value(&bars[t], index);
    try_view(f, m, suspect_move);
    for (size_t t = 0; t < m->count; t++)
        m->view[t] = pt_input_value(bars + t, index) - pt_input_value(bars + t - 1, index);
    try_view(f, m, drifts ? m->early : suspect_move);
    /* One that is a price of this market, beside the close. */
    size_t near = 0;
    for (size_t t = 0; t < m->count; t++) {
        m->view[t] = pt_input_value(&bars[t], index) / bars[t].close - 1;
        near += fabs(m->view[t]) < 0.1 && bars[t].inputs[index] != bars[t - 1].inputs[index];
    }
    if (2 * near > m->count) try_view(f, m, suspect_move);
    try_held_values(f, m, index);
}

static bool drifts(const pt_features *features, size_t index) {
    for (const pt_feature *x = features->all; x < features->all + features->count; x++)
        if (x->input.scaling == PT_SCALING_DISTANCE && x->input.index == index) return true;
    return false;
}

static bool varies(const pt_corpus *corpus, size_t index) {
    const pt_dataset *d = corpus->markets;
    const double first = d->sim.bars[d->parts.training.first].inputs[index];
    for (; d < corpus->markets + corpus->count; d++)
        for (size_t t = d->parts.training.first; t < d->parts.training.end; t++) {
            const double x = d->sim.bars[t].inputs[index];
            if (x != first && !(isnan(x) && isnan(first))) return true;
        }
    return false;
}

pt_code pt_leaks_find(pt_leaks *leaks, const pt_corpus *corpus, pt_error *err) {
    const pt_forecaster *f = &corpus->markets->forecaster;
    const pt_input_names *inputs = &f->features->inputs;
    *leaks = (pt_leaks){.count = inputs->count, .daily = f->market.timeframe_seconds >= PT_DAY};
    if (!inputs->count) return PT_OK;
    market *m = malloc(sizeof *m);
    if (!m) return pt_fail_memory(err);
    for (size_t i = 0; i < inputs->count; i++) {
        snprintf(leaks->inputs[i].name, PT_INPUT_NAME_BYTES, "%s", inputs->names[i]);
        if (!varies(corpus, i)) leaks->inputs[i].finding = PT_INPUT_CONSTANT;
    }
    m->early = leaks->daily ? early_daily : early_intraday;
    for (const pt_dataset *d = corpus->markets; d < corpus->markets + corpus->count; d++) {
        const size_t bars = pt_part_size(&d->parts.training) - 1; /* Each has one before it. */
        m->count = bars < MOST_BARS ? bars : MOST_BARS;
        m->bars = d->sim.bars + d->parts.training.end - m->count;
        fill_targets(m);
        for (size_t i = 0; i < inputs->count; i++)
            try_input(&leaks->inputs[i], m, i, drifts(f->features, i));
    }
    free(m);
    return PT_OK;
}

/* Within a day, a suspect cannot be told from an honest lead. None lasts until the next day, and
 * a date does not say which of two markets closed first. */
const char *pt_leaks_objection(const pt_leaks *leaks) {
    const char *objection = NULL;
    for (const pt_input_finding *f = leaks->inputs; f < leaks->inputs + leaks->count; f++) {
        if (f->finding == PT_INPUT_LEAKS) return "one of the model's inputs holds the future";
        if (f->finding == PT_INPUT_SUSPECT && leaks->daily)
            objection = "one of the model's inputs seems to come from after its bar's close";
    }
    return objection;
}

static void print_evidence(const pt_input_finding *f, FILE *out) {
    if (f->bars_ahead == 1)
        fprintf(out, "the next bar's %s", f->target);
    else if (f->bars_ahead)
        fprintf(out, "the %s %u bars ahead", f->target, f->bars_ahead);
    else
        fputs("the move until its own next change", out);
    fprintf(out, " (a correlation of %.2f)", f->correlation);
}

void pt_leaks_print(const pt_leaks *leaks, FILE *out) {
    for (const pt_input_finding *f = leaks->inputs; f < leaks->inputs + leaks->count; f++) {
        if (f->finding == PT_INPUT_SOUND) continue;
        fputs(f->finding == PT_INPUT_LEAKS ? "Warning: the input " : "The input ", out);
        pt_text_print(out, f->name);
        if (f->finding == PT_INPUT_CONSTANT) {
            fputs(" never varies in the training part, so nothing was learned from it.\n", out);
            continue;
        }
        fputs(" predicts ", out);
        print_evidence(f, out);
        fputs(f->finding == PT_INPUT_LEAKS
                  ? " so well that it must hold the future.\nNo result of this model can be had "
                    "live. Give each bar only what was known when it closed.\n"
                  : ", which is rare.\nMake sure that it was known when each bar closed: another "
                    "market may be on another clock, or close later in the day.\n",
              out);
    }
}

json_t *pt_leaks_to_json(const pt_leaks *leaks, pt_finding finding) {
    json_t *names = json_array();
    for (const pt_input_finding *f = leaks->inputs; f < leaks->inputs + leaks->count; f++)
        if (f->finding == finding && json_array_append_new(names, json_string(f->name))) {
            json_decref(names);
            return NULL;
        }
    return names;
}

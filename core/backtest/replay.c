#include "core/backtest/replay.h"

#include <stdlib.h>

#include "core/backtest/stretch.h"

/* What one market carries from fold to fold. */
typedef struct {
    pt_walk *walk;
    pt_scorer scorer;
    size_t sweep_first; /* The bar from which the present sweep counts. */
} track;

static pt_code score_block(void *context, const pt_sweep_block *block, pt_error *err) {
    (void)err;
    track *t = context;
    pt_sweep_block moved = *block;
    moved.first += t->sweep_first;
    moved.end += t->sweep_first;
    pt_scorer_take(&t->scorer, &moved);
    return PT_OK;
}

static pt_code score_forecasts(const pt_study *study, size_t fold, const pt_backtest_setup *bars,
                               track *t, pt_error *err) {
    if (!t->scorer.card->horizon_count) return PT_OK;
    pt_sweep sweep = pt_stretch_sweep(study, fold, bars);
    sweep.take = score_block;
    sweep.context = t;
    t->sweep_first = bars->table_first;
    return pt_sweep_run(&sweep, err);
}

static size_t orders_opened(const pt_ledger *ledger) {
    return ledger->order_count + (size_t)abs(ledger->position.orders);
}

static pt_code play_stretch(pt_study *study, size_t fold, const pt_seen *seen, pt_market_run *m,
                            track *t, pt_error *err) {
    const pt_ledger *ledger = &m->model.ledger;
    size_t orders = orders_opened(ledger);
    double equity = ledger->equity[ledger->steps];
    pt_stretch s;
    pt_code rc = pt_stretch_open(&s, study, fold, m, err);
    if (!rc && s.table)
        rc = pt_walk_advance(t->walk, &s.setup, &s.forecaster.market.min_edge_bp, err);
    if (!rc) rc = score_forecasts(study, fold, &s.setup, t, err);
    m->outcome.seen_bars += pt_seen_count(seen, m->sim->bars, s.setup.first, s.setup.end);
    study->folds[fold].orders += orders_opened(ledger) - orders;
    study->folds[fold].net_bp +=
        (ledger->equity[ledger->steps] - equity) * 1e4 / PT_SIM_ORDER_VALUE;
    pt_stretch_close(&s);
    return rc ? pt_basket_blame(study->basket, m->index, err) : PT_OK;
}

static void report_progress(const pt_study *study, size_t done, size_t steps) {
    const pt_study_options *o = &study->options;
    const pt_progress progress = {"backtest", (uint32_t)done, (uint32_t)steps, NAN,
                                  .last = done == steps};
    if (o->progress) o->progress(o->context, &progress);
}

static pt_code play_fold(pt_study *study, size_t fold, pt_period *period, track *tracks,
                         pt_error *err) {
    pt_study_fold *f = &study->folds[fold];
    *f = (pt_study_fold){f->model, f->from, .to = f->to};
    pt_seen seen = {0};
    pt_forecaster_close(&study->forecaster);
    pt_code rc =
        pt_forecaster_open(&study->forecaster, f->model, PT_HEAD_OUTLOOKS, study->device, err);
    study->forecaster.interrupted = study->options.interrupted;
    if (!rc) rc = pt_seen_read(&seen, f->model, err);
    for (size_t i = 0; !rc && i < period->count; i++) {
        rc = play_stretch(study, fold, &seen, &period->markets[i], &tracks[i], err);
        report_progress(study, fold * period->count + i + 1, study->fold_count * period->count);
    }
    pt_seen_free(&seen);
    return rc;
}

static pt_code start_track(track *t, const pt_study *study, pt_market_run *m, pt_error *err) {
    const pt_scoring scoring = {.model = study->model,
                                .bars = m->sim->bars,
                                .count = m->sim->count,
                                .first = m->first,
                                .end = m->end};
    pt_scorer_start(&t->scorer, &m->forecasts, &scoring);
    t->walk = pt_walk_new(m->sim, m->first, m->end, &m->model, 1, &m->outcome.calibration, err);
    return t->walk ? PT_OK : err->code;
}

pt_code pt_replay(pt_study *study, pt_period *period, pt_error *err) {
    track *tracks = calloc(period->count, sizeof *tracks);
    if (!tracks) return pt_fail_memory(err);
    pt_code rc = PT_OK;
    for (size_t i = 0; !rc && i < period->count; i++)
        rc = start_track(&tracks[i], study, &period->markets[i], err);
    for (size_t fold = 0; !rc && fold < study->fold_count; fold++)
        rc = play_fold(study, fold, period, tracks, err);
    for (size_t i = 0; i < period->count; i++) {
        if (!rc) pt_walk_finish(tracks[i].walk);
        pt_walk_free(tracks[i].walk);
    }
    free(tracks);
    return rc;
}

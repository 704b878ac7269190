#include "core/backtest/stretch.h"

#include <stdlib.h>

#include "base/clamp.h"
#include "core/model/market_costs.h"

/* The bars of a market's run that fall to this fold, with those that its model is given as history:
 * all of them for the first fold, and for a later one what a client sends to a new model. */
static pt_backtest_setup bars_of(const pt_study *study, size_t fold, const pt_market_run *m) {
    const pt_study_fold *f = &study->folds[fold];
    pt_backtest_setup setup = {.sim = m->sim};
    setup.first = pt_clamp(pt_bars_find(m->sim->bars, m->end, f->from), m->first, m->end);
    setup.end = pt_clamp(pt_bars_find(m->sim->bars, m->end, f->to), setup.first, m->end);
    size_t wanted = pt_model_market(f->model)->bars_wanted;
    if (fold > 0 && setup.first >= wanted) setup.table_first = setup.first + 1 - wanted;
    return setup;
}

pt_code pt_stretch_open(pt_stretch *s, const pt_study *study, size_t fold, const pt_market_run *m,
                        pt_error *err) {
    *s = (pt_stretch){bars_of(study, fold, m), study->forecaster, NULL};
    if (s->setup.first == s->setup.end) return PT_OK;
    const pt_model *model = study->folds[fold].model;
    double saved_bp = pt_model_market_cost_bp(model, m->name);
    if (!isnan(saved_bp)) s->forecaster.market.cost_bp = saved_bp;
    if (pt_study_explores(study)) s->forecaster.market.min_edge_bp = study->options.min_edge_bp;
    /* One saved cost cannot be that of every market in a basket. */
    bool unknown =
        isnan(saved_bp) && (study->basket->count > 1 || pt_model_has_market_costs(model));
    s->setup.present_costs =
        unknown || pt_costs_any(pt_basket_given_costs(study->basket, m->index));
    s->setup.forecaster = &s->forecaster;
    s->setup.table = s->table =
        pt_table_of(s->forecaster.features, m->sim->bars + s->setup.table_first,
                    s->setup.end - s->setup.table_first);
    return s->table ? PT_OK : pt_fail_memory(err);
}

void pt_stretch_close(pt_stretch *s) { free(s->table); }

pt_sweep pt_stretch_sweep(const pt_study *study, size_t fold, const pt_backtest_setup *bars) {
    return (pt_sweep){.models = {study->folds[fold].model},
                      .bars = bars->sim->bars + bars->table_first,
                      .first = bars->first - bars->table_first,
                      .end = bars->end - bars->table_first,
                      .threads = study->options.threads,
                      .interrupted = study->options.interrupted};
}

static pt_sweep all_forecasts(const pt_study *study, size_t fold, const pt_market_run *m) {
    const pt_study_fold *f = &study->folds[fold];
    const pt_sim *sim = m->sim;
    pt_backtest_setup bars = bars_of(study, fold, m);
    if (bars.end + PT_SIM_STEP_BARS == sim->count) {
        bars.end = pt_bars_find(sim->bars, sim->count,
                                f->to < study->options.to ? f->to : study->options.to);
        bars.first = pt_clamp(pt_bars_find(sim->bars, sim->count, f->from), bars.first, SIZE_MAX);
    }
    return pt_stretch_sweep(study, fold, &bars);
}

pt_code pt_stretch_each_sweep(const pt_study *study, pt_stretch_visitor *visit, void *context,
                              pt_error *err) {
    const pt_period *asked = pt_study_asked(study);
    for (const pt_market_run *m = asked->markets; m < asked->markets + asked->count; m++)
        for (size_t fold = 0; fold < study->fold_count; fold++) {
            const pt_sweep sweep = all_forecasts(study, fold, m);
            if (sweep.first < sweep.end && visit(context, m, sweep, err)) return err->code;
        }
    return PT_OK;
}

#include "core/train/comparison.h"

#include <stdlib.h>

#include "core/backtest/cache.h"
#include "core/backtest/pooling.h"
#include "core/market/symbol.h"
#include "core/model/market_costs.h"

/* One model at work on the bars that are compared. */
typedef struct {
    pt_forecaster forecaster;
    pt_table *table;
    pt_backtest run;
    double *losses; /* Of the outlook of buy, on each bar. */
} contender;

static bool same_market(const pt_market *a, const pt_market *b) {
    if (!b || a->timeframe_seconds != b->timeframe_seconds) return false;
    if (!*a->symbol || !*b->symbol) return *a->symbol == *b->symbol;
    return pt_symbol_matches(a->symbol, b->symbol) || pt_symbol_matches(b->symbol, a->symbol);
}

/* A model without a record counts as not trained on them, which errs toward keeping it. */
static pt_code choose_bars(pt_part *part, const pt_bar *bars, const pt_model *present,
                           pt_error *err) {
    pt_seen seen = {0};
    pt_code rc = pt_seen_read(&seen, present, err);
    size_t trained = 0, needed = pt_model_market(present)->bars_needed;
    for (size_t i = 0; i < seen.count; i++)
        if (!seen.ranges[i].validation) seen.ranges[trained++] = seen.ranges[i];
    seen.count = trained;
    if (part->first < needed - 1) part->first = needed - 1;
    if (part->first >= part->end || !pt_seen_narrow(&seen, bars, &part->first, &part->end))
        part->first = part->end;
    pt_seen_free(&seen);
    return rc;
}

static pt_code score_outlooks(double *losses, const pt_backtest_setup *setup, pt_error *err) {
    pt_cache *cache = pt_cache_new(setup);
    if (!cache) return pt_fail_memory(err);
    size_t t = setup->first;
    for (size_t block_end = t; t < setup->end; t++) {
        if (t == block_end) block_end = pt_cache_start_block(cache, t);
        const pt_cached *flat = pt_cache_get(cache, &PT_POSITION_START, t, PT_CACHE_BLOCK, err);
        if (!flat) break;
        pt_calibration one = {0};
        pt_calibration_add(&one, flat->buy_quantiles, pt_backtest_buy_outcome(setup->sim, t));
        *losses++ = one.pinball_bp;
    }
    pt_cache_free(cache);
    return t == setup->end ? PT_OK : err->code;
}

static pt_code play(contender *c, const pt_run *run, const pt_model *model, const char *name,
                    const pt_sim *sim, const pt_part *part, pt_error *err) {
    if (pt_run_forecaster(run, &c->forecaster, model, PT_HEAD_OUTLOOKS, err)) return err->code;
    double own_cost_bp = pt_model_market_cost_bp(model, name);
    if (!isnan(own_cost_bp)) c->forecaster.market.cost_bp = own_cost_bp;
    c->table = pt_table_of(c->forecaster.features, sim->bars, part->end);
    c->losses = calloc(pt_part_size(part), sizeof *c->losses);
    if (!c->table || !c->losses) return pt_fail_memory(err);
    const pt_backtest_setup setup = {.forecaster = &c->forecaster,
                                     .sim = sim,
                                     .table = c->table,
                                     .first = part->first,
                                     .end = part->end};
    if (pt_backtest_run(&setup, &c->forecaster.market.min_edge_bp, 1, &c->run, NULL, err))
        return err->code;
    return score_outlooks(c->losses, &setup, err);
}

static void contender_free(contender *c) {
    free(c->losses);
    pt_backtest_free(&c->run);
    free(c->table);
    pt_forecaster_close(&c->forecaster);
}

static double step_profit(const contender *c, size_t step) {
    return c->run.ledger.equity[step + 1] - c->run.ledger.equity[step];
}

/* By how much the new model is better on each compared bar, market after market. */
typedef struct {
    const pt_run *run;
    const pt_model *model, *present;
    size_t bars, markets;
    int64_t *times;
    double *profits, *losses;
    pt_dated_terms *profit_terms, *loss_terms;
    pt_tally forecasts;
} match;

static void add_differences(match *m, const contender *new, const contender *present) {
    const pt_ledger *ledger = &new->run.ledger;
    m->profit_terms[m->markets] =
        (pt_dated_terms){m->times + m->bars, m->profits + m->bars, ledger->steps};
    m->loss_terms[m->markets++] =
        (pt_dated_terms){m->times + m->bars, m->losses + m->bars, ledger->steps};
    for (size_t i = 0; i < ledger->steps; i++, m->bars++) {
        m->times[m->bars] = ledger->times[i];
        m->profits[m->bars] = step_profit(new, i) - step_profit(present, i);
        m->losses[m->bars] = present->losses[i] - new->losses[i];
    }
}

static pt_code play_market(match *m, const pt_member *member, const pt_market_summary *market,
                           pt_error *err) {
    const pt_bar_file *file = member->file;
    pt_part part = market->parts.validation;
    if (pt_input_check(&pt_model_features(m->present)->inputs, file, err))
        return pt_error_prefix(err, "for the present model");
    if (choose_bars(&part, file->bars, m->present, err)) return err->code;
    if (!pt_part_size(&part)) return PT_OK;
    const pt_scoring scoring = {m->model,
                                m->present,
                                file->bars,
                                file->count,
                                part.first,
                                part.end,
                                .threads = m->run->threads,
                                .interrupted = m->run->interrupted};
    pt_sim sim;
    pt_scorecard card;
    contender contenders[2] = {0};
    pt_code rc = pt_sim_init(&sim, file->bars, file->count, &market->costs, err);
    if (!rc) rc = play(&contenders[0], m->run, m->model, member->name, &sim, &part, err);
    if (!rc) rc = play(&contenders[1], m->run, m->present, member->name, &sim, &part, err);
    if (!rc) add_differences(m, &contenders[0], &contenders[1]);
    if (!rc && !(rc = pt_scorecard_measure(&card, &scoring, err)))
        pt_tally_add(&m->forecasts, &card);
    contender_free(&contenders[0]);
    contender_free(&contenders[1]);
    pt_sim_free(&sim);
    return rc;
}

static pt_code weigh(pt_comparison *out, match *m, const pt_summary *summary, pt_error *err) {
    for (size_t i = 0; i < summary->basket->count; i++)
        if (play_market(m, &summary->basket->members[i], &summary->markets[i], err))
            return pt_basket_blame(summary->basket, i, err);
    if (!(out->bars = m->bars)) return PT_OK;
    pt_pooled profit, loss;
    if (pt_pool_terms(&profit, m->profit_terms, m->markets, err) ||
        pt_pool_terms(&loss, m->loss_terms, m->markets, err))
        return err->code;
    bool alike = pt_model_market(m->model)->discount == pt_model_market(m->present)->discount;
    out->t_profit = profit.t;
    out->t_loss = m->forecasts.markets ? -pt_tally_result(&m->forecasts).t : alike ? loss.t : NAN;
    return PT_OK;
}

pt_code pt_compare_models(pt_comparison *out, const pt_run *run, const pt_summary *summary,
                          const pt_model *model, const pt_model *present, pt_error *err) {
    *out = (pt_comparison){.other_market =
                               !same_market(pt_model_market(model), pt_model_market(present))};
    if (out->other_market) return PT_OK;
    size_t markets = summary->basket->count, bars = 1;
    for (size_t i = 0; i < markets; i++)
        bars += pt_part_size(&summary->markets[i].parts.validation);
    match m = {run,
               model,
               present,
               .times = calloc(bars, sizeof *m.times),
               .profits = calloc(bars, sizeof *m.profits),
               .losses = calloc(bars, sizeof *m.losses),
               .profit_terms = calloc(markets + 1, sizeof *m.profit_terms),
               .loss_terms = calloc(markets + 1, sizeof *m.loss_terms)};
    pt_code rc = m.times && m.profits && m.losses && m.profit_terms && m.loss_terms
                     ? weigh(out, &m, summary, err)
                     : pt_fail_memory(err);
    free(m.loss_terms);
    free(m.profit_terms);
    free(m.losses);
    free(m.profits);
    free(m.times);
    return rc;
}

const char *pt_comparison_objection(const pt_comparison *c) {
    if (c->other_market) return "the present model is for another symbol or timeframe";
    if (c->t_profit <= -PT_CLEARLY_WORSE)
        return "the new model earns clearly less than the present one";
    if (c->t_loss <= -PT_CLEARLY_WORSE)
        return "the new model forecasts clearly worse than the present one";
    return NULL;
}

void pt_comparison_print(const pt_comparison *c, FILE *out) {
    if (c->other_market) return;
    if (!c->bars) {
        fputs("The present model could not be compared: there are no validation bars that it was "
              "not trained on.\n",
              out);
        return;
    }
    fprintf(out,
            "Beside the present model, on %zu validation bars and in standard errors: profit %+.1f",
            c->bars, c->t_profit);
    if (!isnan(c->t_loss)) fprintf(out, ", forecasts %+.1f", c->t_loss);
    fputs(".\n", out);
}

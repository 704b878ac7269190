#include "core/backtest/wording.h"

#include <stdlib.h>

#include "base/times.h"

bool pt_period_held_out(const pt_study *study, const pt_period *period) {
    return !study->seen.partial && period->seen_bars == 0;
}

size_t pt_period_out_of_range(const pt_period *period) {
    size_t count = 0;
    for (size_t i = 0; i < period->model.ledger.steps; i++)
        count += period->model.decisions[i].out_of_range;
    return count;
}

void pt_wording_seen(FILE *out, const pt_study *study, const pt_period *period) {
    (void)period;
    fputs(study->seen.count ? "The model was"
                            : "The model has no record of the bars it was trained on",
          out);
    for (size_t i = 0; i < study->seen.count; i++) {
        const pt_seen_range *range = &study->seen.ranges[i];
        fprintf(out, "%s %s from %s to %s", i ? "," : "",
                range->validation ? "validated" : "trained", pt_time_format(range->from).text,
                pt_time_format(range->to).text);
    }
    if (study->seen.count && study->seen.partial)
        fputs(", and before that on bars of which it has no record", out);
    fputc('.', out);
}

void pt_wording_costs(FILE *out, const pt_study *study, const pt_period *period) {
    pt_sim_describe_costs(out, &study->sim, period->setup.first, period->setup.end);
    fprintf(out, " The account starts at %d and an order is worth %d.", PT_SIM_BALANCE,
            PT_SIM_ORDER_VALUE);
}

void pt_wording_title(FILE *out, const pt_study *study, const pt_period *period) {
    const pt_backtest_setup *setup = &period->setup;
    size_t bars = setup->end - setup->first;
    const char *kind = pt_period_held_out(study, period) ? "Held out"
                       : period->seen_bars == 0          ? "Possibly in-sample"
                       : period->seen_bars < bars        ? "Partly in-sample"
                                                         : "In-sample";
    fprintf(out, "%s: %zu bars from %s to %s", kind, bars,
            pt_time_format(study->sim.bars[setup->first].time).text,
            pt_time_format(study->sim.bars[setup->end - 1].time).text);
}

void pt_wording_verdict(FILE *out, const pt_study *study, const pt_period *period) {
    const pt_ledger *ledger = &period->model.ledger;
    bool profitable = period->model.statistics.net_profit > 0;
    fputs(profitable && period->seen_bars > 0 ? "It made money, which says little about new bars."
                                              : pt_statistics_verdict(&period->model.statistics),
          out);
    if (period->seen_bars > 0)
        fprintf(out, " The model has seen %zu of these bars.", period->seen_bars);
    if (profitable && study->seen.partial && period->seen_bars == 0)
        fputs(" That counts only if it was not trained on these bars.", out);
    if (period->model.statistics.drawdown_share >= 1) fputs(" The account was ruined.", out);
    size_t out_of_range = pt_period_out_of_range(period);
    if (out_of_range > 0)
        fprintf(out,
                " %zu of %zu bars were unlike its training data, so it could open no order there.",
                out_of_range, ledger->steps);
}

void pt_wording_calibration(FILE *out, const pt_study *study, const pt_period *period) {
    const pt_calibration *calibration = &period->calibration;
    fputs("The quantiles of buy with nothing open, against the next bar's reward", out);
    if (calibration->bars < period->model.ledger.steps)
        fprintf(out, " on an even sample of %zu bars", calibration->bars);
    fprintf(out,
            ": pinball loss %.3f bp, where the best constant quantiles in hindsight have %.3f.",
            calibration->pinball_bp, calibration->constant_pinball_bp);
    double discount = pt_model_market(study->model)->discount;
    if (discount > 0)
        fprintf(out,
                " With a discount of %g they also span later bars, so the fit is only a guide.",
                discount);
}

void pt_wording_put(FILE *out, pt_wording *wording, const pt_study *study,
                    const pt_period *period) {
    char *text = NULL;
    size_t size;
    FILE *memory = open_memstream(&text, &size);
    if (!memory) return;
    wording(memory, study, period);
    if (fclose(memory) == 0) fputs(pt_spell_settings(text, PT_SPELL_OPTION), out);
    free(text);
}

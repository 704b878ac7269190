#include "core/backtest/wording.h"

#include <stdlib.h>

#include "base/text.h"
#include "base/times.h"
#include "core/backtest/doubts.h"

enum { SENTENCES_BYTES = 1024 };

static bool held_out(const pt_study *study, const pt_outcome *outcome) {
    return !study->seen.partial && outcome->seen_bars == 0;
}

bool pt_outcome_counts(const pt_study *study, const pt_outcome *outcome) {
    const pt_doubts doubts = pt_doubts_of(study);
    return held_out(study, outcome) && !pt_study_explores(study) && !doubts.leaks.count &&
           !doubts.suspects.count;
}

void pt_wording_seen(FILE *out, const pt_study *study, const pt_outcome *outcome) {
    (void)outcome;
    if (study->fold_count > 1)
        fprintf(out, "Each of %zu folds has a model of its own, trained on earlier bars. ",
                study->fold_count);
    fputs(study->fold_count > 1 ? "The last was"
          : study->seen.count   ? "The model was"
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

void pt_wording_account(FILE *out, const pt_study *study, const pt_outcome *outcome) {
    (void)outcome;
    const pt_period *asked = pt_study_asked(study);
    if (study->basket->count == 1) {
        pt_sim_describe_costs(out, asked->markets->sim, asked->markets->first, asked->markets->end);
        fprintf(out, " The account starts at %d and an order is worth %d.", PT_SIM_BALANCE,
                PT_SIM_ORDER_VALUE);
        return;
    }
    fprintf(out, "The account starts at %d for each of %zu markets, and an order is worth %d.",
            PT_SIM_BALANCE, asked->count, PT_SIM_ORDER_VALUE);
    if (asked->count < study->basket->count)
        fprintf(out, " Markets without a bar to decide on are left out: %zu.",
                study->basket->count - asked->count);
}

void pt_wording_title(FILE *out, const pt_study *study, const pt_outcome *outcome) {
    const char *kind = held_out(study, outcome)                  ? "Held out"
                       : outcome->seen_bars == 0                 ? "Possibly in-sample"
                       : outcome->seen_bars < outcome->decisions ? "Partly in-sample"
                                                                 : "In-sample";
    if (pt_study_explores(study))
        fprintf(out, "Exploring a min_edge of %g bp. ", study->options.min_edge_bp);
    fprintf(out, "%s: %zu bars from %s to %s", kind, outcome->model.statistics.bars,
            pt_time_format(outcome->first_time).text, pt_time_format(outcome->last_time).text);
}

/* As "Training found that the inputs a and b hold", where the verb is "hold". */
static void put_finding(FILE *out, const pt_input_names *inputs, const char *verb) {
    const bool one = inputs->count == 1;
    fprintf(out, "Training found that the input%s ", one ? "" : "s");
    for (size_t i = 0; i < inputs->count; i++) {
        if (i) fputs(i + 1 < inputs->count ? ", " : " and ", out);
        pt_text_print(out, inputs->names[i]);
    }
    fprintf(out, " %s%s", verb, one ? "s" : "");
}

void pt_wording_inputs(FILE *out, const pt_study *study, const pt_outcome *outcome) {
    (void)outcome;
    const pt_doubts doubts = pt_doubts_of(study);
    if (doubts.leaks.count) {
        put_finding(out, &doubts.leaks, "hold");
        fputs(" the future, so this result cannot be had live.", out);
    }
    if (!doubts.suspects.count) return;
    if (doubts.leaks.count) fputc(' ', out);
    put_finding(out, &doubts.suspects, "predict");
    fputs(" the coming bars suspiciously well. Check the clock: a result counts only if each value "
          "was known when its bar closed.",
          out);
}

static const char *main_verdict(const pt_study *study, const pt_outcome *outcome) {
    const pt_portfolio *model = &outcome->model;
    bool profitable = model->statistics.net_profit > 0;
    if (profitable && outcome->seen_bars > 0)
        return "It made money, which says little about new bars.";
    if (profitable && pt_study_explores(study))
        return "It made money, which proves nothing with a min_edge that can be tried on these "
               "bars.";
    return pt_portfolio_verdict(&model->statistics, &model->edge);
}

void pt_wording_verdict(FILE *out, const pt_study *study, const pt_outcome *outcome) {
    const pt_statistics *s = &outcome->model.statistics;
    const pt_doubts doubts = pt_doubts_of(study);
    pt_wording_inputs(out, study, outcome);
    if (!doubts.leaks.count)
        fprintf(out, "%s%s", doubts.suspects.count ? " If so: " : "", main_verdict(study, outcome));
    if (pt_study_explores(study))
        fputs(" This is exploring: the daemon keeps to the saved min_edge.", out);
    if (outcome->seen_bars > 0)
        fprintf(out, " The model has seen %zu of these bars.", outcome->seen_bars);
    if (s->net_profit > 0 && study->seen.partial && outcome->seen_bars == 0)
        fputs(" That counts only if it was not trained on these bars.", out);
    if (s->net_profit > 0 && outcome->runs > 1 && isfinite(s->deflated_sharpe))
        fprintf(out,
                " %zu runs have been judged on these bars; allowing for that, the deflated Sharpe "
                "ratio is %.1f%%, where 95%% is the usual bar.",
                outcome->runs, 100 * s->deflated_sharpe);
    if (s->drawdown_share >= 1) fputs(" The account was ruined.", out);
    if (outcome->out_of_range_bars > 0)
        fprintf(out,
                " %zu of %zu bars were unlike its training data, so it could open no order there.",
                outcome->out_of_range_bars, outcome->decisions);
}

void pt_wording_calibration(FILE *out, const pt_study *study, const pt_outcome *outcome) {
    const pt_calibration *calibration = &outcome->calibration;
    fputs("The quantiles of buy with nothing open, against the next bar's reward", out);
    if (calibration->bars < outcome->decisions)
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

char *pt_wording_text(pt_wording *wording, const pt_study *study, const pt_outcome *outcome) {
    char *text = NULL;
    size_t size;
    FILE *memory = open_memstream(&text, &size);
    if (!memory) return NULL;
    wording(memory, study, outcome);
    if (fclose(memory) == 0) return pt_spell_settings(text, PT_SPELL_OPTION);
    free(text);
    return NULL;
}

void pt_wording_put_costs(FILE *out, const pt_market_run *market) {
    char text[SENTENCES_BYTES] = "";
    FILE *memory = fmemopen(text, sizeof text, "w");
    if (!memory) return;
    pt_sim_describe_costs(memory, market->sim, market->first, market->end);
    fclose(memory);
    fputs(pt_spell_settings(text, PT_SPELL_OPTION), out);
}

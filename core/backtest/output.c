#include "core/backtest/output.h"

#include <string.h>

#include "base/json_number.h"
#include "base/number.h"
#include "base/times.h"
#include "core/backtest/wording.h"

static void print_line(FILE *out, pt_wording *wording, const pt_study *study,
                       const pt_period *period) {
    pt_wording_put(out, wording, study, period);
    fputc('\n', out);
}

static void print_period(FILE *out, const pt_study *study, const pt_period *period) {
    fputc('\n', out);
    print_line(out, pt_wording_title, study, period);
    print_line(out, pt_wording_verdict, study, period);
    fprintf(out, "\n  %-30s %12s %14s\n", "", "model", "buy and hold");
    for (const pt_figure *figure = pt_figures; figure->key; figure++)
        fprintf(out, "  %-30s %12s %14s\n", figure->label,
                pt_figure_format(figure, &period->model.statistics).text,
                pt_figure_format(figure, &period->buy_and_hold.statistics).text);
    fputc('\n', out);
    print_line(out, pt_wording_calibration, study, period);
    fputs("  level   ", out);
    for (size_t i = 0; i < PT_LEVELS; i++) fprintf(out, " %6.3f", pt_calibration_levels[i]);
    fputs("\n  coverage", out);
    for (size_t i = 0; i < PT_LEVELS; i++) fprintf(out, " %6.3f", period->calibration.coverage[i]);
    fputc('\n', out);
}

void pt_output_text(FILE *out, const pt_study *study) {
    print_line(out, pt_wording_seen, study, pt_study_asked(study));
    print_line(out, pt_wording_costs, study, pt_study_asked(study));
    for (size_t i = 0; i < study->period_count; i++) print_period(out, study, &study->periods[i]);
}

static json_t *levels_json(const double values[PT_LEVELS]) {
    json_t *array = json_array();
    for (size_t i = 0; i < PT_LEVELS; i++) json_array_append_new(array, json_real(values[i]));
    return array;
}

static json_t *calibration_json(const pt_calibration *calibration) {
    return json_pack("{sI so so so so}", "bars", (json_int_t)calibration->bars, "pinball_bp",
                     pt_json_number(calibration->pinball_bp), "constant_pinball_bp",
                     pt_json_number(calibration->constant_pinball_bp), "levels",
                     levels_json(pt_calibration_levels), "coverage",
                     levels_json(calibration->coverage));
}

/* Adds the keys of `more` to the object and takes both; NULL if either is. */
static json_t *merge(json_t *object, json_t *more) {
    if (json_object_update_new(object, more) == 0) return object;
    json_decref(object);
    return NULL;
}

static json_t *verdict_json(const pt_study *study, const pt_period *period) {
    char text[512] = "";
    FILE *out = fmemopen(text, sizeof text, "w");
    if (!out) return NULL;
    pt_wording_verdict(out, study, period);
    fclose(out);
    return json_string(text);
}

static json_t *period_json(const pt_study *study, const pt_period *period) {
    const pt_bar *bars = study->sim.bars;
    json_t *context = json_pack(
        "{ss ss so sI so so so}", "first_bar", pt_time_format(bars[period->setup.first].time).text,
        "last_bar", pt_time_format(bars[period->setup.end - 1].time).text, "seen_bars",
        study->seen.partial ? json_null() : json_integer((json_int_t)period->seen_bars),
        "out_of_range_bars", (json_int_t)pt_period_out_of_range(period), "verdict",
        verdict_json(study, period), "calibration", calibration_json(&period->calibration),
        "buy_and_hold", pt_statistics_to_json(&period->buy_and_hold.statistics));
    return merge(pt_statistics_to_json(&period->model.statistics), context);
}

json_t *pt_output_json(const pt_study *study) {
    json_t *context = json_pack(
        "{ss sO? so sf so}", "model_version", pt_model_version(study->model), "seen",
        json_object_get(pt_model_training(study->model), "seen"), "costs",
        pt_costs_to_json(&study->sim.costs), "min_edge", pt_model_market(study->model)->min_edge_bp,
        "held_out", study->period_count > 1 ? period_json(study, &study->periods[0]) : json_null());
    return merge(period_json(study, pt_study_asked(study)), context);
}

void pt_output_decisions(FILE *out, const pt_study *study) {
    const pt_backtest *run = &pt_study_asked(study)->model;
    fputs("time,action,orders,equity,buy,sell,close,hold,out_of_range\n", out);
    for (size_t i = 0; i < run->ledger.steps; i++) {
        const pt_decision *decision = &run->decisions[i];
        char numbers[(2 + PT_ACTIONS) * (PT_NUMBER_BYTES + 1)], *at = numbers;
        at = stpcpy(pt_number_format(at, decision->orders), ",");
        at = pt_number_format(at, round(run->ledger.equity[i + 1] * 1e6) / 1e6);
        for (size_t action = 0; action < PT_ACTIONS; action++)
            at = pt_number_format_float(stpcpy(at, ","), decision->expected[action]);
        fprintf(out, "%s,%s,%.*s,%d\n",
                pt_time_format(study->sim.bars[run->ledger.first + i].time).text,
                pt_action_names[decision->action], (int)(at - numbers), numbers,
                decision->out_of_range);
    }
}

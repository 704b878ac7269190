#include "core/train/forecast_check.h"

#include "base/json_number.h"
#include "core/forecast/scorecard_output.h"
#include "core/model/base.h"

/* On many bars a test tells apart losses that no trader would. At horizons that base lacks, the
 * rule stands in for it; base itself can be a little worse than the rule on a market. */
static const double most_of_base = 1.005, most_of_rule = 1.05;

static pt_code measure(pt_scorecard *card, pt_scoring scoring, const pt_part *part, pt_error *err) {
    scoring.first = part->first;
    scoring.end = part->end;
    return pt_part_size(part) ? pt_scorecard_measure(card, &scoring, err) : PT_OK;
}

pt_code pt_forecast_check_run(pt_forecast_check *check, const pt_run *run, const pt_model *model,
                              const pt_bar *bars, size_t count, const pt_split *parts,
                              pt_error *err) {
    *check = (pt_forecast_check){0};
    if (!pt_model_horizon_count(model)) return PT_OK;
    pt_scoring scoring = {
        model, NULL, bars, count, .threads = run->threads, .interrupted = run->interrupted};
    if (measure(&check->validation, scoring, &parts->validation, err) ||
        measure(&check->test, scoring, &parts->test, err))
        return err->code;
    pt_model *base = pt_base_model(err);
    if (!base) return err->code;
    scoring.rival = base;
    pt_scorecard card = {0};
    const pt_code rc = measure(&card, scoring, &parts->validation, err);
    check->beside_base = pt_scorecard_result(&card);
    check->beyond_base = card.horizon_count < check->validation.horizon_count;
    pt_model_free(base);
    return rc;
}

const char *pt_forecast_check_objection(const pt_forecast_check *check) {
    if (check->beside_base.standing == PT_WORSE && check->beside_base.loss_ratio > most_of_base)
        return "on validation the model forecasts clearly worse than base";
    const pt_verdict rule = pt_scorecard_result(&check->validation);
    if (check->beyond_base && rule.standing == PT_WORSE && rule.loss_ratio > most_of_rule)
        return "on validation the model forecasts clearly worse than the built-in volatility rule";
    return NULL;
}

static void print_part(const char *name, const pt_scorecard *card, FILE *out) {
    if (!card->horizon_count) return;
    const pt_scorecard_words words = pt_scorecard_say(card);
    fprintf(out, "%-12s%s\n", name, words.loss);
    if (*words.width) fprintf(out, "%-12s%s\n", "", words.width);
}

void pt_forecast_check_print(const pt_forecast_check *check, FILE *out) {
    if (!check->validation.horizon_count && !check->test.horizon_count) return;
    print_part("Validation:", &check->validation, out);
    const pt_verdict *base = &check->beside_base;
    if (base->standing != PT_TOO_FEW_BARS)
        fprintf(out, "%-12sBeside base, their loss was %.3f times as large: %s.\n", "",
                base->loss_ratio, pt_standing_names[base->standing]);
    print_part("Test:", &check->test, out);
    fputc('\n', out);
}

json_t *pt_forecast_check_to_json(const pt_forecast_check *check) {
    if (!check->validation.horizon_count && !check->test.horizon_count) return json_null();
    const pt_verdict *base = &check->beside_base;
    /* clang-format off */
    return json_pack("{so so s{so so ss}}",
        "validation", pt_scorecard_to_json(&check->validation),
        "test", pt_scorecard_to_json(&check->test),
        "beside_base", "loss_ratio", pt_json_number(base->loss_ratio),
                       "t", pt_json_number(base->t),
                       "standing", pt_standing_names[base->standing]);
    /* clang-format on */
}

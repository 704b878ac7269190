#include "core/train/forecast_check.h"

#include "base/json_number.h"
#include "core/forecast/scorecard_output.h"
#include "core/model/base.h"

/* On many bars a test tells apart losses that no trader would. At horizons that base lacks, the
 * rule stands in for it; base itself can be a little worse than the rule on a market. */
static const double most_of_base = 1.005, most_of_rule = 1.05;

typedef const pt_part *part_of(const pt_split *parts);

static const pt_part *training_part(const pt_split *parts) { return &parts->training; }
static const pt_part *validation_part(const pt_split *parts) { return &parts->validation; }
static const pt_part *test_part(const pt_split *parts) { return &parts->test; }

static pt_code measure(pt_part_forecasts *out, pt_scoring scoring, const pt_corpus *corpus,
                       part_of *choose, pt_error *err) {
    for (const pt_dataset *data = corpus->markets; data < corpus->markets + corpus->count; data++) {
        const pt_part *part = choose(&data->parts);
        if (!pt_part_size(part)) continue;
        scoring.bars = data->sim.bars;
        scoring.count = data->sim.count;
        scoring.first = part->first;
        scoring.end = part->end;
        if (pt_scorecard_measure(&out->card, &scoring, err)) return err->code;
        pt_tally_add(&out->markets, &out->card);
    }
    return PT_OK;
}

pt_code pt_forecast_check_run(pt_forecast_check *check, const pt_run *run, const pt_model *model,
                              const pt_corpus *corpus, pt_error *err) {
    *check = (pt_forecast_check){0};
    if (!pt_model_horizon_count(model)) return PT_OK;
    pt_scoring scoring = {model, .threads = run->threads, .interrupted = run->interrupted};
    if (measure(&check->validation, scoring, corpus, validation_part, err) ||
        measure(&check->test, scoring, corpus, test_part, err))
        return err->code;
    pt_model *base = pt_base_model(err);
    if (!base) return err->code;
    scoring.rival = base;
    pt_part_forecasts beside = {0};
    check->unvalidated = !pt_part_size(&corpus->parts.validation);
    const pt_code rc = measure(&beside, scoring, corpus,
                               check->unvalidated ? training_part : validation_part, err);
    check->beside_base = beside.markets;
    check->beyond_base = beside.card.horizon_count < check->validation.card.horizon_count;
    pt_model_free(base);
    return rc;
}

const char *pt_forecast_check_objection(const pt_forecast_check *check) {
    const pt_verdict base = pt_tally_result(&check->beside_base);
    if (base.standing == PT_WORSE && base.loss_ratio > most_of_base)
        return check->unvalidated
                   ? "even on its training part the model forecasts clearly worse than base"
                   : "on validation the model forecasts clearly worse than base";
    const pt_verdict rule = pt_tally_result(&check->validation.markets);
    if (check->beyond_base && rule.standing == PT_WORSE && rule.loss_ratio > most_of_rule)
        return "on validation the model forecasts clearly worse than the built-in volatility rule";
    return NULL;
}

static void print_part(const char *name, const pt_part_forecasts *part, FILE *out) {
    if (!part->card.horizon_count) return;
    fprintf(out, "%-12s", name);
    if (part->markets.markets > 1) {
        pt_tally_print(out, &part->markets);
        fputc('\n', out);
        return;
    }
    const pt_scorecard_words words = pt_scorecard_say(&part->card);
    fprintf(out, "%s\n", words.loss);
    if (*words.width) fprintf(out, "%-12s%s\n", "", words.width);
}

static bool is_empty(const pt_forecast_check *check) {
    return !check->validation.card.horizon_count && !check->test.card.horizon_count;
}

void pt_forecast_check_print(const pt_forecast_check *check, FILE *out) {
    if (is_empty(check)) return;
    print_part("Validation:", &check->validation, out);
    const pt_verdict base = pt_tally_result(&check->beside_base);
    if (base.standing != PT_TOO_FEW_BARS && !check->unvalidated)
        fprintf(out, "%-12sBeside base, their loss was %.3f times as large: %s.\n", "",
                base.loss_ratio, pt_standing_names[base.standing]);
    print_part("Test:", &check->test, out);
    fputc('\n', out);
}

static json_t *part_json(const pt_part_forecasts *part) {
    return part->markets.markets > 1 ? pt_tally_to_json(&part->markets)
                                     : pt_scorecard_to_json(&part->card);
}

json_t *pt_forecast_check_to_json(const pt_forecast_check *check) {
    if (is_empty(check)) return json_null();
    const pt_verdict base =
        pt_tally_result(check->unvalidated ? &(pt_tally){0} : &check->beside_base);
    /* clang-format off */
    return json_pack("{so so s{so so ss}}",
        "validation", part_json(&check->validation),
        "test", part_json(&check->test),
        "beside_base", "loss_ratio", pt_json_number(base.loss_ratio),
                       "t", pt_json_number(base.t),
                       "standing", pt_standing_names[base.standing]);
    /* clang-format on */
}

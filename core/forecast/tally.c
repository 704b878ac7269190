#include "core/forecast/tally.h"

#include "base/json_number.h"

void pt_tally_add(pt_tally *tally, const pt_scorecard *card) {
    const pt_verdict v = pt_scorecard_result(card);
    if (!isfinite(log(v.loss_ratio))) return;
    tally->markets++;
    tally->last = v;
    tally->log_ratios += log(v.loss_ratio);
    if (v.standing == PT_TOO_FEW_BARS) return;
    tally->tested++;
    tally->ts += v.t;
    tally->better += v.standing == PT_BETTER;
    tally->worse += v.standing == PT_WORSE;
}

pt_verdict pt_tally_result(const pt_tally *tally) {
    static const double one_in_twenty = 1.96;
    if (tally->markets == 1) return tally->last;
    pt_verdict v = {NAN, NAN, NAN, PT_TOO_FEW_BARS};
    if (tally->markets) v.loss_ratio = exp(tally->log_ratios / (double)tally->markets);
    if (!tally->tested) return v;
    v.t = tally->ts / (double)tally->tested;
    v.p_value = erfc(fabs(v.t) / M_SQRT2);
    v.standing = fabs(v.t) < one_in_twenty ? PT_NO_CLEAR_DIFFERENCE
                 : v.t < 0                 ? PT_BETTER
                                           : PT_WORSE;
    return v;
}

void pt_tally_print(FILE *out, const pt_tally *tally) {
    const double ratio = pt_tally_result(tally).loss_ratio;
    fprintf(out,
            "Over %zu markets, the forecasts had %.1f%% %s loss than the built-in volatility "
            "rule's. They were clearly better on %zu, and clearly worse on %zu.",
            tally->markets, 100 * fabs(ratio - 1), ratio > 1 ? "more" : "less", tally->better,
            tally->worse);
}

json_t *pt_tally_to_json(const pt_tally *tally) {
    if (!tally->markets) return json_null();
    return json_pack(
        "{so so sI sI sI}", "loss_ratio", pt_json_number(pt_tally_result(tally).loss_ratio), "t",
        pt_json_number(pt_tally_result(tally).t), "markets", (json_int_t)tally->markets, "better",
        (json_int_t)tally->better, "worse", (json_int_t)tally->worse);
}

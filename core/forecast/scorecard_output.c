#include "core/forecast/scorecard_output.h"

#include <math.h>

#include "base/json_number.h"

static void say_loss(char *text, size_t size, const pt_scorecard *card) {
    static const char *const relations[] = {[PT_BETTER] = "better than",
                                            [PT_NO_CLEAR_DIFFERENCE] = "not clearly different from",
                                            [PT_WORSE] = "worse than"};
    const char *rival = card->against_rule ? "the built-in rule's" : "the other model's";
    const pt_verdict v = pt_scorecard_result(card);
    if (pt_contest_stood_still(&card->overall))
        snprintf(text, size, "The price stood still, so these bars say nothing of the forecasts.");
    else if (v.standing == PT_TOO_FEW_BARS)
        snprintf(
            text, size,
            "Too few bars to tell how well the forecasts hold: %zu are scored, and it takes %zu.",
            card->overall.bars, pt_score_bars_needed(card->scores[0]->horizon));
    else
        snprintf(text, size, "The forecasts were %s %s: %.1f%% %s loss, t = %.1f.",
                 relations[v.standing], rival, 100 * fabs(v.loss_ratio - 1),
                 v.loss_ratio > 1 ? "more" : "less", v.t);
}

static bool is_wrong(const pt_coverage *c) {
    return c->width == PT_TOO_WIDE || c->width == PT_TOO_NARROW;
}

/* It speaks of the shortest horizon, and if that is right, of the first that is not. */
static void say_width(char *text, size_t size, const pt_scorecard *card) {
    const pt_score *shortest = &card->scores[0][PT_PRICE_CLOSE];
    const pt_coverage first = pt_score_coverage(shortest);
    *text = '\0';
    if (first.width == PT_WIDTH_UNKNOWN) return;
    char other[96] = "";
    for (size_t k = 1; !is_wrong(&first) && !*other && k < card->horizon_count; k++) {
        const pt_coverage c = pt_score_coverage(&card->scores[k][PT_PRICE_CLOSE]);
        if (is_wrong(&c))
            snprintf(other, sizeof other, " At %u bars it was %s.", card->scores[k]->horizon,
                     pt_width_names[c.width]);
    }
    snprintf(text, size, "At %u bar%s the close's 90%% band held %.1f%% of the time: %s.%s",
             shortest->horizon, shortest->horizon == 1 ? "" : "s", 100 * first.held,
             pt_width_names[first.width], other);
}

pt_scorecard_words pt_scorecard_say(const pt_scorecard *card) {
    pt_scorecard_words words;
    say_loss(words.loss, sizeof words.loss, card);
    say_width(words.width, sizeof words.width, card);
    return words;
}

const char *const pt_score_headings[PT_SCORE_CELLS] = {
    "within", "price", "claimed", "held", "band", "loss bp", "of rule", "t", "beside the rule"};

const char *const pt_score_legend[2] = {
    "A band is the close's 5% to 95%, above the low's 5%, or below the high's 95%.",
    "The loss is the pinball loss, and t is Diebold and Mariano's, allowing for overlap."};

pt_score_row pt_score_row_of(const pt_score *score) {
    enum { SIZE = sizeof(pt_score_row){0}.cells[0] };
    const pt_coverage c = pt_score_coverage(score);
    const pt_verdict v = pt_contest_result(&score->contest);
    const double loss = score->contest.loss / (double)score->contest.bars;
    pt_score_row row = {{"", "", "", "-", "-", "-", "-", "-", ""}};
    if (score->price == PT_PRICE_CLOSE)
        snprintf(row.cells[0], SIZE, "%u bar%s", score->horizon, score->horizon == 1 ? "" : "s");
    snprintf(row.cells[1], SIZE, "%s", pt_price_names[score->price]);
    snprintf(row.cells[2], SIZE, "%.0f%%", 100 * c.claimed);
    if (isfinite(c.held)) snprintf(row.cells[3], SIZE, "%.1f%%", 100 * c.held);
    if (c.width != PT_WIDTH_UNKNOWN) snprintf(row.cells[4], SIZE, "%s", pt_width_names[c.width]);
    if (isfinite(loss)) snprintf(row.cells[5], SIZE, "%.2f", loss);
    if (isfinite(v.loss_ratio)) snprintf(row.cells[6], SIZE, "%.3f", v.loss_ratio);
    if (isfinite(v.t)) snprintf(row.cells[7], SIZE, "%+.1f", v.t);
    snprintf(row.cells[8], SIZE, "%s", pt_standing_names[v.standing]);
    return row;
}

static void print_cell(FILE *out, size_t column, const char *text) {
    static const int widths[PT_SCORE_CELLS] = {9, -5, 7, 6, -11, 7, 7, 5, 0}; /* Left if below 0. */
    fprintf(out, "%s%*s", !column ? "" : widths[column] > 0 ? " " : "  ", widths[column], text);
    if (column + 1 == PT_SCORE_CELLS) fputc('\n', out);
}

void pt_scorecard_print(FILE *out, const pt_scorecard *card) {
    const pt_scorecard_words words = pt_scorecard_say(card);
    fprintf(out, "%s\n%s%s", words.loss, words.width, *words.width ? "\n" : "");
    if (!card->overall.bars) return;
    fputc('\n', out);
    for (size_t c = 0; c < PT_SCORE_CELLS; c++) print_cell(out, c, pt_score_headings[c]);
    for (size_t k = 0; k < card->horizon_count; k++)
        for (pt_price price = 0; price < pt_scorecard_prices(card); price++) {
            const pt_score_row row = pt_score_row_of(&card->scores[k][price]);
            for (size_t c = 0; c < PT_SCORE_CELLS; c++) print_cell(out, c, row.cells[c]);
        }
    fprintf(out, "\n%s\n%s\n", pt_score_legend[0], pt_score_legend[1]);
}

/* Adds the test's keys to the object, and takes it. */
static json_t *with_verdict(json_t *object, const pt_contest *contest) {
    const pt_verdict v = pt_contest_result(contest);
    json_t *more = json_pack("{sI so so so ss}", "bars", (json_int_t)contest->bars, "loss_ratio",
                             pt_json_number(v.loss_ratio), "t", pt_json_number(v.t), "p_value",
                             pt_json_number(v.p_value), "standing", pt_standing_names[v.standing]);
    if (json_object_update_new(object, more) == 0) return object;
    json_decref(object);
    return NULL;
}

static json_t *score_json(const pt_score *score) {
    const double bars = (double)score->contest.bars;
    const pt_coverage c = pt_score_coverage(score);
    json_t *coverage = json_array();
    for (size_t i = 0; i < PT_FORECAST_LEVELS; i++)
        json_array_append_new(coverage, pt_json_number((double)score->below[i] / bars));
    /* clang-format off */
    return with_verdict(json_pack("{sI ss so so so s{sf so so ss}}",
        "horizon", (json_int_t)score->horizon,
        "price", pt_price_names[score->price],
        "pinball_bp", pt_json_number(score->contest.loss / bars),
        "baseline_pinball_bp", pt_json_number(score->contest.rival_loss / bars),
        "coverage", coverage,
        "band", "claimed", c.claimed, "held", pt_json_number(c.held),
                "p_value", pt_json_number(c.p_value), "width", pt_width_names[c.width]),
        &score->contest);
    /* clang-format on */
}

json_t *pt_scorecard_to_json(const pt_scorecard *card) {
    if (!card->horizon_count) return json_null();
    const pt_scorecard_words words = pt_scorecard_say(card);
    json_t *scores = json_array();
    for (size_t k = 0; k < card->horizon_count; k++)
        for (pt_price price = 0; price < pt_scorecard_prices(card); price++)
            json_array_append_new(scores, score_json(&card->scores[k][price]));
    return with_verdict(json_pack("{ss++ so}", "verdict", words.loss, *words.width ? " " : "",
                                  words.width, "scores", scores),
                        &card->overall);
}

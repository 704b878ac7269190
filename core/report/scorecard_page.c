#include "core/report/scorecard_page.h"

#include "base/clamp.h"
#include "core/forecast/scorecard_output.h"
#include "core/report/chart.h"
#include "core/report/page.h"

void pt_calibration_chart(FILE *out, const double *levels, const double *coverage, size_t count) {
    pt_chart chart = {out, 360, 300, {0, 1}, {0, 1}};
    pt_chart_open(&chart, "Calibration");
    pt_chart_segment(&chart, "zero", 0, 0, 1, 1);
    pt_chart_path(&chart, "model", levels, coverage, count, false);
    for (size_t i = 0; i < count; i++) pt_chart_dot(&chart, "point", levels[i], coverage[i]);
    static const char *const labels[] = {"0", "0.25", "0.5", "0.75", "1"};
    for (size_t i = 0; i < sizeof labels / sizeof *labels; i++)
        pt_chart_x_label(&chart, (double)i / 4, labels[i]);
    pt_chart_close(&chart);
}

static void put_calibration(FILE *out, const pt_score *score) {
    double levels[PT_FORECAST_LEVELS], coverage[PT_FORECAST_LEVELS];
    for (size_t i = 0; i < PT_FORECAST_LEVELS; i++) {
        levels[i] = pt_forecast_levels[i];
        coverage[i] = (double)score->below[i] / (double)score->contest.bars;
    }
    pt_page_figure(out, "minor", "Calibration",
                   "The share of all closes below each quantile. The diagonal is perfect.");
    pt_calibration_chart(out, levels, coverage, PT_FORECAST_LEVELS);
    fputs("</figure>\n", out);
}

static void put_recent(FILE *out, const pt_scorecard *card) {
    const size_t count = pt_clamp(card->overall.bars, 1, PT_RECENT_FORECASTS);
    double quantiles[PT_FORECAST_LEVELS][PT_RECENT_FORECASTS], outcomes[PT_RECENT_FORECASTS];
    pt_bar times[PT_RECENT_FORECASTS];
    for (size_t i = 0; i < count; i++) {
        const pt_settled *s = &card->recent[(card->overall.bars - count + i) % PT_RECENT_FORECASTS];
        for (size_t level = 0; level < PT_FORECAST_LEVELS; level++)
            quantiles[level][i] = s->quantiles[level];
        outcomes[i] = s->outcome_bp;
        times[i].time = s->time;
    }
    const uint32_t horizon = card->scores[0]->horizon;
    char caption[192];
    snprintf(caption, sizeof caption,
             "The close %u bar%s ahead, in basis points, on the last bars. The bands should hold "
             "50%%, 80%% and 90%% of the dots.",
             horizon, horizon == 1 ? "" : "s");
    pt_page_figure(out, "major", "Forecasts and what happened", caption);
    pt_chart chart = {out, 660, 310, {0, (double)count - 1}, PT_EXTENT_EMPTY};
    const double *lowest = quantiles[PT_FORECAST_5], *highest = quantiles[PT_FORECAST_95];
    pt_extent_add(&chart.y, lowest, count);
    pt_extent_add(&chart.y, highest, count);
    pt_extent_add(&chart.y, outcomes, count);
    pt_chart_open(&chart, "Forecasts and outcomes");
    for (size_t i = PT_FORECAST_5; i < PT_FORECAST_MEDIAN; i++)
        pt_chart_band(&chart, "fan", quantiles[i], quantiles[PT_FORECAST_LEVELS - 1 - i], count);
    for (size_t i = 0; i < count; i++) {
        const bool held = outcomes[i] > lowest[i] && outcomes[i] <= highest[i];
        pt_chart_dot(&chart, held ? "outcome" : "wrong", (double)i, outcomes[i]);
    }
    pt_chart_time_axis(&chart, times);
    pt_chart_close(&chart);
    fputs("</figure>\n", out);
}

static void put_row(FILE *out, const pt_score *score) {
    const pt_score_row row = pt_score_row_of(score);
    const pt_width width = pt_score_coverage(score).width;
    const pt_standing standing = pt_contest_result(&score->contest).standing;
    const char *styles[PT_SCORE_CELLS] = {0};
    if (width == PT_TOO_WIDE || width == PT_TOO_NARROW) styles[PT_SCORE_WIDTH_CELL] = "wrong";
    if (standing == PT_BETTER || standing == PT_WORSE)
        styles[PT_SCORE_STANDING_CELL] = pt_standing_names[standing];
    fputs(score->price == PT_PRICE_CLOSE ? "\n<tr>" : "\n<tr class='continued'>", out);
    for (size_t c = 0; c < PT_SCORE_CELLS; c++)
        fprintf(out, "<td class='%s'>%s", styles[c] ? styles[c] : "", row.cells[c]);
}

static void put_table(FILE *out, const pt_scorecard *card) {
    char caption[256];
    snprintf(caption, sizeof caption, "%s %s", pt_score_legend[0], pt_score_legend[1]);
    pt_page_figure(out, "wide", "Scores", caption);
    fputs("<div class='scrolls'><table>\n<tr>", out);
    for (size_t c = 0; c < PT_SCORE_CELLS; c++) fprintf(out, "<th>%s", pt_score_headings[c]);
    for (size_t k = 0; k < card->horizon_count; k++)
        for (pt_price price = 0; price < pt_scorecard_prices(card); price++)
            put_row(out, &card->scores[k][price]);
    fputs("\n</table></div></figure>\n", out);
}

void pt_scorecard_page(FILE *out, const pt_scorecard *card, const char *doubt) {
    const pt_scorecard_words words = pt_scorecard_say(card);
    const pt_standing standing = pt_scorecard_result(card).standing;
    const bool doubtful = doubt || standing == PT_WORSE || standing == PT_TOO_FEW_BARS;
    fprintf(out, "<p class='verdict wide%s'>%s %s %s</p>\n", doubtful ? " doubt" : "", words.loss,
            words.width, doubt ? doubt : "");
    if (!card->overall.bars) return;
    put_recent(out, card);
    put_calibration(out, &card->scores[0][PT_PRICE_CLOSE]);
    put_table(out, card);
}

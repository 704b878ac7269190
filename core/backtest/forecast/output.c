#include "core/backtest/forecast/output.h"

#include <math.h>

#include "base/text.h"
#include "base/times.h"
#include "core/backtest/doubts.h"
#include "core/forecast/scorecard_output.h"
#include "core/report/fan_chart.h"
#include "core/report/page.h"
#include "core/report/scorecard_page.h"

/* As 2023-03-01 12:00, or for daily bars the date alone. */
static pt_time_text when(const pt_forecast_study *study, size_t t) {
    pt_time_text time = pt_time_format(study->scoring.bars[t].time);
    time.text[sizeof "2023-03-01" - 1] = study->timeframe_seconds < PT_DAY ? ' ' : '\0';
    time.text[sizeof "2023-03-01 12:00" - 1] = '\0';
    return time;
}

static void say_seen(char *text, size_t size, const pt_forecast_study *study) {
    if (study->sample == PT_IN_SAMPLE)
        snprintf(text, size,
                 "The model was trained or validated on these bars, so this says little about new "
                 "ones.");
    else if (study->sample == PT_POSSIBLY_IN_SAMPLE)
        snprintf(text, size,
                 "The model does not name every bar that it was trained on, so these may be among "
                 "them.");
    else if (study->seen_bars)
        snprintf(text, size,
                 "The %zu bars that the model was trained or validated on are left out.",
                 study->seen_bars);
}

static void say_warning(char *text, size_t size, const pt_forecast_study *study) {
    const pt_doubts doubts = pt_doubts_of_model(study->scoring.model);
    const char *bars = study->out_of_range
                           ? "The last bars are out of range: a crash, a split, "
                             "a wrong price or a stalled feed? Trust this forecast less."
                           : "";
    const char *inputs = "";
    if (doubts.leaks.count)
        inputs = "Training found that one of the model's inputs holds the future, so these scores "
                 "cannot be had live.";
    else if (doubts.suspects.count)
        inputs = "Training found that one of the model's inputs predicts suspiciously well. These "
                 "scores count only if each value was known when its bar closed.";
    snprintf(text, size, "%s%s%s", bars, *bars && *inputs ? " " : "", inputs);
}

pt_forecast_words pt_forecast_study_say(const pt_forecast_study *study) {
    static const char *const samples[] = {"Held out", "Possibly in-sample", "In-sample"};
    const pt_fan fan = pt_forecast_study_fan(study);
    const pt_scoring *s = &study->scoring;
    const size_t scored = study->card.overall.bars;
    pt_forecast_words w = {0};
    snprintf(w.made, sizeof w.made, "The bar of %s closed at %.*f. Each bar is %s.",
             when(study, study->end - 1).text, fan.decimals, pt_fan_close(&fan),
             pt_time_format_span(study->timeframe_seconds).text);
    if (scored)
        snprintf(w.scored, sizeof w.scored, "%s: the forecasts of %zu bar%s from %s to %s",
                 samples[study->sample], scored, scored == 1 ? "" : "s", when(study, s->first).text,
                 when(study, s->first + scored - 1).text);
    else
        snprintf(w.scored, sizeof w.scored, "No earlier forecast has its outcome yet");
    say_warning(w.warning, sizeof w.warning, study);
    say_seen(w.seen, sizeof w.seen, study);
    return w;
}

static json_t *forecast_json(const pt_fan *fan, const pt_forecast *forecast) {
    json_t *levels = json_array();
    json_t *object = json_pack("{sI sf so}", "horizon", (json_int_t)forecast->horizon, "expected",
                               forecast->expected, "levels", levels);
    if (!object) return NULL;
    json_t *prices = json_object();
    for (size_t i = 0; i < PT_FORECAST_LEVELS; i++)
        json_array_append_new(levels, json_real(round(pt_forecast_levels[i] * 1e3) / 1e3));
    for (pt_price price = 0; price < PT_PRICES; price++) {
        json_t *in_bp = json_array(), *as_prices = json_array();
        for (size_t i = 0; i < PT_FORECAST_LEVELS; i++) {
            json_array_append_new(in_bp, json_real(forecast->quantiles[price][i]));
            json_array_append_new(as_prices,
                                  json_real(pt_fan_price(fan, forecast->horizon, price, i)));
        }
        json_object_set_new(object, pt_price_names[price], in_bp);
        json_object_set_new(prices, pt_price_names[price], as_prices);
    }
    json_object_set_new(object, "prices", prices);
    return object;
}

json_t *pt_forecast_study_json(const pt_forecast_study *study) {
    static const char *const samples[] = {"held out", "possibly in-sample", "in-sample"};
    const pt_fan fan = pt_forecast_study_fan(study);
    const pt_scoring *s = &study->scoring;
    json_t *forecasts = json_array();
    for (size_t k = 0; k < fan.count; k++)
        json_array_append_new(forecasts, forecast_json(&fan, &fan.forecasts[k]));
    /* clang-format off */
    return json_pack("{ss ss sf sI sI sb so ss sI ss so}",
        "model_version", pt_model_version(s->model),
        "time", pt_time_format(s->bars[study->end - 1].time).text,
        "close", pt_fan_close(&fan),
        "timeframe_seconds", (json_int_t)study->timeframe_seconds,
        "bars_used", (json_int_t)study->bars_used,
        "out_of_range", study->out_of_range,
        "forecasts", forecasts,
        "sample", samples[study->sample],
        "seen_bars", (json_int_t)study->seen_bars,
        "first_scored", pt_time_format(s->bars[s->first].time).text,
        "score", pt_scorecard_to_json(&study->card));
    /* clang-format on */
}

void pt_forecast_study_print(FILE *out, const pt_forecast_study *study, const char *model_name,
                             const char *bars_name, void (*draw)(FILE *out, const pt_fan *fan)) {
    const pt_forecast_words words = pt_forecast_study_say(study);
    const pt_fan fan = pt_forecast_study_fan(study);
    pt_text_print(out, bars_name);
    fputs(", forecast by ", out);
    pt_text_print(out, model_name);
    fprintf(out, "\n%s\n%s%s\n", words.made, words.warning, *words.warning ? "\n" : "");
    if (draw) {
        draw(out, &fan);
        fputc('\n', out);
    }
    pt_fan_print(out, &fan, true);
    fprintf(out, "\n%s.\n%s%s", words.scored, words.seen, *words.seen ? "\n" : "");
    pt_scorecard_print(out, &study->card);
}

void pt_forecast_study_page(FILE *out, const pt_forecast_study *study, const char *model_name,
                            const char *bars_name) {
    const pt_forecast_words words = pt_forecast_study_say(study);
    const pt_fan fan = pt_forecast_study_fan(study);
    pt_page_open(out, "Forecast for", bars_name);
    fputs("<header>\n<h1>", out);
    pt_page_text(out, bars_name);
    fputs(" <span>forecast by</span> ", out);
    pt_page_text(out, model_name);
    fprintf(out, "</h1>\n<p class='note'>%s</p>\n</header>\n<section>\n", words.made);
    if (*words.warning) fprintf(out, "<p class='verdict doubt wide'>%s</p>\n", words.warning);
    pt_page_figure(out, "wide", "Where the price may go", pt_fan_chart_caption);
    pt_fan_chart(out, &fan, 1040, 340);
    pt_fan_table(out, &fan);
    fprintf(out, "</figure>\n</section>\n<section>\n<h2 class='wide'>%s</h2>\n", words.scored);
    const bool held_out = study->sample == PT_HELD_OUT;
    if (held_out && *words.seen) fprintf(out, "<p class='note wide'>%s</p>\n", words.seen);
    pt_scorecard_page(out, &study->card, held_out ? NULL : words.seen);
    fprintf(out,
            "</section>\n<footer class='note'>Made by pareto " PT_VERSION ", with model version "
            "%.12s. The built-in rule is an average true range that allows for the time of day."
            "</footer>\n</html>\n",
            pt_model_version(study->scoring.model));
}

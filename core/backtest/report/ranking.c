/* core/backtest/report/ranking.c: what the model relies on, by feature and by age. */
#include "core/backtest/importance.h"
#include "core/backtest/report/figures.h"
#include "core/report/chart.h"
#include "core/report/page.h"

enum { WIDTH = 520, HEIGHT = 260 };

static const double invisible_bp = 1e-6;

static void put_features(FILE *out, const pt_importance *importance, bool forecasts) {
    fprintf(out, "<div class='ranking'><table>\n<tr><th>By feature<th>outlook%s<th>\n",
            forecasts ? "<th>forecast" : "");
    const pt_effect most = importance->features->effect;
    for (size_t i = 0; i < importance->feature_count; i++) {
        const struct pt_ranked_feature *f = &importance->features[i];
        const double sum = f->effect.outlook + f->effect.forecast;
        fputs(f->own ? "<tr><td><b>" : "<tr><td>", out);
        pt_page_text(out, f->name);
        fprintf(out, "%s<td>%.3f", f->own ? "</b>" : "", f->effect.outlook);
        if (forecasts) fprintf(out, "<td>%.3f", f->effect.forecast);
        fprintf(out, "<td><i style='width: %.0f%%'></i>\n",
                sum > 0 ? 100 * sum / (most.outlook + most.forecast) : 0);
    }
    fputs("</table></div>\n", out);
}

static void draw_ages(FILE *out, const pt_importance *importance) {
    const size_t count = importance->age_count, step = importance->bars_per_age;
    pt_chart chart = {out, WIDTH, HEIGHT, {-0.5, (double)count - 0.5}, {0, 0}};
    pt_extent_add(&chart.y, importance->ages, count);
    pt_chart_open(&chart, "By age");
    for (size_t i = 0; i < count; i++) {
        double x = (double)i;
        pt_chart_box(&chart, "column", (pt_extent){x - 0.36, x + 0.36},
                     (pt_extent){0, importance->ages[i]});
        char number[48];
        snprintf(number, sizeof number, step > 1 ? "%zu–%zu" : "%zu", i * step, (i + 1) * step - 1);
        if (step <= 1 || i % 4 == 0) pt_chart_x_label(&chart, x, number);
    }
    pt_chart_close(&chart);
}

pt_code pt_draw_importance(FILE *out, const pt_scene *scene, pt_error *err) {
    const pt_study *study = scene->study;
    pt_importance importance;
    if (pt_importance_measure(&importance, scene->setup, study->model, study->device, err))
        return err->code;
    const pt_effect most = importance.features->effect;
    if (most.outlook + most.forecast < invisible_bp) {
        fputs("<p>None of the features that it could select moves its outlooks.</p>\n", out);
        return PT_OK;
    }
    fputs("<div class='halves'>\n", out);
    put_features(out, &importance, pt_model_features(study->model)->horizon_count > 0);
    draw_ages(out, &importance);
    fputs("</div>\n", out);
    return PT_OK;
}

/* core/backtest/report/figures.h: the report's pictures, each as one SVG element. */
#pragma once

#include <stdio.h>

#include "core/backtest/study.h"

typedef struct {
    const pt_study *study;
    const pt_period *period;
    const pt_market_run *market;    /* The one that pictures of a single market show, */
    const pt_backtest_setup *setup; /* and the study's last model on its bars. */
} pt_scene;

/* Whether the picture of the equity parts the folds by lines. */
bool pt_scene_marks_folds(const pt_scene *scene);

typedef pt_code pt_draw(FILE *out, const pt_scene *scene, pt_error *err);

pt_draw pt_draw_equity, pt_draw_drawdown, pt_draw_costs;
pt_draw pt_draw_orders, pt_draw_fan, pt_draw_calibration;
/* A ranking of the features, and a picture by the age of the bar. */
pt_draw pt_draw_importance;

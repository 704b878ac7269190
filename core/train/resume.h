/* core/train/resume.h: what a run takes over from the model that it resumes, and what it may not
 * change. */
#pragma once

#include "core/backtest/basket.h"
#include "core/train/run.h"
#include "core/train/split.h"

/* How a user chooses a run's settings. */
typedef struct {
    const char *name;     /* Of a preset, or its file. NULL for the resumed model's settings, */
    const char *usual;    /* or else for this preset. */
    double discount;      /* NAN for the preset's. */
    int64_t steps;        /* 0 for the preset's. Exactly so many are then taken. */
    const char *horizons; /* Such as "1,5,24"; NULL for the preset's. */
    const char *changes;  /* KEY=VALUE,...; NULL for none. */
} pt_preset_choice;

/* `resumed` may be NULL. Free the preset whatever this returns. */
pt_code pt_resume_preset(pt_preset *preset, const pt_preset_choice *choice, const pt_model *resumed,
                         pt_error *err);
/* Fails unless the resumed model can learn from the basket's bars. Without a symbol given, the
 * market takes the model's. */
pt_code pt_resume_check(const pt_run *run, pt_market *market, bool symbol_given,
                        const pt_basket *basket, pt_error *err);
/* The dates that are given, or else those of an interrupted run that this one continues. */
pt_dates pt_resume_dates(const pt_run *run, const pt_dates *given);

/* core/train/objective.h: one step of distributional Q-learning, with curiosity, as a program. */
#pragma once

#include "core/train/corpus.h"
#include "core/train/loop.h"

/* The arrays of a batch. */
typedef enum {
    PT_INPUT_BARS, /* An input row up to the account. */
    PT_INPUT_ACCOUNT,
    PT_INPUT_OUTCOMES, /* For each action: a move, or without next states a target of one atom. */
    PT_INPUT_NEXT_BARS,
    PT_INPUT_NEXT_ACCOUNTS, /* One for each next state, end to end. */
    /* With curiosity: the action that leads to the first next state, one-hot and as a number. */
    PT_INPUT_ACTION,
    PT_INPUT_LABEL,
    PT_INPUTS
} pt_input;

typedef struct {
    pt_program program;       /* Its parameters are the model's, and then curiosity's. */
    size_t widths[PT_INPUTS]; /* Floats in a row of each array; 0 if it is unused. */
    /* None with neither discount nor curiosity; long, short and flat if nothing else can follow;
     * else one for each action. */
    size_t next_states;
} pt_objective;

/* Release it with pt_program_free, whatever this returns. */
pt_code pt_objective_build(pt_objective *objective, const pt_model *model, const pt_corpus *corpus,
                           const pt_preset *preset, pt_error *err);
/* Gives the parameters that follow the model's their random start and their roles. */
void pt_objective_start(const pt_objective *objective, const pt_model *model, uint64_t seed,
                        float *params, pt_role *roles);

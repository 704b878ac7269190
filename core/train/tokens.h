/* core/train/tokens.h: trains a token model to predict the next token. */
#pragma once

#include <stdio.h>

#include "core/train/loop.h"
#include "core/train/tokens_file.h"

typedef struct {
    size_t trained, held_out; /* Tokens. */
    size_t trained_before;    /* The most that any run of a resumed model was trained on. */
    uint32_t longest, vocabulary;
    double loss, accuracy; /* On the held-out tokens. */
    pt_loop_result result;
} pt_token_summary;

/* Returns the model with its training record, which the caller owns, or NULL with err set. */
pt_model *pt_train_tokens(const pt_run *run, const pt_tokens *tokens, pt_token_summary *summary,
                          pt_error *err);
void pt_token_summary_print(const pt_token_summary *summary, FILE *out);

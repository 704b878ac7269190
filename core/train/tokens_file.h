/* core/train/tokens_file.h: sequences of tokens from a file of ids or of plain text. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "base/error.h"

enum { PT_TOKENS_MAX_BYTES = 256 << 20 };

typedef struct {
    float *ids;          /* As a program reads them. */
    size_t *ends;        /* Sequence i is the ids from ends[i] up to ends[i + 1]; ends[0] is 0. */
    size_t count;        /* Of sequences. */
    uint32_t vocabulary; /* Every id is below it. */
    bool text;           /* Then it is one sequence of bytes. */
} pt_tokens;

/* format is "ids", "text", or "auto": ids if the file is mostly digits, so that a stray word among
 * ids is an error rather than a reason to learn their spelling. Free tokens in any case. */
pt_code pt_tokens_read(pt_tokens *tokens, const char *path, const char *format, pt_error *err);
void pt_tokens_free(pt_tokens *tokens);

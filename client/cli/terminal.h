/* client/cli/terminal.h: colours and width, for pictures in text. */
#pragma once

#include <stdbool.h>
#include <stdio.h>

typedef enum {
    PT_INK_NORMAL,
    PT_INK_BOLD,
    PT_INK_FAINT,
    PT_INK_LOSS,
    PT_INK_GAIN,
    PT_INK_MODEL,
    PT_INK_DOUBT
} pt_ink;

typedef struct {
    FILE *out;
    bool colours; /* Not in a pipe, on a dumb terminal or with NO_COLOR set. */
    int columns;  /* 0 if unknown. */
    pt_ink ink;
} pt_terminal;

pt_terminal pt_terminal_of(FILE *out);
void pt_terminal_use(pt_terminal *terminal, pt_ink ink);
void pt_terminal_end_line(pt_terminal *terminal);

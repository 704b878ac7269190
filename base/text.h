/* base/text.h: other people's text, made safe to show. */
#pragma once

#include <stdio.h>

/* Writes text with each control character, and each byte that is not UTF-8, as \xNN, so that it can
 * neither start a line of its own nor command a terminal. It also uses the function below. */
void pt_text_print(FILE *out, const char *text);
/* If text begins with a character that reorders or breaks the line around it, such as U+202E,
 * writes that as \uNNNN and returns its length in bytes. Otherwise 0. */
size_t pt_text_escape_layout(FILE *out, const char *text);

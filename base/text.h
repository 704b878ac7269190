/* base/text.h: other people's text, made safe to show. */
#pragma once

#include <stdio.h>

/* Writes text with each control character, and each byte that is not UTF-8, as \xNN, so that it can
 * neither start a line of its own nor command a terminal. */
void pt_text_print(FILE *out, const char *text);

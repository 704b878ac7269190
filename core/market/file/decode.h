/* core/market/file/decode.h: a saved file's bytes as UTF-8. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

#include "base/error.h"

/* A byte may grow to three in UTF-8, and ICU counts in 31 bits. */
enum { PT_DECODE_MOST_BYTES = 640 << 20 };

/* Returns text that the caller frees, and its length in *size; or NULL with err set.
 * A byte order mark names the encoding, which is otherwise UTF-8. Invalid bytes become U+FFFD. */
char *pt_decode_text(const char *bytes, size_t *size, pt_error *err);
/* Likewise, but it takes over bytes from malloc, which have a NUL after them. Without a mark they
 * are the text, valid or not. */
char *pt_decode_marked(char *bytes, size_t *size, pt_error *err);
/* Whether the start of a text, where its headings are, is valid UTF-8. */
bool pt_decode_begins_as_utf8(const char *text, size_t size);

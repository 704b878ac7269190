/* base/words.h: looking text up in tables of spellings, which end in NULL.
 * ASCII letters match in either case, whatever the locale. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

static inline bool pt_is_digit(char c) { return c >= '0' && c <= '9'; }
static inline bool pt_is_letter(char c) { return (c | 0x20) >= 'a' && (c | 0x20) <= 'z'; }

static inline size_t pt_count_digits(const char *text) {
    size_t count = 0;
    while (pt_is_digit(text[count])) count++;
    return count;
}

static inline size_t pt_count_letters(const char *text) {
    size_t count = 0;
    while (pt_is_letter(text[count])) count++;
    return count;
}

/* Plain and non-breaking ones. */
extern const char *const pt_spaces[];

/* The index of the entry that is the whole text, or -1. */
int pt_words_find(const char *text, const char *const *table);
/* Steps over the first entry that comes next, as a whole word; returns its index, or -1. */
int pt_words_take(const char **at, const char *const *table);
void pt_words_skip_spaces(const char **at);

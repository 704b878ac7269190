#include "base/words.h"

#include <string.h>
#include <strings.h>

const char *const pt_spaces[] = {" ", "\u00a0", "\u202f", "\u2009", NULL};

/* By the first byte, which spares most calls to compare. */
static bool may_match(const char *text, const char *entry) {
    return (*text | 0x20) == (*entry | 0x20);
}

int pt_words_find(const char *text, const char *const *table) {
    for (int i = 0; table[i]; i++)
        if (may_match(text, table[i]) && strcasecmp(text, table[i]) == 0) return i;
    return -1;
}

int pt_words_take(const char **at, const char *const *table) {
    for (int i = 0; table[i]; i++) {
        if (!may_match(*at, table[i])) continue;
        size_t length = strlen(table[i]);
        if (strncasecmp(*at, table[i], length) != 0 || pt_count_letters(*at) > length) continue;
        *at += length;
        return i;
    }
    return -1;
}

void pt_words_skip_spaces(const char **at) {
    while (**at && pt_words_take(at, pt_spaces) >= 0) continue;
}

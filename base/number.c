#include "base/number.h"

#include <stdlib.h>
#include <string.h>

#include "base/words.h"

/* The lone bytes are Windows' code pages for the same signs and for the non-breaking space. */
// clang-format off
static const char *const currencies[] = {
    "$", "€", "£", "¥", "₹", "₩", "₽", "₺", "₿", "₫", "฿", "円", "元", "zł", "kr", "Rs.", "Rs",
    "US$", "R$", "A$", "C$", "HK$", "USD", "USDT", "EUR", "GBP", "JPY", "CHF", "CAD", "AUD", "INR",
    "\x80", "\xa0\x80", "\x88", "\xa3", "\xa5", NULL};
// clang-format on
static const char *const group_marks[] = {"'", "’", "_", "\x92", "\xa0", NULL};
static const char *const missing[] = {"",         "null", "nan", "na",   "n/a", "#n/a",
                                      "#n/a n/a", "none", "nil", "<na>", "-",   "--",
                                      "–",        "—",    ".",   "\\n",  NULL};
/* Each is a thousand times the one before. */
static const char *const multiples[] = {"k", "m", "b", "t", NULL};

enum { MOST_DIGITS = 64 };

/* digits x 10^exponent. */
typedef struct {
    char digits[MOST_DIGITS + 2 + PT_NUMBER_BYTES];
    size_t count;
    int exponent;
} decimal_number;

static size_t take_digits(const char **at, decimal_number *number) {
    size_t before = number->count;
    while (pt_is_digit(**at) && number->count < MOST_DIGITS)
        number->digits[number->count++] = *(*at)++;
    return number->count - before;
}

static bool take_group_mark(const char **at, char decimal) {
    const char *next = *at;
    if (*next == '\0' || *next == decimal) return false;
    if (*next == '.' || *next == ',')
        next++;
    else if (pt_words_take(&next, pt_spaces) < 0)
        pt_words_take(&next, group_marks);
    if (next == *at || !pt_is_digit(*next)) return false;
    *at = next;
    return true;
}

/* Groups have three digits; in India, those before the last have two. */
static bool take_whole_part(const char **at, char decimal, decimal_number *number) {
    size_t first = take_digits(at, number), group = 3;
    while (take_group_mark(at, decimal)) {
        if (first == 0 || first > 3 || number->digits[0] == '0') return false;
        group = take_digits(at, number);
        if (group != 2 && group != 3) return false;
    }
    return group == 3;
}

static void take_suffixes(const char **at, decimal_number *number) {
    const char *text = *at;
    if ((*text | 0x20) == 'e') {
        size_t digits = pt_count_digits(text + 1 + (text[1] == '-' || text[1] == '+'));
        char *end;
        if (digits == 0 || digits > 3)
            end = (char *)text;
        else
            number->exponent += (int)strtol(text + 1, &end, 10);
        *at = end;
    }
    pt_words_skip_spaces(at);
    number->exponent += 3 * (pt_words_take(at, multiples) + 1);
    pt_words_skip_spaces(at);
    pt_words_take(at, currencies);
    pt_words_skip_spaces(at);
}

static bool to_double(decimal_number *number, double *value) {
    char *end = number->digits + number->count;
    *end++ = 'e';
    end = pt_number_format(end, number->exponent);
    return pt_number_scan(number->digits, end, value) == end;
}

static bool parse_spelled(const char *text, char decimal, double *value) {
    bool negative = *text == '-';
    if (!pt_is_digit(*text)) {
        text += negative || *text == '+';
        pt_words_skip_spaces(&text);
        pt_words_take(&text, currencies);
        pt_words_skip_spaces(&text);
    }
    decimal_number number;
    number.count = 0;
    number.exponent = 0;
    if (!take_whole_part(&text, decimal, &number)) return false;
    if (*text == decimal) {
        text++;
        number.exponent = -(int)take_digits(&text, &number);
    }
    if (*text) take_suffixes(&text, &number);
    if (*text || !to_double(&number, value)) return false;
    if (negative) *value = -*value;
    return true;
}

bool pt_number_parse(const char *text, char decimal, double *value) {
    if (!*text) return false;
    const char *end = text + strlen(text);
    double plain;
    if (decimal != '.' || !pt_is_digit(*text) || pt_number_scan(text, end, &plain) != end)
        return parse_spelled(text, decimal, value);
    *value = plain;
    return true;
}

bool pt_number_is(const char *text) {
    double value;
    return pt_number_parse(text, '.', &value) || pt_number_parse(text, ',', &value);
}

bool pt_number_missing(const char *text) { return pt_words_find(text, missing) >= 0; }

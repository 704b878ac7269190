#include "core/market/symbol.h"

#include <stdio.h>
#include <string.h>

#include "base/words.h"

// clang-format off
/* Kinds of account and of contract for difference. They may follow a symbol with no mark between. */
static const char *const accounts[] = {
    "micro", "mini", "cent", "pro", "ecn", "raw", "std", "stp", "vip", "zero", "prime", "plus",
    "cash", "spot", "cfd", "sml", "standard", "classic", "premium", NULL};
/* What else may follow a ticker after a mark: more kinds of account, and its home exchange. A foreign
 * one may list another company under the same ticker. */
static const char *const venues[] = {
    "m", "i", "r", "s", "x", "z", "e", "sb", "fx", "24", "us", "o", "n", "oq", "nas", "nasdaq",
    "nys", "nyse", "arca", "xnas", "xnys", "xnms", "xngs", "q", "247", NULL};
/* What makes another instrument of any symbol: a derivative, a leveraged token, or a currency to quote it in. */
static const char *const contracts[] = {
    "perp", "swap", "fut", "future", "futures", "f", "fwd", "call", "put", "usd", "usdt", "usdc",
    "eur", "gbp", "jpy", "chf", "aud", "cad", "btc", "eth", "up", "down", "bull", "bear", "long", "short",
    NULL};
static const char *const currencies[] = {
    "usd", "eur", "gbp", "jpy", "chf", "aud", "cad", "nzd", "sek", "nok", "dkk", "pln", "huf", "czk",
    "try", "zar", "mxn", "sgd", "hkd", "cnh", NULL};
static const char *const metals[] = {"xau", "xag", "xpt", "xpd", NULL};
static const char *const prefixes[] = {"frx", "cry", "fx_", "fx.", "cfd_", "cfd.", "m.", NULL};
// clang-format on

enum { WORD_BYTES = 12 };

static const char marks[] = "._-#!+*=^$@~ ";

/* Tickers are short, and dense: one more letter is another company or class of shares. Pairs and
 * indices (EURUSD, US30) are not, and brokers add almost anything to them. */
static bool is_ticker(const char *symbol) {
    size_t length = strlen(symbol);
    return length < 6 && !(pt_is_letter(*symbol) && pt_is_digit(symbol[length - 1]));
}

static bool is_prefix(const char *text, size_t length) {
    if (strspn(text, marks) >= length) return true;
    if (text[length - 1] == ':') return true; /* An exchange, as in NASDAQ:AAPL. */
    char word[8];
    return length < sizeof word && snprintf(word, length + 1, "%s", text) > 0 &&
           pt_words_find(word, prefixes) >= 0;
}

static bool is_lower(char c) { return c >= 'a' && c <= 'z'; }

/* Whether it is one of those, quoted in a currency. No token or fund is named after such a pair. */
static bool is_pair_of(const char *const *bases, const char *symbol) {
    if (strlen(symbol) != 6) return false;
    const char base[] = {symbol[0], symbol[1], symbol[2], '\0'};
    return pt_words_find(base, bases) >= 0 && pt_words_find(symbol + 3, currencies) >= 0;
}

/* A digit may number a kind of account, as in ecn1 or s1. After a month's letter, or the c of a
 * continuous future, it names a contract, and more digits are a date of delivery. */
static bool is_numbered_account(const char *word) {
    const size_t letters = pt_count_letters(word);
    if (!pt_is_digit(word[letters]) || word[letters + 1]) return false;
    if (letters < 2) return letters == 0 || (is_lower(*word) && !strchr("cfghjkmnquvxz", *word));
    char kind[WORD_BYTES];
    snprintf(kind, sizeof kind, "%.*s", (int)letters, word);
    return pt_words_find(kind, accounts) >= 0;
}

/* `quoted` is where the symbol stands in the broker's name. Small letters after capitals set a word
 * apart as a mark does, except for the t of Tether. */
static bool is_decoration(const char *word, bool marked, const char *quoted, const char *symbol) {
    const bool small = is_lower(*word) && !is_lower(*quoted), ticker = is_ticker(symbol),
               forex = is_pair_of(currencies, symbol);
    if (pt_words_find(word, accounts) >= 0) return marked || small || strlen(symbol) > 3;
    if (!marked && !small)
        return (!ticker && strcasecmp(word, "m") == 0) || (forex && strcasecmp(word, "i") == 0);
    if (forex && strcmp(word, "f") == 0) return true; /* Fixed spreads; elsewhere a future. */
    if (pt_words_find(word, contracts) >= 0 || strcmp(word, "P") == 0) return false;
    /* A class of shares is a capital letter, and nearly always follows a short ticker. */
    bool kind_of_account = (marked || *word == 'c') && small && !word[1] && strlen(symbol) > 3;
    if (ticker) return kind_of_account || pt_words_find(word, venues) >= 0;
    if (strpbrk(word, "0123456789"))
        return marked && (is_numbered_account(word) || strcmp(word, "247") == 0);
    if (!marked) return strcmp(word, "t") != 0;
    return forex || is_pair_of(metals, symbol) || small || !word[1] ||
           pt_words_find(word, venues) >= 0;
}

static bool has_only_suffixes(const char *quoted, const char *symbol) {
    for (const char *at = quoted + strlen(symbol); *at;) {
        size_t marked = strspn(at, marks), length = strcspn(at + marked, marks);
        char word[WORD_BYTES];
        snprintf(word, sizeof word, "%.*s", (int)length, at + marked);
        if (length >= sizeof word || strpbrk(word, "/:")) return false;
        if (length > 0 && !is_decoration(word, marked > 0, quoted, symbol)) return false;
        at += marked + length;
    }
    return true;
}

bool pt_symbol_matches(const char *quoted, const char *symbol) {
    for (const char *at = quoted; *at && (at = strcasestr(at, symbol)); at++)
        if (is_prefix(quoted, (size_t)(at - quoted)) && has_only_suffixes(at, symbol)) return true;
    return false;
}

#include "core/market/file/names.h"

#include <stdio.h>
#include <string.h>
#include <unicode/ucasemap.h>

#include "base/words.h"

const char *const pt_column_names[] = {"date",   "time",   "open",     "high",  "low",    "close",
                                       "volume", "spread", "adjusted", "split", "symbol", NULL};

/* In lower case, without spaces or punctuation, the best first. */
// clang-format off
static const char *const *const names[PT_COLUMN_SPREAD + 1] = {
    [PT_COLUMN_DATE] = (const char *const[]){
        "opentime", "datetime", "date", "timestamp", "gmttime", "localtime", "utctime", "opendate",
        "timeopen", "starttime", "start", "begin", "timeperiodstart", "tradedate", "day", "unix",
        "epoch", "dt", "ts", "tsevent", "t", "dtyyyymmdd", "yyyymmdd", "dtyymmdd", "dates",
        "datum", "fecha", "data", "tarih", "tanggal", "дата", "日期", "日付", "날짜", NULL},
    [PT_COLUMN_TIME] = (const char *const[]){
        "time", "hhmmss", "hhmm", "zeit", "uhrzeit", "heure", "hora", "ora", "czas", "saat",
        "время", "时间", "時間", "時刻", "시간", "hour", "hours", "hr", "hh", "stunde", NULL},
    [PT_COLUMN_OPEN] = (const char *const[]){
        "open", "opening", "o", "first", "eröffnung", "eröffnungskurs", "eröffn", "erster",
        "öppen", "pembukaan", "ouverture",
        "ouv", "apertura", "abertura", "otwarcie", "açılış", "открытие", "откр", "开盘", "开盘价",
        "開盤價", "始値", "시가", NULL},
    [PT_COLUMN_HIGH] = (const char *const[]){
        "high", "highest", "hi", "h", "max", "maximum", "hoch", "tageshoch", "plushaut", "haut",
        "máximo", "máxima", "massimo", "najwyzszy", "yüksek", "максимум", "макс", "最高", "最高价",
        "最高價", "高値", "高", "고가", "hoog", "högst", "tertinggi", NULL},
    [PT_COLUMN_LOW] = (const char *const[]){
        "low", "lowest", "lo", "l", "min", "minimum", "tief", "tagestief", "plusbas", "bas",
        "mínimo", "mínima", "minimo", "najnizszy", "düşük", "минимум", "мин", "最低", "最低价",
        "最低價", "安値", "低", "저가", "laag", "lägst", "terendah", NULL},
    [PT_COLUMN_CLOSE] = (const char *const[]){
        "close", "closing", "closelast", "c", "last", "latest", "settle", "price", "schluss",
        "schlusskurs", "zuletzt", "clôture", "dernier", "cierre", "último", "fechamento",
        "chiusura", "ultimo", "zamkniecie", "kapanış", "şimdi", "закрытие", "цена", "收盘",
        "收盘价", "收盤價", "終値", "종가", "slot", "laatste", "senaste", "ostatnio", "terakhir",
        NULL},
    [PT_COLUMN_VOLUME] = (const char *const[]){
        "tickvolume", "tickvol", "ticks", "tickqty", "volume", "vol", "v", "totalvolume",
        "realvolume", "basevolume", "volumefrom", "sharestraded", "volumen", "volumi", "wolumen",
        "wol", "volym", "hac", "объём", "объем", "成交量", "交易量", "出来高", "거래량", NULL},
    [PT_COLUMN_SPREAD] = (const char *const[]){"spread", "spreadpoints", NULL},
};
static const char *const *const part_names[PT_PARTS] = {
    [PT_PART_YEAR] = (const char *const[]){"year", "yr", "yyyy", "jahr", "año", "год", "年", NULL},
    [PT_PART_MONTH] = (const char *const[]){"month", "mon", "monat", "mes", "месяц", "月", NULL},
    [PT_PART_DAY] = (const char *const[]){"day", "dd", "tag", "día", "день", "日", NULL},
    [PT_PART_MINUTE] = (const char *const[]){
        "minute", "minutes", "min", "mins", "mm", "minuto", "минута", "分", NULL},
    [PT_PART_SECOND] = (const char *const[]){
        "second", "seconds", "sec", "secs", "ss", "sekunde", "segundo", "секунда", "秒", NULL},
};
static const char *const symbol_names[] = {
    "symbol", "ticker", "tic", "sym", "symbols", "tickers", "tickersymbol", "tradingsymbol",
    "instrument", "instrumentid", "pair", "currencypair", "productid", "contract", "security",
    "secid", "securityid", "securitiescode", "tscode", "stockcode", "stockid", "stock", "asset",
    "assetid", "coin", "isin", "cusip", "permno", "ric", "code", "name", "símbolo", "symbole",
    "тикер", "代码", "股票代码", "证券代码", "コード", "銘柄コード", "종목코드", NULL};
// clang-format on

/* What may be joined to a name, before or after, the best first. Terminals chart the bid. */
static const char *const qualifiers[] = {"price", "px",  "bid",      "mid",
                                         "ask",   "adj", "adjusted", NULL};
/* Names for the close that give way to any that says "close", such as "Close Price". */
static const char *const stand_ins[] = {"last", "latest", "settle", "price", NULL};
/* A name with one of these words in it is about something else. */
static const char *const vetoes[] = {"interest", "int", "prev", "previous", "change", "chg", "pct",
                                     "week",     "52",  "ma",   "sma",      "ema",    "avg", NULL};

enum {
    NAME_BYTES = 128,
    RANKS = 100,
    RANK_OF_A_STAND_IN = 9 * RANKS,
    RANK_OF_A_WORD = 10 * RANKS,
    RANK_ADJUSTED = 20 * RANKS
};

static const pt_meaning nothing = {.column = PT_COLUMNS};

static pt_meaning look_up(const char *key, int rank) {
    for (int column = 0; column <= PT_COLUMN_SPREAD; column++) {
        int found = pt_words_find(key, names[column]);
        if (found >= 0) return (pt_meaning){.column = (pt_column)column, .rank = rank + found};
    }
    return nothing;
}

/* As BidOpen or close_price. */
static pt_meaning look_up_qualified(const char *key) {
    size_t length = strlen(key);
    for (int i = 0; qualifiers[i]; i++) {
        size_t size = strlen(qualifiers[i]);
        char rest[NAME_BYTES] = "";
        if (strncmp(key, qualifiers[i], size) == 0)
            snprintf(rest, sizeof rest, "%s", key + size);
        else if (length > size && strcmp(key + length - size, qualifiers[i]) == 0)
            memcpy(rest, key, length - size);
        pt_meaning meaning = look_up(rest, (i + 1) * RANKS);
        if (meaning.column != PT_COLUMNS) return meaning;
    }
    return nothing;
}

/* As "1. open", AAPL.Close or "Volume (BTC)": the words must not mean two things, as close_time's
 * do. Single letters and "price" say too little among other words. */
static pt_meaning look_up_words(char *words) {
    pt_meaning found = nothing;
    for (char *rest, *word = strtok_r(words, " ", &rest); word; word = strtok_r(NULL, " ", &rest)) {
        if (pt_words_find(word, vetoes) >= 0) return nothing;
        if (strlen(word) < 3 || pt_words_find(word, qualifiers) >= 0) continue;
        pt_meaning meaning = look_up(word, RANK_OF_A_WORD);
        if (meaning.column == PT_COLUMNS) continue;
        if (found.column != PT_COLUMNS && found.column != meaning.column) return nothing;
        found = meaning;
    }
    return found;
}

/* Only where a name means no part of a bar, as "Split Adjusted Close" does. */
static pt_meaning look_up_other(const char *key) {
    int rank = pt_words_find(key, symbol_names);
    if (rank >= 0) return (pt_meaning){.column = PT_COLUMN_SYMBOL, .rank = rank};
    if (strstr(key, "split")) return (pt_meaning){.column = PT_COLUMN_SPLIT};
    const char *adjusted = strstr(key, "adjusted"); /* As R's AAPL.Adjusted. */
    return adjusted && !adjusted[strlen("adjusted")] ? (pt_meaning){.column = PT_COLUMN_ADJUSTED}
                                                     : nothing;
}

static bool lower_case(char out[NAME_BYTES], const char *name) {
    UErrorCode status = U_ZERO_ERROR;
    UCaseMap *map = ucasemap_open("", 0, &status);
    ucasemap_utf8ToLower(map, out, NAME_BYTES, name, -1, &status);
    ucasemap_close(map);
    return status == U_ZERO_ERROR;
}

pt_meaning pt_names_meaning(const char *name) {
    char words[NAME_BYTES], key[NAME_BYTES] = "", *end = key;
    if (!lower_case(words, name) || strchr(words, '%')) return nothing;
    for (char *at = words; *at; at++) {
        const char *rest = at;
        if (pt_words_take(&rest, pt_spaces) >= 0) memset(at, ' ', (size_t)(rest - at));
        if (pt_is_letter(*at) || pt_is_digit(*at) || *at & 0x80)
            *end++ = *at;
        else
            *at = ' ';
    }
    pt_meaning meaning = look_up(key, pt_words_find(key, stand_ins) >= 0 ? RANK_OF_A_STAND_IN : 0);
    if (meaning.column == PT_COLUMNS) meaning = look_up_qualified(key);
    if (meaning.column == PT_COLUMNS) meaning = look_up_words(words);
    if (meaning.column == PT_COLUMNS) meaning = look_up_other(key);
    meaning.adjusted = strstr(key, "adj");
    if (meaning.adjusted) meaning.rank += RANK_ADJUSTED; /* Nobody could trade at such prices. */
    for (pt_time_part part = PT_PART_YEAR; part < PT_PARTS; part++)
        if (pt_words_find(key, part_names[part]) >= 0) meaning.part = part;
    return meaning;
}

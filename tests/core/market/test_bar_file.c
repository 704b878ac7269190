/* The kinds of file that are read, and those that are refused. */
#include "core/market/bar_file.h"
#include "tests/support/bar_text.h"
#include "tests/support/suite.h"
#include "tests/support/trading.h"

#define CLEAN "time,open,high,low,close,volume,spread\n"
#define HEADER "Date,Open,High,Low,Close,Volume\n"
#define FIRST "2024-03-13 09:00,1200.5,1210,1190,1205,1500\n"
#define SECOND "2024-03-13 10:00,1205,1220.25,1200,1215,2000\n"
#define BOTH                                                                                       \
    CLEAN "2024-03-13T09:00:00,1200.5,1210,1190,1205,1500,0\n"                                     \
          "2024-03-13T10:00:00,1205,1220.25,1200,1215,2000,0\n"

static char *clean_text(const pt_bar *bars, size_t count) {
    char *path = pt_test_path("clean.csv");
    FILE *out = fopen(path, "w");
    pt_error err;
    pt_test_ok(pt_bars_write(out, bars, count, NULL, &err) == PT_OK, &err);
    fclose(out);
    return pt_test_read(path, NULL);
}

/* The clean text and then the summary, or else the error. */
static char *outcome(const char *text, size_t size, const pt_bar_options *options) {
    pt_bar_file file;
    pt_error err;
    if (pt_test_parse_bars(&file, text, size, options, &err))
        return pt_test_format("%s", err.message);
    char *result = pt_test_format("%s%s", clean_text(file.bars, file.count), file.summary);
    pt_bar_file_free(&file);
    return result;
}

/* Each holds the same two bars. */
static const char *const kinds[] = {
    HEADER FIRST SECOND,
    FIRST SECOND,
    HEADER SECOND FIRST,
    HEADER FIRST SECOND FIRST HEADER SECOND,
    "\xef\xbb\xbf" HEADER FIRST SECOND "\x1a",
    "Gold: open, high, low, close\n\nExported on 2024-03-14 at 10:00\n" HEADER "\n,,,,,\n" FIRST
    "2024-03-13 09:30,null,NaN,,-,0\n2024-03-13 09:40,0,0,0,0,0\n2024-03-13,0.22 Dividend\n" SECOND
    "Total,2405.5,2430.25,2390,2420,3500\nDownloaded on 03-14-2024 at 10:30am\n",
    "0,1,2,3,4,5\n" FIRST SECOND,
    "sep=;\rVOL.;Schluss;Tief;Hoch;ERÖFFNUNG;Uhrzeit;Datum\r"
    "1,5K;1.205;1.190;1.210;1.200,5 €;09:00;13.03.2024\r2K;1.215;1.200;1.220,25;1.205 "
    "€;10:00;13.03.2024\r",
    "Date,Close/Last,Volume,Open,High,Low\n03/13/2024 10:00 "
    "AM,\"$1,215.00\",\"2,000\",$1205,$1220.25,$1200\n"
    "03/13/2024 9:00 AM,\"$1,205.00\",\"1,500\",$1200.5,$1210,$1190",
    "<TICKER>,<PER>,<DATE>,<TIME>,<OPEN>,<HIGH>,<LOW>,<CLOSE>,<VOL>,<OPENINT>\n"
    "X,60,20240313,90000,1200.5,1210,1190,1205,1500,7\nX,60,20240313,100000,1205,1220.25,1200,1215,"
    "2000,7\n",
    "GOLD,20240313,0900,1200.5,1210,1190,1205,1500\nGOLD,20240313,1000,1205,1220.25,1200,1215,"
    "2000\n"
    "GOLD,20240313,1100,,,,,\n",
    "2024-03-13 09:00,1200.5,1210,1190,1205,1205,1500\n2024-03-13 "
    "10:00,1205,1220.25,1200,1215,1215,2000\n",
    "date  time   open    high     low   close  volume\n"
    "2024-03-13  09:00  1200.5  1210  1190  1205  1500\n2024-03-13  10:00  1205  1220.25  1200  "
    "1215  2000\n",
    "| t | o | h | l | c | v |\n|---|---|---|---|---|---|\n"
    "| 1710320400000 | 1200.5 | 1210 | 1190 | 1205 | 1500 |\n| 1710324000000 | 1205 | 1220.25 | "
    "1200 | 1215 | 2000 |\n",
    ",AskOpen,AskHigh,AskLow,AskClose,BidOpen,BidHigh,BidLow,BidClose,real_volume,TickQty\n"
    "2024-03-13 09:00,9,9,9,9,1200.5,1210,1190,1205,9,1500\n2024-03-13 "
    "10:00,9,9,9,9,1205,1220.25,1200,1215,9,2000\n",
    "close_time,unix,date,1. open,2. high,3. low,Adj Close,4. close,Volume (BTC)\n"
    "1710323999,1710316800,2024-03-13 09:00,1200.5,1210,1190,9,1205,1500\n"
    "1710327599,1710320400,2024-03-13 10:00,1205,1220.25,1200,9,1215,2000\n",
    "\"X.Open\",\"X.High\",\"X.Low\",\"X.Close\",\"X.Volume\"\n" FIRST SECOND,
    "Date,Open,High,Low,Close,Volume,Note\n2024-03-13 09:00,1200.5,1210,1190,1205,1500,\"a,\nb "
    "\xff\"\n" SECOND,
    "\"Date,Open,High,Low,Close,Volume\"\n\"2024-03-13 09:00,1200.5,1210,1190,1205,1500\"\n"
    "\"2024-03-13 10:00,1205,1220.25,1200,1215,2000\"\n",
    "Date,Open,High,Low,Close,Volume,Spread\n2024-03-13 09:00,1200.5,1210,1190,1205,1500,0.35\n"
    "2024-03-13 10:00,1205,1220.25,1200,1215,2000,1\n",
    "Day,Month,Year,Hour,Min,Open,High,Low,Close,Volume\n13,3,2024,9,0,1200.5,1210,1190,1205,1500\n"
    "13,3,2024,10,0,1205,1220.25,1200,1215,2000\n",
    "Date,Time,Open,High,Low,Close,Volume\n2024-03-13 00:00,1899-12-30 "
    "09:00,1200.5,1210,1190,1205,1500\n"
    "2024-03-13 00:00,1899-12-30 10:00,1205,1220.25,1200,1215,2000\n",
    "Datum;Er\xf6"
    "ffnung;Open;Hoch;Tief;Zuletzt;Vol.\n13.03.2024 9:0;9;1\xa0"
    "200,5\xa0\x80;1210 \x80;1190;1205;1500\n"
    "13.03.2024 10:0;9;\xa3"
    "1205;1\x92"
    "220,25;1200;1215;2000\n",
    "[Date],[Open],[High],[Low],[Close],[Volume]\n" FIRST SECOND,
    /* ccxt */
    "[[1710320400000,1200.5,1210,1190,1205,1500],[1710324000000,1205,1220.2"
    "5,1200,1215,2000]]",
    /* Polygon */
    "{\"ticker\":\"X\",\"results\":[{\"o\":1200.5,\"h\":1210,\"l\":1190,\"c\":1205,\"v\":15"
    "00,\"t\":1710320400000},{\"o\":1205,\"h\":1220.25,\"l\":1200,\"c\":1215,\"v\":2000"
    ",\"t\":1710324000000}]}",
    /* OANDA */
    "{\"candles\":[{\"complete\":true,\"volume\":1500,\"time\":\"2024-03-13 09:00\",\""
    "mid\":{\"o\":\"1200.5\",\"h\":\"1210\",\"l\":\"1190\",\"c\":\"1205\"}},{\"complete\":true"
    ",\"volume\":2000,\"time\":\"2024-03-13 10:00\",\"mid\":{\"o\":\"1205\",\"h\":\"1220.2"
    "5\",\"l\":\"1200\",\"c\":\"1215\"}}]}",
    /* Alpha Vantage */
    "{\"Meta Data\":{\"1. Symbol\":\"X\"},\"Series\":{\"2024-03-13 09:00\":{\"1. open\""
    ":\"1200.5\",\"2. high\":\"1210\",\"3. low\":\"1190\",\"4. close\":\"1205\",\"5. volum"
    "e\":\"1500\"},\"2024-03-13 10:00\":{\"1. open\":\"1205\",\"2. high\":\"1220.25\",\"3"
    ". low\":\"1200\",\"4. close\":\"1215\",\"5. volume\":\"2000\"}}}",
    /* Yahoo */
    "{\"chart\":{\"result\":[{\"timestamp\":[1710320400,1710324000],\"indicators\":"
    "{\"quote\":[{\"open\":[1200.5,1205],\"high\":[1210,1220.25],\"low\":[1190,1200"
    "],\"close\":[1205,1215],\"volume\":[1500,2000]}]}}]}}",
    /* pandas */
    "{\"open\":{\"1710320400000\":1200.5,\"1710324000000\":1205},\"high\":{\"1710320"
    "400000\":1210,\"1710324000000\":1220.25},\"low\":{\"1710320400000\":1190,\"171"
    "0324000000\":1200},\"close\":{\"1710320400000\":1205,\"1710324000000\":1215},"
    "\"volume\":{\"1710320400000\":1500,\"1710324000000\":2000}}",
    /* pandas, split */
    "{\"columns\":[\"open\",\"high\",\"low\",\"close\",\"volume\"],\"index\":[\"2024-03-13"
    " 09:00\",\"2024-03-13 10:00\"],\"data\":[[1200.5,1210,1190,1205,1500],[1205"
    ",1220.25,1200,1215,2000]]}",
    /* A line for each */
    "{\"t\":1710320400,\"o\":1200.5,\"h\":1210,\"l\":1190,\"c\":1205,\"v\":1500}\n{\"t\":1"
    "710324000,\"o\":1205,\"h\":1220.25,\"l\":1200,\"c\":1215,\"v\":2000}",
};

START_TEST(reads_each_kind_without_options) {
    pt_test_contains(outcome(kinds[_i], strlen(kinds[_i]), NULL), BOTH "bars: 2,");
}

START_TEST(reads_utf16_in_both_byte_orders) {
    const char text[] = HEADER FIRST SECOND;
    char wide[2 * sizeof text] = {0};
    wide[_i] = '\xff';
    wide[1 - _i] = '\xfe';
    for (size_t i = 0; text[i]; i++) wide[2 + 2 * i + (size_t)_i] = text[i];
    pt_test_contains(outcome(wide, sizeof wide, NULL), BOTH);
    pt_test_contains(outcome(wide + 2, sizeof wide - 2, NULL), "this is not text");
}

/* Files that are refused until an option settles them. */
static const struct {
    const char *text, *refusal;
    pt_bar_options options;
    const char *result;
} doubtful[] = {
    {HEADER "01/02/2024,2,3,1,2,0\n02/02/2024,2,3,1,2,0\n",
     "line 2: the date \"01/02/2024\" is ambiguous, and no other row tells day, month and year "
     "apart; give --date-order dmy or mdy",
     {.date_order = "mdy"},
     "\n2024-01-02T00:00:00,2,"},
    {HEADER "2024-03-13,2,3,1,2,0\n03/04/24,2,3,1,2,0\n",
     "line 3: the date \"03/04/24\" is not written as the others",
     {.date_order = "dmy"},
     "\n2024-04-03T00:00:00,2,"},
    {"Date;Open;High;Low;Close\n2024-03-13;28.923;29.031;28.690;28.995\n",
     "line 2: the number \"28.923\" is ambiguous",
     {.decimal = "comma"},
     ",28923,29031,28690,28995,"},
    {HEADER "2024-03-13,\"110,123\",\"110,200\",\"110,100\",\"110,150\",5\n",
     "--decimal point or comma",
     {.decimal = "comma"},
     ",110.123,110.2,"},
    {HEADER FIRST SECOND "2024-03-13 09:00,1201,1210,1190,1205,1500\n",
     "line 4: the time 2024-03-13T09:00:00 repeats that of line 2 with different prices; --repeats",
     {.repeats = "last"},
     "T09:00:00,1201,"},
    {HEADER "2023-10-29T02:00+02:00,2,3,1,2,0\n2023-10-29T02:00+01:00,3,3,1,2,0\n",
     "--utc keeps both",
     {.utc = true, .shift_hours = 2.5},
     "T02:30:00,2,3,1,2,0,0\n2023-10-29T03:30:00,3,"},
    {"Nap,Záró,Felső,Alsó,Nyitó\n2024-03-13,2.5,3,1,2\n",
     "line 1: no heading is a known name for the open",
     {.columns = "date, close, high, low, open"},
     ",2,3,1,2.5,"},
    {"1710320400,1,3,2,2.5,7\n",
     "if the columns are not open, high, low and close, give their order with --columns",
     {.columns = "time,low,high,open,close,-"},
     ",2,3,1,2.5,0,"},
    {"Price,Close,Close,High,Low,Open\nTicker,A,B,A,A,A\n2024-03-13,2.5,9,3,1,2\n",
     "line 1: columns 2 and 3 could both be the close; choose with --columns",
     {.columns = "date,close,-,high,low,open"},
     ",2,3,1,2.5,"},
    {"Date,Time,Open,High,Low,Close\n20240313,0,2,3,1,2\n20240313,100,2,3,1,2\n",
     "line 3: the time \"100\" is ambiguous, and no other row tells hours from minutes; give "
     "--clock",
     {.clock = "hhmmss"},
     "to 2024-03-13T00:01:00, timeframe 1 minute"},
    {"Date,Open,High,Low,Close,tic\n2024-03-13,2,3,1,2,AAA\n2024-03-14,2.1,3,1,2,BBB\n",
     "column 6 holds several symbols: AAA, BBB; choose one with --select AAA",
     {.select = "bbb"},
     "spread\n2024-03-14T00:00:00,2.1,3,1,2,0,0\nbars: 1,"},
    {"FB,2024-03-13,2,3,1,2\nMETA,2024-03-14,2,3,1,2\n",
     "column 1 holds several symbols: FB, META",
     {.select = "FB, META"},
     "bars: 2,"},
    {"Date,Papier,Open,High,Low,Close\n2024-03-13,sap,2,3,1,2\n2024-03-13,bmw,2.1,3,1,2\n",
     "column 2 holds several symbols: sap, bmw",
     {.select = "sap"},
     "skipped: line 3, a row of another symbol"},
};

START_TEST(a_doubt_names_the_option_that_settles_it) {
    const char *text = doubtful[_i].text;
    pt_test_contains(outcome(text, strlen(text), NULL), doubtful[_i].refusal);
    pt_test_contains(outcome(text, strlen(text), &doubtful[_i].options), doubtful[_i].result);
}

/* A file, and part of its result or of the cause of its refusal. */
static const char *const others[][2] = {
    {HEADER "01/02/2024,2,3,1,2,0\n13/02/2024,2,3,1,2,0\n", "\n2024-02-01T00:00:00,2,"},
    {HEADER "30/12/23,2,3,1,2,0\n31/12/23,2,3,1,2,0\n01/01/24,2,3,1,2,0\n",
     "\n2023-12-30T00:00:00,2,"},
    {"2024.03.13\t110.123\t110.200\t110.100\t110.150\n", ",110.123,110.2,"},
    {HEADER FIRST SECOND "2024-03-23 10:00,1200,1200,1200,1200,\n",
     "large gaps: 10.0 days after 2024-03-13T10"},
    {"Date,Last,Open Price,High Price,Low Price,Close Price\n2024-03-13,2.2,2,3,1,2.5\n",
     ",2,3,1,2.5,"},
    {"2024-03-13;2,5;3;1;2;48.39K\n", ",2.5,3,1,2,48390,"},
    {"Date,Hour,Minute,Second,Open,High,Low,Close\n2024-03-13,9,5,7,2,3,1,2\n",
     "\n2024-03-13T09:05:07,2,"},
    {"Date,Time,Minute,Open,High,Low,Close\n2024-03-13,9,30,2,3,1,2\n", "time = Time + column 3,"},
    {"Date,Hour,Time,Minute,Open,High,Low,Close\n2024-03-13,9,09:30,30,2,3,1,2\n",
     "\n2024-03-13T09:30:00,2,"},
    {"Date,Time,Half,Open,High,Low,Close\n2024-03-13,9:30,PM,2,3,1,2\n",
     "\n2024-03-13T21:30:00,2,"},
    {"Date,Hour,Open,High,Low,Close\n2024-03-13 00:00,19,2,3,1,2\n2024-03-13 01:00,20,2,3,1,2\n",
     "from 2024-03-13T00:00:00 to 2024-03-13T01:00:00"},
    {"Date,Time,Open,High,Low,Close\n2024-03-13,9.5,2,3,1,2\n",
     "line 2: \"9.5\" is not a time of day"},
    {HEADER "2024-03-13,2,3,1,2,-1.0\n", ",2,3,1,2,0,0\n"},
    {HEADER "2024-03-13,2,3,1,2,-2\n", "line 2: volume is -2"},
    {"Date,Open,High,Low,Close,Volume (\x9b\xc2\x9b€)\n" FIRST, "volume = Volume (\\x9b\\x9b€),"},
    {"Date,Open,High,Low,Close,Session,RSI,\n2024-03-13,2,3,1,2,ASIA,5,\n2024-03-14,2,3,1,2,EU,6,"
     "\n",
     "\nnot used: Session, RSI\n"},
    {"2024-03-13,2,3,1,2,5,9\n", "\nnot used: column 7\n"},
    {"time,open,high,low,close,tick_volume,real_volume\n42009,2,3,1,2,4,4402631424\n"
     "42009.0416666667,2,3,1,2,4,2787061540\n",
     "from 2015-01-05T00:00:00 to 2015-01-05T01:00:00"},
    {"turnover,time,open,high,low,close\n1780283505,42009,2,3,1,2\n1672721596,42009.0417,2,3,1,2\n",
     "from 2015-01-05T00:00:00 to 2015-01-05T01:00:00"},
    {"<DATE>,<TIME>,<OPEN>,<HIGH>,<LOW>,<CLOSE>\n20240313,1500,2,3,1,2\n20240313,3000,2,3,1,2\n",
     "from 2024-03-13T00:15:00 to 2024-03-13T00:30:00"},
    {"yyyymmdd,hhmmss,o,h,l,c\n20240313,0,2,3,1,2\n20240313,100,2,3,1,2\n",
     "to 2024-03-13T00:01:00"},
    {"Date,Time,o,h,l,c\n20240313,2300,2,3,1,2\n20240314,0,2,3,1,2\n", "from 2024-03-13T23:00:00"},
    {HEADER "2024-03-13,2.5,3,1,2,65.937\n2024-03-14,2,3,1,2,1.234.567\n", ",2,65937,0\n"},
    {HEADER "2024-03-13,2.5,3,1,2,65.930\n2024-03-14,2,3,1,2,812\n", ",2,65930,0\n"},
    {"Date,Open,High,Low,Close,TickVol\n2024-03-13,2.5,3,1,2,65.937\n", ",2,65937,0\n"},
    {HEADER "2024-03-13,2.5,3,1,2,65.937\n2024-03-14,2,3,1,2,0.123\n", ",2,65.937,0\n"},
    {"2024-03-13;2,5;3;1;2;65.937\n2024-03-14;2;3;1;2;4.5\n", ",2,65.937,0\n"},
    {"\xc4\xe0\xf2\xe0;\xce\xf2\xea\xf0;\xcc\xe0\xea\xf1;\xcc\xe8\xed;\xd6\xe5\xed\xe0\n2024-03-13;"
     "2;3;1;2\n",
     "The file is not in UTF-8 but in a code page"},
    {"PAR1\x15\x04",
     "this is a Parquet file, which cannot be read directly; save it as CSV: pandas.read_parquet"},
    {"ARROW1", "a Feather (Arrow) file"},
    {"[[1710320400,2,3,1,2],\n[1710324000,2,1,3,2]]",
     "a line for each candle: line 2: high 1 is below"},
    {"[[1710320400,2,3,1,2]", "the JSON is broken at byte 21"},
    {"{\"code\":-1121,\"msg\":\"Invalid symbol.\"}", "the JSON has no list of candles"},
    {"{\"A\":[[1710320400,2,3,1,2]],\"B\":[[1710320400,2,3,1,2]]}",
     "several series of candles, under A and B"},
    {"d,o,h,l,c\n20240313,2,3,1,2,,,,,,,,x\n", "line 2: the row has 13 cells instead of 5"},
    {"", "the file is empty"},
    {"hello\n", "no bars"},
    {"20240305 09:30EST\n", "no bars"},
    {HEADER, "no row below the header on line 1 has prices"},
    {HEADER FIRST "\n2024-03-13 10:00,,1220,1200,1215,1\n", "line 4: the open is missing"},
    {HEADER FIRST "2024-03-13 10:00,1x,2x,3x,4x,1\n", "line 3: the open \"1x\" is not a number"},
    {HEADER FIRST "2024-03-13 10:00,1205,1220,1200,12", "line 3: the row ends before its volume"},
    {HEADER FIRST "2024-03-13 10:00,1,205,1220,1200,1215,1\n",
     "line 3: the row has 7 cells instead of 6"},
    {HEADER FIRST "2024-03-13 10:00,\"1205,5\",1220,1200,1215,1\n",
     "where the decimal mark is '.'"},
    {HEADER FIRST "2024-03-13 10:00;1205;1220;1200;1215;1\n",
     "line 3: the row ends before its open"},
    {HEADER FIRST "2024-02-30,2,3,1,2,0\n", "line 3: \"2024-02-30\" is not a date"},
    {HEADER FIRST ",2,3,1,2,0\n", "line 3: \"\" is not a date"},
    {HEADER FIRST "2024-03-14,2,1,3,2,0\n", "line 3: high 1 is below low 3"},
    {HEADER FIRST "2024-03-12,2,3,1,2,\"0\n" SECOND, "line 3: a quote is not closed"},
    {"Date,Open,High,Low,Close,Volume,Note\n" FIRST "2024-03-12,2,3,1,2,0,\"a\n" SECOND "b\"\n",
     "line 3: a quote is not closed"},
    {"2024-03-13 08:00,1200.5,oops,1190,1205,1500\n" FIRST,
     "line 1: the high \"oops\" is not a number"},
};

START_TEST(reads_what_is_clear_and_names_what_is_broken) {
    pt_test_contains(outcome(others[_i][0], strlen(others[_i][0]), NULL), others[_i][1]);
}

START_TEST(a_swapped_open_and_close_without_a_header_is_noticed) {
    pt_bar *bars = pt_test_bars(100);
    for (pt_bar *bar = bars; bar < bars + 100; bar++)
        *bar = (pt_bar){bar->time, bar->close, bar->high, bar->low, bar->open, 0, 0, NULL};
    char *text = clean_text(bars, 100) + strlen(CLEAN);
    pt_test_contains(outcome(text, strlen(text), NULL),
                     "do not behave as open, high, low and close");
    free(bars);
}

START_TEST(an_average_price_without_a_header_is_not_taken_for_the_volume) {
    pt_bar *bars = pt_test_bars(100);
    for (pt_bar *bar = bars; bar < bars + 100; bar++) bar->volume = (bar->high + bar->low) / 2;
    char *text = clean_text(bars, 100) + strlen(CLEAN);
    pt_test_contains(outcome(text, strlen(text), NULL), "behaves as a price, not as a volume");
    free(bars);
}

START_TEST(rows_past_the_limits_are_refused) {
    const size_t size = 300000;
    char *text = pt_test_format("%*s", (int)size, "");
    pt_test_contains(outcome(memset(text, 'x', size), size, NULL),
                     "line 1: a row is longer than 262144 bytes");
    pt_test_contains(outcome(memset(text, ',', size), 5000, NULL),
                     "line 1: a row has more than 4096 cells");
    *(char *)memset(text, 'x', size) = '"';
    pt_test_contains(outcome(text, size, NULL), "line 1: a row is longer than 262144 bytes");
}

/* With a line of text between the bars, or a note of several lines on each. */
START_TEST(a_large_file_keeps_its_bars_and_its_line_numbers) {
    enum { COUNT = 5000 };
    pt_bar *bars = pt_test_bars(COUNT);
    char *clean = clean_text(bars, COUNT), *text;
    size_t size, lines = _i ? 4 * (COUNT + 1) : 2 * (COUNT + 1);
    FILE *out = open_memstream(&text, &size);
    for (char *line; *(line = strsep(&clean, "\n"));)
        fprintf(out, _i ? "%s,\"\n\n\n\"\n" : "%s\r\nnothing\r\n", line);
    fflush(out);
    pt_bar_file file;
    pt_error err;
    pt_test_ok(pt_test_parse_bars(&file, text, size, NULL, &err) == PT_OK, &err);
    ck_assert(file.count == COUNT &&
              memcmp((char *)file.bars, (char *)bars, COUNT * sizeof *bars) == 0);
    fputs("2030-01-01,2,1,3,2,0,0\n", out);
    fclose(out);
    pt_test_contains(outcome(text, size, NULL), pt_test_format("line %zu: high 1", lines + 1));
    pt_bar_file_free(&file);
    free(text);
    free(bars);
}

#define COUNT_OF(table) (sizeof(table) / sizeof *(table))

void pt_test_add(TCase *tests) {
    tcase_add_loop_test(tests, reads_each_kind_without_options, 0, COUNT_OF(kinds));
    tcase_add_loop_test(tests, reads_utf16_in_both_byte_orders, 0, 2);
    tcase_add_loop_test(tests, a_doubt_names_the_option_that_settles_it, 0, COUNT_OF(doubtful));
    tcase_add_loop_test(tests, reads_what_is_clear_and_names_what_is_broken, 0, COUNT_OF(others));
    tcase_add_test(tests, a_swapped_open_and_close_without_a_header_is_noticed);
    tcase_add_test(tests, an_average_price_without_a_header_is_not_taken_for_the_volume);
    tcase_add_test(tests, rows_past_the_limits_are_refused);
    tcase_add_loop_test(tests, a_large_file_keeps_its_bars_and_its_line_numbers, 0, 2);
}

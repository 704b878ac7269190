#include <math.h>
#include <stdio.h>

#include "base/number.h"
#include "base/random.h"
#include "tests/support/suite.h"

/* NAN where the text is no number with that decimal mark. */
static const struct {
    const char *text;
    double by_point, by_comma;
} spellings[] = {
    {"1.234", 1.234, 1234},
    {"1,234", 1234, 1.234},
    {"0,123", NAN, 0.123},
    {"1,23", NAN, 1.23},
    {"1234,567", NAN, 1234.567},
    {"11,105.8", 11105.8, NAN},
    {"1.234.567,5", NAN, 1234567.5},
    {"12,34,567.5", 1234567.5, NAN},
    {"1'234.5", 1234.5, NAN},
    {"1\u202f234,5 €", NAN, 1234.5},
    {"$1,234.50", 1234.5, NAN},
    {"US$ 7", 7, 7},
    {"48.39K", 48390, NAN},
    {"1,5 M", NAN, 1.5e6},
    {"2.1B", 2.1e9, NAN},
    {"1.2e-05", 1.2e-5, NAN},
    {"1E3 EUR", 1000, 1000},
    {".5", 0.5, NAN},
    {"-5", -5, -5},
    {"1.0895025730133057", 1.0895025730133057, NAN},
    {"", NAN, NAN},
    {".", NAN, NAN},
    {"inf", NAN, NAN},
    {"0x10", NAN, NAN},
    {"1.5x", NAN, NAN},
    {"5%", NAN, NAN},
    {"9007199254740993", 9007199254740992, 9007199254740992},
    {"1:5", NAN, NAN},
    {"1/5", NAN, NAN},
    {"18446744073709551616", 0x1p64, 0x1p64},
    {"1e", NAN, NAN},
    {"1e999", NAN, NAN},
    {"\u22125", NAN, NAN},
    {"1.2.3", NAN, NAN},
};

static bool reads_as(const char *text, char decimal, double expected) {
    double value;
    return pt_number_parse(text, decimal, &value) ? value == expected : isnan(expected);
}

START_TEST(reads_the_usual_spellings_and_nothing_else) {
    for (size_t i = 0; i < sizeof spellings / sizeof *spellings; i++)
        ck_assert_msg(reads_as(spellings[i].text, '.', spellings[i].by_point) &&
                          reads_as(spellings[i].text, ',', spellings[i].by_comma),
                      "%s", spellings[i].text);
}

START_TEST(reads_and_writes_the_same_values_as_the_c_library) {
    uint64_t random = 1;
    for (int i = 0; i < 50000; i++) {
        double size = pow(10, 14 * pt_random_uniform(&random) - 5);
        char text[64], again[PT_NUMBER_BYTES + 1], single[PT_NUMBER_BYTES + 1];
        snprintf(text, sizeof text, i % 8 ? "%.*f" : "%.*e", (int)pt_random_below(&random, 20),
                 i % 5 ? size : -size);
        double value = strtod(text, NULL);
        *pt_number_format(again, value) = '\0';
        *pt_number_format_float(single, (float)value) = '\0';
        if (!reads_as(text, '.', value) || strtod(again, NULL) != value ||
            strtof(single, NULL) != (float)value)
            ck_abort_msg("%s became %s and %s", text, again, single);
    }
}

START_TEST(writes_no_needless_digits) {
    const char *texts[] = {"0",         "7",           "1200", "1.08971", "0.00000001",
                           "9999999.5", "143539993.3", "-3",   "100000",  "1e+300"};
    for (size_t i = 0; i < sizeof texts / sizeof *texts; i++) {
        char text[PT_NUMBER_BYTES + 1];
        *pt_number_format(text, strtod(texts[i], NULL)) = '\0';
        ck_assert_str_eq(text, texts[i]);
    }
}

void pt_test_add(TCase *tests) {
    tcase_add_test(tests, reads_the_usual_spellings_and_nothing_else);
    tcase_add_test(tests, reads_and_writes_the_same_values_as_the_c_library);
    tcase_add_test(tests, writes_no_needless_digits);
}

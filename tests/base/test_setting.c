/* One table, read from a command line, a JSON object and YAML. */
#include "base/command/options.h"
#include "base/fields.h"
#include "base/random.h"
#include "base/settings.h"
#include "tests/support/suite.h"

typedef struct {
    uint32_t count;
    int colour;
    int64_t shift, from;
    size_t size;
    double rate, share;
    char word[8];
} values;

static const pt_setting table[] = {
    {PT_OPTION("count", "N", UINT, values, count), .min = 1, .max = UINT32_MAX},
    {PT_OPTION("shift", "N", WHOLE, values, shift), .min = -50, .max = 50},
    {PT_OPTION("rate", "X", NUMBER, values, rate), .max = 1, .below_max = true},
    {PT_OPTION("share", "X", NUMBER, values, share), .max = 1, .above_min = true},
    {PT_OPTION("colour", "C", CHOICE, values, colour), PT_CHOICES("red", "green")},
    {PT_OPTION("word", "W", CHARS, values, word), .max = 7},
    {PT_OPTION("size", "B", BYTES, values, size), .max = 0x1p20},
    {PT_OPTION("from", "DATE", TIME, values, from)},
    {0},
};
static const pt_command command = {.options = table,
                                   .option_count = sizeof table / sizeof *table - 1};
static pt_error err;

/* Takes a value as JSON, and fails unless all three sources agree on it. */
static bool read_all(const char *name, const char *value, values *v) {
    values from_json = {0}, from_yaml = {0};
    const char *text = pt_test_format("{\"%s\": %s}", name, value);
    json_t *json = pt_fields_parse(text, strlen(text), "it", &err);
    pt_test_ok(json, &err);
    const char *string = json_string_value(json_object_get(json, name));
    char *word = pt_test_format("--%s=%s", name, string ? string : value);
    const bool json_ok = pt_fields_read(json, table, &from_json, &err) == PT_OK;
    const bool yaml_ok =
        pt_settings_parse(table, &from_yaml, "f", text, strlen(text), &err) == PT_OK;
    json_decref(json);
    *v = (values){0};
    const bool ok = pt_options_parse(&command, &word, 1, v, &err) == PT_OK;
    ck_assert_msg(json_ok == ok && yaml_ok == ok, "the sources differ on %s", text);
    for (const pt_setting *row = table; row->name; row++)
        ck_assert(pt_setting_equal(row, v, &from_json) && pt_setting_equal(row, v, &from_yaml));
    return ok;
}

START_TEST(each_kind_is_read) {
    values v;
    ck_assert(read_all("count", "4294967295", &v) && v.count == UINT32_MAX);
    ck_assert(read_all("count", "1e6", &v) && v.count == 1000000);
    ck_assert(read_all("shift", "-50", &v) && v.shift == -50);
    ck_assert(read_all("share", "1", &v) && v.share == 1);
    ck_assert(read_all("colour", "\"green\"", &v) && v.colour == 1);
    ck_assert(read_all("word", "\"seventh\"", &v) && !strcmp(v.word, "seventh"));
    ck_assert(read_all("size", "\"1 MiB\"", &v) && v.size == 1 << 20);
    ck_assert(read_all("from", "\"1970-01-02\"", &v) && v.from == 86400);
}

static const char *const refusals[][3] = {
    {"count", "4294967296", "is not a whole number from 1 to 4294967295"},
    {"shift", "0.5", "is not a whole number from -50 to 50"},
    {"rate", "0.999999999", "is not a number from 0 to below 1"}, /* It is 1 as a float. */
    {"share", "0", "is not a number above 0 and at most 1"},
    {"colour", "\"blue\"", "--colour: \"blue\" is not one of red, green"},
    {"word", "\"eighteen\"", "of at most 7 bytes"},
    {"word", "\"a\\tb\"", "without control characters"},
    {"size", "\"2 MiB\"", "from 0 to 1048576"},
};

START_TEST(a_refusal_says_what_is_taken) {
    ck_assert(!read_all(refusals[_i][0], refusals[_i][1], &(values){0}));
    pt_test_contains(err.message, refusals[_i][2]);
}

START_TEST(random_numbers_keep_every_bit) {
    uint64_t random = 1;
    for (int i = 0; i < 500; i++) {
        values v;
        const double x = 1.5 * pt_random_uniform(&random) - 0.25;
        ck_assert_int_eq(read_all("share", pt_test_format("%.17g", x), &v), x > 0 && x <= 1);
        ck_assert_double_eq(v.share, x > 0 && x <= 1 ? x : 0);
    }
}

void pt_test_add(TCase *tests) {
    tcase_add_test(tests, each_kind_is_read);
    tcase_add_loop_test(tests, a_refusal_says_what_is_taken, 0, sizeof refusals / sizeof *refusals);
    tcase_add_test(tests, random_numbers_keep_every_bit);
}

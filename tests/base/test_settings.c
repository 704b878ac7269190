#include <jansson.h>

#include "base/settings.h"
#include "tests/support/suite.h"

typedef struct {
    bool on;
    uint32_t count;
    size_t size;
    double rate;
    char *mode, *note;
    json_t *tree;
} values;

#define ROW(key, type, member) PT_SETTING(key, type, values, member)
static const pt_setting table[] = {
    {ROW("on", FLAG, on), .default_text = "true"},
    {ROW("a.count", UINT, count), .default_text = "3", .min = 1, .max = 9},
    {ROW("a.size", BYTES, size), .default_text = "2 KiB", .max = 0x1p30},
    {ROW("a.b.rate", NUMBER, rate), .max = 1},
    {ROW("mode", TEXT, mode), .default_text = "slow", PT_CHOICES("slow", "fast")},
    {ROW("note", TEXT, note)},
    {ROW("tree", JSON, tree)},
    {0},
};

static values v;
static pt_error err;

static pt_code parse(const char *text, size_t size) {
    pt_settings_free(table, &v);
    pt_test_ok(pt_settings_init(table, &v, &err) == PT_OK, &err);
    return pt_settings_parse(table, &v, "f", text, size, &err);
}

static void parse_ok(const char *text) { pt_test_ok(parse(text, strlen(text)) == PT_OK, &err); }

START_TEST(what_is_left_out_keeps_its_default) {
    static const char *const empty[] = {"", "# nothing\n", "---\n", "a:\n", "{}"};
    for (size_t i = 0; i < sizeof empty / sizeof *empty; i++) {
        parse_ok(empty[i]);
        ck_assert(v.on && v.count == 3 && v.size == 2048 && v.rate == 0 && !v.tree);
        ck_assert_str_eq(v.mode, "slow");
        ck_assert_str_eq(v.note, "");
    }
}

START_TEST(reads_each_kind_as_editors_save_it) {
    parse_ok("\xef\xbb\xbfon: False\r\na:\r\n  count: '9'\r\n  size: 16MiB # large\r\n"
             "  b: {rate: 1e-3}\r\nmode: fast\r\nnote: caf\xc3\xa9");
    ck_assert(!v.on && v.count == 9 && v.size == 16 << 20 && v.rate == 1e-3);
    ck_assert_str_eq(v.mode, "fast");
    ck_assert_str_eq(v.note, "caf\xc3\xa9");
    static const char utf16[] = "\xff\xfeo\0n\0:\0 \0f\0a\0l\0s\0e\0\n";
    pt_test_ok(parse(utf16, sizeof utf16) == PT_OK && !v.on, &err);
}

START_TEST(hands_a_subtree_over_as_json) {
    parse_ok("tree:\n  - {type: conv, size: 4, keep: 0.5, causal: true, text: '4'}\n");
    char *text = json_dumps(v.tree, JSON_COMPACT);
    ck_assert_str_eq(
        text, "[{\"type\":\"conv\",\"size\":4,\"keep\":0.5,\"causal\":true,\"text\":\"4\"}]");
    free(text);
}

static const char *const refusals[][2] = {
    {"on: true\nof: 1\n", "f:2: of: unknown key; use on, a, mode, note, tree"},
    {"a:\n  b:\n    rat: 1\n", "f:3: a.b.rat: unknown key; use rate"},
    {"a: {rate: 1}", "a.rate: unknown key; use count, size, b"},
    {"a:\n  count: 1\n\n  count: 2\n", "f:4: count: duplicate key, first on line 2"},
    {"tree: {x: 1, x: 2}", "f:1: x: duplicate key"},
    {"a: {count: 1}\na.count: 2\n", "f:2: a.count: write each level on its own line"},
    {"a:\n  count: 10\n", "f:2: a.count: \"10\" is not a whole number from 1 to 9"},
    {"a: {count: 4294967297}", "is not a whole number from 1 to 9"},
    {"a: {count: -1}", "\"-1\" is not a whole number"},
    {"a: {count: }", "\"\" is not a whole number"},
    {"a: {size: 2 GiB}", "16 MiB, from 0 to 1073741824"},
    {"a: {size: 2 MB}", "is not a size"},
    {"a: {b: {rate: nan}}", "\"nan\" is not a number from 0 to 1"},
    {"a: {b: {rate: '0,5'}}", "\"0,5\" is not a number"},
    {"on: yes", "\"yes\" is not true or false"},
    {"mode: fas", "\"fas\" is not one of slow, fast"},
    {"mode: [slow]", "f:1: mode: expected one value"},
    {"\na: 3", "f:2: a: expected lines of \"key: value\""},
    {"- on", "f:1: expected lines of \"key: value\""},
    {"tree: &x [*x]", "f:1: aliases are not allowed"},
    {"note: !!binary AA==", "f:1: tags are not allowed"},
    {"tree: [[[[[[[[[[[[[[[[[[[[", "f:1: nested more than 16 levels deep"},
    {"note: \"a\\0b\"", "f:1: the text holds a NUL character"},
    {"on: true\n---\non: false\n", "f:2: a second document is not allowed"},
    {"[a]: 1", "f:1: a key must be plain text"},
    {"a:\n\tcount: 1\n", "line 2 holds a tab"},
    {"a:\n  count:\xc2\xa0"
     "1\n  size: 1\n",
     "line 2 holds a no-break space"},
    {"```yaml\non: true\n", "f:1: found character that cannot start any token"},
    {"on: true\nnote: caf\xe9!\n", "f:2: invalid trailing UTF-8 octet"},
};

START_TEST(refuses_with_file_line_and_cause) {
    for (size_t i = 0; i < sizeof refusals / sizeof *refusals; i++) {
        ck_assert_int_eq(parse(refusals[i][0], strlen(refusals[i][0])), PT_ERR_INVALID);
        pt_test_contains(err.message, refusals[i][1]);
    }
}

START_TEST(sets_and_compares_single_rows) {
    values other = {0};
    parse_ok("");
    pt_test_ok(pt_settings_init(table, &other, &err) == PT_OK, &err);
    pt_test_ok(pt_settings_set(table, &other, "mode", "fast", &err) == PT_OK, &err);
    ck_assert_int_eq(pt_settings_set(table, &other, "a.count", "0", &err), PT_ERR_INVALID);
    for (const pt_setting *row = table; row->name; row++)
        ck_assert_int_eq(pt_setting_equal(row, &v, &other), strcmp(row->name, "mode") != 0);
    pt_settings_free(table, &other);
}

void pt_test_add(TCase *tests) {
    tcase_add_test(tests, what_is_left_out_keeps_its_default);
    tcase_add_test(tests, reads_each_kind_as_editors_save_it);
    tcase_add_test(tests, hands_a_subtree_over_as_json);
    tcase_add_test(tests, refuses_with_file_line_and_cause);
    tcase_add_test(tests, sets_and_compares_single_rows);
}

#include "base/file.h"
#include "base/random.h"
#include "core/train/tokens_split.h"
#include "tests/support/suite.h"

static pt_tokens read_tokens(const char *text, const char *format) {
    pt_tokens tokens;
    pt_error err;
    pt_test_ok(pt_tokens_read(&tokens, pt_test_write("file", text), format, &err) == PT_OK, &err);
    return tokens;
}

static const char *const spellings[] = {
    "1 20 3\n0 4\n",
    "1,20,3\r\n0,4",
    "\ufeff1;20;3\r0;4;\r;;\r",
    "\n  1 20   3 \n\n0\t4\n\n",
    "ids\n1, 20, 3\n0, 4\n",
    "\"1\",\"20\",\"3\"\n\"0\",\"4\",\"\"\n",
    "1.0,20.0,3.0\n0.0,4.0,\n",
    "1.000e+00 2.000e+01 3.000e+00\n0.000e+00 4.000e+00\n",
};

START_TEST(ids_read_the_same_however_they_were_saved) {
    pt_tokens tokens = read_tokens(spellings[_i], "auto");
    ck_assert(!tokens.text);
    ck_assert_uint_eq(tokens.count, 2);
    ck_assert_uint_eq(tokens.vocabulary, 21);
    ck_assert(tokens.ends[0] == 0 && tokens.ends[1] == 3 && tokens.ends[2] == 5);
    const float expected[] = {1, 20, 3, 0, 4};
    for (size_t i = 0; i < 5; i++) ck_assert_float_eq(tokens.ids[i], expected[i]);
    pt_tokens_free(&tokens);
}

static const struct {
    const char *text, *cause;
} refusals[] = {
    {"1 2 3\nids\n4 5 6\n", "line 2: \"ids\" is not a number"},
    {"1 2 3\r\n4 -100 6\r\n", "line 2: -100 is not a whole number"},
    {"1 2.5 3\n", "2.5 is not"},
    {"11 22 nan\n", "nan is not"},
    {"1 16777216\n", "from 0 to 16777215"},
    {"1,,3\n", "\"\" is not"},
    {",0,1,2\n0,5,6,7\n", "line 1: \"\" is not"},
    {"1,200 3,400\n", "\"200 3\" is not"},
    {"3,1;4,0\n", "3.1 is not"},
    {"[1, 2]\n[3, 4]\n", "\"[1\" is not"},
};

START_TEST(doubtful_ids_are_refused_rather_than_read_as_text) {
    pt_tokens tokens;
    pt_error err;
    ck_assert(pt_tokens_read(&tokens, pt_test_write("file", refusals[_i].text), "auto", &err));
    pt_test_contains(err.message, refusals[_i].cause);
    pt_test_contains(err.message, "tokens.format=text");
    pt_tokens_free(&tokens);
}

START_TEST(a_byte_order_mark_may_announce_utf16) {
    const char *path = pt_test_path("wide");
    pt_tokens tokens;
    pt_error err;
    pt_test_ok(pt_file_write(path,
                             "\xff\xfe"
                             "7\0 \0"
                             "8\0",
                             8, &err) == PT_OK,
               &err);
    pt_test_ok(pt_tokens_read(&tokens, path, "auto", &err) == PT_OK, &err);
    ck_assert(!tokens.text && tokens.ends[1] == 2 && tokens.ids[0] == 7 && tokens.ids[1] == 8);
    pt_tokens_free(&tokens);
    pt_test_ok(pt_file_write(path,
                             "7\0 \0"
                             "8\0",
                             6, &err) == PT_OK,
               &err);
    ck_assert_int_eq(pt_tokens_read(&tokens, path, "auto", &err), PT_ERR_INVALID);
    pt_test_contains(err.message, "NUL byte");
}

START_TEST(text_is_its_bytes) {
    pt_tokens tokens = read_tokens("Caf\xc3\xa9 7\r\n", "auto");
    ck_assert(tokens.text && tokens.count == 1 && tokens.ends[1] == 9 && tokens.vocabulary == 256);
    const float expected[] = {67, 97, 102, 195, 169, 32, 55, 13, 10};
    for (size_t i = 0; i < 9; i++) ck_assert_float_eq(tokens.ids[i], expected[i]);
    pt_tokens_free(&tokens);
    tokens = read_tokens("1 2", "text");
    ck_assert(tokens.text && tokens.ids[0] == '1');
    pt_tokens_free(&tokens);
}

/* Its ids count up, so each tells its own place. */
static pt_tokens counting_lines(uint64_t *random, size_t lines) {
    const char *text = "";
    for (size_t id = 0; lines--; text = pt_test_format("%s\n", text))
        for (size_t n = 20 + pt_random_below(random, 30); n--;)
            text = pt_test_format("%s %zu", text, id++);
    return read_tokens(text, "ids");
}

static void check_window(const pt_tokens *tokens, pt_token_window window, uint32_t longest) {
    ck_assert(window.length >= 1 && window.length <= longest);
    for (size_t i = 0; i <= tokens->count; i++)
        ck_assert(tokens->ends[i] <= window.ids[0] || tokens->ends[i] > window.ids[window.length]);
}

START_TEST(training_never_sees_what_is_held_out) {
    uint64_t random = (uint64_t)_i;
    pt_tokens tokens = counting_lines(&random, 1 + (size_t)_i % 5);
    uint32_t longest = 2 + (uint32_t)pt_random_below(&random, 40);
    pt_token_part training, held_out;
    pt_error err;
    pt_test_ok(!pt_tokens_split(&tokens, longest, 0.25, &training, &held_out, &err), &err);
    size_t labels = 0, sequences = tokens.count == 1 ? 2 : tokens.count;
    for (size_t i = 0; i < held_out.count; i++) {
        check_window(&tokens, pt_token_part_window(&held_out, i), longest);
        labels += pt_token_part_window(&held_out, i).length;
    }
    ck_assert_uint_eq(labels, held_out.labels);
    ck_assert_uint_eq(training.labels + labels, tokens.ends[tokens.count] - sequences);
    float highest = 0;
    for (int i = 0; i < 1000; i++) {
        pt_token_window window = pt_token_part_draw(&training, &random);
        check_window(&tokens, window, longest);
        highest = fmaxf(highest, window.ids[window.length]);
    }
    ck_assert_float_eq(highest + 1, pt_token_part_window(&held_out, 0).ids[0]);
    pt_token_part_free(&held_out);
    pt_token_part_free(&training);
    pt_tokens_free(&tokens);
}

void pt_test_add(TCase *tests) {
    tcase_add_loop_test(tests, ids_read_the_same_however_they_were_saved, 0,
                        sizeof spellings / sizeof *spellings);
    tcase_add_loop_test(tests, doubtful_ids_are_refused_rather_than_read_as_text, 0,
                        sizeof refusals / sizeof *refusals);
    tcase_add_test(tests, a_byte_order_mark_may_announce_utf16);
    tcase_add_test(tests, text_is_its_bytes);
    tcase_add_loop_test(tests, training_never_sees_what_is_held_out, 0, 10);
}

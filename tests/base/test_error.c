#include "tests/support/suite.h"

/* A text, then how the command line and Python show it. */
static const char *const spellings[][3] = {
    {"", "", ""},
    {"a-b --c", "a-b --c", "a-b --c"},
    {"give " PT_NAMED("shift-hours") " for UTC-5", "give --shift-hours for UTC-5",
     "give shift_hours= for UTC-5"},
    {PT_NAMED("from") PT_NAMED("to"), "--from--to", "from=to="},
    /* Cut off by the end of a message. */
    {"give \001\001date-o", "give --date-o", "give date_o"},
    {"give \001", "give -", "give "},
    /* Other people's control characters are left for whoever escapes them. */
    {"a\001b\002 \001\001 c-d\002", "a\001b\002 \001\001 c-d\002", "a\001b\002 \001\001 c-d\002"},
};

START_TEST(a_setting_is_spelled_for_its_reader) {
    const char *const *row = spellings[_i];
    ck_assert_str_eq(pt_spell_settings(pt_test_format("%s", row[0]), PT_SPELL_OPTION), row[1]);
    ck_assert_str_eq(pt_spell_settings(pt_test_format("%s", row[0]), PT_SPELL_ARGUMENT), row[2]);
}

START_TEST(a_message_of_any_length_is_spelled_without_control_characters) {
    pt_error err;
    for (int padding = 480; padding < 520; padding++) {
        pt_fail(&err, PT_ERR_USAGE, "%*s", padding, "");
        ck_assert_int_eq(pt_error_append(&err, "give " PT_NAMED("date-order") "."), PT_ERR_USAGE);
        pt_spell_settings(err.message, padding % 2 ? PT_SPELL_OPTION : PT_SPELL_ARGUMENT);
        ck_assert_ptr_null(strpbrk(err.message, "\001\002"));
    }
}

void pt_test_add(TCase *tests) {
    tcase_add_loop_test(tests, a_setting_is_spelled_for_its_reader, 0,
                        sizeof spellings / sizeof *spellings);
    tcase_add_test(tests, a_message_of_any_length_is_spelled_without_control_characters);
}

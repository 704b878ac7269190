#include <stdint.h>

#include "base/command/options.h"
#include "tests/support/suite.h"

typedef struct {
    double rate;
} shared;

typedef struct {
    const char *file, *name;
    bool quiet;
    int64_t count, from;
    shared group;
} arguments;

static const pt_setting shared_options[] = {
    {PT_OPTION("rate", "X", NUMBER, shared, rate), .min = -1, .max = 1}};
static const pt_option_group group = {"Shared", shared_options, 1, &(shared){0.5}, sizeof(shared)};
static const pt_setting options[] = {
    {.kind = PT_SETTING_NESTED, .offset = offsetof(arguments, group), .group = &group},
    {PT_OPTION(NULL, "FILE", TEXT, arguments, file)},
    {PT_OPTION("name", "NAME", TEXT, arguments, name), .required = true},
    {PT_OPTION("quiet", NULL, FLAG, arguments, quiet)},
    {PT_OPTION("count", "N", WHOLE, arguments, count), .min = 1, .max = 1e18},
    {PT_OPTION("from", "DATE", TIME, arguments, from)},
};
static const pt_command command = {.options = options,
                                   .option_count = sizeof options / sizeof *options,
                                   .defaults = &(arguments){.count = 7},
                                   .arguments_size = sizeof(arguments)};

static pt_error err;

static pt_code parse(const char *line, arguments *out) {
    char *words[16], *rest = pt_test_format("%s", line);
    size_t count = 0;
    while (rest) words[count++] = strsep(&rest, " ");
    arguments *defaults = pt_options_defaults(&command, &err);
    *out = *defaults;
    free(defaults);
    return pt_options_parse(&command, words, count, out, &err);
}

START_TEST(defaults_stand_until_an_option_is_given) {
    arguments args;
    pt_test_ok(parse("--name a", &args) == PT_OK, &err);
    ck_assert(!args.file && !args.quiet && args.count == 7 && args.group.rate == 0.5);
    pt_test_ok(parse("--rate -0.25 - --name=a=b --quiet --count 9007199254740993 --from 1970-01-02",
                     &args) == PT_OK,
               &err);
    ck_assert(args.quiet && args.count == 9007199254740993 && args.group.rate == -0.25);
    ck_assert_int_eq(args.from, 86400);
    ck_assert_str_eq(args.file, "-");
    ck_assert_str_eq(args.name, "a=b");
    pt_test_ok(parse("--name a -- --quiet", &args) == PT_OK, &err);
    ck_assert_str_eq(args.file, "--quiet");
}
END_TEST

static const char *const faults[][2] = {
    {"--quiet", "--name NAME is required"},
    {"--name", "--name: needs a value"},
    {"--name --quiet", "--name: needs a value"},
    {"--name a --name b", "repeated option \"--name\""},
    {"--nam a", "unknown option \"--nam\""},
    {"--token=secret", "unknown option \"--token\""},
    {"-name a", "unknown option \"-name\""},
    {"one two", "unexpected argument \"two\""},
    {"--quiet=no", "--quiet: takes no value"},
    {"--count 0", "--count: \"0\" is not a whole number from 1 to"},
    {"--count 1.5", "not a whole number"},
    {"--count 99999999999999999999", "not a whole number"},
    {"--rate nan", "--rate: \"nan\" is not a number from -1 to 1"},
    {"--rate=", "not a number"},
    {"--from 2023-02-30", "--from: \"2023-02-30\" is not a date"},
};

START_TEST(a_fault_is_named) {
    arguments args;
    ck_assert_int_eq(parse(faults[_i][0], &args), PT_ERR_USAGE);
    pt_test_contains(err.message, faults[_i][1]);
}
END_TEST

void pt_test_add(TCase *tests) {
    tcase_add_test(tests, defaults_stand_until_an_option_is_given);
    tcase_add_loop_test(tests, a_fault_is_named, 0, sizeof faults / sizeof *faults);
}

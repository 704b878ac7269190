#include <errno.h>
#include <fcntl.h>
#include <glob.h>
#include <signal.h>
#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/random.h"
#include "core/publish/publish.h"
#include "tests/support/suite.h"

#define PATH "m.safetensors"
#define ARCHITECTURE "{\"input\":{\"size\":2},\"layers\":[{\"type\":\"dense\",\"size\":1}]}"

static pt_error err;
static pt_published done;

/* The rename of this number, from 1, is killed or else fails. Every step ends in a rename. */
static int doomed_rename;
static bool killing;

int rename(const char *from, const char *to) {
    if (--doomed_rename != 0) return renameat(AT_FDCWD, from, AT_FDCWD, to);
    if (killing) raise(SIGKILL);
    errno = ENOSPC;
    return -1;
}

static void enter(void) { ck_assert_int_eq(chdir(pt_test_path("")), 0); }

typedef enum { PUBLISH, HOLD_BACK, ROLL_BACK, ACTIONS } action;

/* A model's first weight is its number. */
static pt_code act_locked(pt_publisher *publisher, action what, int number) {
    pt_model *model = pt_model_new(ARCHITECTURE, 1, &err);
    pt_model_params(model)[0] = (float)number;
    const pt_code rc =
        what == PUBLISH ? pt_publish_model(publisher, model, &done, &err)
        : what == ROLL_BACK
            ? pt_publish_rollback(publisher, &done, &err)
            : pt_publish_candidate(publisher, model, "no " PT_NAMED("replace"), &done, &err);
    pt_model_free(model);
    return rc;
}

static pt_code act(action what, int number) {
    pt_publisher *publisher = pt_publish_lock(PATH, &err);
    const pt_code rc = publisher ? act_locked(publisher, what, number) : err.code;
    pt_publish_unlock(publisher);
    return rc;
}

static void must(action what, int number) { pt_test_ok(act(what, number) == PT_OK, &err); }

static int number_of(const char *path) {
    pt_model *model = pt_model_load(path, &err);
    pt_test_ok(model, &err);
    const int number = (int)pt_model_params(model)[0];
    pt_model_free(model);
    return number;
}

/* The numbers of the models in the folder as bits, and its files as "NAME=NUMBER ...". */
static uint64_t survey(bool with_temporary, const char **listing) {
    glob_t found;
    uint64_t numbers = 0;
    *listing = "";
    glob("m.*", 0, NULL, &found);
    for (char **name = found.gl_pathv; name && *name; name++) {
        if (!with_temporary && strstr(*name, ".tmp")) continue;
        numbers |= (uint64_t)1 << number_of(*name);
        *listing = pt_test_format("%s%s=%d ", *listing, *name + 2, number_of(*name));
    }
    globfree(&found);
    return numbers;
}

static const char *files(void) {
    const char *listing;
    survey(true, &listing);
    return listing;
}

START_TEST(older_models_are_kept_and_come_back_in_turn) {
    must(PUBLISH, 1);
    ck_assert(done.servable && !*done.kept.text);
    for (int number = 2; number <= 4; number++) must(PUBLISH, number);
    ck_assert_str_eq(done.kept.text, "m.previous");
    must(HOLD_BACK, 5);
    must(HOLD_BACK, 6);
    ck_assert_str_eq(done.written.text, "m.candidate");
    ck_assert_str_eq(
        files(), "candidate=6 candidate.1=5 previous=3 previous.1=1 previous.2=2 safetensors=4 ");
    pt_test_contains(pt_test_shell("pareto inspect m.candidate").out, "no --replace");

    pt_test_contains(pt_test_shell("pareto rollback m").err, "did you mean " PATH);
    must(PUBLISH, 4); /* The same again is no step to go back. */
    for (int number = 3; number >= 1; number--) {
        pt_test_contains(pt_test_shell("pareto rollback " PATH).out, "as m.candidate.\n");
        ck_assert_int_eq(number_of(PATH), number);
    }
    const pt_test_result refused = pt_test_shell("pareto rollback " PATH);
    ck_assert_int_eq(refused.status, 1);
    pt_test_contains(refused.err, "there is no earlier model");
    ck_assert_int_eq(pt_test_shell("pareto rollback " PATH " --to m.candidate").status, 0);
    ck_assert_str_eq(files(), "candidate=2 candidate.1=5 candidate.2=6 candidate.3=4 candidate.4=3 "
                              "previous=1 safetensors=2 ");
}

START_TEST(a_deleted_or_damaged_model_can_be_rolled_back_but_not_to) {
    for (int number = 1; number <= 3; number++) must(PUBLISH, number);
    unlink(PATH);
    must(ROLL_BACK, 0);
    ck_assert_str_eq(files(), "previous=1 safetensors=2 ");
    pt_test_write(PATH, "damaged");
    must(ROLL_BACK, 0);
    ck_assert_str_eq(pt_test_read("m.candidate", NULL), "damaged");
    pt_test_write("m.previous", "damaged");
    ck_assert_int_eq(act(ROLL_BACK, 0), PT_ERR_INVALID);
    ck_assert_int_eq(pt_test_shell("pareto rollback " PATH " --to m.candidate").status, 1);
    ck_assert_int_eq(number_of(PATH), 1);
}

START_TEST(a_private_model_behind_a_link_stays_so) {
    pt_test_shell("mkdir store; ln -s store/v1 " PATH);
    must(PUBLISH, 1);
    pt_test_shell("chmod 600 store/v1");
    must(PUBLISH, 2);
    must(HOLD_BACK, 3);
    must(PUBLISH, 4);
    must(ROLL_BACK, 0);
    ck_assert_int_eq(number_of("store/v1"), 2);
    ck_assert_str_eq(pt_test_shell("readlink " PATH "; stat -L -c %%a m.* | uniq").out,
                     "store/v1\n600\n");
    pt_test_shell("ln -sf m.previous " PATH);
    ck_assert_int_eq(act(ROLL_BACK, 0), PT_ERR_INVALID);
    pt_test_contains(err.message, "is a link to its own backup");
}

START_TEST(a_path_that_cannot_be_written_is_found_early) {
    pt_test_shell("ln -s nowhere/m dangling");
    const char *const paths[] = {"", ".", "nowhere/m", "dangling"};
    for (size_t i = 0; i < sizeof paths / sizeof *paths; i++)
        ck_assert_int_eq(pt_publish_check(paths[i], &err), PT_ERR_IO);
    pt_test_ok(!pt_publish_check(PATH, &err) && !pt_publish_check("/dev/null", &err), &err);
}

/* Each reads the present model and publishes its successor. */
START_TEST(runs_take_turns) {
    enum { RUNS = 4, TURNS = 8 };
    must(PUBLISH, 0);
    for (int run = 0; run < RUNS; run++) {
        if (fork()) continue;
        for (int turn = 0; turn < TURNS; turn++) {
            pt_publisher *publisher = pt_publish_lock(PATH, &err);
            if (!publisher || act_locked(publisher, PUBLISH, number_of(PATH) + 1)) _exit(1);
            pt_publish_unlock(publisher);
        }
        _exit(0);
    }
    for (int status; wait(&status) > 0;) ck_assert_int_eq(status, 0);
    ck_assert_int_eq(number_of(PATH), RUNS * TURNS);
    ck_assert_uint_eq(survey(true, &(const char *){0}), ((uint64_t)2 << (RUNS * TURNS)) - 1);
}

START_TEST(no_kill_or_failure_loses_a_model) {
    uint64_t random = (uint64_t)_i;
    must(PUBLISH, 0);
    uint64_t before = 1;
    for (int number = 1; number < 40; number++) {
        const action what = (action)pt_random_below(&random, ACTIONS);
        const int step = 1 + (int)pt_random_below(&random, 5), present = number_of(PATH);
        killing = pt_random_below(&random, 2);
        if (!fork()) {
            doomed_rename = step;
            _exit(act(what, number) != PT_OK);
        }
        int status;
        wait(&status);
        const char *listing;
        const uint64_t after = survey(false, &listing);
        ck_assert_msg((before & after) == before, "step %d left %s", number, listing);
        if (status == 0 && what != ROLL_BACK) ck_assert(after >> number & 1);
        if (what == HOLD_BACK || (status && WIFEXITED(status)))
            ck_assert_int_eq(number_of(PATH), present);

        before = survey(true, &listing);
        pt_test_write("m.previous.7.tmp", "half a model");
        pt_publish_unlock(pt_publish_lock(PATH, &err));
        ck_assert_uint_eq(survey(true, &listing), before);
        ck_assert_msg(!strstr(listing, ".tmp"), "%s", listing);
    }
}

void pt_test_add(TCase *tests) {
    tcase_add_checked_fixture(tests, enter, NULL);
    tcase_add_test(tests, older_models_are_kept_and_come_back_in_turn);
    tcase_add_test(tests, a_deleted_or_damaged_model_can_be_rolled_back_but_not_to);
    tcase_add_test(tests, a_private_model_behind_a_link_stays_so);
    tcase_add_test(tests, a_path_that_cannot_be_written_is_found_early);
    tcase_add_test(tests, runs_take_turns);
    tcase_add_loop_test(tests, no_kill_or_failure_loses_a_model, 0, 5);
}

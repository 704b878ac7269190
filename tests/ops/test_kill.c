/* kill -9 in the middle of saving a model. */
#include <glob.h>
#include <signal.h>
#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/random.h"
#include "core/model/model.h"
#include "tests/ops/answers.h"
#include "tests/support/suite.h"

static const char ARCHITECTURE[] =
    "{\"input\":{\"size\":256},\"layers\":[{\"type\":\"dense\",\"size\":256}]}";

static size_t count_files(const char *pattern) {
    glob_t found = {0};
    glob(pt_test_path(pattern), GLOB_PERIOD, NULL, &found);
    size_t count = found.gl_pathc;
    globfree(&found);
    return count;
}

/* The child saves the two models in turn until it is killed, delay_us after it began. */
static void kill_a_saver(pt_model *const models[2], const char *path, unsigned delay_us) {
    pt_error err;
    int began[2], status;
    ck_assert_int_eq(pipe(began), 0);
    pid_t saver = fork();
    ck_assert_int_ge(saver, 0);
    close(began[1]);
    if (saver == 0) {
        for (int turn = 0; pt_model_save(models[turn], path, &err) == PT_OK;) turn ^= 1;
        _exit(1);
    }
    ck_assert_int_eq(read(began[0], &status, 1), 0);
    close(began[0]);
    usleep(delay_us);
    kill(saver, SIGKILL);
    waitpid(saver, &status, 0);
    ck_assert(WIFSIGNALED(status));
}

START_TEST(the_file_is_always_one_whole_model) {
    pt_error err;
    char *path = pt_test_path("model.safetensors");
    pt_model *models[2];
    uint64_t two_saves_us = 0, seed = 1;
    for (int i = 0; i < 2; i++) {
        pt_test_ok((models[i] = pt_model_new(ARCHITECTURE, i, &err)), &err);
        uint64_t start = pt_clock_ns();
        pt_test_ok(pt_model_save(models[i], path, &err) == PT_OK, &err);
        two_saves_us += (pt_clock_ns() - start) / 1000 + 1;
    }
    size_t kills = pt_ops_size("PT_KILLS", 60), first = 0;
    for (size_t i = 0; i < kills; i++) {
        kill_a_saver(models, path, pt_random_below(&seed, two_saves_us));
        pt_model *found = pt_model_load(path, &err);
        pt_test_ok(found != NULL, &err);
        bool is_first = !strcmp(pt_model_version(found), pt_model_version(models[0]));
        if (!is_first) ck_assert_str_eq(pt_model_version(found), pt_model_version(models[1]));
        first += is_first;
        pt_model_free(found);
    }
    /* What a killed saver leaves behind must not look like a model to the daemon. */
    ck_assert_uint_eq(count_files("*.safetensors"), 1);
    printf(
        "kill -9: %zu kills left the first model %zu times and the second %zu; %zu left a draft\n",
        kills, first, kills - first, count_files("*") - 3);
    for (int i = 0; i < 2; i++) pt_model_free(models[i]);
}

void pt_test_add(TCase *tests) { tcase_add_test(tests, the_file_is_always_one_whole_model); }

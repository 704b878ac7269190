/* Pipelined streams, with every answer checked, while the model is replaced, other clients
 * misbehave and descriptors run out. It speaks the protocol itself: libpareto's retries would hide
 * a lost answer. PT_SOAK_DECISIONS and PT_SOAK_RELOADS set its length. */
#include <dirent.h>
#include <signal.h>
#include <stdio.h>
#include <sys/param.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <unistd.h>

#include "base/file.h"
#include "tests/ops/bad_clients.h"
#include "tests/ops/requests.h"
#include "tests/support/daemon.h"
#include "tests/support/suite.h"

enum { CONNECTIONS = 4, STREAMS = 32, DESCRIPTORS = 80, STAGES = 10 };

typedef struct {
    int fd;
    FILE *answers;
    size_t bar[STREAMS]; /* That each stream has been asked about last. */
} connection;

typedef struct {
    pt_test_daemon daemon;
    connection connections[CONNECTIONS];
    pt_bad_clients bad_clients;
    pt_ops_answers right[2];
    char *model_path, *model_bytes[2];
    size_t model_sizes[2];
    size_t decisions, rounds, reloads;
    int wanted, served; /* Of the two versions. */
    pt_arena arena;
} soak;

/* Each stream stands at a bar of its own, and starts over with a history at the market's end. */
static void ask(soak *s, connection *c) {
    static uint8_t frames[STREAMS * PT_OPS_FRAME_MOST];
    size_t size = 0;
    for (size_t i = 0; i < STREAMS; i++) {
        bool over = s->rounds == 1 || ++c->bar[i] == PT_OPS_BARS;
        if (over) c->bar[i] = PT_OPS_FIRST + (size_t)(c - s->connections) * STREAMS + i;
        size += pt_ops_pack_decide(frames + size, s->rounds * STREAMS + i, i, c->bar[i],
                                   over ? PT_TEST_BARS_NEEDED : 2);
    }
    if (send(c->fd, frames, size, MSG_NOSIGNAL) != (ssize_t)size) ck_abort_msg("send: %m");
}

static const Pareto__V1__Response *receive(soak *s, connection *c) {
    uint8_t header[PT_FRAME_HEADER], body[PT_OPS_FRAME_MOST];
    pt_error err;
    size_t size = fread(header, sizeof header, 1, c->answers) ? pt_frame_length(header) : 0;
    if (!size || size > sizeof body || !fread(body, size, 1, c->answers))
        ck_abort_msg("an answer was lost after %zu", s->decisions);
    pt_arena_reset(&s->arena);
    const Pareto__V1__Response *response =
        pt_frame_unpack(&pareto__v1__response__descriptor, body, size, &s->arena, &err);
    if (!response) ck_abort_msg("%s", err.message);
    if (response->result_case == PARETO__V1__RESPONSE__RESULT_ERROR)
        ck_abort_msg("an error after %zu: %s", s->decisions, response->error->message);
    return response;
}

/* An answer must be wholly that of the version which it names. */
static void check(soak *s, size_t bar, const Pareto__V1__Decision *decision) {
    pt_ops_answer answer = {.action = (pareto_action)decision->action};
    for (int i = 0; i < PARETO_ACTIONS; i++) {
        answer.expected[i] = decision->outlooks[i]->expected;
        answer.worst[i] = decision->outlooks[i]->quantiles[0];
    }
    int version = !strcmp(decision->model_version, s->right[1].version);
    if (decision->bar_time != pt_ops_bars()[bar].time ||
        !pt_ops_agree(&answer, &s->right[version].on[bar]))
        ck_abort_msg("a wrong answer on bar %zu after %zu", bar, s->decisions);
    if (version == s->wanted && version != s->served) s->served = version, s->reloads++;
    s->decisions++;
}

static void run_round(soak *s) {
    s->rounds++;
    for (int i = 0; i < CONNECTIONS; i++) ask(s, &s->connections[i]);
    if (s->rounds % 8 == 0) pt_bad_clients_act(&s->bad_clients);
    for (connection *c = s->connections; c < s->connections + CONNECTIONS; c++) {
        bool answered[STREAMS] = {0};
        for (int i = 0; i < STREAMS; i++) {
            const Pareto__V1__Response *response = receive(s, c);
            size_t stream = response->id - s->rounds * STREAMS;
            if (stream >= STREAMS || answered[stream]) ck_abort_msg("an answer that is not owed");
            answered[stream] = true;
            check(s, c->bar[stream], response->decision);
        }
    }
}

/* By a rename and in place, in turn. */
static void replace_model(soak *s) {
    pt_error err;
    int next = s->wanted ^= 1;
    unlink(pt_test_path("journal")); /* Or ten million decisions would fill the disk. */
    if (s->reloads % 4 < 2) {
        pt_test_ok(!pt_file_write(s->model_path, s->model_bytes[next], s->model_sizes[next], &err),
                   &err);
        return;
    }
    FILE *file = fopen(s->model_path, "wb");
    ck_assert(file && fwrite(s->model_bytes[next], s->model_sizes[next], 1, file) && !fclose(file));
}

static size_t count_descriptors(pid_t pid) {
    char path[32];
    snprintf(path, sizeof path, "/proc/%d/fd", pid);
    DIR *folder = opendir(path);
    ck_assert_ptr_nonnull(folder);
    size_t count = 0;
    for (const struct dirent *entry; (entry = readdir(folder));) count += entry->d_name[0] != '.';
    closedir(folder);
    return count;
}

static void await_descriptors(const soak *s, size_t least, size_t most) {
    size_t count;
    for (int waited = 0; (count = count_descriptors(s->daemon.pid)) < least || count > most;
         waited++) {
        ck_assert_msg(waited < 12000, "the daemon keeps %zu descriptors", count);
        usleep(5000);
    }
}

/* Each stage begins with a reload while the daemon has no descriptor to spare. */
static void run_stage(soak *s, size_t decisions, size_t reloads) {
    struct rlimit limit;
    ck_assert(!getrlimit(RLIMIT_NOFILE, &limit));
    limit.rlim_cur = DESCRIPTORS;
    ck_assert(!prlimit(s->daemon.pid, RLIMIT_NOFILE, &limit, NULL));
    pt_bad_clients_flood(&s->bad_clients);
    await_descriptors(s, DESCRIPTORS, SIZE_MAX);
    replace_model(s);
    for (int i = 0; i < 4; i++, usleep(20000)) run_round(s);
    pt_bad_clients_leave(&s->bad_clients);
    pt_test_contains(pt_test_http_get(s->daemon.http_address, "/metrics"), "200 OK");
    kill(s->daemon.pid, SIGHUP); /* It also raises the limit again. */
    while (s->decisions < decisions || s->reloads < reloads || s->served != s->wanted) {
        if (s->served == s->wanted && s->reloads < reloads) replace_model(s);
        run_round(s);
        if (s->decisions >= decisions) usleep(20000); /* Only reloads are left to wait for. */
    }
    pt_bad_clients_leave(&s->bad_clients);
}

static size_t resident_kib(pid_t pid) {
    return atol(strstr(pt_test_read(pt_test_format("/proc/%d/status", pid), NULL), "VmRSS:") + 6);
}

static void prepare(soak *s) {
    const char *names[] = {"model", "other"};
    for (int i = 1; i >= 0; i--) {
        s->model_path = pt_test_save_trader(names[i], (pt_test_trader){.seed = 3 + i});
        s->model_bytes[i] = pt_test_read(s->model_path, &s->model_sizes[i]);
    }
    s->daemon =
        pt_test_daemon_start("{models: {rescan_ms: 100}, journal: {buffer: 1 MiB}}",
                             pt_test_format("--workers 2 --state %s --journal %s",
                                            pt_test_path("state"), pt_test_path("journal")));
    for (int i = 0; i < 2; i++) pt_ops_record(&s->right[i], s->daemon.address, names[i]);
    for (connection *c = s->connections; c < s->connections + CONNECTIONS; c++)
        c->answers = fdopen(c->fd = pt_test_connect(s->daemon.address), "r");

    static uint8_t frames[8 * PT_OPS_FRAME_MOST];
    size_t size = pt_ops_pack_decide(frames, 1, 0, PT_OPS_FIRST, PT_TEST_BARS_NEEDED);
    for (size_t i = 1; i <= 16; i++)
        size += pt_ops_pack_decide(frames + size, 1 + i, 0, PT_OPS_FIRST + i, 2);
    /* Large enough for the threads that take long work. */
    size += pt_ops_pack_infer(frames + size, "model", 300 * pt_test_input_size(PT_TEST_HISTORY));
    s->bad_clients =
        (pt_bad_clients){.address = s->daemon.address, .frames = frames, .size = size, .seed = 1};
    s->arena.budget = 1 << 20;
}

START_TEST(no_answer_is_wrong_or_lost_and_nothing_grows) {
    static soak s;
    size_t decisions = pt_ops_size("PT_SOAK_DECISIONS", 40000),
           reloads = pt_ops_size("PT_SOAK_RELOADS", 20);
    prepare(&s);
    run_round(&s);
    /* The loader opens a file now and then. */
    size_t descriptors = SIZE_MAX, resident[STAGES];
    for (int i = 0; i < 10; i++, usleep(5000))
        descriptors = MIN(descriptors, count_descriptors(s.daemon.pid));
    for (size_t stage = 1; stage <= STAGES; stage++) {
        run_stage(&s, decisions * stage / STAGES, reloads * stage / STAGES);
        await_descriptors(&s, 0, descriptors);
        resident[stage - 1] = resident_kib(s.daemon.pid);
        printf("soak: %zu decisions, %zu reloads, %zu bad clients, %zu floods; %zu KiB, %zu "
               "descriptors\n",
               s.decisions, s.reloads, s.bad_clients.acts, s.bad_clients.floods,
               resident[stage - 1], descriptors);
        fflush(stdout);
    }
#if !defined(__SANITIZE_ADDRESS__) && !defined(__SANITIZE_THREAD__) /* They hold on to memory. */
    ck_assert_uint_le(resident[STAGES - 1], resident[STAGES / 2 - 1] + 4096);
#endif
    int status = pt_test_daemon_stop(&s.daemon);
    const char *report = strstr(pt_test_daemon_log(&s.daemon), "Sanitizer");
    ck_assert_msg(status == 0 && !report, "exit status %d: %.3500s", status, report ? report : "");
}

void pt_test_add(TCase *tests) {
    tcase_add_test(tests, no_answer_is_wrong_or_lost_and_nothing_grows);
}

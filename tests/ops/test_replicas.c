/* conf/haproxy.cfg under Debian's haproxy, with three replicas that die and restart under load. */
#include <arpa/inet.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "tests/ops/answers.h"
#include "tests/support/daemon.h"
#include "tests/support/suite.h"

enum { REPLICAS = 3, TRADERS = 6 };

typedef struct {
    pthread_t thread;
    pareto_client *client;
    atomic_size_t decisions;
} trader;

static pt_ops_answers right;
static atomic_bool stopping;

/* Follows the market bar by bar, over and over. Only the first call of a pass holds a history. */
static void *trade(void *argument) {
    trader *t = argument;
    pareto_error err;
    pareto_stream *stream = pareto_stream_open(t->client, "model", "EURUSD", &err);
    for (size_t bar = PT_OPS_FIRST; !stopping;
         bar = bar + 1 < PT_OPS_BARS ? bar + 1 : PT_OPS_FIRST) {
        size_t count = bar == PT_OPS_FIRST ? PT_TEST_BARS_NEEDED : 2;
        pareto_account account = pt_ops_account(bar);
        const pareto_decision *decision =
            pareto_stream_decide(stream, pt_ops_bars() + bar + 1 - count, count, &account, &err);
        if (!decision) ck_abort_msg("bar %zu got no decision: %s", bar, err.message);
        pt_ops_answer answer = pt_ops_summarize(decision);
        if (decision->bar_time != pt_ops_bars()[bar].time || !pt_ops_agree(&answer, &right.on[bar]))
            ck_abort_msg("bar %zu got a wrong decision", bar);
        t->decisions++;
        usleep(1000);
    }
    return NULL;
}

static void await_progress(trader *traders) {
    for (trader *t = traders; t < traders + TRADERS; t++)
        for (size_t goal = t->decisions + 50; t->decisions < goal;) usleep(5000);
}

static pt_test_daemon start_replica(const char *address, const char *http_address) {
    return pt_test_daemon_start(NULL,
                                pt_test_format("--listen %s --http %s", address, http_address));
}

/* Only the addresses change, and the lines that need root go. Returns the front address. */
static char *start_haproxy(const pt_test_daemon *replicas) {
    struct sockaddr_in front = {.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
    int fd = socket(AF_INET, SOCK_STREAM, 0);
    ck_assert(!bind(fd, (struct sockaddr *)&front, sizeof front) && !listen(fd, 64) &&
              !getsockname(fd, (struct sockaddr *)&front, &(socklen_t){sizeof front}));
    char *edits = pt_test_format(
        "/^ *(log|user|group) /d; s/maxconn .*/maxconn 64/; s/bind .*/bind fd@%d/", fd);
    for (int i = 0; i < REPLICAS; i++)
        edits = pt_test_format("%s; s/192.0.2.1%d:7437 port 9437/%s port %s/", edits, i + 1,
                               replicas[i].address, strchr(replicas[i].http_address, ':') + 1);
    char *config = pt_test_shell("sed -E '%s' " PT_SOURCE_DIR "/conf/haproxy.cfg", edits).out;
    ck_assert_ptr_null(strstr(config, "192.0.2."));
    char *path = pt_test_write("haproxy.cfg", config);
    pt_test_result check = pt_test_shell("haproxy -c -dW -f %s", path);
    ck_assert_msg(check.status == 0, "%s", check.err);
    if (fork() == 0) {
        prctl(PR_SET_PDEATHSIG, SIGKILL);
        _exit(execlp("haproxy", "haproxy", "-db", "-q", "-f", path, NULL));
    }
    close(fd);
    return pt_test_format("127.0.0.1:%d", ntohs(front.sin_port));
}

static bool has_decided(const pt_test_daemon *replica) {
    const char *metrics = pt_test_http_get(replica->http_address, "/metrics");
    const char *holds = strstr(metrics, "action=\"hold\"} ");
    return holds && atoi(strchr(holds, ' ')) > 0;
}

START_TEST(every_bar_is_decided_while_replicas_die_and_restart) {
    pt_test_save_trader("model", (pt_test_trader){.seed = 3});
    pt_test_daemon replicas[REPLICAS];
    for (int i = 0; i < REPLICAS; i++) {
        /* An address of its own, on which no other test takes its port while it is down. */
        char *address = pt_test_format("127.0.7.%d:0", i + 1);
        replicas[i] = start_replica(address, address);
    }
    pt_test_daemon lone = pt_test_daemon_start(NULL, NULL);
    pt_ops_record(&right, lone.address, "model");
    ck_assert_int_eq(pt_test_daemon_stop(&lone), 0);

    pareto_options options = {.server = start_haproxy(replicas), .timeout_ms = 60000};
    trader traders[TRADERS] = {0};
    for (trader *t = traders; t < traders + TRADERS; t++) {
        pareto_error err;
        pt_test_ok((t->client = pareto_open(&options, &err)), &err);
        pthread_create(&t->thread, NULL, trade, t);
    }
    await_progress(traders);
    ck_assert(has_decided(&replicas[1]));
    kill(replicas[1].pid, SIGKILL);
    waitpid(replicas[1].pid, NULL, 0);
    await_progress(traders);
    replicas[1] = start_replica(replicas[1].address, replicas[1].http_address);
    for (size_t turn = 0; turn < REPLICAS * pt_ops_size("PT_RESTART_ROUNDS", 1); turn++) {
        pt_test_daemon *replica = &replicas[turn % REPLICAS];
        ck_assert_int_eq(pt_test_daemon_stop(replica), 0);
        *replica = start_replica(replica->address, replica->http_address);
        await_progress(traders);
    }
    stopping = true;
    size_t decisions = 0;
    for (trader *t = traders; t < traders + TRADERS; t++) {
        pthread_join(t->thread, NULL);
        pareto_close(t->client);
        decisions += t->decisions;
    }
    printf("replicas: %zu decisions, none wrong or lost\n", decisions);
    for (int i = 0; i < REPLICAS; i++) ck_assert_int_eq(pt_test_daemon_stop(&replicas[i]), 0);
}

void pt_test_add(TCase *tests) {
    tcase_add_test(tests, every_bar_is_decided_while_replicas_die_and_restart);
}

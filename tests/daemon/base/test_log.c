#include <fcntl.h>
#include <sys/wait.h>

#include "tests/daemon/fixture.h"

static char *read_until(FILE *log, const char *part) {
    char *line = allocate(4096);
    do ck_assert_msg(fgets(line, 4096, log), "the log lacks %s", part);
    while (!strstr(line, part));
    return strstr(line, part) + strlen(part);
}

/* _i is whether the log is read again in the end. */
START_TEST(an_unread_log_stops_neither_answers_nor_shutdown) {
    enum { LINES = 5000 }; /* More than the pipe and the daemon's queue hold. */
    pt_test_save_trader("trader", (pt_test_trader){.seed = 1});
    const char *command = pt_test_daemon_command("log: {level: debug}", NULL);
    FILE *log = popen(pt_test_format("echo pid $$; exec %s 2>&1", command), "re");
    fcntl(fileno(log), F_SETPIPE_SZ, 4096);
    pid_t pid = (pid_t)strtol(read_until(log, "pid "), NULL, 10);
    char *rest = read_until(log, "listening on ");
    const char *address = strsep(&rest, "\n");
    for (int i = 0; i < LINES; i++) {
        int fd = pt_test_connect(address);
        send_bytes(fd, "\xff\xff\xff\xff", 4);
        expect_error(pt_test_receive(fd), CODE(TOO_LARGE), "limits.frame");
        close(fd);
    }
    decision_of(pt_test_call(pt_test_connect(address), decide_at("", NEEDED)));
    if (_i) read_until(log, "lines were dropped");
    int status;
    kill(pid, SIGTERM);
    waitpid(pid, &status, 0);
    ck_assert_int_eq(status, 0);
    pclose(log);
}

void pt_test_add(TCase *tests) {
    tcase_add_loop_test(tests, an_unread_log_stops_neither_answers_nor_shutdown, 0, 2);
}

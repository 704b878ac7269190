#include <netinet/tcp.h>

#include "daemon/base/socket.h"
#include "tests/daemon/fixture.h"

static int option(int fd, int level, int name) {
    int value;
    ck_assert_int_eq(getsockopt(fd, level, name, &value, &(socklen_t){sizeof value}), 0);
    return value;
}

START_TEST(keepalive_gives_up_on_a_dead_peer_after_twice_its_time) {
    pt_error err;
    int listener = pt_socket_bind("127.0.0.1:0", &err);
    pt_test_ok(listener >= 0 && listen(listener, 1) == 0, &err);
    int fd = pt_test_connect(pt_socket_name(listener).text);
    ck_assert_uint_eq(pt_socket_peer(fd).port, pt_socket_name(listener).port);
    pt_socket_tune(fd, 60);
    ck_assert_int_eq(option(fd, SOL_SOCKET, SO_KEEPALIVE), 1);
    ck_assert_int_eq(option(fd, IPPROTO_TCP, TCP_KEEPIDLE), 60);
    ck_assert_int_eq(option(fd, IPPROTO_TCP, TCP_KEEPINTVL), 15);
    ck_assert_int_eq(option(fd, IPPROTO_TCP, TCP_USER_TIMEOUT), 120000);
}

void pt_test_add(TCase *tests) {
    tcase_add_test(tests, keepalive_gives_up_on_a_dead_peer_after_twice_its_time);
}

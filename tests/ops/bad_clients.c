#include "tests/ops/bad_clients.h"

#include <sys/socket.h>
#include <unistd.h>

#include "base/random.h"
#include "tests/support/daemon.h"
#include "tests/support/suite.h"

static bool offer(int fd, const void *bytes, size_t size) {
    return send(fd, bytes, size, MSG_DONTWAIT | MSG_NOSIGNAL) == (ssize_t)size;
}

static void leave(int *fd) {
    if (*fd) close(*fd);
    *fd = 0;
}

/* Each returns whether its client stays. */
static bool vanish(pt_bad_clients *m, int fd) {
    offer(fd, m->frames, m->size);
    setsockopt(fd, SOL_SOCKET, SO_LINGER, &(struct linger){.l_onoff = 1}, sizeof(struct linger));
    return false;
}

static bool hang_up_within_a_frame(pt_bad_clients *m, int fd) {
    offer(fd, m->frames, pt_random_below(&m->seed, m->size));
    return false;
}

static bool stall_within_a_frame(pt_bad_clients *m, int fd) {
    return !hang_up_within_a_frame(m, fd);
}

static bool never_read(pt_bad_clients *m, int fd) {
    setsockopt(fd, SOL_SOCKET, SO_RCVBUF, &(int){1}, sizeof(int));
    for (int i = 0; i < 8 && offer(fd, m->frames, m->size); i++) continue;
    return true;
}

static bool send_noise(pt_bad_clients *m, int fd) {
    uint64_t noise[64];
    for (size_t i = 0; i < 64; i++) noise[i] = pt_random_next(&m->seed);
    /* Most noise would be refused for its length alone. */
    if (noise[1] & 1) pt_frame_set_length((uint8_t *)noise, sizeof noise - PT_FRAME_HEADER);
    return offer(fd, noise, sizeof noise);
}

static bool send_damaged(pt_bad_clients *m, int fd) {
    size_t at = pt_random_below(&m->seed, m->size);
    uint8_t wrong = pt_random_next(&m->seed);
    return offer(fd, m->frames, at) && offer(fd, &wrong, 1) &&
           offer(fd, m->frames + at + 1, m->size - at - 1);
}

void pt_bad_clients_act(pt_bad_clients *m) {
    static bool (*const acts[])(pt_bad_clients *, int) = {
        vanish, hang_up_within_a_frame, stall_within_a_frame, never_read, send_noise, send_damaged};
    int *fd = &m->lingering[pt_random_below(&m->seed, PT_BAD_CLIENTS_LINGERING)];
    leave(fd);
    *fd = pt_test_connect(m->address);
    if (!acts[m->acts++ % (sizeof acts / sizeof *acts)](m, *fd)) leave(fd);
}

void pt_bad_clients_flood(pt_bad_clients *m) {
    for (int i = 0; i < PT_BAD_CLIENTS_FLOOD; i++) m->flood[i] = pt_test_connect(m->address);
    m->floods++;
}

void pt_bad_clients_leave(pt_bad_clients *m) {
    for (int i = 0; i < PT_BAD_CLIENTS_FLOOD; i++) leave(&m->flood[i]);
    for (int i = 0; i < PT_BAD_CLIENTS_LINGERING; i++) leave(&m->lingering[i]);
}

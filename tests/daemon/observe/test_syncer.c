/* The daemon runs in a child of this program, whose fdatasync takes the C library's place. */
#include <errno.h>
#include <stdatomic.h>
#include <sys/mman.h>
#include <sys/stat.h>

#include "tests/daemon/fake_device.h"
#include "tests/daemon/fixture.h"

static struct {
    atomic_bool hanging, failing;
    atomic_int begun;
    _Atomic off_t size; /* Of the file, when the last sync that ended began. */
} * disk;

int fdatasync(int fd) {
    struct stat info;
    if (!disk || fstat(fd, &info) != 0) return 0;
    disk->begun++;
    while (disk->hanging) usleep(1000);
    disk->size = info.st_size;
    errno = EIO;
    return disk->failing ? -1 : 0;
}

static pt_test_daemon start(void) {
    disk = mmap(NULL, sizeof *disk, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    ck_assert_ptr_ne(disk, MAP_FAILED);
    return start_fake(pt_test_format("journal: {file: %s, buffer: 64 KiB}", pt_test_path("j")),
                      true)
        .daemon;
}

static bool is_synced(const char *name) {
    struct stat info;
    return stat(pt_test_path(name), &info) == 0 && info.st_size && info.st_size == disk->size;
}

static void decide_once(const pt_test_daemon *d) {
    stream_bars(pt_test_connect(d->address), "X", some_bars(), 100, 100);
}

START_TEST(a_sync_that_hangs_loses_no_line_and_later_lines_get_theirs) {
    pt_test_daemon d = start();
    disk->hanging = true;
    decide_once(&d);
    eventually(disk->begun);
    stream_bars(pt_test_connect(d.address), "X", some_bars(), 101, 400);
    eventually(metric(&d, "pareto_journal_written_total") == 301);
    disk->hanging = false;
    eventually(is_synced("j"));
    expect_clean_stop(&d);
    ck_assert_int_eq(disk->begun, 2);
}

START_TEST(a_file_is_synced_before_it_is_left) {
    pt_test_daemon d = start();
    decide_once(&d);
    eventually(metric(&d, "pareto_journal_written_total") == 1);
    rename(pt_test_path("j"), pt_test_path("j.1"));
    kill(d.pid, SIGHUP);
    eventually(is_synced("j.1"));
    pt_test_daemon_await(&d, "settings reloaded", 1);
    stream_bars(pt_test_connect(d.address), "X", some_bars(), 101, 105);
    expect_clean_stop(&d);
    ck_assert(is_synced("j"));
}

START_TEST(a_failure_is_logged) {
    pt_test_daemon d = start();
    disk->failing = true;
    decide_once(&d);
    pt_test_daemon_await(&d, "Input/output error; its newest lines may not be on the disk", 1);
}

void pt_test_add(TCase *tests) {
    tcase_add_test(tests, a_sync_that_hangs_loses_no_line_and_later_lines_get_theirs);
    tcase_add_test(tests, a_file_is_synced_before_it_is_left);
    tcase_add_test(tests, a_failure_is_logged);
}

#include "base/random.h"
#include "daemon/observe/spool.h"
#include "tests/support/suite.h"

enum { FORMAT = 7, CAPACITY = 64 << 10 };

static void open_spool(pt_spool *spool, size_t capacity, uint64_t format) {
    pt_error err;
    pt_test_ok(pt_spool_open(spool, pt_test_path("spool"), capacity, format, &err) == PT_OK, &err);
}

/* A record is its size and its number, and then that number's low byte. */
static bool add(pt_spool *spool, uint32_t number, uint32_t size, bool commit) {
    uint32_t *record = pt_spool_reserve(spool, size);
    if (!record) return false;
    memset(record, (int)number, size);
    record[0] = size;
    record[1] = number;
    if (commit) pt_spool_commit(spool);
    return commit;
}

static void take(pt_spool *spool, uint32_t number) {
    pt_spool_place place = spool->tail;
    const uint32_t *record = pt_spool_read(spool, &place);
    if (!record || record[1] != number || ((const uint8_t *)record)[record[0] - 1] != number % 256)
        ck_abort_msg("record %u is wrong", number);
    pt_spool_drop(spool, place);
}

START_TEST(it_is_a_queue_through_wraps_and_reopenings) {
    uint64_t seed = (uint64_t)_i + 1;
    uint32_t added = 0, taken = 0, refused = 0;
    pt_spool spool;
    open_spool(&spool, CAPACITY, FORMAT);
    for (int step = 0; step < 20000; step++) {
        uint64_t choice = pt_random_below(&seed, 200);
        uint32_t size = 9 + (uint32_t)pt_random_below(&seed, _i ? 9000 : 900);
        if (choice == 0) { /* As after a death within a record, and perhaps with other settings. */
            add(&spool, added, size, false);
            pt_spool_close(&spool);
            open_spool(&spool, (size_t)CAPACITY << pt_random_below(&seed, 2), FORMAT);
            ck_assert_uint_eq(pt_spool_count(&spool), added - taken);
        } else if (choice < 105) {
            ++*(add(&spool, added, size, true) ? &added : &refused);
        } else if (taken < added) {
            take(&spool, taken++);
        }
    }
    ck_assert(refused > 0 && taken > 5000);
    pt_spool_close(&spool);
}

START_TEST(it_takes_disk_space_only_for_a_backlog) {
    pt_spool spool;
    open_spool(&spool, 256 << 20, FORMAT);
    for (uint32_t i = 0; i < 3000; i++) ck_assert(add(&spool, i, 4000, true));
    ck_assert_uint_eq(spool.mapping.size, 12 << 20);
    for (uint32_t i = 0; i < 3000; i++) take(&spool, i);
    while (pt_mapping_shrink(&spool.mapping)) continue;
    ck_assert_str_eq(pt_test_shell("stat -c %%s %s", pt_test_path("spool")).out, "1048576\n");
    pt_spool_close(&spool);
}

/* _i is whether the format differs, rather than the third record being damaged. */
START_TEST(only_sound_records_come_back) {
    pt_spool spool;
    open_spool(&spool, CAPACITY, FORMAT);
    for (uint32_t i = 0; i < 5; i++) add(&spool, i, 1000, true);
    spool.mapping.bytes[2500] ^= 1;
    pt_spool_close(&spool);
    open_spool(&spool, CAPACITY, FORMAT + (uint64_t)_i);
    ck_assert_uint_eq(pt_spool_count(&spool), _i ? 0 : 2);
    pt_spool_close(&spool);
}

void pt_test_add(TCase *tests) {
    tcase_add_loop_test(tests, it_is_a_queue_through_wraps_and_reopenings, 0, 2);
    tcase_add_test(tests, it_takes_disk_space_only_for_a_backlog);
    tcase_add_loop_test(tests, only_sound_records_come_back, 0, 2);
}

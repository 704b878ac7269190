#include <stdio.h>

#include "daemon/calls/parking.h"
#include "tests/support/suite.h"

static const pt_bar bar = {.time = 3600, .open = 1, .close = 2};

static pt_following *following(size_t market, uint64_t turns) {
    char symbol[24];
    snprintf(symbol, sizeof symbol, "%zu", market);
    pt_following *f = pt_following_new(&(pt_follower_key){"m", symbol, (uint32_t[]){1, 5, 24}, 3});
    f->turns = turns;
    f->newest.time = bar.time;
    f->newest.open = bar.open;
    return f;
}

/* Those of the one that was parked, or 0. */
static uint64_t turns_of(pt_parking *parking, size_t market) {
    size_t at;
    pt_following *like = following(market, 0), *f = pt_parking_take(parking, like, &bar, 1, &at);
    const uint64_t turns = f ? f->turns : 0;
    pt_following_release(like);
    pt_following_release(f);
    return turns;
}

START_TEST(the_oldest_make_way) {
    pt_parking parking = {0};
    for (size_t i = 0; i < 10000; i++) pt_parking_put(&parking, following(i, 1));
    ck_assert_uint_le(parking.bytes, PT_PARKING_BYTES);
    ck_assert_uint_eq(turns_of(&parking, 0), 0);
    ck_assert_uint_eq(turns_of(&parking, 10000 - 4000), 1);
    pt_parking_free(&parking);
}

START_TEST(a_market_keeps_the_one_that_has_followed_longest_and_gives_it_once) {
    pt_parking parking = {0};
    pt_parking_put(&parking, following(0, 2));
    pt_parking_put(&parking, following(0, 30));
    pt_parking_put(&parking, following(0, 1));
    ck_assert_uint_eq(turns_of(&parking, 0), 30);
    ck_assert_uint_eq(turns_of(&parking, 0), 0);
    ck_assert_uint_eq(parking.bytes, 0);
}

void pt_test_add(TCase *tests) {
    tcase_add_test(tests, the_oldest_make_way);
    tcase_add_test(tests, a_market_keeps_the_one_that_has_followed_longest_and_gives_it_once);
}

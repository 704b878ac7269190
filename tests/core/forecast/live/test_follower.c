#include "base/random.h"
#include "core/forecast/live/follower.h"
#include "tests/support/suite.h"

enum { CALLS = 300, MOST_STEP = 9 };

static const uint32_t horizons[] = {1, 3, 7};
static const pt_follower_key key = {"m", "X", horizons, 3};
static double closes[CALLS * MOST_STEP];
static pt_forecast forecasts[CALLS][3];

typedef struct {
    size_t count;
    int64_t newest[3];
} seen;

/* A forecast's first quantile is its bar's number, and its second the horizon. */
static void check(void *context, const pt_settlement *s) {
    seen *so_far = context;
    int64_t *newest = &so_far->newest[s->horizon / 3];
    ck_assert_float_eq(s->quantiles[0], (float)s->time);
    ck_assert_float_eq(s->quantiles[1], (float)s->horizon);
    ck_assert_double_eq(s->outcome_bp, 1e4 * (closes[s->time + s->horizon] / closes[s->time] - 1));
    ck_assert_int_gt(s->time, *newest);
    ck_assert_int_eq(s->before, *newest && *newest == s->time - 1 ? *newest : s->time);
    *newest = s->time;
    so_far->count++;
}

/* Returns how many forecasts the calls settle. */
static size_t make_calls(pt_live_call *calls, uint64_t *seed) {
    for (size_t t = 0; t < sizeof closes / sizeof *closes; t++)
        closes[t] = 1 + pt_random_uniform(seed);
    uint64_t bar = 0;
    for (size_t i = 0; i < CALLS; i++) {
        const uint64_t first = bar;
        bar += pt_random_below(seed, 4) ? 1 : 1 + pt_random_below(seed, MOST_STEP - 1);
        calls[i] = (pt_live_call){.turn = i,
                                  .bar = bar,
                                  .time = (int64_t)bar,
                                  .close = closes[bar],
                                  .first = first,
                                  .close_count = bar - first,
                                  .closes = closes + first,
                                  .forecasts = forecasts[i]};
        for (size_t k = 0; k < 3; k++)
            forecasts[i][k] = (pt_forecast){.quantiles = {{(float)bar, (float)horizons[k]}}};
    }
    size_t settled = 0;
    for (size_t i = 0; i < CALLS; i++)
        for (size_t k = 0; k < 3; k++) settled += calls[i].bar + horizons[k] <= bar;
    return settled;
}

START_TEST(calls_in_any_order_settle_each_forecast_once_and_in_order) {
    uint64_t seed = (uint64_t)_i;
    static pt_live_call calls[CALLS];
    const size_t expected = make_calls(calls, &seed);
    for (size_t i = CALLS; _i && i-- > 1;) {
        const size_t other = pt_random_below(&seed, i + 1);
        const pt_live_call call = calls[i];
        calls[i] = calls[other];
        calls[other] = call;
    }
    seen so_far = {0};
    pt_follower *f = pt_follower_new(&key);
    for (size_t i = 0; i < CALLS; i++) {
        pt_follower_take(f, &calls[i], (pt_settlement_sink){check, &so_far});
        pt_follower_take(f, &calls[i / 2], (pt_settlement_sink){check, &so_far});
    }
    ck_assert_uint_eq(so_far.count, expected);
    pt_follower_free(f);
}

START_TEST(a_call_that_never_comes_is_skipped) {
    uint64_t seed = 1;
    static pt_live_call calls[CALLS];
    make_calls(calls, &seed);
    seen so_far = {0};
    const pt_settlement_sink sink = {check, &so_far};
    pt_follower *f = pt_follower_new(&key);
    for (size_t i = 1; i < 20; i++) pt_follower_take(f, &calls[i], sink);
    ck_assert_uint_eq(so_far.count, 0);
    pt_follower_skip_to(f, 1, sink);
    ck_assert_uint_eq(pt_follower_due(f), 20);
    ck_assert_uint_gt(so_far.count, 18);

    for (uint64_t turn = 21; turn < 5000; turn++)
        pt_follower_take(f, &(pt_live_call){.turn = turn}, sink);
    ck_assert_uint_eq(pt_follower_due(f), 5000);
    pt_follower_take(f, &(pt_live_call){.turn = 6000}, sink);
    pt_follower_free(f);
}

START_TEST(a_restart_waits_for_no_earlier_call_and_has_nothing_pending) {
    uint64_t seed = 1;
    static pt_live_call calls[CALLS];
    make_calls(calls, &seed);
    seen so_far = {0};
    const pt_settlement_sink sink = {check, &so_far};
    pt_follower *f = pt_follower_new(&key);
    pt_follower_take(f, &calls[0], sink);
    pt_follower_take(f, &calls[2], sink);
    pt_follower_restart(f, 1);
    pt_follower_take(f, &calls[3], sink);
    ck_assert_uint_eq(pt_follower_due(f), 4);
    ck_assert_uint_eq(so_far.count, 0);
    pt_follower_free(f);
}

void pt_test_add(TCase *tests) {
    tcase_add_loop_test(tests, calls_in_any_order_settle_each_forecast_once_and_in_order, 0, 5);
    tcase_add_test(tests, a_call_that_never_comes_is_skipped);
    tcase_add_test(tests, a_restart_waits_for_no_earlier_call_and_has_nothing_pending);
}

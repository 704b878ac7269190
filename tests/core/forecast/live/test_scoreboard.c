#include <stdio.h>

#include "base/random.h"
#include "base/times.h"
#include "core/forecast/live/scoreboard.h"
#include "tests/support/suite.h"

/* Outcomes are logistic, whose tails are about as heavy as a market's. */
static float logistic(double level) { return (float)log(level / (1 - level)); }

typedef struct {
    pt_scoreboard *board;
    const char *symbol;
    uint64_t seed, generation;
    int64_t time;
    size_t alarms, recoveries;
    void *hint;
    bool weekly;
} market;

typedef struct {
    float scale, shift, noise;
} fault;

static const fault none = {1, 0, 0};

static void play(market *m, fault f, size_t bars) {
    for (; bars; bars--, m->time += PT_HOUR) {
        float quantiles[PT_FORECAST_LEVELS], rule[PT_FORECAST_LEVELS];
        const float shift = f.shift + f.noise * (float)pt_random_normal(&m->seed);
        const float foreseen = f.noise ? shift : 0; /* By the rule, and not by the model. */
        for (size_t i = 0; i < PT_FORECAST_LEVELS; i++) {
            rule[i] = logistic(pt_forecast_levels[i]) + foreseen;
            quantiles[i] = logistic(pt_forecast_levels[i]) * f.scale + shift - foreseen;
        }
        const double outcome = foreseen + logistic(pt_random_uniform(&m->seed));
        const pt_settlement s = {
            "m",  m->symbol, m->generation,     m->weekly ? 7 * PT_DAY : PT_HOUR,
            1,    m->time,   m->time - PT_HOUR, quantiles,
            rule, outcome,   &m->hint,          false};
        const pt_live_change change = pt_scoreboard_add(m->board, &s, 0);
        m->alarms += change.drift_began;
        m->recoveries += change.drift_ended;
    }
}

static pt_live_model read_at(const market *m, int64_t now_s) {
    pt_live_model model;
    pt_scoreboard_model(m->board, "m", m->generation, now_s, &model);
    return model;
}

START_TEST(right_forecasts_raise_no_alarm) {
    market m = {pt_scoreboard_new(), "X", .seed = 1};
    play(&m, none, 100000);
    ck_assert_uint_eq(m.alarms, 0);
    const pt_live_model model = read_at(&m, 0);
    ck_assert_double_eq_tol(pt_live_held(&model.scores[0]), 0.9, 0.005);
    pt_scoreboard_free(m.board);
}

/* The last is calibrated, but misses what the rule knows. */
static const struct {
    fault fault;
    pt_drift_kind kind;
} faults[] = {{{1.5f, 0, 0}, PT_DRIFT_WIDE},
              {{1 / 1.5f, 0, 0}, PT_DRIFT_NARROW},
              {{1, 1, 0}, PT_DRIFT_HIGH},
              {{1, -1, 0}, PT_DRIFT_LOW},
              {{1.3f, 0, 1.4f}, PT_DRIFT_LOSS}};

START_TEST(each_fault_is_named_once_and_forgotten_when_it_ends) {
    market m = {pt_scoreboard_new(), "X", .seed = 2};
    play(&m, none, 1000);
    play(&m, faults[_i].fault, 300);
    ck_assert_uint_eq(read_at(&m, 0).drift_count, 1);
    ck_assert_int_eq(read_at(&m, 0).drifts[0].drift, faults[_i].kind);
    play(&m, faults[_i].fault, 5000);
    ck_assert_uint_eq(m.alarms, 1);
    play(&m, none, 600);
    ck_assert_uint_eq(m.recoveries, 1);
    ck_assert_uint_eq(read_at(&m, 0).drift_count, 0);
    pt_scoreboard_free(m.board);
}

START_TEST(drift_and_scores_go_with_their_generation) {
    market m = {pt_scoreboard_new(), "X", .seed = 3}, other = {m.board, "Y", .seed = 3};
    play(&m, faults[0].fault, 500);
    play(&other, faults[0].fault, 500);
    ck_assert_uint_eq(read_at(&m, 0).drift_count, 2);
    m.generation++;
    ck_assert_uint_eq(read_at(&m, 0).drift_count + read_at(&m, 0).current_count, 0);
    play(&m, faults[0].fault, 1);
    play(&other, faults[0].fault, 5); /* The replaced one's forecasts are still being settled. */
    ck_assert_uint_eq(read_at(&m, 0).drift_count, 0);
    ck_assert_uint_eq(read_at(&m, 0).scores[0].scored, 1006);
    ck_assert_uint_eq(read_at(&m, 0).current[0].scored, 1);
    ck_assert_int_eq(pt_scoreboard_market(m.board, "m", 1, "Y", PT_HOUR, 0).drift, PT_NO_DRIFT);
    pt_scoreboard_free(m.board);
}

START_TEST(each_abandoned_market_expires_in_its_own_time) {
    const int64_t day = PT_DAY;
    market weekly = {pt_scoreboard_new(), "W", .seed = 3, .weekly = true};
    market m = {weekly.board, "X", .seed = 3};
    play(&weekly, faults[0].fault, 500);
    play(&m, faults[0].fault, 500);
    ck_assert_uint_eq(read_at(&m, 4 * day).drift_count, 2);
    if (_i) ck_assert(!pt_scoreboard_market(m.board, "m", 0, "X", PT_HOUR, 5 * day).drift);
    ck_assert_uint_eq(read_at(&m, 5 * day).drift_count, 1);
    ck_assert_uint_eq(read_at(&m, 19 * day).drift_count, 0);
    play(&m, faults[0].fault, 1);
    ck_assert_uint_eq(read_at(&m, 0).drift_count, 0);
    play(&m, faults[0].fault, 500);
    ck_assert_uint_eq(m.alarms, 2);
    pt_scoreboard_free(m.board);
}

START_TEST(a_flood_of_symbols_pushes_out_only_idle_markets) {
    market idle = {pt_scoreboard_new(), "IDLE", .seed = 4}, busy = {idle.board, "BUSY", .seed = 5};
    play(&idle, faults[0].fault, 500);
    for (int i = 0; i < PT_LIVE_MARKETS + 100; i++) {
        char symbol[16];
        snprintf(symbol, sizeof symbol, "%d", i);
        play(&(market){idle.board, symbol, .seed = 6}, none, 1);
        if (i % 1000 == 0) play(&busy, none, 1);
    }
    ck_assert_uint_eq(read_at(&idle, 0).drift_count, 0);
    ck_assert_uint_eq(pt_scoreboard_market(idle.board, "m", 0, "BUSY", PT_HOUR, 0).score.scored,
                      17);
    play(&idle, none, 1);
    ck_assert_uint_eq(pt_scoreboard_market(idle.board, "m", 0, "IDLE", PT_HOUR, 0).score.scored, 1);
    pt_scoreboard_free(idle.board);
}

void pt_test_add(TCase *tests) {
    tcase_add_test(tests, right_forecasts_raise_no_alarm);
    tcase_add_loop_test(tests, each_fault_is_named_once_and_forgotten_when_it_ends, 0, 5);
    tcase_add_test(tests, drift_and_scores_go_with_their_generation);
    tcase_add_loop_test(tests, each_abandoned_market_expires_in_its_own_time, 0, 2);
    tcase_add_test(tests, a_flood_of_symbols_pushes_out_only_idle_markets);
}

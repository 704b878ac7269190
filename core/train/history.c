#include "core/train/history.h"

#include "base/random.h"
#include "core/market/indicators.h"
#include "core/market/state.h"

enum { OLDEST_ORDER_BARS = 100 };
_Static_assert((int)OLDEST_ORDER_BARS < (int)PT_WARMUP_BARS, "orders open within the file");

pt_account pt_history_state(const pt_history *history, const pt_position *position, size_t t,
                            float *row) {
    pt_account account = pt_sim_account(history->sim, position, t);
    pt_state_fill(row, pt_history_bar(history, t), history->market.history, &account);
    return account;
}

double pt_history_return(const pt_history *history, size_t t) {
    const pt_bar *fill = &history->sim->bars[t + 1];
    return 1e4 * (fill[1].open / fill->open - 1);
}

double pt_history_range(const pt_history *history, size_t t) {
    return 1e4 * pt_history_bar(history, t)[PT_FEATURE_ATR] / history->sim->bars[t].close;
}

pt_position pt_history_position(const pt_history *history, size_t t, uint64_t *random) {
    static const pt_action sides[] = {PT_BUY, PT_SELL, PT_HOLD};
    pt_action side = sides[pt_random_below(random, 3)];
    pt_position position = PT_POSITION_START;
    uint64_t orders = 1 + pt_random_below(random, history->market.max_orders);
    while (orders--) {
        /* Most orders are young. */
        size_t age = (size_t)pow(OLDEST_ORDER_BARS, pt_random_uniform(random));
        pt_sim_fill(history->sim, &position, t - age, side);
    }
    return position;
}

pt_code pt_history_measure(pt_history *history, pt_error *err) {
    const pt_part *part = &history->parts.training;
    double returns = 0, ranges = 0;
    for (size_t t = part->first; t < part->end; t++) {
        returns += fabs(pt_history_return(history, t));
        ranges += pt_history_range(history, t);
    }
    if (returns == 0 || ranges == 0)
        return pt_fail(err, PT_ERR_INVALID, "the price never moves in the training part");
    /* The standard deviation if returns were normal; the true one follows a few outliers. */
    history->typical_return_bp = sqrt(M_PI / 2) * returns / (double)pt_part_size(part);
    history->typical_range_bp = ranges / (double)pt_part_size(part);
    return PT_OK;
}

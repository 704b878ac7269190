#include "core/forecast/score.h"

#include <math.h>

const char *const pt_standing_names[] = {"too few bars to tell", "better", "no clear difference",
                                         "worse"};
const char *const pt_width_names[] = {"too few bars to tell", "about right", "too wide",
                                      "too narrow"};

enum { BATCH_HORIZONS = 4, SHORTEST_BATCH = 8 };
enum { SCORED_LEVELS = 9 };
static const size_t scored[SCORED_LEVELS] = {0, 2, 3, 4, 5, 6, 7, 8, 10}; /* Not .025 and .975. */

static const double significance = 0.05, tolerated_misses = 0.2, doubtful_misses = 0.5;
/* Where the price stands still, a loss only shows how narrow a band is allowed to get. */
static const double least_loss_bp = 0.005;

double pt_score_loss(const float quantiles[PT_FORECAST_LEVELS], double outcome_bp) {
    double sum = 0;
#pragma GCC unroll 9
    for (size_t i = 0; i < SCORED_LEVELS; i++)
        sum +=
            pt_pinball_loss(&pt_forecast_levels[scored[i]], &quantiles[scored[i]], 1, outcome_bp);
    return sum / SCORED_LEVELS;
}

void pt_score_outcomes(double outcomes_bp[PT_PRICES], const pt_bar *bar, uint32_t horizon) {
    pt_forecast_outcome(outcomes_bp, bar, horizon);
    for (size_t i = 0; i < PT_PRICES; i++) outcomes_bp[i] = 1e4 * (outcomes_bp[i] / bar->close - 1);
}

static size_t batch_length(uint32_t horizon) {
    const size_t length = (size_t)BATCH_HORIZONS * horizon;
    return length > SHORTEST_BATCH ? length : SHORTEST_BATCH;
}

size_t pt_score_bars_needed(uint32_t horizon) { return PT_FEWEST_BATCHES * batch_length(horizon); }

pt_contest pt_contest_start(uint32_t horizon) {
    return (pt_contest){.differences.length = batch_length(horizon)};
}

void pt_contest_add(pt_contest *contest, double loss, double rival_loss) {
    contest->bars++;
    contest->loss += loss;
    contest->rival_loss += rival_loss;
    pt_batch_means_add(&contest->differences, loss - rival_loss);
}

bool pt_score_stood_still(double loss_bp, size_t bars) {
    return loss_bp < least_loss_bp * (double)bars;
}

bool pt_contest_stood_still(const pt_contest *contest) {
    return pt_score_stood_still(contest->rival_loss, contest->bars);
}

pt_verdict pt_contest_result(const pt_contest *contest) {
    if (pt_contest_stood_still(contest)) return (pt_verdict){NAN, NAN, NAN, PT_TOO_FEW_BARS};
    const pt_estimate e = pt_batch_means_estimate(&contest->differences);
    /* Rounding must not tell apart two models that make the same forecasts. */
    const double rounding = 1e-6 * contest->rival_loss / (double)contest->bars;
    pt_verdict result = {.loss_ratio = contest->loss / contest->rival_loss, NAN, NAN};
    if (isnan(e.standard_error)) return result;
    result.t = e.mean == 0 ? 0 : e.mean / fmax(e.standard_error, rounding);
    result.p_value = pt_student_p_value(result.t, e.degrees);
    result.standing = result.p_value >= significance ? PT_NO_CLEAR_DIFFERENCE
                      : result.t < 0                 ? PT_BETTER
                                                     : PT_WORSE;
    return result;
}

pt_score pt_score_start(uint32_t horizon, pt_price price) {
    return (pt_score){horizon, price, pt_contest_start(horizon),
                      .held.length = batch_length(horizon)};
}

void pt_score_add(pt_score *score, const float quantiles[PT_FORECAST_LEVELS],
                  const float rival[PT_FORECAST_LEVELS], double outcome_bp, double losses[2]) {
    losses[0] = pt_score_loss(quantiles, outcome_bp);
    losses[1] = pt_score_loss(rival, outcome_bp);
    pt_contest_add(&score->contest, losses[0], losses[1]);
    for (size_t i = 0; i < PT_FORECAST_LEVELS; i++) score->below[i] += outcome_bp <= quantiles[i];
    const bool under = score->price != PT_PRICE_HIGH && outcome_bp <= quantiles[PT_FORECAST_5];
    const bool over = score->price != PT_PRICE_LOW && outcome_bp > quantiles[PT_FORECAST_95];
    pt_batch_means_add(&score->held, !under && !over);
}

/* Misses are rare and come in runs, so a short stretch may hold few and look steadier than it is.
 * Even a right forecast of a random walk has about this standard error. */
static double least_standard_error(const pt_score *score, double claimed) {
    const double run_length = 1 + 0.5 * (score->horizon - 1);
    return sqrt(claimed * (1 - claimed) * run_length / (double)score->contest.bars);
}

pt_coverage pt_score_coverage(const pt_score *score) {
    const pt_estimate e = pt_batch_means_estimate(&score->held);
    pt_coverage c = {e.mean, score->price == PT_PRICE_CLOSE ? 0.9 : 0.95, NAN, NAN,
                     PT_WIDTH_UNKNOWN};
    if (isnan(e.standard_error) || pt_contest_stood_still(&score->contest)) return c;
    c.t = (c.held - c.claimed) / fmax(e.standard_error, least_standard_error(score, c.claimed));
    c.p_value = pt_student_p_value(c.t, e.degrees);
    const double excess_misses = (1 - c.held) / (1 - c.claimed) - 1;
    if (c.p_value < significance && fabs(excess_misses) > tolerated_misses)
        c.width = excess_misses > 0 ? PT_TOO_NARROW : PT_TOO_WIDE;
    else if (fabs(excess_misses) <= doubtful_misses)
        c.width = PT_ABOUT_RIGHT;
    return c;
}

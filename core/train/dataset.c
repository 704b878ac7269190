#include "core/train/dataset.h"

#include <stdlib.h>

#include "base/random.h"

enum {
    OLDEST_ORDER_BARS = 100,
    RANGE_BARS = 14,   /* The scale of a model in basis points is the mean true range of so many. */
    COST_BARS = 500,   /* The cost is an exponential mean over so many. */
    LARGEST_UNITS = 20 /* A gap after a flat stretch can be millions of units. */
};

const pt_feature_group *pt_dataset_group(const pt_dataset *data) {
    const pt_feature_group *group = pt_features_group(data->forecaster.features, "bars");
    return group ? group : data->forecaster.features->groups;
}

const float *pt_dataset_values(const pt_dataset *data, size_t t) {
    size_t index = (size_t)(pt_dataset_group(data) - data->forecaster.features->groups);
    return pt_table_values(data->table, index, t);
}

double pt_dataset_return(const pt_dataset *data, size_t t) {
    const pt_bar *fill = &data->sim.bars[t + 1];
    return 1e4 * (fill[1].open / fill->open - 1) - pt_dataset_bias_bp(data, t);
}

pt_position pt_dataset_position(const pt_dataset *data, size_t t, uint64_t *random) {
    static const pt_action sides[] = {PT_BUY, PT_SELL, PT_HOLD};
    pt_action side = sides[pt_random_below(random, 3)];
    pt_position position = PT_POSITION_START;
    uint64_t orders = 1 + pt_random_below(random, data->forecaster.market.max_orders);
    while (orders--) {
        /* Most orders are young. */
        size_t age = (size_t)pow(fmin(OLDEST_ORDER_BARS, (double)t), pt_random_uniform(random));
        pt_sim_fill(&data->sim, &position, t - age, side);
    }
    return position;
}

static float mean_true_range_bp(const pt_bar *bars, size_t t) {
    size_t count = t < RANGE_BARS ? t : RANGE_BARS;
    double sum = 0;
    for (size_t i = t + 1 - count; i <= t; i++)
        sum += pt_bar_true_range(&bars[i], bars[i - 1].close);
    return count ? (float)(1e4 * sum / (double)count / bars[t].close) : 0;
}

static void fill_scales(pt_dataset *data) {
    const pt_sim *sim = &data->sim;
    bool relative = data->forecaster.features->unit == PT_UNIT_VOLATILITY;
    double cost_bp = 0;
    for (size_t t = 0; t < sim->count; t++) {
        double now_bp = 1e4 * sim->order_cost[t] / sim->bars[t].open;
        cost_bp += (now_bp - cost_bp) / fmin((double)t + 1, COST_BARS);
        data->cost_bp[t] = relative ? (float)cost_bp : 0;
        data->scale_bp[t] = relative ? pt_dataset_unit(data, t) : mean_true_range_bp(sim->bars, t);
    }
}

pt_code pt_dataset_measure(pt_dataset *data, const pt_model *model, pt_error *err) {
    data->forecaster = pt_forecaster_of(model, NULL);
    data->table = pt_table_of(data->forecaster.features, data->sim.bars, data->sim.count);
    data->scale_bp = calloc(data->sim.count, sizeof *data->scale_bp);
    data->cost_bp = calloc(data->sim.count, sizeof *data->cost_bp);
    if (!data->table || !data->scale_bp || !data->cost_bp) return pt_fail_memory(err);
    fill_scales(data);
    const pt_part *part = &data->parts.training;
    size_t latest = pt_part_size(&data->parts.validation) ? data->parts.validation.end : part->end;
    data->latest_cost_bp = fmax(-PT_MOST_COST_BP, fmin(PT_MOST_COST_BP, data->cost_bp[latest]));
    if (pt_rollover_find(&data->rollover, data->sim.bars, data->sim.count, part->end,
                         data->forecaster.market.timeframe_seconds, err))
        return err->code;
    bool relative = data->forecaster.features->unit == PT_UNIT_VOLATILITY;
    double returns_bp = 0, returns = 0, scales_bp = 0, count = (double)pt_part_size(part);
    for (size_t t = part->first; t < part->end; t++) {
        double size_bp = fabs(pt_dataset_return(data, t));
        returns_bp += size_bp;
        returns += relative ? fmin(size_bp / pt_dataset_unit(data, t), LARGEST_UNITS) : size_bp;
        scales_bp += data->scale_bp[t];
    }
    if (returns_bp == 0 || scales_bp == 0)
        return pt_fail(err, PT_ERR_INVALID, "the price never moves in the training part");
    /* The standard deviation if returns were normal; the true one follows a few outliers. */
    data->typical_return_bp = sqrt(M_PI / 2) * returns_bp / count;
    data->typical_return = sqrt(M_PI / 2) * returns / count;
    data->typical_scale_bp = scales_bp / count;
    return PT_OK;
}

void pt_dataset_free(pt_dataset *data) {
    free(data->cost_bp);
    free(data->scale_bp);
    pt_rollover_free(&data->rollover);
    free(data->table);
    pt_sim_free(&data->sim);
}

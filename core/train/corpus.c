#include "core/train/corpus.h"

#include <stdlib.h>

#include "base/sort.h"

/* The parts are those of a file that has a bar whenever any market has one. */
static pt_code split(pt_corpus *corpus, const pt_basket *basket, pt_split_needs needs,
                     const pt_dates *dates, const pt_model *resumed, pt_error *err) {
    pt_bar_file all = {0};
    int64_t *times = pt_basket_times(basket, &all.count);
    all.bars = times ? calloc(all.count, sizeof *all.bars) : NULL;
    for (size_t t = 0; all.bars && t < all.count; t++) all.bars[t].time = times[t];
    free(times);
    if (!all.bars) return pt_fail_memory(err);
    pt_seen seen = {0};
    pt_code rc = resumed ? pt_seen_read(&seen, resumed, err) : PT_OK;
    if (!rc) rc = pt_split_by_time(&corpus->parts, &all, needs, dates, &seen, err);
    corpus->past_unknown = seen.partial;
    pt_seen_free(&seen);
    free(all.bars);
    return rc;
}

static pt_code add_market(pt_corpus *corpus, const pt_basket *basket, size_t index, int64_t to,
                          const pt_model *model, const pt_model *resumed, pt_error *err) {
    const pt_bar_file *file = basket->members[index].file;
    const pt_split_needs needs = pt_split_needs_of(pt_model_features(model));
    const pt_split parts = pt_split_market(&corpus->parts, file, needs);
    if (pt_part_size(&parts.training) < needs.training) return PT_OK;
    pt_dataset *data = &corpus->markets[corpus->count];
    *data = (pt_dataset){.index = index, .parts = parts};
    corpus->ends[corpus->count++] = corpus->samples += pt_part_size(&parts.training);
    corpus->validation_bars += pt_part_size(&parts.validation);
    const size_t known = to == PT_NO_DATE ? file->count : pt_bars_find(file->bars, file->count, to);
    const pt_costs costs = pt_basket_costs(basket, index, resumed, known);
    if (pt_bar_file_check_jumps(file, err) ||
        pt_sim_init_until(&data->sim, file->bars, file->count, known, &costs, err) ||
        pt_dataset_measure(data, model, err))
        return pt_basket_blame(basket, index, err);
    return PT_OK;
}

pt_code pt_corpus_read(pt_corpus *corpus, const pt_basket *basket, const pt_dates *dates,
                       const pt_model *model, const pt_model *resumed, pt_error *err) {
    *corpus = (pt_corpus){.markets = calloc(basket->count, sizeof *corpus->markets),
                          .ends = calloc(basket->count, sizeof *corpus->ends),
                          .calmest_return_bp = INFINITY};
    if (!corpus->markets || !corpus->ends) return pt_fail_memory(err);
    const pt_features *features = pt_model_features(model);
    if (basket->count > 1 && features->unit != PT_UNIT_VOLATILITY)
        return pt_fail(
            err, PT_ERR_USAGE,
            "this model reads differences of price, which markets do not share; a basket "
            "needs one whose unit is volatility, as the default preset's is");
    if (split(corpus, basket, pt_split_needs_of(features), dates, resumed, err)) return err->code;
    for (size_t i = 0; i < basket->count; i++)
        if (add_market(corpus, basket, i, dates->to, model, resumed, err)) return err->code;
    if (!corpus->count || (pt_part_size(&corpus->parts.validation) && !corpus->validation_bars))
        return pt_fail(err, PT_ERR_MORE_BARS,
                       "too few bars: no market has enough in both the training part and the "
                       "validation part, which are at the same dates for all");
    for (const pt_dataset *data = corpus->markets; data < corpus->markets + corpus->count; data++) {
        double share = (double)pt_part_size(&data->parts.training) / (double)corpus->samples;
        corpus->typical_return += share * data->typical_return;
        corpus->calmest_return_bp = fmin(corpus->calmest_return_bp, data->typical_return_bp);
    }
    return PT_OK;
}

void pt_corpus_free(pt_corpus *corpus) {
    for (size_t m = 0; m < corpus->count; m++) pt_dataset_free(&corpus->markets[m]);
    free(corpus->markets);
    free(corpus->ends);
}

const pt_dataset *pt_corpus_sample(const pt_corpus *corpus, size_t index, size_t *t) {
    size_t m = pt_run_holding(corpus->ends, corpus->count, index);
    *t = corpus->markets[m].parts.training.end - (corpus->ends[m] - index);
    return &corpus->markets[m];
}

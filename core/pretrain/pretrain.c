#include "core/pretrain/pretrain.h"

#include <stdlib.h>
#include <string.h>

#include "base/random.h"
#include "core/pretrain/feed.h"
#include "core/train/forecasts.h"

/* conf/base.yaml */
extern const char pt_base_recipe[];

/* The markets' lengths take turns, so that it learns both short histories and full ones. */
static const size_t lengths[] = {200, 600, 2000, 5200};
enum { LENGTHS = sizeof lengths / sizeof *lengths };

#define KEY(key, type, least, most)                                                                \
    { PT_SETTING(#key, type, pt_recipe, key), .min = (least), .max = (most) }

static const pt_setting keys[] = {
    KEY(features, JSON, 0, 0),   KEY(layers, JSON, 0, 0),
    KEY(rounds, UINT, 1, 10000), KEY(markets, UINT, 1, 10000),
    KEY(batch, UINT, 1, 65536),  KEY(rate, NUMBER, 1e-12, 1),
    KEY(decay, NUMBER, 0, 100),  {0},
};

pt_code pt_recipe_load(pt_recipe *recipe, const char *path, pt_error *err) {
    *recipe = (pt_recipe){0};
    if (pt_settings_init(keys, recipe, err) ||
        pt_settings_parse(keys, recipe, "base", pt_base_recipe, strlen(pt_base_recipe), err))
        return err->code;
    return path ? pt_settings_load(keys, recipe, path, err) : PT_OK;
}

void pt_recipe_free(pt_recipe *recipe) { pt_settings_free(keys, recipe); }

/* Simulates a market into memory that is allocated on first use, and then reused. */
static pt_code simulate(pt_forecast_market *market, const pt_features *features, size_t count,
                        uint64_t seed, pt_error *err) {
    if (!market->bars) {
        market->bars = malloc(count * sizeof *market->bars);
        market->table = malloc(pt_table_bytes(features, count));
        if (!market->bars || !market->table) return pt_fail_memory(err);
    }
    pt_feed_simulate(seed, (pt_bar *)market->bars, count);
    pt_table_append(pt_table_init((void *)market->table, features, count), features, market->bars,
                    count);
    market->training = (pt_part){.first = features->bars_needed - 1,
                                 .end = count - features->horizons[features->horizon_count - 1]};
    return PT_OK;
}

/* One pass. The rate falls in a straight line over the rounds, and each ends on its mean weights.
 */
static pt_schedule schedule_of(const pt_recipe *recipe, uint32_t round) {
    uint32_t left = recipe->rounds - round;
    return (pt_schedule){.steps = UINT32_MAX,
                         .passes = 1,
                         .batch = recipe->batch,
                         .checks = 1,
                         .rate = recipe->rate * left / recipe->rounds,
                         .warmup = 0.03,
                         .final_rate = (left - 1.0) / left,
                         .beta1 = 0.9,
                         .beta2 = 0.99,
                         .epsilon = 1e-8,
                         .decay = recipe->decay,
                         .averaging = 0.01};
}

static pt_code train_round(const pt_run *run, const pt_recipe *recipe, uint32_t round,
                           pt_model *model, pt_forecast_market *markets, pt_error *err) {
    uint64_t random = run->seed << 32 | round;
    const pt_run quiet = {
        .seed = pt_random_next(&random), .threads = run->threads, .device = run->device};
    random = quiet.seed;
    for (size_t i = 0; i < recipe->markets; i++)
        if (simulate(&markets[i], pt_model_features(model), lengths[i % LENGTHS],
                     pt_random_next(&random), err))
            return err->code;
    if (round == 0 && pt_forecasts_initialize(model, markets, recipe->markets, err))
        return err->code;
    const pt_schedule schedule = schedule_of(recipe, round);
    pt_loop_result result;
    return pt_forecasts_train(&quiet, &schedule, model, markets, recipe->markets, &result, err);
}

static pt_model *compose(const pt_recipe *recipe, uint64_t seed, pt_error *err) {
    json_t *architecture = json_pack("{sn s{si si ss si sO} sO}", "input", "market", "history", 1,
                                     "timeframe", 0, "unit", "volatility", "cost", 1, "features",
                                     recipe->features, "layers", recipe->layers);
    if (!architecture) {
        pt_fail_memory(err);
        return NULL;
    }
    pt_model *model = pt_model_compose(architecture, seed, err);
    json_decref(architecture);
    if (!model) return NULL;
    const pt_features *f = pt_model_features(model);
    if (f->horizon_count && f->bars_needed + f->horizons[f->horizon_count - 1] <= lengths[0])
        return model;
    pt_fail(err, PT_ERR_INVALID,
            "the recipe needs a forecast layer, whose history and horizons fit in %zu bars",
            lengths[0]);
    pt_model_free(model);
    return NULL;
}

pt_model *pt_pretrain(const pt_run *run, const pt_recipe *recipe, pt_error *err) {
    pt_model *model = compose(recipe, run->seed, err);
    if (!model) return NULL;
    pt_forecast_market *markets = calloc(recipe->markets, sizeof *markets);
    pt_code rc = markets ? PT_OK : pt_fail_memory(err);
    for (uint32_t done = 1; !rc && done <= recipe->rounds; done++) {
        rc = train_round(run, recipe, done - 1, model, markets, err);
        const pt_progress progress = {"pretraining", done, recipe->rounds,
                                      NAN,           true, done == recipe->rounds};
        if (!rc && run->progress) run->progress(run->context, &progress);
    }
    for (size_t i = 0; markets && i < recipe->markets; i++) {
        free((void *)markets[i].table);
        free((void *)markets[i].bars);
    }
    free(markets);
    if (!rc) return model;
    pt_model_free(model);
    return NULL;
}

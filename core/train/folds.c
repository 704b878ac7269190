#include "core/train/folds.h"

#include <openssl/evp.h>
#include <stdlib.h>
#include <string.h>

#include "base/clamp.h"
#include "base/times.h"
#include "core/backtest/timeline.h"
#include "core/train/design.h"
#include "core/train/train.h"

enum { KEY_BYTES = 12 };
enum { MOST_FOLDS = 2000 }; /* All their models are in memory when they are joined. */

static pt_fold *plan(const pt_walk_forward_job *job, const int64_t *times, size_t bars,
                     size_t *count, pt_error *err) {
    size_t last = bars > PT_SIM_STEP_BARS ? bars - PT_SIM_STEP_BARS : 0;
    size_t first = pt_timeline_find(times, last, job->from),
           end = pt_timeline_find(times, last, job->to);
    if (first >= end) {
        pt_fail(err, PT_ERR_INVALID,
                "%s and %s leave no bar to decide on; the bars are from %s to %s", PT_NAMED("from"),
                PT_NAMED("to"), pt_time_format(times[0]).text,
                pt_time_format(times[bars - 1]).text);
        return NULL;
    }
    if (first == 0) {
        pt_fail(err, PT_ERR_MORE_BARS, "%s leaves no earlier bar to train on; the first is of %s",
                PT_NAMED("from"), pt_time_format(times[0]).text);
        return NULL;
    }
    *count = (end - first + job->every - 1) / job->every;
    if (*count > MOST_FOLDS) {
        pt_fail(err, PT_ERR_TOO_LARGE,
                "%s %u makes %zu folds, above the limit of %d; give at least %zu",
                PT_NAMED("every"), job->every, *count, MOST_FOLDS,
                (end - first - 1) / MOST_FOLDS + 1);
        return NULL;
    }
    pt_fold *folds = calloc(*count, sizeof *folds);
    if (!folds) {
        pt_fail_memory(err);
        return NULL;
    }
    int64_t after = times[bars - 1] + job->basket.members->file->timeframe_seconds;
    for (size_t i = 0, t = first; i < *count; i++, t += job->every)
        folds[i] =
            (pt_fold){job->window && job->window < t ? times[t - job->window] : INT64_MIN, times[t],
                      t + job->every < end ? times[t + job->every]
                      : job->to < after    ? job->to
                                           : after};
    return folds;
}

/* A fold knows only the point of its own time, and the account charges that of the last bars. */
static pt_code check_point(const pt_basket *basket, size_t index, const pt_model *resumed,
                           const pt_fold *folds, size_t count, pt_error *err) {
    const pt_bar_file *file = basket->members[index].file;
    const size_t known = pt_bars_find(file->bars, file->count, folds[count - 1].to);
    const pt_costs costs = pt_basket_costs(basket, index, resumed, known);
    if (!costs.point_found || isnan(costs.point) || !pt_costs_need_point(&costs, file->bars, known))
        return PT_OK;
    for (const pt_fold *fold = folds; fold < folds + count; fold++) {
        const size_t end = pt_bars_find(file->bars, known, fold->from);
        const double point = pt_bar_file_point(file, end);
        /* A market with fewer bars is not trained on, and may not show its point. */
        if (end < PT_FEWEST_TRAINING_BARS || point == costs.point) continue;
        pt_fail(
            err, PT_ERR_INVALID,
            "costs are in points, but the prices' last digit is %g at %s and %g at %s, as after "
            "a split; give them in bp or %%, or the size of a point with " PT_NAMED("point"),
            point, pt_time_format(file->bars[end - 1].time).text, costs.point,
            pt_time_format(file->bars[known - 1].time).text);
        return pt_basket_blame(basket, index, err);
    }
    return PT_OK;
}

pt_fold *pt_folds_plan(const pt_walk_forward_job *job, const pt_model *resumed, size_t *count,
                       pt_error *err) {
    if (pt_basket_check(&job->basket, err)) return NULL;
    if (!job->every || !(job->effort > 0 && job->effort <= 1)) {
        pt_fail(err, PT_ERR_USAGE, "%s must be at least 1, and %s above 0 and at most 1",
                PT_NAMED("every"), PT_NAMED("effort"));
        return NULL;
    }
    size_t bars;
    int64_t *times = pt_basket_times(&job->basket, &bars);
    if (!times) pt_fail_memory(err);
    pt_fold *folds = times ? plan(job, times, bars, count, err) : NULL;
    free(times);
    for (size_t i = 0; folds && i < job->basket.count; i++)
        if (check_point(&job->basket, i, resumed, folds, *count, err)) {
            free(folds);
            return NULL;
        }
    return folds;
}

/* The basket as it was known when a fold began, without bars too old to bear on its window. */
typedef struct {
    pt_basket basket;
    pt_member *members;
    pt_bar_file *files;
    pt_model *start; /* The model before any training. */
} past;

static pt_code past_init(past *p, const pt_run *run, const pt_basket *basket, const pt_fold *fold,
                         pt_error *err) {
    *p = (past){*basket, calloc(basket->count, sizeof *p->members),
                calloc(basket->count, sizeof *p->files), NULL};
    if (!p->members || !p->files) return pt_fail_memory(err);
    uint32_t timeframe = (uint32_t)basket->members->file->timeframe_seconds;
    p->start = run->resumed ? pt_model_copy(run->resumed, err)
                            : pt_design_model(run->preset, timeframe, run->seed, err);
    if (!p->start) return err->code;
    const pt_market *market = pt_model_market(p->start);
    size_t history = market ? market->bars_wanted : 0;
    for (size_t i = 0; i < basket->count; i++) {
        const pt_bar_file *file = basket->members[i].file;
        size_t end = pt_bars_find(file->bars, file->count, fold->from);
        size_t first =
            pt_clamp(pt_bars_find(file->bars, end, fold->learn_from), history, SIZE_MAX) - history;
        p->files[i] = pt_bar_file_part(file, first, end);
        p->members[i] = basket->members[i];
        p->members[i].file = &p->files[i];
    }
    p->basket.members = p->members;
    return PT_OK;
}

static void past_free(past *p) {
    pt_model_free(p->start);
    free(p->files);
    free(p->members);
}

/* A model that a fold resumes must not know the fold's bars either, or later ones. */
static pt_code check_resumed(const pt_model *resumed, const pt_fold *fold, pt_error *err) {
    pt_seen seen = {0};
    pt_code rc = pt_seen_read(&seen, resumed, err);
    for (size_t i = 0; !rc && i < seen.count; i++)
        if (seen.ranges[i].to > fold->from)
            rc = pt_fail(err, PT_ERR_INVALID,
                         "the resumed model has seen bars up to %s; give a later %s",
                         pt_time_format(seen.ranges[i].to).text, PT_NAMED("from"));
    pt_seen_free(&seen);
    return rc;
}

static void lighten(pt_schedule *schedule, double effort) {
    schedule->steps = (uint32_t)ceil(effort * schedule->steps);
    schedule->checks = (uint32_t)ceil(effort * schedule->checks);
}

static pt_model *train_on(const pt_run *run, const pt_walk_forward_job *walk,
                          const pt_basket *basket, const pt_fold *fold, pt_error *err) {
    const pt_train_job job = {*basket,
                              walk->symbol || run->resumed ? walk->symbol : "any",
                              {fold->learn_from, PT_NO_DATE, .test_from = fold->from, PT_NO_DATE},
                              .unscored = true};
    pt_preset preset = *run->preset;
    if (preset.training.patience) {
        lighten(&preset.training, walk->effort);
        lighten(&preset.forecasts, walk->effort);
    }
    pt_run own = *run;
    own.preset = &preset;
    pt_summary summary;
    pt_model *model = pt_train(&own, &job, &summary, err);
    pt_summary_free(&summary);
    if (!pt_run_interrupted(run)) return model;
    pt_model_free(model);
    pt_fail(err, PT_ERR_IO, "interrupted");
    return NULL;
}

static pt_code check_window(uint32_t window, const pt_model *model, pt_error *err) {
    const pt_features *features = pt_model_features(model);
    const size_t least = features ? pt_split_least_bars(pt_split_needs_of(features)) : 0;
    if (!window || window >= least) return PT_OK;
    return pt_fail(err, PT_ERR_MORE_BARS,
                   "%s %u is too short to train and validate this model on; give at least %zu",
                   PT_NAMED("window"), window, least);
}

static void blame(const pt_fold *fold, pt_error *err) {
    if (err->code == PT_ERR_MORE_BARS)
        pt_error_append(err, "; give a later " PT_NAMED("from") "%s",
                        fold->learn_from == INT64_MIN ? "" : ", or a longer " PT_NAMED("window"));
    pt_error_prefix(err, "the fold from %s", pt_time_format(fold->from).text);
}

pt_model *pt_fold_train(const pt_run *run, const pt_walk_forward_job *job, const pt_fold *fold,
                        pt_error *err) {
    if (run->resumed && check_resumed(run->resumed, fold, err)) return NULL;
    past p;
    pt_model *model = NULL;
    if (!past_init(&p, run, &job->basket, fold, err) && !check_window(job->window, p.start, err) &&
        !(model = train_on(run, job, &p.basket, fold, err)))
        blame(fold, err);
    past_free(&p);
    return model;
}

pt_code pt_folds_join(pt_study *study, const pt_walk_forward_job *job, const pt_fold *folds,
                      pt_model *const *models, size_t count, const pt_study_options *options,
                      pt_error *err) {
    *study = (pt_study){0};
    pt_study_fold *turns = calloc(count + 1, sizeof *turns);
    if (!turns) return pt_fail_memory(err);
    for (size_t i = 0; i < count; i++)
        turns[i] = (pt_study_fold){models[i], folds[i].from, .to = folds[i].to};
    pt_code rc = pt_study_join(study, turns, count, &job->basket, options, err);
    free(turns);
    return rc;
}

static bool hash_json(EVP_MD_CTX *hash, json_t *value) {
    char *text = json_dumps(value, JSON_COMPACT);
    bool ok = text && EVP_DigestUpdate(hash, text, strlen(text) + 1);
    free(text);
    json_decref(value);
    return ok;
}

static bool hash_market(EVP_MD_CTX *hash, const pt_basket *basket, size_t index) {
    const pt_member *member = &basket->members[index];
    const pt_bar_file *file = member->file;
    const double sizes[] = {(double)file->count, (double)file->input_count, file->shift_hours,
                            file->point};
    bool ok = EVP_DigestUpdate(hash, member->name, strlen(member->name) + 1) &&
              EVP_DigestUpdate(hash, sizes, sizeof sizes) &&
              hash_json(hash, pt_costs_to_json(pt_basket_given_costs(basket, index)));
    for (size_t i = 0; ok && i < file->input_count; i++)
        ok = EVP_DigestUpdate(hash, file->input_names[i], strlen(file->input_names[i]) + 1);
    for (const pt_bar *bar = file->bars; ok && bar < file->bars + file->count; bar++)
        ok = EVP_DigestUpdate(hash, bar, offsetof(pt_bar, inputs)) &&
             EVP_DigestUpdate(hash, bar->inputs, file->input_count * sizeof *bar->inputs);
    return ok;
}

static bool hash_fold(unsigned char *digest, const pt_run *run, const pt_walk_forward_job *job,
                      const pt_fold *fold, const past *p) {
    EVP_MD_CTX *hash = EVP_MD_CTX_new();
    bool ok =
        hash && EVP_DigestInit_ex(hash, EVP_sha256(), NULL) &&
        hash_json(hash, json_pack("[s s s s? f I I o o O?]", PT_VERSION,
                                  pt_device_describe(run->device)->name, pt_model_version(p->start),
                                  job->symbol, job->effort, (json_int_t)run->seed,
                                  (json_int_t)fold->learn_from, pt_preset_to_json(run->preset),
                                  pt_costs_to_json(&p->basket.costs), pt_model_training(p->start)));
    for (size_t i = 0; ok && i < p->basket.count; i++) ok = hash_market(hash, &p->basket, i);
    ok = ok && EVP_DigestFinal_ex(hash, digest, NULL);
    EVP_MD_CTX_free(hash);
    return ok;
}

pt_code pt_fold_name(pt_fold_key *key, const pt_run *run, const pt_walk_forward_job *job,
                     const pt_fold *fold, pt_error *err) {
    past p;
    unsigned char digest[EVP_MAX_MD_SIZE] = {0};
    pt_code rc = past_init(&p, run, &job->basket, fold, err);
    if (!rc) rc = pt_model_update_version(p.start, err);
    if (!rc && !hash_fold(digest, run, job, fold, &p)) rc = pt_fail_memory(err);
    past_free(&p);
    const pt_date d = pt_time_split(fold->from);
    char *at = key->text + sprintf(key->text, "%04d%02d%02dT%02d%02d-", d.year, d.month, d.day,
                                   d.hour, d.minute);
    for (size_t i = 0; i < KEY_BYTES; i++) at += sprintf(at, "%02x", digest[i]);
    return rc;
}

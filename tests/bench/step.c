/* tests/bench/step.c: `bench_step MODEL_FILE BACKEND SECONDS` times the steps of `pareto train` at
 * batch 256 on one thread, each with the drawing of its batch. It prints the number of next states
 * in the loss, and then the microseconds of each step. */
#include <stdlib.h>

#include "base/clock.h"
#include "core/market/synthetic.h"
#include "core/train/outlooks.h"
#include "core/train/train.h"

enum { BATCH = 256, BARS = 5000, LEAST_STEPS = 5, MOST_LOSSES = 4 };

static pt_code time_steps(const pt_run *run, const pt_outlook_trainer *trainer, double seconds,
                          pt_error *err) {
    pt_learner *learner = pt_loop_learner(run, &trainer->loop, trainer->params, err);
    if (!learner) return err->code;
    printf("%zu\n", trainer->objective.next_states);
    pt_step step = {.rate = 1e-4f,
                    .beta1 = 0.9f,
                    .beta2 = 0.999f,
                    .epsilon = 1e-8f,
                    .decay = 0.1f,
                    .clip = 1,
                    .averaging = 0.02f};
    const uint64_t end_ns = pt_clock_ns() + (uint64_t)(seconds * 1e9);
    pt_code rc = PT_OK;
    for (uint32_t i = 0; rc == PT_OK && (i < LEAST_STEPS || pt_clock_ns() < end_ns); i++) {
        const uint64_t start_ns = pt_clock_ns();
        pt_batch batch = {0};
        double losses[MOST_LOSSES]; /* Asking for them waits for the device. */
        step.loss_scale = trainer->loop.next_batch(trainer->loop.context, i, &batch);
        rc = pt_learner_step(learner, &batch, &step, losses, err);
        printf("%.1f\n", (double)(pt_clock_ns() - start_ns) / 1000);
    }
    pt_learner_free(learner);
    return rc;
}

static pt_code train_on_synthetic_bars(const pt_run *run, double seconds, pt_error *err) {
    pt_bar *bars = pt_synthetic_bars(&(pt_synthetic){.seed = 1}, BARS);
    if (!bars) return pt_fail_memory(err);
    const pt_bar_file file = {.bars = bars, .count = BARS, .timeframe_seconds = 3600};
    const pt_train_job job = {.basket = {&(pt_member){"", &file, NULL}, 1, PT_COST_DEFAULTS},
                              .dates = {PT_NO_DATE, PT_NO_DATE, PT_NO_DATE, PT_NO_DATE}};
    pt_corpus corpus;
    pt_summary summary;
    pt_outlook_trainer trainer = {0};
    pt_model *model = pt_train_prepare(run, &job, &corpus, &summary, err);
    pt_code rc = model ? pt_outlook_trainer_init(&trainer, run, model, &corpus, err) : err->code;
    if (model && rc == PT_OK) rc = time_steps(run, &trainer, seconds, err);
    pt_outlook_trainer_free(&trainer);
    pt_model_free(model);
    pt_summary_free(&summary);
    pt_corpus_free(&corpus);
    free(bars);
    return rc;
}

static pt_code measure(const pt_model *model, pt_device *device, double seconds, pt_error *err) {
    if (!pt_model_market(model)) return pt_fail(err, PT_ERR_INVALID, "not a trading model");
    pt_preset preset;
    pt_code rc = pt_preset_load(&preset, "default", err);
    preset.training.batch = BATCH;
    if (rc == PT_OK) rc = pt_settings_set(pt_preset_keys, &preset, "inputs.use", "all", err);
    preset.discount = pt_model_market(model)->discount;
    preset.history = pt_model_market(model)->history;
    const pt_run run = {.preset = &preset, .resumed = model, .threads = 1, .device = device};
    if (rc == PT_OK) rc = train_on_synthetic_bars(&run, seconds, err);
    pt_preset_free(&preset);
    return rc;
}

int main(int argc, char **argv) {
    if (argc != 4) {
        fputs("usage: bench_step MODEL_FILE BACKEND SECONDS\n", stderr);
        return 2;
    }
    pt_error err;
    pt_model *model = pt_model_load(argv[1], &err);
    const pt_device_options options = {.backend = argv[2], .warnings = stderr};
    pt_device *device = model ? pt_device_open(&options, &err) : NULL;
    const pt_code rc = device ? measure(model, device, strtod(argv[3], NULL), &err) : err.code;
    if (rc != PT_OK) fprintf(stderr, "bench_step: %s\n", err.message);
    pt_device_close(device);
    pt_model_free(model);
    return rc != PT_OK;
}

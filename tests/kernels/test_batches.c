/* A row's output depends on that row alone. */
#include <math.h>
#include <pthread.h>

#include "tests/kernels/support/case.h"

static size_t output_at(const pt_case *t, size_t row) {
    return pt_test_floats(&t->program, t->program.count - 1, &t->batch, row);
}

static bool same_rows(const pt_case *t, const float *part, const float *whole, size_t first,
                      size_t count) {
    size_t floats = output_at(t, first + count) - output_at(t, first);
    return !memcmp(part, whole + output_at(t, first), floats * sizeof *part);
}

static void check_slices(const pt_case *t, const size_t *sizes, size_t size_count) {
    for (pt_device **device = pt_test_devices(); *device; device++) {
        pt_net *net = pt_test_net(*device, &t->program, t->params, 1);
        float *whole = pt_test_run(net, &t->program, &t->batch);
        for (size_t k = 0; k < size_count; k++) {
            size_t first = k * 29 % (t->batch.rows - sizes[k] + 1);
            pt_batch slice = pt_case_slice(t, first, sizes[k]);
            float *part = pt_test_run(net, &t->program, &slice);
            ck_assert_msg(same_rows(t, part, whole, first, sizes[k]),
                          "%zu rows from %zu differ from the whole batch: %s", sizes[k], first,
                          pt_case_label(t, *device));
            free(part);
        }
        free(whole);
        pt_net_free(net);
    }
}

START_TEST(a_row_has_the_same_bits_anywhere_in_any_batch) {
    static const size_t sizes[] = {1, 1, 1, 2, 3, 4, 5, 7, 8, 9, 15, 16, 17, 33};
    pt_case t;
    pt_case_random(&t, _i, 70, PT_ROWS_ANY);
    check_slices(&t, sizes, sizeof sizes / sizeof *sizes);
    pt_case_free(&t);
}

START_TEST(a_batch_may_be_far_larger_than_any_buffer) {
    static const size_t sizes[] = {1, 257, 1025, 4099};
    pt_case t = pt_case_new(pt_attention_architecture(4, 1, 5, 2, _i % 2), (uint64_t)_i);
    ck_assert(pt_case_draw(&t, _i % 2 ? 5000 : 20000, PT_ROWS_ANY));
    check_slices(&t, sizes, sizeof sizes / sizeof *sizes);
    pt_case_free(&t);
}

static void check_poisoned(pt_case *t, pt_device *device, pt_net *net, const float *clean,
                           size_t row, float poison) {
    pt_reference *r = &t->rows[row];
    float *spot = (float *)r->inputs[0] + row * 7 % pt_reference_size(r, 0), saved = *spot;
    *spot = poison;
    pt_reference_run(r);
    float *got = pt_test_run(net, &t->program, &t->batch);
    *spot = saved;
    const char *label =
        pt_test_format("%g in row %zu of %s", poison, row, pt_case_label(t, device));
    ck_assert_msg(
        same_rows(t, got, clean, 0, row) &&
            same_rows(t, got + output_at(t, row + 1), clean, row + 1, t->batch.rows - row - 1),
        "other rows changed: %s", label);
    /* A clamp, a tanh or a skipped input may rightly absorb it; the reference knows. */
    bool finite = true;
    for (size_t i = output_at(t, row); i < output_at(t, row + 1); i++) finite &= isfinite(got[i]);
    ck_assert_msg(!finite || isfinite(pt_reference_sum(r, t->program.count - 1)),
                  "a finite answer: %s", label);
    free(got);
}

START_TEST(a_row_that_is_not_finite_shows_it_and_spares_the_others) {
    pt_case t;
    pt_case_random(&t, _i / PT_FAMILY_TOKENS * PT_FAMILIES + _i % PT_FAMILY_TOKENS, 19,
                   PT_ROWS_ANY); /* Ids are always valid. */
    for (pt_device **device = pt_test_devices(); *device; device++) {
        pt_net *net = pt_test_net(*device, &t.program, t.params, 1);
        float *clean = pt_test_run(net, &t.program, &t.batch);
        check_poisoned(&t, *device, net, clean, 0, NAN);
        check_poisoned(&t, *device, net, clean, 5, -NAN);
        check_poisoned(&t, *device, net, clean, 9, INFINITY);
        check_poisoned(&t, *device, net, clean, 18, -INFINITY);
        pt_batch alone = pt_case_slice(&t, 18, 1);
        float *after = pt_test_run(net, &t.program, &alone);
        ck_assert_msg(same_rows(&t, after, clean, 18, 1), "it lingers: %s",
                      pt_case_label(&t, *device));
        free(after);
        free(clean);
        pt_net_free(net);
    }
    pt_case_free(&t);
}

typedef struct {
    const pt_case *test_case;
    pt_net *net;
    const float *expected;
    unsigned slot;
    bool agreed;
    pthread_t thread;
} worker;

static void *work(void *argument) {
    worker *w = argument;
    float *out = pt_test_alloc(output_at(w->test_case, w->test_case->batch.rows), sizeof *out);
    pt_batch slice = pt_case_slice(w->test_case, w->slot, 1 + w->slot);
    pt_error err;
    w->agreed = true;
    for (int i = 0; i < 20; i++)
        w->agreed &= pt_net_run(w->net, w->slot, &slice, out, &err) == PT_OK &&
                     same_rows(w->test_case, out, w->expected, w->slot, slice.rows);
    free(out);
    return NULL;
}

START_TEST(slots_run_at_once_without_mixing) {
    enum { SLOTS = 3 };
    pt_case t;
    pt_case_random(&t, _i + 1, (size_t)2 * SLOTS, PT_ROWS_ANY);
    for (pt_device **device = pt_test_devices(); *device; device++) {
        pt_net *net = pt_test_net(*device, &t.program, t.params, SLOTS);
        float *expected = pt_test_run(net, &t.program, &t.batch);
        worker workers[SLOTS];
        for (unsigned s = 0; s < SLOTS; s++) {
            workers[s] = (worker){.test_case = &t, .net = net, .expected = expected, .slot = s};
            ck_assert_int_eq(pthread_create(&workers[s].thread, NULL, work, &workers[s]), 0);
        }
        for (unsigned s = 0; s < SLOTS; s++) pthread_join(workers[s].thread, NULL);
        for (unsigned s = 0; s < SLOTS; s++)
            ck_assert_msg(workers[s].agreed, "slot %u of %s", s, pt_case_label(&t, *device));
        free(expected);
        pt_net_free(net);
    }
    pt_case_free(&t);
}

void pt_test_add(TCase *tests) {
    pt_test_add_cases(tests, a_row_has_the_same_bits_anywhere_in_any_batch, 24, PT_FAMILIES);
    pt_test_add_cases(tests, a_batch_may_be_far_larger_than_any_buffer, 2, 2);
    pt_test_add_cases(tests, a_row_that_is_not_finite_shows_it_and_spares_the_others, 30, 3);
    pt_test_add_cases(tests, slots_run_at_once_without_mixing, 3, 2);
}

/* The files of tests/vectors, whose outputs come from an independent float64 implementation. */
#include <glob.h>
#include <math.h>
#include <stdio.h>

#include "tests/kernels/support/case.h"

enum { MOST_ROWS = 8, MOST_VALUES = 1 << 12 };

typedef struct {
    size_t rows, starts[MOST_ROWS + 1];
    double values[MOST_VALUES];
} table;

static glob_t models;

static void read_table(table *t, const char *model, const char *suffix) {
    int stem = (int)(strrchr(model, '.') - model);
    char *text = pt_test_read(pt_test_format("%.*s.%s", stem, model, suffix), NULL);
    for (size_t count = 0; *text; text++) {
        ck_assert(count < MOST_VALUES && t->rows < MOST_ROWS);
        t->values[count++] = strtod(text, &text);
        if (*text == '\n') t->starts[++t->rows] = count;
    }
    ck_assert_uint_gt(t->rows, 0);
}

static void check_reference(const pt_case *t, const pt_batch *batch, const table *in,
                            const table *out) {
    int last = t->program.count - 1;
    for (size_t row = 0; row < in->rows; row++) {
        pt_reference r = {.program = &t->program,
                          .params = t->exact_params,
                          .inputs = {batch->inputs[0] + in->starts[row]},
                          .length = batch->lengths[row]};
        pt_reference_run(&r);
        const double *expected = out->values + out->starts[row];
        ck_assert_uint_eq(pt_reference_size(&r, last), out->starts[row + 1] - out->starts[row]);
        for (size_t i = 0; i < pt_reference_size(&r, last); i++)
            if (!(fabs(r.values[last][i] - expected[i]) < 1e-6 * fmax(1, fabs(expected[i]))))
                ck_abort_msg("the reference gives %.9g, not %.9g, for %s", r.values[last][i],
                             expected[i], t->architecture);
        pt_reference_free(&r);
    }
}

START_TEST(the_reference_and_the_devices_give_the_stored_outputs) {
    static table in, out;
    static float inputs[MOST_VALUES];
    uint32_t lengths[MOST_ROWS];
    const char *path = models.gl_pathv[(size_t)_i % models.gl_pathc];
    read_table(&in, path, "in.csv");
    read_table(&out, path, "out.csv");
    for (size_t i = 0; i < in.starts[in.rows]; i++) inputs[i] = (float)in.values[i];
    for (size_t row = 0; row < in.rows; row++) lengths[row] = in.starts[row + 1] - in.starts[row];
    pt_batch batch = {.rows = in.rows, .inputs = {inputs}, .lengths = lengths};

    pt_error err;
    pt_model *model = pt_model_load(path, &err);
    pt_test_ok(model != NULL, &err);
    pt_case t = pt_case_of(model, path);
    pt_case_sync(&t);
    check_reference(&t, &batch, &in, &out);
    for (pt_device **device = pt_test_devices(); *device; device++) {
        pt_net *net = pt_test_net(*device, &t.program, t.params, 1);
        float *got = pt_test_run(net, &t.program, &batch);
        for (size_t row = 0; row < out.rows; row++)
            pt_test_agrees(got + out.starts[row], out.values + out.starts[row],
                           out.starts[row + 1] - out.starts[row], pt_case_label(&t, *device));
        free(got);
        pt_net_free(net);
    }
    pt_case_free(&t);
}

void pt_test_add(TCase *tests) {
    /* A relative path, which holds in a bundle too. */
    if (glob("tests/vectors/*.safetensors", 0, NULL, &models) != 0) {
        fputs("run this suite in the folder that holds tests/vectors\n", stderr);
        abort();
    }
    pt_test_add_cases(tests, the_reference_and_the_devices_give_the_stored_outputs,
                      (int)models.gl_pathc, (int)models.gl_pathc);
}

/* kernels/sample.h: a few random rows with the CPU's answers, to check another device against. */
#pragma once

#include "kernels/net.h"

/* A prime, so that the repeats of a row fall in every place of a work-group. */
enum { PT_SAMPLE_ROWS = 5 };

typedef struct {
    pt_batch batch; /* The rows over and over. Its first rows are a batch too. */
    float *output;  /* Room for the batch's. */
    double error; /* Of the row that was judged in the last check, as a share of the row's size. */

    pt_device *device;
    uint32_t longest; /* The tokens of its first row if rows are ragged, and else 1. */
    bool ties;        /* Attention keeps only some keys. */
    size_t starts[PT_SAMPLE_ROWS + 1]; /* Of the distinct rows, in an output. */
    float *expected, *accepted;
    bool has_accepted;
} pt_sample;

/* Returns a batch of `rows` rows, or PT_SAMPLE_ROWS if that is more, in the device's fastest
 * memory. NULL with err set. */
pt_sample *pt_sample_new(pt_device *device, const pt_program *program, const float *params,
                         size_t rows, pt_error *err);
/* The same, with ragged rows of at most so many tokens. */
pt_sample *pt_sample_new_short(pt_device *device, const pt_program *program, const float *params,
                               size_t rows, uint32_t most_tokens, pt_error *err);
/* The most rows that keep a sample within 128 MiB; at least 1. */
size_t pt_sample_most_rows(const pt_program *program);
/* Judges the output of the first `rows` rows, at least PT_SAMPLE_ROWS, and then erases it. It must
 * agree with the CPU, and a row must have the same bits in every place and in every check. */
pt_code pt_sample_check(pt_sample *sample, size_t rows, pt_error *err);
/* Runs the whole batch in a slot of a net, and checks it. */
pt_code pt_sample_try(pt_sample *sample, pt_net *net, unsigned slot, pt_error *err);
/* Accepts NULL. */
void pt_sample_free(pt_sample *sample);

/* kernels/net.h: a program and its parameters, resident on a device for inference. */
#pragma once

#include "kernels/device.h"
#include "kernels/program.h"

enum { PT_BATCH_INPUTS = 8 };

/* Each array holds its rows end to end; a ragged row takes only its own length. */
typedef struct {
    size_t rows;
    const float *inputs[PT_BATCH_INPUTS];
    const uint32_t *lengths; /* For a ragged program: each from 1 to its tokens. */
} pt_batch;

typedef struct pt_net pt_net;

/* How a net runs on OpenCL. Both are empty on the CPU. */
typedef struct {
    char launches[200];
    char fault[512]; /* Why a faster kernel is not used, if one failed or gave wrong answers. */
} pt_net_info;

/* Returns a built and warmed net for `slots` threads at once, or NULL with err set. On OpenCL each
 * of its kernels has agreed with the CPU. It keeps no pointer to program or params. The program has
 * one input and no training operation. Several threads may make nets at once. */
pt_net *pt_net_new(pt_device *device, const pt_program *program, const float *params,
                   unsigned slots, pt_error *err);
const pt_net_info *pt_net_describe(const pt_net *net);
/* Writes the output of any number of rows, end to end, without allocating. A row's output has the
 * same bits in any batch. One thread at a time may use a slot. On OpenCL, it takes turns with
 * the same slot of the device's other nets. */
pt_code pt_net_run(pt_net *net, unsigned slot, const pt_batch *batch, float *out, pt_error *err);
/* Replaces the parameters. No slot may be running. */
pt_code pt_net_set_params(pt_net *net, const float *params, pt_error *err);
/* Accepts NULL. */
void pt_net_free(pt_net *net);

/* Chooses a back end and passes each call on to it. */
#include "kernels/backend.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static pt_device *because(pt_device *device, const char *reason, const char *detail) {
    if (device) snprintf(device->info.reason, sizeof device->info.reason, "%s%s", reason, detail);
    return device;
}

static pt_device *choose(const pt_device_options *options, pt_error *err) {
    const char *name = options->backend ? options->backend : "auto";
    if (!strcmp(name, "cpu")) return because(pt_cpu_open(options, err), "asked for ", name);
    if (!strcmp(name, "opencl"))
        return because(pt_opencl_open(options, false, err), "asked for ", name);
    if (strcmp(name, "auto") != 0) {
        pt_fail(err, PT_ERR_USAGE, "unknown back end \"%s\": use auto, cpu or opencl", name);
        return NULL;
    }
    pt_error why;
    pt_device *gpu = pt_opencl_open(options, true, &why);
    if (gpu && options->warnings) gpu->standby = pt_cpu_open(options, &why);
    if (gpu) return because(gpu, "auto found a GPU", "");
    return because(pt_cpu_open(options, err), "auto found no GPU: ", why.message);
}

pt_device *pt_device_open(const pt_device_options *options, pt_error *err) {
    pt_device *device = choose(options, err);
    if (device) device->warnings = options->warnings;
    return device;
}

void pt_device_warn(pt_device *device, const char *fault, bool moved) {
    if (!device->warnings) return;
    char text[sizeof device->warned];
    snprintf(text, sizeof text, "%s: %s",
             moved ? "the CPU is used instead of the GPU" : "a kernel is left out", fault);
    flockfile(device->warnings);
    if (strcmp(text, device->warned) != 0) fprintf(device->warnings, "Warning: %s\n", text);
    memcpy(device->warned, text, sizeof text);
    funlockfile(device->warnings);
}

const pt_device_info *pt_device_describe(const pt_device *device) { return &device->info; }

float *pt_device_floats_new(pt_device *device, size_t count, pt_error *err) {
    if (device->backend->floats_new) return device->backend->floats_new(device, count, err);
    float *floats = calloc(count, sizeof *floats);
    if (!floats) pt_fail_memory(err);
    return floats;
}

void pt_device_floats_free(pt_device *device, float *floats) {
    if (floats && device->backend->floats_free)
        device->backend->floats_free(floats);
    else
        free(floats);
}

void pt_device_close(pt_device *device) {
    if (!device) return;
    if (device->standby) device->standby->backend->close(device->standby);
    device->backend->close(device);
}

pt_net *pt_net_new(pt_device *device, const pt_program *program, const float *params,
                   unsigned slots, pt_error *err) {
    pt_net *net = device->backend->net_new(device, program, params, slots, err);
    if (!net && device->standby) {
        pt_device_warn(device, err->message, true);
        device = device->standby;
        net = device->backend->net_new(device, program, params, slots, err);
    }
    if (!net) return NULL;
    net->backend = device->backend;
    if (*net->info.fault) pt_device_warn(device, net->info.fault, false);
    return net;
}

const pt_net_info *pt_net_describe(const pt_net *net) { return &net->info; }

pt_code pt_net_run(pt_net *net, unsigned slot, const pt_batch *batch, float *out, pt_error *err) {
    return batch->rows ? net->backend->net_run(net, slot, batch, out, err) : PT_OK;
}

pt_code pt_net_set_params(pt_net *net, const float *params, pt_error *err) {
    return net->backend->net_set_params(net, params, err);
}

void pt_net_free(pt_net *net) {
    if (net) net->backend->net_free(net);
}

pt_learner *pt_learner_new(pt_device *device, const pt_program *program, const float *params,
                           const pt_learner_options *options, pt_error *err) {
    pt_learner_options complete = *options;
    if (!complete.averaged) complete.averaged = params;
    if (device->backend->general_learner_new)
        return pt_checked_learner_new(device, program, params, &complete, err);
    pt_learner *learner = device->backend->learner_new(device, program, params, &complete, err);
    if (learner) learner->backend = device->backend;
    return learner;
}

pt_code pt_learner_step(pt_learner *learner, const pt_batch *batch, const pt_step *step,
                        double *losses, pt_error *err) {
    return learner->backend->learner_step(learner, batch, step, losses, err);
}

const char *pt_learner_fault(const pt_learner *learner) { return learner->fault.message; }

pt_code pt_learner_read(pt_learner *learner, pt_learner_array which, float *out, pt_error *err) {
    return learner->backend->learner_read(learner, which, out, err);
}

void pt_learner_free(pt_learner *learner) {
    if (learner) learner->backend->learner_free(learner);
}

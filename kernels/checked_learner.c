/* A learner on a device whose compiler may fail or be wrong. It tries the device's fastest kernels,
 * its general ones and then its standby, and keeps the first that builds and whose first step
 * agrees with the CPU's. */
#include <stdlib.h>
#include <string.h>

#include "kernels/backend.h"
#include "kernels/step_check.h"

typedef enum { FASTEST, GENERAL, STANDBY, CHOICES } choice;

typedef struct {
    pt_learner base;
    pt_device *device;
    pt_learner *inner; /* NULL once every choice has failed. */
    choice choice;

    /* What another choice would start from. */
    pt_program program;
    float *params; /* The averaged ones follow. NULL once the first step has passed. */
    pt_learner_options options;
} checked;

static pt_learner *make(const checked *c, pt_error *err) {
    if (c->choice == STANDBY)
        return pt_learner_new(c->device->standby, &c->program, c->params, &c->options, err);
    const pt_backend *backend = c->device->backend;
    pt_learner *learner =
        (c->choice == GENERAL ? backend->general_learner_new : backend->learner_new)(
            c->device, &c->program, c->params, &c->options, err);
    if (learner) learner->backend = backend;
    return learner;
}

/* Gives up the present choice for the fault in err, and makes the next that can be made. */
static bool fall_back(checked *c, pt_error *err) {
    pt_learner_free(c->inner);
    for (c->inner = NULL; !c->inner; c->inner = make(c, err)) {
        c->base.fault = *err;
        c->choice = c->choice == FASTEST && err->code != PT_ERR_DEVICE ? STANDBY : c->choice + 1;
        if (c->choice == CHOICES || (c->choice == STANDBY && !c->device->standby)) return false;
    }
    return true;
}

static pt_code first_step(checked *c, const pt_batch *batch, const pt_step *step, double *losses,
                          pt_error *err) {
    pt_step_check *check = pt_step_check_new(&c->program, c->params, &c->options, batch, step, err);
    bool ok = check != NULL;
    while (ok && pt_step_check_try(check, c->inner, losses, err) != PT_OK) ok = fall_back(c, err);
    pt_step_check_free(check);
    if (!ok) return err->code;
    if (c->choice != FASTEST)
        pt_device_warn(c->device, c->base.fault.message, c->choice == STANDBY);
    free(c->params);
    c->params = NULL;
    return PT_OK;
}

static pt_code take_step(pt_learner *base, const pt_batch *batch, const pt_step *step,
                         double *losses, pt_error *err) {
    checked *c = (checked *)base;
    if (!c->inner) return (*err = base->fault).code;
    if (c->params) return first_step(c, batch, step, losses, err);
    return pt_learner_step(c->inner, batch, step, losses, err);
}

static pt_code read_array(pt_learner *base, pt_learner_array which, float *out, pt_error *err) {
    checked *c = (checked *)base;
    return c->inner ? pt_learner_read(c->inner, which, out, err) : (*err = base->fault).code;
}

static void free_learner(pt_learner *base) {
    checked *c = (checked *)base;
    pt_learner_free(c->inner);
    pt_program_free(&c->program);
    free((void *)c->options.groups);
    free(c->params);
    free(c);
}

static pt_code copy_arguments(checked *c, const pt_program *program, const float *params,
                              const pt_learner_options *options, pt_error *err) {
    const size_t count = program->param_count;
    pt_param_group *groups = calloc(options->group_count + 1, sizeof *groups);
    c->options = *options;
    c->options.groups = groups;
    c->params = calloc(2 * count + 1, sizeof *params);
    if (!groups || !c->params) return pt_fail_memory(err);
    for (size_t g = 0; g < options->group_count; g++) groups[g] = options->groups[g];
    memcpy(c->params, params, count * sizeof *params);
    c->options.averaged = memcpy(c->params + count, options->averaged, count * sizeof *params);
    return pt_program_copy(&c->program, program, err);
}

pt_learner *pt_checked_learner_new(pt_device *device, const pt_program *program,
                                   const float *params, const pt_learner_options *options,
                                   pt_error *err) {
    static const pt_backend backend = {
        .learner_step = take_step, .learner_read = read_array, .learner_free = free_learner};
    checked *c = malloc(sizeof *c);
    if (!c) {
        pt_fail_memory(err);
        return NULL;
    }
    *c = (checked){.base.backend = &backend, .device = device};
    if (copy_arguments(c, program, params, options, err) == PT_OK &&
        ((c->inner = make(c, err)) || fall_back(c, err)))
        return &c->base;
    free_learner(&c->base);
    return NULL;
}

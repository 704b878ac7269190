#include "daemon/models/load.h"

#include <stdlib.h>
#include <sys/eventfd.h>
#include <sys/stat.h>

#include "base/file.h"
#include "core/model/limits.h"
#include "daemon/base/thread.h"

/* Either takes a few tenths of a second. Warming runs one row for each thread that computes. */
enum { SLOW_BYTES = 32 << 20 };
static const double SLOW_ROW_COST = 5e8;

static void announce(const pt_load *load, atomic_bool *flag) {
    *flag = true;
    eventfd_write(load->progress_fd, 1);
}

static void step_back(pt_load *load) {
    pt_thread_yield_priority();
    announce(load, &load->slow);
}

static char *read_file(pt_load *load, const char *path, size_t *size) {
    struct stat info = {0};
    if (stat(path, &info) == 0 && !S_ISREG(info.st_mode)) { /* A pipe would block. */
        pt_fail(&load->fault, PT_ERR_INVALID, "%s is not a regular file", path);
        return NULL;
    }
    if (info.st_size > SLOW_BYTES) step_back(load);
    return pt_file_read(path, PT_MODEL_MAX_FILE_BYTES, size, &load->fault);
}

/* The copy is staged early, so that the file's bytes need not be held beside the nets. */
static void build(pt_load *load, const char *path) {
    size_t size;
    char *bytes = read_file(load, path, &size);
    if (!bytes) return;
    pt_model *model = pt_model_parse(bytes, size, &load->fault);
    if (model && load->copies)
        load->staged = pt_copies_stage(load->copies, load->number, load->name, bytes, size);
    free(bytes);
    if (model && pt_program_cost(pt_model_program(model), 1) > SLOW_ROW_COST) step_back(load);
    if (model) load->served = pt_served_new(load->engine, load->name, model, &load->fault);
    if (!load->served)
        pt_error_prefix(&load->fault, "%s", path);
    else if (!pt_model_market(model) && !pt_engine_is_fallible(load->engine, PT_FIRST_CHOICE))
        pt_model_drop_params(model); /* A trading model's policy reads some of them. */
}

static void *run(void *argument) {
    pt_load *load = argument;
    build(load, pt_folder_path(load->folder, load->name).text);
    announce(load, &load->done);
    return NULL;
}

void pt_load_start(pt_load *load) {
    load->joinable = pt_thread_start(&load->thread, "load", run, load, &load->fault) == PT_OK;
    if (!load->joinable) announce(load, &load->done);
}

bool pt_load_join(pt_load *load) {
    if (!load->joinable) return true;
    load->joinable =
        load->done ? pthread_join(load->thread, NULL) != 0 : !pt_thread_join(load->thread, 0);
    return !load->joinable;
}

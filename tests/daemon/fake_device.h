/* tests/daemon/fake_device.h: the daemon on a back end that stalls or fails when told to, and
 * otherwise computes as the CPU does. */
#pragma once

#include <stdatomic.h>

#include "tests/daemon/fixture.h"

/* In memory that the test and the daemon share. */
typedef struct {
    atomic_size_t stall_rows; /* While not 0, a batch with at least this many rows waits. */
    atomic_size_t fail_from;  /* If not 0, the batch from which on it fails, counting from 1. */
    atomic_size_t fail_rows;  /* If not 0, any batch with at least this many rows fails. */
    atomic_bool fail_loads, stall_loads;
    atomic_bool wrong; /* Its answers are. */
    /* While not 0, a load whose rows cost at least this much waits. Its net must never be run. */
    atomic_size_t stall_cost;
    atomic_bool lack_memory;                    /* For loads. */
    atomic_size_t batches, rows, largest_batch; /* That it has begun. */
    atomic_size_t on_main_thread, unpinned;     /* Batches. */
} fake_controls;

typedef struct {
    pt_test_daemon daemon;
    fake_controls *controls;
    int fd; /* A connection. */
} fake_daemon;

/* Zeroed before the first daemon starts. */
fake_controls *fake_device_controls(void);
/* Serves the model folder and the model "trader". `host` is as in pt_device_info. Unless the
 * settings name gpu_work, every call goes to this device. */
fake_daemon start_fake(const char *settings, bool host);

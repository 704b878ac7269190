/* base/progress.h: how far a long job has come. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* After one step of a stage. */
typedef struct {
    const char *stage; /* Such as "outlooks". */
    uint32_t done, steps;
    double loss;    /* On held-out data; NAN until it is known. */
    bool milestone; /* A checkpoint was due. */
    bool last;      /* The stage ends here, perhaps early. */
} pt_progress;

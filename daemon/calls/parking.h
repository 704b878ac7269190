/* daemon/calls/parking.h: the followings of streams that have ended, one for each model and market,
 * kept for the next stream on that market. Any thread may use it. */
#pragma once

#include <pthread.h>

#include "daemon/calls/following.h"

enum { PT_PARKING_BYTES = 16 << 20 }; /* Past it, those that were parked first are dropped. */

/* Start it as zeros. It must not move. */
typedef struct {
    pthread_mutex_t lock;
    void *tree;
    TAILQ_HEAD(, pt_following) by_age;
    size_t bytes;
} pt_parking;

/* Takes over the stream's use of a following. */
void pt_parking_put(pt_parking *parking, pt_following *following);
/* Hands over the one with the model, market and horizons of `like`, if its newest bar is among
 * these, and sets `at` to that bar's index. Otherwise NULL. */
pt_following *pt_parking_take(pt_parking *parking, const pt_following *like, const pt_bar *bars,
                              size_t count, size_t *at);
void pt_parking_free(pt_parking *parking);

/* core/journal/followers.h: the streams that a journal tells of. It never says when one ends, so
 * those that have been silent longest make way. */
#pragma once

#include <sys/queue.h>

#include "core/journal/entry.h"

/* Start it with pt_followers_init. It must not move. */
typedef struct {
    void *tree;
    TAILQ_HEAD(, pt_followed) by_age;
    size_t bytes;
} pt_followers;

void pt_followers_init(pt_followers *followers);
/* Passes on what an entry of a stream settles. False without memory. */
bool pt_followers_take(pt_followers *followers, const pt_entry *entry, pt_settlement_sink sink);
void pt_followers_free(pt_followers *followers);

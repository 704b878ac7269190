#include "daemon/calls/following.h"

#include <stdlib.h>

size_t pt_following_bytes(const pt_follower_key *key) {
    return sizeof(pt_following) + pt_follower_bytes(key);
}

pt_following *pt_following_new(const pt_follower_key *key) {
    pt_following *following = malloc(sizeof *following);
    if (!following) return NULL;
    *following = (pt_following){.users = 1, .follower = pt_follower_new(key)};
    arc4random_buf(&following->id, sizeof following->id);
    if (following->follower) return following;
    free(following);
    return NULL;
}

void pt_following_release(pt_following *following) {
    if (!following || --following->users) return;
    pt_follower_free(following->follower);
    free(following);
}

/* With another id, the journal's reader starts afresh too. */
void pt_following_abandon(pt_following *following, uint64_t turn) {
    if (turn < pt_follower_due(following->follower)) return;
    pt_follower_restart(following->follower, turn);
    arc4random_buf(&following->id, sizeof following->id);
}

void pt_stream_rule_take(pt_stream_rule *rule, size_t first, const pt_bar *bars, size_t count,
                         const pt_follower_key *key, pt_live_call *call) {
    const size_t end = first + count;
    size_t t = rule->closed_count;
    for (; t + PT_TABLE_OPEN_BARS < end; t++)
        pt_baseline_push(&rule->closed,
                         t < first ? &rule->open[t % PT_TABLE_OPEN_BARS] : &bars[t - first]);
    rule->closed_count = t;
    pt_baseline now = rule->closed;
    for (; t < end; t++) {
        if (t >= first) rule->open[t % PT_TABLE_OPEN_BARS] = bars[t - first];
        pt_baseline_push(&now, &rule->open[t % PT_TABLE_OPEN_BARS]);
    }
    for (size_t k = 0; k < key->horizon_count; k++)
        pt_baseline_close(&now, key->horizons[k], call->rule[k]);
}

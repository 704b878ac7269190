/* core/train/deck.h: sampling without replacement: every number comes once before any comes again.
 */
#pragma once

#include <stdlib.h>

#include "base/random.h"

typedef struct {
    uint32_t *cards; /* Release them with free. */
    size_t count, dealt;
} pt_deck;

/* Of the numbers below count. Without memory, it has no cards. */
static inline pt_deck pt_deck_of(size_t count) {
    pt_deck deck = {calloc(count, sizeof *deck.cards), count, 0};
    for (size_t i = 0; deck.cards && i < count; i++) deck.cards[i] = (uint32_t)i;
    return deck;
}

static inline size_t pt_deck_deal(pt_deck *deck, uint64_t *random) {
    size_t top = deck->dealt++ % deck->count;
    size_t drawn = top + pt_random_below(random, deck->count - top);
    uint32_t card = deck->cards[drawn];
    deck->cards[drawn] = deck->cards[top];
    return deck->cards[top] = card;
}

#include "core/train/tokens_split.h"

#include <stdlib.h>

#include "base/random.h"

struct pt_token_tile {
    const float *sequence;
    uint32_t labels, start; /* The whole sequence's labels, and this window's place in it. */
};

static pt_code tile(pt_token_part *part, const float *ids, const size_t *ends, size_t count,
                    pt_error *err) {
    size_t most = count + (ends[count] - ends[0]) / part->longest;
    part->tiles = calloc(most + 1, sizeof *part->tiles);
    if (!part->tiles) return pt_fail_memory(err);
    for (size_t i = 0; i < count; i++) {
        uint32_t labels = ends[i + 1] > ends[i] ? (uint32_t)(ends[i + 1] - ends[i] - 1) : 0;
        for (uint32_t start = 0; start < labels; start += part->longest)
            part->tiles[part->count++] = (struct pt_token_tile){ids + ends[i], labels, start};
        part->labels += labels;
    }
    return PT_OK;
}

/* Where the held-out ones begin, among n. */
static size_t cut_at(size_t n, double share) {
    return n - (size_t)fmax(1, round((double)n * share));
}

pt_code pt_tokens_split(const pt_tokens *tokens, uint32_t longest, double held_out_share,
                        pt_token_part *training, pt_token_part *held_out, pt_error *err) {
    *training = *held_out = (pt_token_part){.longest = longest};
    size_t total = tokens->ends[tokens->count];
    if (!total) return pt_fail(err, PT_ERR_INVALID, "it holds no tokens");
    if (tokens->count == total && total > 1)
        return pt_fail(err, PT_ERR_INVALID,
                       "each line holds one id, so nothing follows it: put a sequence on one line");
    const size_t halves[] = {0, cut_at(total, held_out_share), total};
    bool single = tokens->count == 1;
    const size_t *ends = single ? halves : tokens->ends;
    size_t count = single ? 2 : tokens->count, cut = single ? 1 : cut_at(count, held_out_share);
    if (tile(training, tokens->ids, ends, cut, err) ||
        tile(held_out, tokens->ids, ends + cut, count - cut, err))
        return err->code;
    if (!training->count || !held_out->count)
        return pt_fail(err, PT_ERR_INVALID,
                       "too few tokens: the %s part has no token that follows another",
                       training->count ? "held-out" : "training");
    return PT_OK;
}

static pt_token_window window_at(const pt_token_part *part, const struct pt_token_tile *tile,
                                 uint32_t start) {
    uint32_t rest = tile->labels - start;
    return (pt_token_window){tile->sequence + start, rest < part->longest ? rest : part->longest};
}

pt_token_window pt_token_part_window(const pt_token_part *part, size_t index) {
    return window_at(part, &part->tiles[index], part->tiles[index].start);
}

pt_token_window pt_token_part_draw(const pt_token_part *part, uint64_t *random) {
    const struct pt_token_tile *tile = &part->tiles[pt_random_below(random, part->count)];
    uint32_t spare = tile->labels > part->longest ? tile->labels - part->longest : 0;
    return window_at(part, tile, (uint32_t)pt_random_below(random, spare + 1));
}

void pt_token_part_free(pt_token_part *part) { free(part->tiles); }

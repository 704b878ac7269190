/* Attention, with one job for each head and query. A job walks only the keys that its query may
 * see, and remembers at most KEY_MEMORY of their scores: nothing grows with tokens squared. */

/* A specialised text has lower limits, as far as its stages allow. */
#ifndef SPECIALISED
#define KEY_MEMORY PT_CL_KEY_MEMORY
#define FEW_KEYS PT_CL_FEW_KEYS
#define MOST_RANKED PT_CL_MOST_RANKED
#endif

/* Channels of a head whose sums are kept in registers at once. */
enum { BLOCK = 16 };

enum { QUERY, KEY, VALUE };

/* One head of one row, seen from one token. */
typedef struct {
    SPACE float *values;
    uint head, token, length;
} view;

/* Neighbouring work-items take neighbouring tokens of a head, which see much the same keys. */
INLINE view view_of(team t, stage s, uint job) {
    uint tokens = tokens_of(t, s), token = job % tokens, rest = job / tokens;
    place p = locate(t, s, rest / s.heads * tokens, 1);
    return (view){p.values, rest % s.heads, token, p.length};
}

INLINE uint attention_jobs(team t, stage s) { return t.rows * s.heads * tokens_of(t, s); }

INLINE token_set keys_of(stage s, view v) {
    return partners(s, v.head, v.token, 0, s.causal ? v.token + 1 : v.length, true);
}

INLINE token_set queries_of(stage s, view v) {
    return partners(s, v.head, v.token, s.causal ? v.token : 0, v.length, false);
}

/* A token's query, key or value within x or dx. */
INLINE SPACE float *vector_of(stage s, view v, uint value, uint token, uint role) {
    return v.values + value + (3 * token + role) * s.width + v.head * s.head_size;
}

/* The view's result within out or dout. */
INLINE SPACE float *result_of(stage s, view v, uint value) {
    return v.values + value + v.token * s.width + v.head * s.head_size;
}

INLINE SPACE float *notes_of(stage s, view v) {
    return v.values + s.aux + (v.token * s.heads + v.head) * s.notes;
}

INLINE SPACE uint *kept_bits(SPACE float *notes) { return (SPACE uint *)(notes + PT_CL_NOTES); }

INLINE float score(stage s, view v, uint key) {
    return dot_product(vector_of(s, v, s.x, v.token, QUERY), vector_of(s, v, s.x, key, KEY),
                       s.head_size);
}

INLINE float recall(stage s, view v, token_set keys, const float *memory, uint n) {
    return n < KEY_MEMORY ? memory[n] : score(s, v, member(keys, n));
}

/* Runs statements for each key number n. Few keys are unrolled, so that their scores stay in
 * registers. Others are not, lest the loads of all be started at once. */
#ifdef SPECIALISED
#define each_key(n, s, set, ...)                                                                   \
    if ((s).keys <= FEW_KEYS) {                                                                    \
        unrolled (n, (s).keys, FEW_KEYS)                                                           \
            if (n < (set).count) {                                                                 \
                __VA_ARGS__                                                                        \
            }                                                                                      \
    } else {                                                                                       \
        _Pragma("unroll 4") for (uint n = 0; n < (set).count; n++) { __VA_ARGS__ }                 \
    }
#else
#define each_key(n, s, set, ...)                                                                   \
    for (uint n = 0; n < (set).count; n++) {                                                       \
        __VA_ARGS__                                                                                \
    }
#endif

/* One step of a selection network: puts key number n among the highest scores, which are in falling
 * order. It has no branch, so neighbouring work-items stay in step. */
INLINE void rank(stage s, float *ranked, uint n, float value) {
    unrolled (j, s.keys <= FEW_KEYS ? min(s.kept, n + 1) : s.kept, MOST_RANKED) {
        float lower = fmin(ranked[j], value);
        ranked[j] = fmax(ranked[j], value);
        value = lower;
    }
}

/* Numbers the floats in rising order, and back. */
INLINE uint ordinal(float v) { return as_int(v) < 0 ? ~as_uint(v) : as_uint(v) | 0x80000000U; }
INLINE float from_ordinal(uint n) { return as_float(n >> 31 ? n & 0x7fffffffU : ~n); }

/* A bound that exactly the `kept` highest scores and their ties reach, by radix selection. Each
 * pass counts the scores in equal parts of the floats that are left, and keeps one part. Scores
 * that must be computed again take many parts and so at most 4 passes, and remembered ones at
 * most 8. */
INLINE float threshold_of(stage s, view v, token_set keys, const float *memory, uint kept,
                          float lowest, float highest) {
    uint counts[KEY_MEMORY < PT_CL_KEY_MEMORY ? 16 : 256], bits = s.keys > KEY_MEMORY ? 8 : 4;
    uint low = ordinal(lowest), high = ordinal(highest);
    while (low < high) {
        uint shift = sub_sat(32 - clz(high - low), bits), part = (high - low) >> shift;
        for (uint i = 0; i <= part; i++) counts[i] = 0;
        for (uint n = 0; n < keys.count; n++) {
            uint offset = ordinal(recall(s, v, keys, memory, n)) - low;
            if (offset <= high - low) counts[offset >> shift]++;
        }
        for (; part > 0 && counts[part] < kept; part--) kept -= counts[part];
        low += part << shift;
        high = low + min(high - low, (1U << shift) - 1);
        /* Near 0 the bound must be a score: -0 ties with 0, and a device may flush denormals. */
        if (counts[part] == kept && fabs(from_ordinal(low)) >= FLT_MIN) break;
    }
    return from_ordinal(low);
}

/* A key's weight is in proportion to exp((score - pivot) * factor), which is at most 1. */
typedef struct {
    float threshold, pivot, factor, highest;
    uint highest_key;
} weighting;

/* A NaN counts as kept, so that it reaches the result. */
INLINE bool is_kept(float value, float threshold) { return !(value < threshold); }

INLINE weighting weigh(team t, stage s, view v, token_set keys, float *memory) {
    weighting w = {-INFINITY, 0, as_float(s.factor), -INFINITY, v.token};
    bool selects = s.table != PT_CL_ABSENT, ranks = selects && s.kept <= MOST_RANKED;
    float lowest = INFINITY, ranked[MOST_RANKED];
    unrolled (j, MOST_RANKED, MOST_RANKED) ranked[j] = -INFINITY;
    each_key(n, s, keys, {
        float value = score(s, v, member(keys, n));
        if (n < KEY_MEMORY) memory[n] = value;
        if (value < lowest) lowest = value;
        if (value > w.highest) w.highest = value, w.highest_key = member(keys, n);
        if (ranks) rank(s, ranked, n, value);
    });
    uint kept = !selects || keys.count == s.keys ? s.kept : (uint)t.weights[s.table + keys.count];
    if (ranks) {
        float lowest_kept = ranked[0];
        unrolled (j, s.kept, MOST_RANKED)
            if (j < kept) lowest_kept = fmin(lowest_kept, ranked[j]);
        w.threshold = lowest_kept;
    } else if (selects) {
        w.threshold = threshold_of(s, v, keys, memory, kept, lowest, w.highest);
    }
    w.pivot = w.highest;
    if (s.row_max && w.highest != 0) w.factor /= w.highest;
    if (s.row_max && w.highest < 0) { /* The lowest score that is kept weighs most. */
        each_key(n, s, keys, {
            float value = recall(s, v, keys, memory, n);
            if (value >= w.threshold && value < w.pivot) w.pivot = value;
        });
    }
    return w;
}

/* Adds a multiple of a vector's channels, from `block` on, to the sums. */
INLINE void add_multiple(stage s, float4 *sums, uint block, float factor, const SPACE float *x) {
    unrolled (q, quads(s.head_size - block), BLOCK / 4)
        sums[q] = fma((float4)(factor), load4(x, block + 4 * q, s.head_size), sums[q]);
}

INLINE void take_notes(stage s, view v, token_set keys, const float *memory, weighting w,
                       float share) {
    SPACE float *notes = notes_of(s, v);
    notes[PT_CL_NOTE_THRESHOLD] = w.threshold;
    notes[PT_CL_NOTE_PIVOT] = w.pivot;
    notes[PT_CL_NOTE_FACTOR] = w.factor;
    notes[PT_CL_NOTE_SHARE] = share;
    notes[PT_CL_NOTE_HIGHEST] = w.highest;
    notes[PT_CL_NOTE_HIGHEST_KEY] = w.highest_key;
    if (s.notes == PT_CL_NOTES) return;
    uint bits = 0;
    keys.count = min(keys.count, (uint)KEY_MEMORY);
    each_key(n, s, keys, {
        bits = (n % 32 ? bits : 0) | (uint)is_kept(memory[n], w.threshold) << n % 32;
        if (n % 32 == 31 || n + 1 == keys.count) kept_bits(notes)[n / 32] = bits;
    });
}

INLINE void attend_query(team t, stage s, view v) {
    float memory[KEY_MEMORY], share = 0;
    token_set keys = keys_of(s, v);
    weighting w = weigh(t, s, v, keys, memory);
    for (uint block = 0; block < s.head_size; block += BLOCK) {
        float4 sums[BLOCK / 4] = {0, 0, 0, 0};
        float total = 0;
        each_key(n, s, keys, {
            float value = recall(s, v, keys, memory, n);
            if (!is_kept(value, w.threshold)) continue;
            float weight = exp((value - w.pivot) * w.factor);
            total += weight;
            add_multiple(s, sums, block, weight, vector_of(s, v, s.x, member(keys, n), VALUE));
        });
        share = 1 / total;
        unrolled (q, quads(s.head_size - block), BLOCK / 4)
            store4(result_of(s, v, s.out), block + 4 * q, s.head_size, sums[q] * share);
    }
    if (s.aux != PT_CL_ABSENT) take_notes(s, v, keys, memory, w, share);
}

INLINE void attend(team t, stage s) {
    for (uint job = t.id; job < attention_jobs(t, s); job += t.size) {
        view v = view_of(t, s, job);
        if (v.token < v.length) attend_query(t, s, v);
    }
}

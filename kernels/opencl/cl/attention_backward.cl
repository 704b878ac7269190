/* The backward pass of attention. One stage serves each query, and a second gathers for each key
 * from the queries that see it, without atomics. */

/* A query and a key, seen backward. */
typedef struct {
    bool kept;
    float weight, logit, dlogit;
} pair;

/* The pair of a query and its key number n. A remembered key that was dropped costs one bit. */
INLINE pair pair_of(stage s, view query, uint key, uint n) {
    SPACE float *notes = notes_of(s, query);
    pair dropped = {false, 0, 0, 0};
    if (PT_CL_NOTES + n / 32 < s.notes && !(kept_bits(notes)[n / 32] >> n % 32 & 1)) return dropped;
    float value = score(s, query, key);
    if (!is_kept(value, notes[PT_CL_NOTE_THRESHOLD])) return dropped;
    float logit = (value - notes[PT_CL_NOTE_PIVOT]) * notes[PT_CL_NOTE_FACTOR];
    float weight = exp(logit) * notes[PT_CL_NOTE_SHARE];
    float dweight =
        dot_product(result_of(s, query, s.dout), vector_of(s, query, s.x, key, VALUE), s.head_size);
    return (pair){true, weight, logit, weight * (dweight - notes[PT_CL_NOTE_MEAN_GRADIENT])};
}

INLINE void add_sums(stage s, SPACE float *to, uint block, const float4 *sums) {
    unrolled (q, quads(s.head_size - block), BLOCK / 4)
        add4(to, block + 4 * q, s.head_size, sums[q]);
}

INLINE void query_backward(stage s, view v) {
    SPACE float *notes = notes_of(s, v);
    token_set keys = keys_of(s, v);
    notes[PT_CL_NOTE_MEAN_GRADIENT] =
        dot_product(result_of(s, v, s.dout), result_of(s, v, s.out), s.head_size);
    for (uint block = 0; block < s.head_size; block += BLOCK) {
        float4 sums[BLOCK / 4] = {0, 0, 0, 0};
        float stretch = 0; /* The gradient of a factor on all logits. */
        for (uint n = 0; n < keys.count; n++) {
            pair p = pair_of(s, v, member(keys, n), n);
            if (!p.kept) continue;
            stretch = fma(p.dlogit, p.logit, stretch);
            add_multiple(s, sums, block, p.dlogit * notes[PT_CL_NOTE_FACTOR],
                         vector_of(s, v, s.x, member(keys, n), KEY));
        }
        if (s.row_max) { /* The highest score also divides all the others. */
            float highest = notes[PT_CL_NOTE_HIGHEST], d = highest == 0 ? 0 : -stretch / highest;
            uint key = (uint)notes[PT_CL_NOTE_HIGHEST_KEY];
            notes[PT_CL_NOTE_HIGHEST_GRADIENT] = d;
            add_multiple(s, sums, block, d, vector_of(s, v, s.x, key, KEY));
        }
        add_sums(s, vector_of(s, v, s.dx, v.token, QUERY), block, sums);
    }
}

INLINE void key_backward(stage s, view v) {
    token_set queries = queries_of(s, v);
    for (uint block = 0; block < s.head_size; block += BLOCK) {
        float4 dkey[BLOCK / 4] = {0, 0, 0, 0}, dvalue[BLOCK / 4] = {0, 0, 0, 0};
        for (uint n = 0; n < queries.count; n++) {
            view query = {v.values, v.head, member(queries, n), v.length};
            pair p = pair_of(s, query, v.token, rank_in(keys_of(s, query), v.token));
            if (!p.kept) continue;
            const SPACE float *notes = notes_of(s, query);
            float dscore = p.dlogit * notes[PT_CL_NOTE_FACTOR];
            if (s.row_max && (uint)notes[PT_CL_NOTE_HIGHEST_KEY] == v.token)
                dscore += notes[PT_CL_NOTE_HIGHEST_GRADIENT];
            add_multiple(s, dkey, block, dscore, vector_of(s, v, s.x, query.token, QUERY));
            add_multiple(s, dvalue, block, p.weight, result_of(s, query, s.dout));
        }
        add_sums(s, vector_of(s, v, s.dx, v.token, KEY), block, dkey);
        add_sums(s, vector_of(s, v, s.dx, v.token, VALUE), block, dvalue);
    }
}

INLINE void attend_backward_queries(team t, stage s) {
    for (uint job = t.id; job < attention_jobs(t, s); job += t.size) {
        view v = view_of(t, s, job);
        if (v.token < v.length) query_backward(s, v);
    }
}

INLINE void attend_backward_keys(team t, stage s) {
    for (uint job = t.id; job < attention_jobs(t, s); job += t.size) {
        view v = view_of(t, s, job);
        if (v.token < v.length) key_backward(s, v);
    }
}

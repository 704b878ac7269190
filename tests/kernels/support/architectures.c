#include "tests/kernels/support/architectures.h"

#include "base/random.h"
#include "tests/support/suite.h"

typedef struct {
    uint64_t *random;
    bool small;
    unsigned size; /* Of the row so far. */
    const char *layers;
} draft;

static unsigned below(draft *d, unsigned n) { return (unsigned)pt_random_below(d->random, n); }

#define PICK(d, ...)                                                                               \
    ((const char *[]){__VA_ARGS__})[below(d, sizeof(const char *[]){__VA_ARGS__} / sizeof(char *))]

/* Mostly on and beside the widths of vectors and tiles. */
static unsigned awkward(draft *d, unsigned least, unsigned most) {
    if (d->small && most > 17) most = most > 100 ? 40 : 17;
    for (;;) {
        unsigned n = below(d, 3) ? (2U << below(d, 8)) + below(d, 3) - 1 : 1 + below(d, most);
        if (n >= least && n <= most) return n;
    }
}

static const char *activation(draft *d) {
    return PICK(d, "none", "relu", "leaky_relu", "tanh", "sigmoid");
}

static void add(draft *d, const char *type, const char *keys) {
    d->layers =
        pt_test_format("%s%s{\"type\":\"%s\"%s}", d->layers, *d->layers ? "," : "", type, keys);
}

static void add_dense(draft *d, unsigned size, unsigned width) {
    const char *per_token = width ? pt_test_format(",\"width\":%u", width) : "";
    add(d, "dense",
        pt_test_format(",\"size\":%u%s,\"activation\":\"%s\"", size, per_token, activation(d)));
    d->size = width ? d->size / width * size : size;
}

/* A step may be longer than the window, and the last window may start past the end. */
static void add_conv(draft *d, unsigned filters) {
    unsigned window = awkward(d, 1, d->size < 33 ? d->size : 33);
    unsigned step = below(d, 2) ? window : 1 + below(d, window + 2);
    if (step <= d->size / 70) step = d->size / 70 + 1;
    add(d, "conv",
        pt_test_format(",\"window\":%u,\"step\":%u,\"filters\":%u,\"activation\":\"%s\"", window,
                       step, filters, activation(d)));
    d->size = ((d->size - window + step - 1) / step + 1) * filters;
}

static void add_attention(draft *d, unsigned width) {
    /* One draw a statement, since C leaves the order of arguments open. */
    const char *keys = pt_test_format(",\"width\":%u,\"heads\":%u", width, 1 + below(d, 4));
    keys = pt_test_format("%s,\"head_size\":%u", keys, awkward(d, 1, 33));
    keys = pt_test_format("%s,\"hidden\":%u", keys, awkward(d, 1, 70));
    keys = pt_test_format("%s,\"keep\":%s", keys, PICK(d, "1", "1", "0.3", "0.3", "0.05", "0.8"));
    keys = pt_test_format("%s,\"scores\":\"%s\"", keys, below(d, 4) ? "scaled" : "row_max");
    keys = pt_test_format("%s,\"causal\":%s", keys, below(d, 3) ? "false" : "true");
    keys = pt_test_format("%s,\"pattern\":\"%s\"", keys,
                          PICK(d, "all", "all", "all", "local", "strided", "fixed"));
    keys = pt_test_format("%s,\"span\":%u", keys, awkward(d, 1, d->small ? 6 : 20));
    keys = pt_test_format("%s,\"activation\":\"%s\"", keys, activation(d));
    keys = pt_test_format("%s,\"output_activation\":\"%s\"", keys, activation(d));
    add(d, "attention", pt_test_format("%s,\"dropout\":%s", keys, PICK(d, "0", "0.25")));
}

static void add_fqf(draft *d) {
    unsigned actions = 1 + below(d, d->small ? 4 : 5), quantiles = awkward(d, 1, 33);
    add(d, "fqf", pt_test_format(",\"actions\":%u,\"quantiles\":%u", actions, quantiles));
    d->size = actions * (1 + 2 * quantiles);
}

/* Makes the row a whole number of tokens, and returns their width. */
static unsigned make_tokens(draft *d) {
    unsigned width = awkward(d, 3, 33);
    if (d->size % width || d->size / width > 70) add_conv(d, width);
    return width;
}

static void add_flat_layer(draft *d) {
    unsigned kind = below(d, 8);
    if (kind == 0) {
        add(d, "batch_norm", "");
    } else if (kind == 1) {
        add_conv(d, awkward(d, 1, 33));
    } else if (kind < 4) {
        add_dense(d, awkward(d, 1, 260), 0);
    } else {
        unsigned width = make_tokens(d);
        if (kind == 4)
            add_dense(d, awkward(d, 1, 33), width);
        else
            add_attention(d, width);
    }
}

static void add_token_layers(draft *d, int layers) {
    unsigned width = awkward(d, 3, 65), vocabulary = awkward(d, 2, 130);
    const char *keys = pt_test_format(",\"vocabulary\":%u,\"width\":%u,\"positions\":\"%s\"",
                                      vocabulary, width, below(d, 4) ? "sinusoidal" : "none");
    add(d, "embedding", pt_test_format("%s,\"dropout\":%s", keys, PICK(d, "0", "0.1")));
    for (int i = 1; i < layers; i++) {
        if (below(d, 4)) {
            add_attention(d, width);
            continue;
        }
        unsigned next = awkward(d, 3, 65);
        add_dense(d, next, width);
        width = next;
    }
    add_dense(d, vocabulary, width);
}

const char *pt_random_architecture(uint64_t *random, pt_family family, int layers, bool small) {
    draft d = {.random = random, .small = small, .layers = ""};
    unsigned input = d.size = awkward(&d, 1, family == PT_FAMILY_TOKENS ? 70 : 300);
    if (family == PT_FAMILY_TOKENS) {
        add_token_layers(&d, layers + 1);
    } else {
        for (int i = 0; i < layers; i++) add_flat_layer(&d);
        if (family == PT_FAMILY_HEAD) add_fqf(&d);
    }
    return pt_test_format("{\"input\":{\"%s\":%u},\"layers\":[%s]}",
                          family == PT_FAMILY_TOKENS ? "tokens" : "size", input, d.layers);
}

const char *pt_attention_architecture(int first, int layers, unsigned tokens, unsigned span,
                                      bool ragged) {
    static const char *const patterns[] = {"all", "local", "strided", "fixed"};
    enum { WIDTH = 6 };
    draft d = {.layers = ""};
    if (ragged)
        add(&d, "embedding",
            pt_test_format(",\"vocabulary\":50,\"width\":%d,\"positions\":\"sinusoidal\"", WIDTH));
    for (int v = first; v < first + layers; v++)
        add(&d, "attention",
            pt_test_format(",\"width\":%d,\"heads\":%d,\"head_size\":%d,\"hidden\":7,\"span\":%u,"
                           "\"pattern\":\"%s\",\"keep\":%s,\"causal\":%s,\"scores\":\"%s\"",
                           WIDTH, v % 3 ? 2 : 3, v % 3 == 1 ? 16 : 5, span, patterns[v % 4],
                           v & 4 ? "0.3" : "1", v & 8 ? "true" : "false",
                           v & 16 ? "row_max" : "scaled"));
    return pt_test_format("{\"input\":{\"%s\":%u},\"layers\":[%s]}", ragged ? "tokens" : "size",
                          ragged ? tokens : tokens * WIDTH, d.layers);
}

/* A user's own input as a feature, in each of its scalings. */
#include "core/features/feature.h"

enum {
    MEAN_BARS = 50,     /* A distance is from an exponential mean over so many. */
    SIZE_BARS = 200,    /* So is the usual size, which must forget more slowly than that. */
    LONGEST_GAP = 1000, /* A value that has been missing for longer is forgotten. */
    STRANGE_BARS = 24,  /* A level beyond its reach keeps so many bars out of range. */
};

/* A normal distribution's deviation, over the square of its values' mean root. */
static const double deviation_per_size = 1.48;
/* Fading sums end here, well before they would lose digits as denormal numbers. */
static const double negligible = 1e-100;

const char *const pt_scaling_names[] = {"level", "change", "distance", "missing", NULL};

#define KEY(key, type) PT_SETTING(#key, type, pt_feature, input.key)
static const pt_setting keys[] = {
    {.name = "type", .kind = PT_SETTING_NESTED},
    {KEY(name, CHARS), .max = PT_INPUT_NAME_BYTES - 1, .required = true},
    {KEY(scaling, CHOICE), .choices = pt_scaling_names},
    {KEY(center, NUMBER), .min = -1e300, .max = 1e300},
    {KEY(scale, NUMBER), .above_min = true, .max = 1e300},
    {KEY(reach, NUMBER), .max = 1e300},
    {KEY(timeframe, UINT), .max = UINT32_MAX},
    {0},
};

static const pt_feature defaults = {.input.scale = 1};

typedef struct {
    double last;
    uint32_t remembered; /* For how many more bars `last` counts. */
    uint32_t strange;    /* For how many more the state is out of range. */
    double move;         /* The change or the distance. */
    /* Fading sums of the roots of the moves that were not 0, and of their number. An outlier hardly
     * moves a mean of roots, and an input that seldom changes is measured by its real changes. */
    double roots, moves;
} state;

static size_t state_bytes(const pt_feature *f) {
    (void)f;
    return sizeof(state);
}

static bool follows_moves(const pt_own_input *input) {
    return input->scaling == PT_SCALING_CHANGE || input->scaling == PT_SCALING_DISTANCE;
}

static uint32_t warm_up(const pt_feature *f) {
    return follows_moves(&f->input) ? LONGEST_GAP + 15 * SIZE_BARS : STRANGE_BARS;
}

static double fade(double sum, double bars) {
    return fabs(sum) < negligible ? 0 : sum * (1 - 1 / bars);
}

/* A missing value counts as unchanged. The distance is kept instead of the mean, which rounding
 * would hold a little away from a constant value for ever. */
static void follow(const pt_own_input *input, state *s, double x) {
    const double change = s->remembered && !isnan(x) ? x - s->last : 0;
    s->move = input->scaling == PT_SCALING_CHANGE ? change : fade(s->move, MEAN_BARS) + change;
    s->roots = fade(s->roots, SIZE_BARS) + sqrt(fabs(s->move));
    s->moves = fade(s->moves, SIZE_BARS) + (s->move != 0 || input->scaling == PT_SCALING_DISTANCE);
    s->remembered = isnan(x) ? s->remembered - (s->remembered > 0) : LONGEST_GAP;
    if (!isnan(x)) s->last = x;
}

static void update(const pt_feature *f, void *memory, const pt_feature_bar *in) {
    const pt_own_input *input = &f->input;
    const double x = pt_input_value(in->bar, input->index);
    state *s = memory;
    if (follows_moves(input))
        follow(input, s, x);
    else if (input->reach > 0 && fabs(x - input->center) > input->reach)
        s->strange = STRANGE_BARS;
    else
        s->strange -= s->strange > 0;
}

static double scaled(const pt_own_input *input, const state *s, double x) {
    if (input->scaling == PT_SCALING_MISSING) return isnan(x) ? PT_INPUT_LIMIT / 2 : 0;
    if (input->scaling == PT_SCALING_LEVEL)
        return isnan(x) ? 0 : pt_input_squash((x - input->center) / input->scale);
    if (s->move == 0) return 0;
    const double root = s->roots / s->moves;
    return pt_input_squash(s->move / root / root / deviation_per_size);
}

static void write_input(const pt_feature *f, const void *s, const pt_feature_bar *in, float *y) {
    *y = (float)scaled(&f->input, s, pt_input_value(in->bar, f->input.index));
}

static bool out_of_range(const void *s) { return ((const state *)s)->strange > 0; }

const pt_feature_kind pt_feature_input = {"input",
                                          keys,
                                          &defaults,
                                          .width = 1,
                                          .state_bytes = state_bytes,
                                          .warm_up = warm_up,
                                          .update = update,
                                          .write = write_input,
                                          .out_of_range = out_of_range};

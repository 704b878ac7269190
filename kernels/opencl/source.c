#include "kernels/opencl/source.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

extern const char pt_cl_inference_source[], pt_cl_training_source[], pt_cl_run_source[];

#define NAME(function) #function,
static const char *const function_names[] = {PT_CL_STAGES(NAME)};

/* What the device needs of kernels/program.h, which is not OpenCL C. */
#define TEXT(...) #__VA_ARGS__
#define MACRO(name) "#define " #name " " EXPANDED(name) "\n"
#define EXPANDED(...) TEXT(__VA_ARGS__)
static const char macros[] = MACRO(PT_LEAKY_SLOPE) MACRO(PT_NORM_EPSILON) MACRO(PT_LADDER_GAIN)
    MACRO(PT_MIX(x)) MACRO(PT_MIX_STEP);

#define CONSTANT(name)                                                                             \
    { #name, name }
static const struct {
    const char *name;
    int value;
} constants[] = {
    CONSTANT(PT_NORMALIZE_LIMIT),    CONSTANT(PT_ACT_RELU),
    CONSTANT(PT_ACT_LEAKY_RELU),     CONSTANT(PT_ACT_TANH),
    CONSTANT(PT_ACT_SIGMOID),        CONSTANT(PT_PATTERN_ALL),
    CONSTANT(PT_PATTERN_LOCAL),      CONSTANT(PT_PATTERN_FIXED),
    CONSTANT(PT_TARGET_MEAN_WEIGHT), CONSTANT(PT_TARGET_SHAPE_WEIGHT),
    CONSTANT(PT_TARGET_MEAN),        CONSTANT(PT_TARGET_SIZE),
    CONSTANT(PT_MOVE_MEAN_WEIGHT),   CONSTANT(PT_MOVE_SHAPE_WEIGHT),
    CONSTANT(PT_MOVE_REWARD),        CONSTANT(PT_MOVE_BONUS),
    CONSTANT(PT_MOVE_DISCOUNT),      CONSTANT(PT_MOVE_NEXT),
    CONSTANT(PT_MOVE_SIZE),          CONSTANT(PT_LADDER_LIMIT),
};

/* Defines the macro NAMES as one NAME(number, function, fields) for each stage; see cl/run.cl. */
static void print_calls(FILE *out, const char *name, const pt_cl_stage *stages, size_t first,
                        size_t end) {
    fprintf(out, "#define %sS", name);
    for (size_t i = first; i < end; i++) {
        uint32_t words[sizeof *stages / sizeof(uint32_t)];
        memcpy(words, &stages[i], sizeof words);
        fprintf(out, " \\\n%s(%zuU, %s, ((stage){", name, i, function_names[stages[i].function]);
        for (size_t w = 0; w < sizeof words / sizeof *words; w++) fprintf(out, "%uU,", words[w]);
        fputs("}))", out);
    }
    fputs("\n", out);
}

/* A GPU sets aside each work-item's memory of scores, and a compiler unrolls loops before it knows
 * their stage, so these limits are no higher than they must be. Keys in global memory are not
 * unrolled: a compiler would start all their slow loads at once, and run out of registers. */
static void print_attention_limits(FILE *out, const pt_cl_stage *first, const pt_cl_stage *end,
                                   bool local) {
    size_t memory = 1, few = 1, ranked = 1;
    for (const pt_cl_stage *s = first; s < end; s++) {
        if (s->function != PT_CL_STAGE_attend) continue;
        memory = pt_cl_clamp(s->keys, memory, PT_CL_KEY_MEMORY);
        if (local && s->keys > few && s->keys <= PT_CL_FEW_KEYS) few = s->keys;
        if (s->table != PT_CL_ABSENT && s->kept > ranked && s->kept <= PT_CL_MOST_RANKED)
            ranked = s->kept;
    }
    fprintf(out, "#define KEY_MEMORY %zu\n#define FEW_KEYS %zu\n#define MOST_RANKED %zu\n", memory,
            few, ranked);
}

/* Without this start, the text is that of the general kernel. */
static void print_specialisation(FILE *out, const pt_cl_plan *plan, const pt_cl_shape *shape,
                                 const pt_cl_stage *stages, size_t first, size_t end) {
    fprintf(out, "/* %s */\n/* For %u registers. */\n#define SPECIALISED\n",
            pt_cl_shape_describe(shape).text, shape->registers);
    print_attention_limits(out, stages + first, stages + end, shape->local_rows);
    if (shape->exact) fprintf(out, "#define GROUP_SIZE %zu\n", shape->group_size);
    size_t rows = shape->lone ? 1 : plan->ragged ? 0 : shape->local_rows;
    if (shape->exact && rows) fprintf(out, "#define GROUP_ROWS %zu\n", rows);
    print_calls(out, first < plan->row_stages ? "CALL" : "GRADIENT_CALL", stages, first, end);
}

char *pt_cl_source(const pt_cl_plan *plan, const pt_cl_shape *shape, const pt_cl_stage *stages,
                   size_t first, size_t end) {
    char *text = NULL;
    size_t size;
    FILE *out = open_memstream(&text, &size);
    if (!out) return NULL;
    if (shape->parts) print_specialisation(out, plan, shape, stages, first, end);
    bool local = shape->local_rows;
    fprintf(out, "#define SPACE %s\n#define ARENA_IS_LOCAL %d\n#define TRAINING %d\n%s",
            local ? "local" : "global", local, plan->training, macros);
    for (size_t i = 0; i < sizeof constants / sizeof *constants; i++)
        fprintf(out, "#define %s %d\n", constants[i].name, constants[i].value);
    fputs(pt_cl_inference_source, out);
    if (plan->training) fputs(pt_cl_training_source, out);
    fputs(pt_cl_run_source, out);
    bool failed = ferror(out);
    if (fclose(out) == 0 && !failed) return text;
    free(text);
    return NULL;
}

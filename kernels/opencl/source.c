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

/* A GPU sets aside each work-item's memory of scores, so it is no longer than it must be. */
static size_t key_memory(const pt_cl_stage *stages, size_t count) {
    if (!stages) return PT_CL_KEY_MEMORY;
    size_t most = 1;
    for (const pt_cl_stage *s = stages; s < stages + count; s++)
        if (s->function == PT_CL_STAGE_attend)
            most = pt_cl_clamp(s->tokens, most, PT_CL_KEY_MEMORY);
    return most;
}

char *pt_cl_source(const pt_cl_plan *plan, const pt_cl_stage *stages, bool local_arena) {
    char *text = NULL;
    size_t size;
    FILE *out = open_memstream(&text, &size);
    if (!out) return NULL;
    fprintf(out, "%s#define SPACE %s\n#define ARENA_IS_LOCAL %d\n#define TRAINING %d\n", macros,
            local_arena ? "local" : "global", local_arena, plan->training);
    for (size_t i = 0; i < sizeof constants / sizeof *constants; i++)
        fprintf(out, "#define %s %d\n", constants[i].name, constants[i].value);
    fprintf(out, "#define KEY_MEMORY %zu\n", key_memory(stages, plan->stage_count));
    if (stages) {
        print_calls(out, "CALL", stages, 0, plan->row_stages);
        print_calls(out, "GRADIENT_CALL", stages, plan->row_stages, plan->stage_count);
    }
    fputs(pt_cl_inference_source, out);
    if (plan->training) fputs(pt_cl_training_source, out);
    fputs(pt_cl_run_source, out);
    bool failed = ferror(out);
    if (fclose(out) == 0 && !failed) return text;
    free(text);
    return NULL;
}

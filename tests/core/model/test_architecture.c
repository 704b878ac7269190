#include <math.h>

#include "core/model/model.h"
#include "tests/support/suite.h"

/* The texts below use ' for ". */
static char *quoted(const char *text) {
    char *copy = pt_test_format("%s", text);
    for (char *p = copy; (p = strchr(p, '\''));) *p = '"';
    return copy;
}

static pt_model *new_model(const char *text) {
    pt_error err;
    pt_model *model = pt_model_new(quoted(text), 1, &err);
    pt_test_ok(model != NULL, &err);
    return model;
}

#define FLAT(size, layers) "{'input':{'size':" #size "},'layers':[" layers "]}"
#define TOKENS(count, width, layers)                                                               \
    "{'input':{'tokens':" #count "},'layers':[{'type':'embedding','vocabulary':256,"               \
    "'width':" #width "}," layers "]}"
#define TRADING(size, market, layers)                                                              \
    "{'input':{'size':" #size "},'market':{" market "},'layers':[" layers "]}"
#define MARKET "'history':2,'timeframe':3600"
#define NORM "{'type':'batch_norm'}"
#define HEAD "{'type':'fqf','actions':4,'quantiles':32}"
#define ATTENTION(keys) "{'type':'attention','width':4,'heads':2,'head_size':3,'hidden':5" keys "}"
#define BLOCK(keys) "{'type':'attention','width':64,'heads':4,'head_size':16,'hidden':256" keys "}"
#define STRIDED BLOCK(",'pattern':'strided','span':64")

static const struct {
    const char *text, *cause;
} refusals[] = {
    {"", "not a JSON object"},
    {"[]", "it is an array"},
    {"{'input':{'size':1},'input':{'size':2}}", "duplicate object key"},
    {"{'layers':[]}", "'input' is missing"},
    {"{'input':{'size':1},'layers':[],'extra':1}", "unknown key 'extra'"},
    {"{'input':3,'layers':[]}", "input: must be a JSON object"},
    {"{'input':{},'layers':[]}", "either 'size' or 'tokens'"},
    {"{'input':{'size':1,'tokens':1},'layers':[]}", "either 'size' or 'tokens'"},
    {FLAT(0, NORM), "'size' must be a whole number from 1"},
    {FLAT(-4, NORM), "'size' must be a whole number from 1"},
    {FLAT(2.5, NORM), "'size' must be a whole number from 1"},
    {FLAT('8', NORM), "'size' must be a whole number from 1"},
    {FLAT(8, ""), "one layer or more"},
    {FLAT(8, NORM ",7"), "layer 1: must be a JSON object with a 'type'"},
    {FLAT(8, "{'type':'lstm'}"), "unknown layer type 'lstm'; use batch_norm, conv"},
    {FLAT(8, "{'type':'dense'}"), "layer 0 (dense): 'size' is missing"},
    {FLAT(8, "{'type':'dense','size':2,'units':2}"), "unknown key 'units'"},
    {FLAT(8, "{'type':'dense','size':2,'activation':'gelu'}"), "not 'gelu'"},
    {FLAT(8, "{'type':'dense','size':2,'activation':1}"), "'activation' must be one of"},
    {FLAT(8, "{'type':'dense','size':2,'width':3}"), "3 does not divide the 8 values"},
    {FLAT(8, "{'type':'conv','window':9,'step':1,'filters':1}"), "9 exceeds the 8 values"},
    {FLAT(8, "{'type':'conv','window':2,'step':0,'filters':1}"), "'step' must be"},
    {FLAT(9, ATTENTION("")), "4 does not divide the 9 values"},
    {FLAT(8, ATTENTION(",'keep':0")), "'keep' must be a number above 0 and at most 1"},
    {FLAT(8, ATTENTION(",'keep':30")), "'keep' must be"},
    {FLAT(8, ATTENTION(",'dropout':1")), "'dropout' must be a number from 0 to below 1"},
    {FLAT(8, ATTENTION(",'dropout':0.9999999999")), "'dropout' must be"},
    {FLAT(8, ATTENTION(",'causal':1")), "'causal' must be true or false"},
    {FLAT(8, ATTENTION(",'pattern':'local'")), "local needs a 'span'"},
    {FLAT(8, "{'type':'embedding','vocabulary':5,'width':4}"), "after an input of 'tokens'"},
    {"{'input':{'tokens':4},'layers':[" ATTENTION("") "]}", "must start with embedding"},
    {TOKENS(4, 4, "{'type':'embedding','vocabulary':5,'width':4}"), "must be the first layer"},
    {TOKENS(4, 4, NORM), "layer 1 (batch_norm): it needs rows of one size"},
    {TOKENS(4, 4, HEAD), "layer 1 (fqf): it needs rows of one size"},
    {TOKENS(4, 4, "{'type':'conv','window':8,'step':4,'filters':1}"), "(conv): it needs rows"},
    {TOKENS(4, 4, "{'type':'dense','size':2}"), "'width' must be 4"},
    {TOKENS(4, 8, ATTENTION("")), "'width' must be 8"},
    {TRADING(34, MARKET, NORM "," HEAD), "needs an input of size 33"},
    {TRADING(33, MARKET, HEAD), "must start with batch_norm"},
    {TRADING(33, MARKET, NORM), "must end in fqf with 4 actions"},
    {TRADING(33, MARKET, NORM ",{'type':'fqf','actions':3,'quantiles':2}"), "with 4 actions"},
    {TRADING(33, "'history':2", NORM "," HEAD), "market: 'timeframe' is missing"},
    {TRADING(33, MARKET ",'min_edge':-1", NORM "," HEAD), "'min_edge' must be"},
    {TRADING(33, MARKET ",'discount':1.5", NORM "," HEAD), "'discount' must be"},
    {TRADING(33, MARKET ",'symbol':'A\\nB'", NORM "," HEAD), "control character"},
    {FLAT(1e18, NORM), "above the limit of 16777216"},
    {TOKENS(131073, 4, ATTENTION("")), "above the limit of 131072"},
    {FLAT(16777216, "{'type':'dense','size':16777216}"), "parameters pass the limit"},
    {FLAT(2, "{'type':'fqf','actions':16777216,'quantiles':16777216}"), "parameters pass"},
    {FLAT(1, "{'type':'attention','width':1,'heads':65536,'head_size':65536,'hidden':1}"),
     "parameters pass"},
    {FLAT(16777216, "{'type':'conv','window':1,'step':1,'filters':256}"), "activations of one row"},
    {FLAT(4194304, ATTENTION("")), "multiply-adds, above the limit"},
    {TOKENS(65536, 64, BLOCK("")), "multiply-adds, above the limit"},
};

START_TEST(a_refusal_names_its_cause) {
    for (size_t i = 0; i < sizeof refusals / sizeof *refusals; i++) {
        pt_error err;
        ck_assert_msg(!pt_model_new(quoted(refusals[i].text), 1, &err), "%s", refusals[i].text);
        pt_test_contains(err.message, quoted(refusals[i].cause));
        bool limit = strstr(err.message, "the limit");
        ck_assert_int_eq(err.code, limit ? PT_ERR_TOO_LARGE : PT_ERR_INVALID);
    }
}

START_TEST(the_number_of_layers_is_limited) {
    const char *layers = NORM;
    for (int i = 1; i < 256; i++) layers = pt_test_format("%s," NORM, layers);
    pt_model_free(new_model(pt_test_format(FLAT(2, "%s"), layers)));
    pt_error err;
    ck_assert(!pt_model_new(quoted(pt_test_format(FLAT(2, "%s," NORM), layers)), 1, &err));
    pt_test_contains(err.message, "257 layers pass the limit of 256");
}

START_TEST(long_sparse_models_are_within_the_limits) {
    pt_model_free(new_model(TOKENS(4096, 64, BLOCK("") "," BLOCK(""))));
    pt_model_free(new_model(
        TOKENS(65536, 64, STRIDED "," STRIDED ",{'type':'dense','size':256,'width':64}")));
    pt_model_free(new_model(
        TRADING(49161, "'history':4096,'timeframe':60",
                NORM ",{'type':'conv','window':12,'step':12,'filters':64}," STRIDED
                     ",{'type':'dense','size':2,'width':64},{'type':'dense','size':32}," HEAD)));
}

START_TEST(the_article_has_314110_trained_values) {
#define SPARSE "{'type':'attention','width':5,'heads':4,'head_size':8,'hidden':20,'keep':0.3},"
    pt_model *model = new_model(TRADING(
        249, "'history':20,'timeframe':3600",
        NORM
        ",{'type':'conv','window':3,'step':1,'filters':6},{'type':'dense','size':100},"
        "{'type':'conv','window':2,'step':2,'filters':4},{'type':'dense','size':100}," SPARSE SPARSE
            HEAD));
    size_t count, trained = 0, end = 0;
    const pt_tensor *tensors = pt_model_tensors(model, &count);
    for (const pt_tensor *t = tensors; t < tensors + count; end += t++->count) {
        ck_assert_uint_eq(t->offset, end);
        trained += t->trained ? t->count : 0;
    }
    ck_assert_uint_eq(trained, 314110);
    ck_assert_uint_eq(pt_model_program(model)->param_count, end);
    ck_assert_uint_eq(pt_model_output_size(model), 260);
    ck_assert_uint_eq(pt_model_market(model)->max_orders, 1);
    ck_assert_str_eq(pt_model_market(model)->symbol, "");
    pt_model_free(model);
}

static void check_range(const pt_model *model, int layer, const char *name, float low, float high) {
    const pt_tensor *tensor = pt_model_tensor(model, layer, name);
    float least = INFINITY, most = -INFINITY;
    for (size_t i = tensor->offset; i < tensor->offset + tensor->count; i++) {
        least = fminf(least, pt_model_params(model)[i]);
        most = fmaxf(most, pt_model_params(model)[i]);
    }
    ck_assert_msg(least >= low && most <= high && most - least >= 0.9 * (high - low), "%s", name);
}

START_TEST(new_weights_follow_the_fan_in_and_norms_are_the_identity) {
    pt_model *model = new_model(FLAT(16, NORM "," HEAD));
    check_range(model, 0, "weight", 1, 1);
    check_range(model, 0, "bias", 0, 0);
    check_range(model, 0, "running_mean", 0, 0);
    check_range(model, 0, "running_var", 1, 1);
    check_range(model, 1, "hidden.weight", -0.25f, 0.25f);
    check_range(model, 1, "hidden.bias", -0.25f, 0.25f);
    check_range(model, 1, "scale", 1, 1);
    ck_assert_ptr_null(pt_model_tensor(model, 0, "scale"));
    pt_model_free(model);
}

/* One letter for each operation after the input; a capital if it reads the averaged parameters. */
static void check_pass(const pt_model *model, pt_pass pass, const char *expected) {
    pt_program program = {0};
    int input = pt_program_add(&program, pt_model_program(model)->ops[0]);
    pt_model_values values =
        pt_model_append(model, &program, &(pt_model_graph){PT_HEADS, pass, .input = input});
    char letters[64] = "";
    for (int i = 1; i < program.count; i++)
        letters[i - 1] =
            (program.ops[i].target ? "IBELANSCMQ???D" : "ibelanscmq???d")[program.ops[i].kind];
    ck_assert_str_eq(letters, expected);
    ck_assert_int_eq(values.output, program.count - 1);
    ck_assert_int_eq(program.ops[values.encoded].kind, PT_OP_ADD_NORM);
    ck_assert_int_eq(values.masses, pass == PT_PASS_ENCODE ? PT_NONE : values.encoded + 2);
    ck_assert_uint_eq(program.param_count, pt_model_program(model)->param_count);
    pt_program_free(&program);
}

START_TEST(dropout_acts_only_in_training) {
    pt_model *model = new_model(FLAT(8, ATTENTION(",'dropout':0.1") "," HEAD));
    check_pass(model, PT_PASS_INFER, "lalnllnlsclmllq");
    check_pass(model, PT_PASS_TRAIN, "laldnlldnlsclmllq");
    check_pass(model, PT_PASS_TARGET, "LALNLLNLSCLMLLQ");
    check_pass(model, PT_PASS_ENCODE, "laldnlldn");
    pt_model_free(model);
}

void pt_test_add(TCase *tests) {
    tcase_add_test(tests, a_refusal_names_its_cause);
    tcase_add_test(tests, the_number_of_layers_is_limited);
    tcase_add_test(tests, long_sparse_models_are_within_the_limits);
    tcase_add_test(tests, the_article_has_314110_trained_values);
    tcase_add_test(tests, new_weights_follow_the_fan_in_and_norms_are_the_identity);
    tcase_add_test(tests, dropout_acts_only_in_training);
}

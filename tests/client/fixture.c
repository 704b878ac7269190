#include "tests/client/fixture.h"

#include <netinet/in.h>

#include "core/market/bar_file.h"
#include "core/model/model.h"

const pareto_account pt_test_flat_account = {
    .balance = 10000, .equity = 10000, .free_margin = 10000, .order_lots = 1};

pareto_bar *pt_test_market(void) {
    static pareto_bar market[PT_TEST_MARKET_BARS];
    pt_bar *bars = pt_test_bars(PT_TEST_MARKET_BARS);
    /* A pt_bar begins with the same fields. */
    for (size_t i = 0; i < PT_TEST_MARKET_BARS; i++) memcpy(&market[i], &bars[i], sizeof *market);
    free(bars);
    return market;
}

char *pt_test_market_file(size_t count) {
    char *path = pt_test_path(pt_test_format("bars%zu.csv", count));
    pt_bar *bars = pt_test_bars(count);
    FILE *file = fopen(path, "w");
    pt_error err;
    pt_test_ok(pt_bars_write(file, bars, count, NULL, &err) == PT_OK, &err);
    fclose(file);
    free(bars);
    return path;
}

char *pt_test_save_model(const char *name, const char *architecture) {
    char *json = pt_test_format("%s", architecture);
    for (char *quote = json; (quote = strchr(quote, '\''));) *quote = '"';
    char *path = pt_test_format("%s/%s.safetensors", pt_test_models(), name);
    pt_error err;
    pt_model *model = pt_model_new(json, 1, &err);
    pt_test_ok(model && pt_model_save(model, path, &err) == PT_OK, &err);
    pt_model_free(model);
    return path;
}

void pt_test_save_models(void) {
    pt_test_save_model("rows", "{'input':{'size':3},'layers':[{'type':'dense','size':2}]}");
    pt_test_save_model("text", "{'input':{'tokens':16},'layers':["
                               "{'type':'embedding','vocabulary':256,'width':4},"
                               "{'type':'dense','size':256,'width':4}]}");
    pt_test_save_trader("trader", (pt_test_trader){.seed = 1});
}

char *pt_test_reserve_port(int *fd) {
    struct sockaddr_in address = {.sin_family = AF_INET, .sin_addr.s_addr = htonl(INADDR_LOOPBACK)};
    socklen_t size = sizeof address;
    const int holder = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
    ck_assert(!bind(holder, (struct sockaddr *)&address, size));
    ck_assert(!setsockopt(holder, SOL_SOCKET, SO_REUSEADDR, &(int){1}, sizeof(int)));
    ck_assert(!getsockname(holder, (struct sockaddr *)&address, &size));
    if (fd) *fd = holder;
    return pt_test_format("127.0.0.1:%d", ntohs(address.sin_port));
}

pareto_client *pt_test_client(const char *address) {
    pareto_error err;
    pareto_client *client =
        pareto_open(&(pareto_options){.server = address, .timeout_ms = PT_TEST_PATIENCE_MS}, &err);
    pt_test_ok(client != NULL, &err);
    return client;
}

pt_test_result pt_test_pareto(const pt_test_daemon *daemon, const char *arguments) {
    return pt_test_shell("pareto %s --server %s --timeout %d", arguments, daemon->address,
                         PT_TEST_PATIENCE_MS / 1000);
}

json_t *pt_test_json(pt_test_result result) {
    static json_t *kept;
    ck_assert_msg(result.status == 0, "%s", result.err);
    json_t *value = json_loads(result.out, JSON_DISABLE_EOF_CHECK, NULL);
    ck_assert_msg(value != NULL, "not JSON: %.500s", result.out);
    if (!kept) kept = json_array();
    json_array_append_new(kept, value);
    return value;
}

void pt_test_failed(pt_test_result result, int status, const char *text) {
    pt_test_contains(result.err, text);
    ck_assert_int_eq(result.status, status);
    ck_assert_str_eq(result.out, "");
}

#include "client/cli/server.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "proto/address.h"
#include "proto/token.h"

static const pt_setting options[] = {
    {PT_OPTION("server", "HOST:PORT", TEXT, pt_server_options, options.server),
     .help = "Where paretod listens. Any address beyond loopback gets TLS."},
    {PT_OPTION("timeout", "SECONDS", NUMBER, pt_server_options, timeout_s), .min = 0.001,
     .max = 86400, .help = "How long a call may take, with its retries."},
    {PT_OPTION("token-file", "FILE", TEXT, pt_server_options, options.token_file),
     .help = "Read the token here instead of from $" PT_TOKEN_VARIABLE "."},
    {PT_OPTION("tls", NULL, FLAG, pt_server_options, options.tls),
     .help = "Use TLS on loopback too."},
    {PT_OPTION("ca-file", "FILE", TEXT, pt_server_options, options.ca_file),
     .help = "Use TLS, and trust these PEM certificates instead of the system's."},
    {PT_OPTION("server-name", "NAME", TEXT, pt_server_options, options.server_name),
     .help = "Use TLS, and expect a certificate for this name instead of HOST."},
};

static const pt_server_options defaults = {.options.server = PT_DEFAULT_ADDRESS, .timeout_s = 10};

const pt_option_group pt_server_group = {
    .title = "Connection",
    .options = options,
    .option_count = sizeof options / sizeof *options,
    .defaults = &defaults,
    .size = sizeof defaults,
};

pt_code pt_server_fail(pt_error *err, const pareto_error *cause) {
    return pt_fail(err, PT_ERR_IO, "%s", cause->message);
}

pareto_client *pt_server_open(const pt_server_options *server, pt_error *err) {
    pt_address address;
    if (pt_address_parse(&address, server->options.server, err) != PT_OK) {
        err->code = PT_ERR_USAGE;
        pt_error_prefix(err, "--server");
        return NULL;
    }
    pareto_options chosen = server->options;
    chosen.timeout_ms = (uint32_t)lround(server->timeout_s * 1000);
    pareto_error cause;
    pareto_client *client = (server->trial ? pareto_open_trial : pareto_open)(&chosen, &cause);
    if (!client) pt_server_fail(err, &cause);
    return client;
}

const pareto_model *pt_server_find_model(pareto_client *client, const char *name,
                                         const pareto_model_details **details, pt_error *err) {
    pareto_error cause;
    const pareto_model_list *list = pareto_list_models(client, &cause);
    if (!list) {
        pt_server_fail(err, &cause);
        return NULL;
    }
    for (const pareto_model *model = list->models; model < list->models + list->count; model++) {
        if (strcmp(model->name, name) != 0) continue;
        if (details) *details = pareto_model_details_at(list, (size_t)(model - list->models));
        if (*model->version) return model;
        pt_fail(err, PT_ERR_INVALID, "the model %s did not load: %s", name, model->load_error);
        return NULL;
    }
    const char *hint = strstr(name, ".safetensors") ? "give its name, not its file"
                                                    : "pareto models lists those that are";
    pt_fail(err, PT_ERR_INVALID, "no model \"%s\" is served (%s)", name, hint);
    return NULL;
}

pareto_bar *pt_server_bars(const pt_bar *bars, size_t count) {
    pareto_bar *out = calloc(count, sizeof *out);
    for (size_t i = 0; out && i < count; i++)
        out[i] = (pareto_bar){bars[i].time, bars[i].open,  bars[i].high,
                              bars[i].low,  bars[i].close, bars[i].volume};
    return out;
}

/* client/cli/server.h: what the commands that talk to paretod share. */
#pragma once

#include "client/cli/command.h"
#include "client/lib/pareto.h"
#include "core/market/market.h"

typedef struct {
    pareto_options options;
    double timeout_s;
    bool trial; /* See pareto_open_trial. */
} pt_server_options;

/* For a pt_server_options. */
extern const pt_option_group pt_server_group;

/* Returns a connected client, or NULL with err set. */
pareto_client *pt_server_open(const pt_server_options *server, pt_error *err);
/* Turns the library's error into the program's, and returns its code. */
pt_code pt_server_fail(pt_error *err, const pareto_error *cause);
/* Returns the served model of that name, or NULL with err set, and its details if asked. Both last
 * as long as any result. */
const pareto_model *pt_server_find_model(pareto_client *client, const char *name,
                                         const pareto_model_details **details, pt_error *err);
/* Returns the bars as the library takes them, which the caller frees; NULL without memory. */
pareto_bar *pt_server_bars(const pt_bar *bars, size_t count);

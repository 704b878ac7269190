#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/command/program.h"
#include "daemon/base/log.h"
#include "daemon/server.h"
#include "proto/address.h"

typedef struct {
    const char *config, *models, *listen, *backend, *workers, *http, *state, *journal,
        *started_with;
    bool busy_poll, check;
} arguments;

static const pt_setting options[] = {
    {PT_OPTION("config", "FILE", TEXT, arguments, config),
     .help = "YAML settings, which the other options override."},
    {PT_OPTION("models", "DIR", TEXT, arguments, models),
     .help = "Serve each NAME.safetensors in it. Default: " PT_DEFAULT_MODEL_FOLDER "."},
    {PT_OPTION("listen", "HOST:PORT", TEXT, arguments, listen),
     .help = "Where clients connect; port 0 picks one. Default: " PT_DEFAULT_ADDRESS "."},
    {PT_OPTION("backend", "NAME", TEXT, arguments, backend),
     .help = "One of auto (the default), cpu and opencl."},
    {PT_OPTION("workers", "N", TEXT, arguments, workers),
     .help = "Threads that compute. Default: one a core, up to 4."},
    {PT_OPTION("http", "HOST:PORT", TEXT, arguments, http),
     .help = "For metrics and health checks, or off. Default: loopback, at the port + 2000."},
    {PT_OPTION("state", "DIR", TEXT, arguments, state),
     .help = "Keep the last good version of each model here."},
    {PT_OPTION("journal", "FILE", TEXT, arguments, journal),
     .help = "Append a line of JSON for every decision."},
    {PT_OPTION("busy-poll", NULL, FLAG, arguments, busy_poll),
     .help = "Never sleep: spend a core to answer sooner."},
    {PT_OPTION("check", NULL, FLAG, arguments, check), .help = "Validate the settings and exit."},
    {PT_OPTION("started-with", "FILE", TEXT, arguments, started_with),
     .help = "Only check that the change from these settings needs no restart."},
};

/* Loading may take long, and until the server catches these signals no client can be waiting. */
static void leave(int number) {
    (void)number;
    _exit(0);
}

static pt_code run(const void *parsed, pt_error *err) {
    const arguments *a = parsed;
    const pt_override overrides[] = {
        {"models", "models.folder", a->models},
        {"listen", "server.listen", a->listen},
        {"backend", "engine.backend", a->backend},
        {"workers", "engine.workers", a->workers},
        {"http", "http.listen", a->http},
        {"state", "models.state_folder", a->state},
        {"journal", "journal.file", a->journal},
        {"busy-poll", "server.busy_poll", a->busy_poll ? "true" : NULL},
    };
    const pt_config_source source = {a->config, overrides, sizeof overrides / sizeof *overrides};
    if (a->started_with) return pt_config_check_change(&source, a->started_with, err);
    if (a->check) {
        pt_code rc = pt_server_check(&source, err);
        if (rc == PT_OK) pt_log(LOG_INFO, "the settings are valid");
        return rc;
    }
    signal(SIGTERM, leave);
    signal(SIGINT, leave);
    if (pt_log_start(err) != PT_OK) return err->code;
    bool stuck;
    pt_code rc = pt_server_run(&source, NULL, &stuck, err);
    /* Logged, so that it has a priority too. */
    if (rc != PT_OK && rc != PT_ERR_USAGE) pt_log(LOG_ERR, "%s", err->message);
    pt_log_flush();
    if (rc == PT_ERR_USAGE) return rc;
    if (stuck) _exit(rc != PT_OK);
    exit(rc != PT_OK);
}

static const pt_command program = {
    .name = "paretod",
    .summary = "Serve trading and token models over TCP",
    .description =
        "Keeps every model of a folder warm on the GPU or the CPU, and reloads one when its file "
        "changes. The built-in model, base, needs no file. Once ready it logs \"listening on "
        "HOST:PORT\" to standard error. An address "
        "beyond loopback needs TLS and a token.\n"
        "SIGHUP reads the settings again and reopens the journal. SIGTERM and SIGINT finish the "
        "requests that have arrived, and exit with status 0.",
    .examples = "paretod --models ./models\n"
                "paretod --models ./models --listen 127.0.0.1:0 --backend cpu\n"
                "paretod --config /etc/pareto/paretod.yaml --check\n",
    .options = options,
    .option_count = sizeof options / sizeof *options,
    .arguments_size = sizeof(arguments),
    .run = run,
};

int main(int argc, char **argv) { return pt_command_main(&program, NULL, 0, argc, argv); }

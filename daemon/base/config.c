#include "daemon/base/config.h"

#include <string.h>

#include "proto/address.h"

static pt_code check_address(const char *text, pt_error *err) {
    pt_address address;
    return pt_address_parse(&address, text, err);
}

static pt_code check_http_address(const char *text, pt_error *err) {
    return strcmp(text, "auto") != 0 && strcmp(text, "off") != 0 ? check_address(text, err) : PT_OK;
}

static pt_code check_given(const char *text, pt_error *err) {
    return *text ? PT_OK : pt_fail(err, PT_ERR_INVALID, "must not be empty");
}

#define KEY(key, type, member) PT_SETTING(key, type, pt_config, member)

// clang-format off
const pt_setting pt_config_table[] = {
    {KEY("server.listen", TEXT, listen), .default_text = PT_DEFAULT_ADDRESS, .check = check_address,
     .help = "HOST:PORT for clients. Beyond loopback it needs TLS and a token."},
    {KEY("server.keepalive_s", UINT, keepalive_s), .default_text = "60", .min = 1, .max = 7200,
     .reloadable = true,
     .help = "Silence before TCP probes a client. A dead one is dropped after twice this."},
    {KEY("server.drain_ms", UINT, drain_ms), .default_text = "5000", .max = 3600000,
     .reloadable = true, .help = "Time after SIGTERM to finish what has arrived."},
    {KEY("server.busy_poll", FLAG, busy_poll), .default_text = "false", .reloadable = true,
     .help = "Spend a whole core on watching the sockets, to save the time of waking up."},

    {KEY("models.folder", TEXT, models), .default_text = PT_DEFAULT_MODEL_FOLDER,
     .check = check_given, .help = "Each NAME.safetensors in it is served as NAME."},
    {KEY("models.rescan_ms", UINT, rescan_ms), .default_text = "1000", .min = 10, .max = 3600000,
     .help = "How often to look for changes that no event reported."},
    {KEY("models.state_folder", TEXT, state_folder),
     .help = "Keeps the last good version of each model. Empty: systemd's state folder, if any."},

    {KEY("engine.backend", TEXT, backend), .default_text = "auto", PT_CHOICES("auto", "cpu", "opencl"),
     .help = "Where models run. auto is the CPU, and a GPU too if there is one."},
    {KEY("engine.gpu_work", NUMBER, gpu_work), .default_text = "8e6", .max = 1e15,
     .help = "Under auto, the multiply-adds from which a request goes to the GPU."},
    {KEY("engine.workers", UINT, workers), .default_text = "0", .max = 256,
     .help = "Threads that compute. 0: one a core, up to 4. Long requests leave one core free."},
    {KEY("engine.batch", UINT, batch), .default_text = "64", .min = 1, .max = 4096,
     .help = "The most waiting requests that run as one batch."},
    {KEY("engine.hang_ms", UINT, hang_ms), .default_text = "5000", .min = 20, .max = 3600000,
     .help = "A batch this late means that the device hangs. Long work is given longer."},

    {KEY("access.certificate", TEXT, certificate), .reloadable = true,
     .help = "A PEM certificate chain. With it, clients must speak TLS."},
    {KEY("access.key", TEXT, key), .reloadable = true,
     .help = "The certificate's PEM private key, without a passphrase."},
    {KEY("access.token_file", TEXT, token_file), .reloadable = true,
     .help = "Holds the token that clients must send. Empty: $PARETO_TOKEN, if set."},
    {KEY("access.hello_ms", UINT, hello_ms), .default_text = "5000", .min = 10, .max = 600000,
     .reloadable = true, .help = "Time for a new connection to present the token."},

    {KEY("http.listen", TEXT, http_listen), .default_text = "auto", .check = check_http_address,
     .help = "HOST:PORT for status and metrics, off, or auto: loopback, 2000 above the main port."},
    {KEY("http.hosts", TEXT, http_hosts),
     .help = "Further host names for the status page, and for metrics in a browser, with commas between."},

    {KEY("journal.file", TEXT, journal),
     .help = "A line of JSON for each decision, or off. Empty: in systemd's log folder, if any."},
    {KEY("journal.buffer", BYTES, journal_buffer), .default_text = "256 MiB", .min = 0x1p16,
     .max = 0x1p34, .help = "The most that decisions take on disk while they wait to be written."},

    {KEY("log.level", TEXT, log_level), .default_text = "info",
     PT_CHOICES("error", "warning", "info", "debug"), .reloadable = true,
     .help = "The least that is logged. debug adds refused connections."},

    {KEY("limits.frame", BYTES, limits.frame), .default_text = "16 MiB", .min = 0x1p10,
     .max = 0x1p30, .reloadable = true, .help = "One request, and the outputs of one Infer."},
    {KEY("limits.unpacked", BYTES, limits.unpacked), .default_text = "64 MiB", .min = 0x1p10,
     .max = 0x1p34, .reloadable = true, .help = "One request once it is unpacked."},
    {KEY("limits.work", NUMBER, limits.work), .default_text = "2e11", .min = 1, .max = 1e15,
     .reloadable = true, .help = "Multiply-adds for one Infer."},
    {KEY("limits.connections", UINT, limits.connections), .default_text = "4096", .min = 1,
     .max = 1000000, .reloadable = true, .help = "Connections served at once."},
    {KEY("limits.streams", UINT, limits.streams), .default_text = "16384", .max = 100000000,
     .reloadable = true, .help = "Streams on one connection."},
    {KEY("limits.stream_memory", BYTES, limits.stream_memory), .default_text = "1 GiB",
     .max = 0x1p40, .reloadable = true, .help = "The streams of all connections."},
    {KEY("limits.large_memory", BYTES, limits.large_memory), .default_text = "1 GiB",
     .max = 0x1p40, .reloadable = true, .help = "All large requests and their replies."},
    {KEY("limits.queue", UINT, limits.queue), .default_text = "1024", .min = 1, .max = 1000000,
     .reloadable = true,
     .help = "Requests in flight. Past it, a connection with 16 of its own is not read."},
    {KEY("limits.unsent", BYTES, limits.unsent), .default_text = "4 MiB", .min = 0x1p10,
     .max = 0x1p34, .reloadable = true,
     .help = "Memory of one connection's unsent replies. Past it, the connection is not read."},
    {KEY("limits.all_unsent", BYTES, limits.all_unsent), .default_text = "256 MiB", .max = 0x1p40,
     .reloadable = true,
     .help = "The same for all connections. Past it, one with 64 KiB of its own is not read."},
    {0},
};
// clang-format on

pt_code pt_config_load(pt_config *config, const pt_config_source *source, pt_error *err) {
    *config = (pt_config){0};
    pt_code rc = pt_settings_init(pt_config_table, config, err);
    if (rc == PT_OK && source->path)
        rc = pt_settings_load(pt_config_table, config, source->path, err);
    for (size_t i = 0; rc == PT_OK && i < source->override_count; i++) {
        const pt_override *o = &source->overrides[i];
        if (o->text && pt_settings_set(pt_config_table, config, o->key, o->text, err) != PT_OK) {
            err->code = PT_ERR_USAGE;
            rc = pt_error_prefix(err, "--%s", o->flag);
        }
    }
    if (rc != PT_OK) pt_config_free(config);
    return rc;
}

pt_code pt_config_check_reload(const pt_config *running, const pt_config *next, pt_error *err) {
    for (const pt_setting *row = pt_config_table; row->name; row++)
        if (!row->reloadable && !pt_setting_equal(row, running, next))
            return pt_fail(err, PT_ERR_INVALID, "%s changes only with a restart", row->name);
    return PT_OK;
}

pt_code pt_config_check_change(const pt_config_source *source, const char *old_path,
                               pt_error *err) {
    const pt_config_source old_source = {old_path, source->overrides, source->override_count};
    pt_config old, next;
    if (pt_config_load(&old, &old_source, err) != PT_OK) return err->code;
    pt_code rc = pt_config_load(&next, source, err);
    if (rc == PT_OK) {
        rc = pt_config_check_reload(&old, &next, err);
        pt_config_free(&next);
    }
    pt_config_free(&old);
    return rc;
}

void pt_config_free(pt_config *config) { pt_settings_free(pt_config_table, config); }

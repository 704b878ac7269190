/* daemon/base/config.h: paretod's settings. The table in config.c says what each one means. */
#pragma once

#include <stdint.h>

#include "base/settings.h"

#define PT_DEFAULT_MODEL_FOLDER "/var/lib/pareto/models"

typedef struct {
    size_t frame, unpacked, unsent, all_unsent, stream_memory, large_memory;
    uint32_t connections, streams, queue;
    double work;
} pt_limits;

typedef struct {
    char *listen, *http_listen, *http_hosts, *log_level;
    uint32_t keepalive_s, drain_ms;
    bool busy_poll;

    char *models, *state_folder;
    uint32_t rescan_ms;

    char *backend;
    uint32_t workers, batch, hang_ms;
    double gpu_work;

    char *certificate, *key, *token_file;
    uint32_t hello_ms;

    char *journal;
    size_t journal_buffer;

    pt_limits limits;
} pt_config;

/* A flag that overrides a key of the file. */
typedef struct {
    const char *flag, *key;
    const char *text; /* NULL if it was not given. */
} pt_override;

/* Where settings come from, at the start and on every SIGHUP. */
typedef struct {
    const char *path; /* NULL for no file. */
    const pt_override *overrides;
    size_t override_count;
} pt_config_source;

extern const pt_setting pt_config_table[];

/* Reads the defaults, the file and the flags in turn. A failure leaves nothing to free. */
pt_code pt_config_load(pt_config *config, const pt_config_source *source, pt_error *err);
/* Fails if a setting that cannot change while the daemon runs differs. */
pt_code pt_config_check_reload(const pt_config *running, const pt_config *next, pt_error *err);
/* The same for a daemon that has the same flags, and was started with the file at old_path. */
pt_code pt_config_check_change(const pt_config_source *source, const char *old_path, pt_error *err);
void pt_config_free(pt_config *config);

/* daemon/server.h: paretod from start to stop. */
#pragma once

#include "daemon/base/config.h"
#include "kernels/device.h"

/* Validates the settings and the files that they name, without listening. */
pt_code pt_server_check(const pt_config_source *source, pt_error *err);
/* Serves until SIGTERM or SIGINT, which it catches once the models have loaded, on `device`, which
 * it takes over, or on the configured one if that is NULL. It sets `stuck` if it had to leave a
 * thread or a failed device behind; the process should then end without running exit handlers,
 * which might wait for them. */
pt_code pt_server_run(const pt_config_source *source, pt_device *device, bool *stuck,
                      pt_error *err);

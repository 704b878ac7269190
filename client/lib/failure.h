/* client/lib/failure.h: filling in a pareto_error. Each function returns the code. */
#pragma once

#include "base/error.h"
#include "client/lib/pareto.h"

pareto_code pt_failure(pareto_error *err, pareto_code code, const char *format, ...)
    __attribute__((format(printf, 3, 4)));
pareto_code pt_failure_memory(pareto_error *err);

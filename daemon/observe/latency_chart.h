/* daemon/observe/latency_chart.h: a histogram of latency, as a card of a page. */
#pragma once

#include <stdio.h>

#include "daemon/base/metrics.h"

void pt_latency_chart(FILE *out, const char *call, const pt_histogram *latency_ns);

/* client/common/market_options.h: options shared by the commands that read bars or pay costs. */
#pragma once

#include "base/command/command.h"
#include "core/market/bar_file.h"
#include "core/market/costs.h"

extern const pt_option_group pt_bar_option_group;  /* Fills a pt_bar_options. */
extern const pt_option_group pt_cost_option_group; /* Fills a pt_costs. */

#include "client/common/market_options.h"

static const pt_setting bar_options[] = {
    {PT_OPTION("shift-hours", "H", NUMBER, pt_bar_options, shift_hours), .min = -48, .max = 48,
     .help = "Add this to the file's times, to put them on the broker's clock."},
    {PT_OPTION("utc", NULL, FLAG, pt_bar_options, utc),
     .help =
         "First convert times that carry an offset to UTC, instead of reading them as written."},
    {PT_OPTION("columns", "LIST", TEXT, pt_bar_options, columns),
     .help = "The file's columns in order, as date,time,open,high,low,close,volume,spread; "
             "- skips one."},
    {PT_OPTION("date-order", "ORDER", TEXT, pt_bar_options, date_order),
     .help = "dmy, mdy or ymd, where the file's dates can be read in more than one way."},
    {PT_OPTION("decimal", "MARK", TEXT, pt_bar_options, decimal),
     .help = "point or comma, where the file's numbers can be read either way."},
    {PT_OPTION("repeats", "KEEP", TEXT, pt_bar_options, repeats),
     .help = "first or last: the row to keep where a time repeats with different prices."},
    {PT_OPTION("clock", "DIGITS", TEXT, pt_bar_options, clock),
     .help = "hhmm or hhmmss, where a time of day such as 900 can be read either way."},
    {PT_OPTION("jumps", "KIND", TEXT, pt_bar_options, jumps),
     .help = "splits or real: what it is where the price halves, doubles or more between two bars, "
             "and the file does not say."},
    {PT_OPTION("select", "SYMBOLS", TEXT, pt_bar_options, select),
     .help = "The symbol whose rows to read, where the file has several; a list or \"any\" reads "
             "them as one market."},
};

const pt_option_group pt_bar_option_group = {
    .title = "Reading the bar file",
    .options = bar_options,
    .option_count = sizeof bar_options / sizeof *bar_options,
    .defaults = &(const pt_bar_options)PT_BAR_DEFAULTS,
    .size = sizeof(pt_bar_options),
};

#define COST(option, member)                                                                       \
    PT_OPTION(option, "COST", CHARS, pt_costs, member), .max = PT_COST_BYTES - 1

static const pt_setting cost_options[] = {
    {COST("spread", spread),
     .help = "The spread that each order pays, instead of the file's. Each cost is in points, or "
             "ends in % or bp; a negative one is a credit."},
    {COST("commission", commission), .help = "A further cost, paid once for each order."},
    {COST("fee", fee), .help = "Paid at each fill, as on an exchange, so twice for an order."},
    {COST("slippage", slippage), .help = "How much worse than the bar's open each fill is."},
    {COST("swap", swap), .help = "The cost of holding one order for one night."},
    {COST("swap-long", swap_long), .help = "That of a long order, where the sides differ."},
    {COST("swap-short", swap_short), .help = "That of a short order."},
    {PT_OPTION("point", "PRICE", NUMBER, pt_costs, point), .min = 1e-18, .max = 1e12,
     .help = "The size of a point, instead of the last digit of the file's prices."},
};

const pt_option_group pt_cost_option_group = {
    .title = "Costs",
    .options = cost_options,
    .option_count = sizeof cost_options / sizeof *cost_options,
    .defaults = &(const pt_costs)PT_COST_DEFAULTS,
    .size = sizeof(pt_costs),
};

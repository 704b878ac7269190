/* client/common/basket_files.h: the markets that --bars names, as files or folders, read into
 * memory.
 */
#pragma once

#include "client/common/input_files.h"
#include "client/common/market_options.h"
#include "core/backtest/basket.h"

typedef struct {
    pt_texts bars;
    const char *per_market;
    pt_bar_options reading;
    pt_costs costs;
    pt_input_arguments inputs;
    pt_bar_sources sources; /* Further markets. */
    FILE *notes; /* Takes what was read, with settings unspelled, in place of standard error. */
} pt_basket_arguments;

/* The rows that fill all but `bars` in the member `basket` of a command's arguments. */
#define PT_BASKET_OPTIONS(arguments)                                                               \
    {PT_OPTION("per-market", "FILE", TEXT, arguments, basket.per_market),                          \
     .help = "YAML that gives markets costs and ways of reading of their own, by their files' "    \
             "names, as in EURUSD_H1: {spread: 8, shift-hours: 2}. It may stand here in braces."}, \
        {.kind = PT_SETTING_NESTED,                                                                \
         .offset = offsetof(arguments, basket.costs),                                              \
         .group = &pt_cost_option_group},                                                          \
        {.kind = PT_SETTING_NESTED,                                                                \
         .offset = offsetof(arguments, basket.inputs),                                             \
         .group = &pt_input_option_group},                                                         \
    {                                                                                              \
        .kind = PT_SETTING_NESTED, .offset = offsetof(arguments, basket.reading),                  \
        .group = &pt_bar_option_group                                                              \
    }

typedef struct {
    pt_basket basket;
    struct pt_basket_file {
        char *path, *name;
        const pt_sheet *sheet; /* Until it has been read; its path may be empty. */
        pt_bar_file file;
        pt_bar_options reading;
        pt_costs costs;
    } * files;
    size_t count;
    pt_member *members;
    const char *per_market;
    pt_input_arguments inputs;
    FILE *notes;
} pt_basket_files;

/* Says on standard error what it read. The bars get the inputs of the model, if it is not NULL, and
 * else those that the arguments name. Free the files whatever this returns. */
pt_code pt_basket_files_read(pt_basket_files *files, const pt_basket_arguments *arguments,
                             const pt_model *model, pt_error *err);
/* Fails if writing to the path, which may be NULL, would destroy one of them. */
pt_code pt_basket_files_spare(const pt_basket_files *files, const char *path, pt_error *err);
void pt_basket_files_free(pt_basket_files *files);

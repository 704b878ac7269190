#include <stdlib.h>

#include "client/cli/command.h"
#include "client/common/market_options.h"
#include "core/features/table.h"

typedef struct {
    const char *path;
    bool features;
    pt_bar_options reading;
} arguments;

static pt_code write_with_features(const pt_bar_file *file, pt_error *err) {
    pt_features article = {0};
    pt_code rc = pt_features_read(&article, NULL, PT_UNIT_BP, 1, err);
    pt_table *table = rc ? NULL : pt_table_of(&article, file->bars, file->count);
    if (table) {
        const char *names[PT_MOST_WRITTEN_COLUMNS];
        for (size_t i = 0; i < article.count; i++) names[i] = article.all[i].kind->name;
        pt_bar_columns columns = {article.count, names, pt_table_values(table, 0, 0)};
        rc = pt_bars_write(stdout, file->bars, file->count, &columns, err);
    } else if (!rc) {
        rc = pt_fail_memory(err);
    }
    free(table);
    pt_features_free(&article);
    return rc;
}

static pt_code run(const void *parsed, pt_error *err) {
    const arguments *args = parsed;
    pt_bar_file file;
    if (pt_bar_file_read(&file, args->path, &args->reading, err)) return err->code;
    fputs(pt_spell_settings(file.summary, PT_SPELL_OPTION), stderr);
    pt_code rc = args->features ? write_with_features(&file, err)
                                : pt_bars_write(stdout, file.bars, file.count, NULL, err);
    pt_bar_file_free(&file);
    return rc;
}

static const pt_setting options[] = {
    {PT_OPTION(NULL, "FILE", TEXT, arguments, path), .required = true,
     .help = "Price bars, as a terminal, a vendor or a spreadsheet saved them."},
    {PT_OPTION("features", NULL, FLAG, arguments, features),
     .help = "Add each bar's 12 values of the article preset."},
    {.kind = PT_SETTING_NESTED,
     .offset = offsetof(arguments, reading),
     .group = &pt_bar_option_group},
};

PT_COMMAND(bars) = {
    .name = "bars",
    .summary = "Read a bar file and print it as clean CSV",
    .description = "Prints time,open,high,low,close,volume,spread, oldest first, and says on "
                   "standard error what it understood. Every command reads bar files this way. A "
                   "file that can be read in two ways is refused, with the option that settles it.",
    .examples = "pareto bars EURUSD_H1.csv > clean.csv\n"
                "pareto bars binance.csv --shift-hours 2 --features\n"
                "pareto bars prices.txt --columns date,close,open,high,low --date-order dmy\n",
    .options = options,
    .option_count = sizeof options / sizeof *options,
    .arguments_size = sizeof(arguments),
    .run = run,
};

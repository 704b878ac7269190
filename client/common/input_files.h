/* client/common/input_files.h: --inputs and --with, for every command that reads bars for a model.
 */
#pragma once

#include "base/command/command.h"
#include "core/market/input_sources.h"
#include "core/market/source.h"

typedef struct {
    const char *columns;
    pt_texts with;
    pt_bar_sources others; /* Further ones, each with a name. */
} pt_input_arguments;

extern const pt_option_group pt_input_option_group;

/* The other symbols, which are read once however many bar files they are joined to. It must not
 * move. */
typedef struct {
    pt_input_sources sources;
    pt_other_symbol others[PT_MOST_INPUTS];
    pt_bar_file files[PT_MOST_INPUTS];
    char *columns;
} pt_input_files;

/* `wanted` is as in pt_input_sources. Close the files whatever this returns. */
pt_code pt_input_files_open(pt_input_files *files, const pt_input_arguments *arguments,
                            const pt_input_names *wanted, const pt_bar_options *reading,
                            pt_error *err);
/* As pt_bar_source_read, with the inputs. */
pt_code pt_input_files_read(const pt_input_files *files, pt_bar_file *file,
                            const pt_bar_source *source, const pt_bar_options *reading,
                            pt_error *err);
void pt_input_files_close(pt_input_files *files);

/* Those three in turn, for a command that reads one file. */
pt_code pt_read_bars_with_inputs(pt_bar_file *file, const char *path, const pt_bar_options *reading,
                                 const pt_input_arguments *arguments, const pt_input_names *wanted,
                                 pt_error *err);
/* Fails if writing to the path, which may be NULL, would destroy another symbol's file. */
pt_code pt_input_files_spare(const pt_input_arguments *arguments, const char *path, pt_error *err);

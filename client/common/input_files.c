#include "client/common/input_files.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/file.h"

static const pt_setting options[] = {
    {PT_OPTION("inputs", "LIST", TEXT, pt_input_arguments, columns),
     .help = "Further columns of the bar file to train on, as funding,flow. A trained model finds "
             "its columns by their names."},
    {PT_OPTION("with", "NAME=FILE", TEXTS, pt_input_arguments, with),
     .help = "An input of that name: the close of that file's last bar that had closed when this "
             "one did. A time and one value will do for a bar. Unless both files have offsets "
             "or epochs, they must be on one clock. It may be repeated."},
};

const pt_option_group pt_input_option_group = {
    .title = "Own inputs",
    .options = options,
    .option_count = sizeof options / sizeof *options,
};

/* A symbol may hold an equals sign too, as in GC=F, so the path begins after the first one that
 * leaves a file's name. Returns NULL if there is none at all. */
static const char *path_of(const char *argument) {
    const char *first = strchr(argument, '=');
    for (const char *sign = first; sign; sign = strchr(sign + 1, '='))
        if (access(sign + 1, F_OK) == 0) return sign + 1;
    return first ? first + 1 : NULL;
}

static pt_code open_other(pt_input_files *f, const pt_bar_source *source, size_t name_length,
                          const pt_bar_options *reading, pt_error *err) {
    if (f->sources.other_count == PT_MOST_INPUTS)
        return pt_fail(err, PT_ERR_USAGE, "there may be at most %d inputs", PT_MOST_INPUTS);
    const size_t i = f->sources.other_count++;
    f->others[i] = (pt_other_symbol){strndup(source->name, name_length), &f->files[i]};
    if (!f->others[i].name) return pt_fail_memory(err);
    /* These two describe the main file alone. */
    pt_bar_options own = *reading;
    own.columns = own.select = NULL;
    own.values_too = true;
    if (source->path ? !pt_bar_source_read(&f->files[i], source, &own, err)
                     : !pt_bar_file_from_sheet(&f->files[i], source->sheet, &own, err))
        return PT_OK;
    return pt_error_prefix(err, PT_NAMED("with") " %s", f->others[i].name);
}

static pt_code open_argument(pt_input_files *f, const char *argument, const pt_bar_options *reading,
                             pt_error *err) {
    const char *path = path_of(argument);
    if (!path || path == argument + 1 || !*path)
        return pt_fail(err, PT_ERR_USAGE, "--with takes NAME=FILE, not \"%s\"", argument);
    return open_other(f, &(pt_bar_source){argument, .path = path}, (size_t)(path - 1 - argument),
                      reading, err);
}

pt_code pt_input_files_open(pt_input_files *f, const pt_input_arguments *a,
                            const pt_input_names *wanted, const pt_bar_options *reading,
                            pt_error *err) {
    *f = (pt_input_files){.sources = {wanted, a->columns, f->others, 0}};
    for (size_t i = 0; i < a->with.count; i++)
        if (open_argument(f, a->with.items[i], reading, err)) return err->code;
    for (size_t i = 0; i < a->others.count; i++)
        if (open_other(f, &a->others.items[i], SIZE_MAX, reading, err)) return err->code;
    return (f->columns = pt_input_columns(&f->sources, err)) ? PT_OK : err->code;
}

pt_code pt_input_files_read(const pt_input_files *f, pt_bar_file *file, const pt_bar_source *source,
                            const pt_bar_options *reading, pt_error *err) {
    pt_bar_options own = *reading;
    own.inputs = f->columns;
    if (pt_bar_source_read(file, source, &own, err)) {
        if (!f->sources.wanted || !strstr(err->message, "no column is named")) return err->code;
        return pt_error_append(err,
                               "; the model reads it, from a column or from " PT_NAMED("with"));
    }
    if (pt_input_join(file, &f->sources, err) == PT_OK) return PT_OK;
    pt_bar_file_free(file);
    return err->code;
}

void pt_input_files_close(pt_input_files *f) {
    for (size_t i = 0; i < f->sources.other_count; i++) {
        pt_bar_file_free(&f->files[i]);
        free((char *)f->others[i].name);
    }
    free(f->columns);
}

pt_code pt_read_bars_with_inputs(pt_bar_file *file, const char *path, const pt_bar_options *reading,
                                 const pt_input_arguments *arguments, const pt_input_names *wanted,
                                 pt_error *err) {
    *file = (pt_bar_file){0};
    pt_input_files files;
    pt_code rc = pt_input_files_open(&files, arguments, wanted, reading, err);
    if (!rc) rc = pt_input_files_read(&files, file, &(pt_bar_source){.path = path}, reading, err);
    pt_input_files_close(&files);
    return rc;
}

pt_code pt_input_files_spare(const pt_input_arguments *a, const char *path, pt_error *err) {
    for (size_t i = 0; i < a->with.count; i++)
        if (pt_file_check_outputs((const char *[]){path, path_of(a->with.items[i])}, 1, 2, err))
            return err->code;
    return PT_OK;
}

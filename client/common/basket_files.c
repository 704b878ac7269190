#include "client/common/basket_files.h"

#include <dirent.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "base/file.h"
#include "base/path.h"
#include "base/text.h"
#include "base/yaml.h"
#include "core/market/file/unpack.h"

enum { MOST_PER_MARKET_BYTES = 16 << 20 };

typedef struct pt_basket_file entry;

static pt_code add_file(pt_basket_files *f, const pt_bar_source *source, pt_error *err) {
    entry *grown = reallocarray(f->files, f->count + 1, sizeof *grown);
    if (!grown) return pt_fail_memory(err);
    f->files = grown;
    entry *e = &grown[f->count++];
    const char *path = source->path ? source->path : "", *name = basename(path);
    *e = (entry){strdup(path),
                 source->name ? strdup(source->name) : strndup(name, pt_unpack_stem_length(name)),
                 .sheet = source->sheet};
    return e->path && e->name ? PT_OK : pt_fail_memory(err);
}

/* Whether the caller has read this file into a sheet. */
static bool has_sheet_of(const pt_basket_files *f, const char *path) {
    for (const entry *e = f->files; e < f->files + f->count; e++)
        if (e->sheet && !strcmp(basename(e->path), basename(path)) && pt_file_same(e->path, path))
            return true;
    return false;
}

static bool is_folder(const char *path) {
    struct stat info;
    return stat(path, &info) == 0 && S_ISDIR(info.st_mode);
}

static int is_visible(const struct dirent *item) { return item->d_name[0] != '.'; }

static pt_code add_folder(pt_basket_files *f, const char *folder, pt_error *err) {
    struct dirent **items;
    int count = scandir(folder, &items, is_visible, alphasort);
    if (count < 0) return pt_fail(err, PT_ERR_IO, "read %s: %s", folder, strerror(errno));
    int left_out = 0;
    pt_code rc = PT_OK;
    for (int i = 0; i < count; free(items[i++])) {
        const char *name = items[i]->d_name;
        const pt_path path = pt_path_format("%s/%s", folder, name);
        if (pt_unpack_stem_length(name) < strlen(name) && !is_folder(path.text)) {
            if (!rc) rc = add_file(f, &(pt_bar_source){.path = path.text}, err);
            continue;
        }
        if (has_sheet_of(f, path.text)) continue;
        left_out++;
        fputs("Left out, as it is not named like a bar file: ", f->notes);
        pt_text_print(f->notes, path.text);
        fputc('\n', f->notes);
    }
    free(items);
    if (rc || left_out < count) return rc;
    return pt_fail(err, PT_ERR_INVALID, "%s has no .csv or other bar file", folder);
}

static int by_name(const void *a, const void *b) {
    const entry *x = a, *y = b;
    int order = strcmp(x->name, y->name);
    return order ? order : strcmp(x->path, y->path);
}

/* In order of name, so that the order of the arguments changes no result. Files of one name in
 * several folders go by their paths. */
static pt_code settle_names(pt_basket_files *f, pt_error *err) {
    qsort(f->files, f->count, sizeof *f->files, by_name);
    for (size_t first = 0, end; first < f->count; first = end) {
        for (end = first + 1; end < f->count && !strcmp(f->files[first].name, f->files[end].name);)
            end++;
        for (entry *e = f->files + first; end > first + 1 && e < f->files + end; e++) {
            if (e > f->files + first && pt_file_same(e[-1].path, e->path))
                return pt_fail(err, PT_ERR_USAGE, PT_NAMED("bars") " names %s twice", e->path);
            free(e->name);
            if (!(e->name = strdup(e->path))) return pt_fail_memory(err);
        }
    }
    return PT_OK;
}

static const pt_setting *find_option(const pt_option_group *group, const char *name) {
    for (size_t i = 0; i < group->option_count; i++)
        if (!strcmp(group->options[i].name, name)) return &group->options[i];
    return NULL;
}

static pt_code apply_option(entry *e, const pt_yaml *option, pt_error *err) {
    const pt_setting *cost = find_option(&pt_cost_option_group, option->key);
    const pt_setting *row = cost ? cost : find_option(&pt_bar_option_group, option->key);
    if (!row || option->kind != PT_YAML_SCALAR || !*option->text)
        return pt_fail(err, PT_ERR_USAGE,
                       "expected an option on costs or on reading bars, and its value");
    return pt_setting_parse(row, cost ? (void *)&e->costs : &e->reading, option->text, err);
}

static pt_code apply_market(pt_basket_files *f, const pt_yaml *market, pt_error *err) {
    entry *e = f->files;
    while (e < f->files + f->count && strcmp(e->name, market->key) != 0) e++;
    if (e == f->files + f->count)
        return pt_fail(err, PT_ERR_USAGE, "%s:%zu: no market has the name %s; the first is %s",
                       f->per_market, market->line, market->key, f->files->name);
    if (market->kind != PT_YAML_MAPPING)
        return pt_fail(err, PT_ERR_USAGE, "%s:%zu: expected options, as in {spread: 8}",
                       f->per_market, market->line);
    for (const pt_yaml *option = market->first; option; option = option->next)
        if (apply_option(e, option, err))
            return pt_error_prefix(err, "%s:%zu: %s", f->per_market, option->line, option->key);
    return PT_OK;
}

/* The entries' options then borrow from the tree. */
static pt_code apply_per_market(pt_basket_files *f, pt_yaml **tree, pt_error *err) {
    if (*f->per_market == '{') {
        const char *text = f->per_market;
        f->per_market = PT_NAMED("per-market");
        *tree = pt_yaml_parse(f->per_market, text, strlen(text), err);
    } else {
        size_t size;
        char *text = pt_file_read(f->per_market, MOST_PER_MARKET_BYTES, &size, err);
        *tree = text ? pt_yaml_parse(f->per_market, text, size, err) : NULL;
        free(text);
    }
    if (!*tree) return err->code;
    if ((*tree)->kind != PT_YAML_MAPPING)
        return pt_fail(err, PT_ERR_USAGE, "%s: expected lines such as EURUSD_H1: {spread: 8}",
                       f->per_market);
    for (const pt_yaml *market = (*tree)->first; market; market = market->next)
        if (apply_market(f, market, err)) return err->code;
    return PT_OK;
}

static pt_code read_file(const pt_basket_files *f, const pt_input_files *inputs, entry *e,
                         pt_error *err) {
    const pt_bar_source source = {e->name, *e->path || !e->sheet ? e->path : NULL, e->sheet};
    if (pt_input_files_read(inputs, &e->file, &source, &e->reading, err)) return err->code;
    if (f->count > 1) {
        pt_text_print(f->notes, e->name);
        fputs(": ", f->notes);
    }
    if (f->notes == stderr) pt_spell_settings(e->file.summary, PT_SPELL_OPTION);
    fputs(e->file.summary, f->notes);
    return PT_OK;
}

static pt_code add_source(pt_basket_files *f, const pt_bar_source *source, pt_error *err) {
    if (!source->name && is_folder(source->path)) return add_folder(f, source->path, err);
    return add_file(f, source, err);
}

pt_code pt_basket_files_read(pt_basket_files *f, const pt_basket_arguments *a,
                             const pt_model *model, pt_error *err) {
    *f = (pt_basket_files){
        .per_market = a->per_market, .inputs = a->inputs, .notes = a->notes ? a->notes : stderr};
    for (size_t i = 0; i < a->bars.count; i++)
        if (add_source(f, &(pt_bar_source){.path = a->bars.items[i]}, err)) return err->code;
    for (size_t i = 0; i < a->sources.count; i++)
        if (add_source(f, &a->sources.items[i], err)) return err->code;
    if (f->count && settle_names(f, err)) return err->code;
    if (!(f->members = calloc(f->count + 1, sizeof *f->members))) return pt_fail_memory(err);
    f->basket = (pt_basket){f->members, f->count, a->costs};
    for (size_t i = 0; i < f->count; i++) {
        entry *e = &f->files[i];
        e->reading = a->reading;
        e->costs = a->costs;
        f->members[i] = (pt_member){e->name, &e->file, &e->costs};
    }
    pt_yaml *tree = NULL;
    const pt_features *features = model ? pt_model_features(model) : NULL;
    pt_input_files inputs;
    pt_code rc = pt_input_files_open(&inputs, &a->inputs, features ? &features->inputs : NULL,
                                     &a->reading, err);
    if (!rc && f->per_market) rc = apply_per_market(f, &tree, err);
    for (size_t i = 0; !rc && i < f->count; i++) rc = read_file(f, &inputs, &f->files[i], err);
    pt_input_files_close(&inputs);
    pt_yaml_free(tree);
    return rc;
}

pt_code pt_basket_files_spare(const pt_basket_files *f, const char *path, pt_error *err) {
    for (size_t i = 0; i < f->count; i++)
        if (pt_file_check_outputs((const char *[]){path, f->files[i].path, f->per_market}, 1, 3,
                                  err))
            return err->code;
    return pt_input_files_spare(&f->inputs, path, err);
}

void pt_basket_files_free(pt_basket_files *f) {
    for (size_t i = 0; i < f->count; i++) {
        pt_bar_file_free(&f->files[i].file);
        free(f->files[i].name);
        free(f->files[i].path);
    }
    free(f->files);
    free(f->members);
}

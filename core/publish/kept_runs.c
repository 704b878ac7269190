#include "core/publish/kept_runs.h"

#include <dirent.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "base/path.h"

/* The length of NAME in the name of a model, of a previous one or of a candidate. */
static size_t stem_length(const char *name) {
    static const char *const endings[] = {".safetensors", ".previous", ".candidate"};
    size_t length = strlen(name);
    const char *dot = strrchr(name, '.');
    if (dot && dot[1] && !dot[1 + strspn(dot + 1, "0123456789")]) length = (size_t)(dot - name);
    for (size_t i = 0; i < sizeof endings / sizeof *endings; i++) {
        size_t ending = strlen(endings[i]);
        if (length >= ending && !memcmp(name + length - ending, endings[i], ending))
            return length - ending;
    }
    return strlen(name);
}

static pt_code add_file(json_t *runs, const char *path, pt_error *err) {
    struct stat info;
    if (stat(path, &info) != 0 || !S_ISREG(info.st_mode)) return PT_OK;
    pt_model *model = pt_model_load(path, &(pt_error){0});
    pt_code rc = model ? pt_runs_add(runs, model, err) : PT_OK;
    pt_model_free(model);
    return rc;
}

json_t *pt_kept_runs(const char *path, pt_error *err) {
    const pt_path place = pt_path_folder(path);
    const char *name = basename(path);
    const size_t stem = stem_length(name);
    json_t *runs = json_object();
    pt_code rc = runs ? PT_OK : pt_fail_memory(err);
    struct dirent **entries = NULL;
    int count = scandir(place.text, &entries, NULL, alphasort);
    for (int i = 0; i < count; free(entries[i++])) {
        const char *other = entries[i]->d_name;
        if (!rc && stem_length(other) == stem && !memcmp(other, name, stem))
            rc = add_file(runs, pt_path_format("%s/%s", place.text, other).text, err);
    }
    free(entries);
    if (!rc) return runs;
    json_decref(runs);
    return NULL;
}

pt_code pt_kept_runs_record(const char *path, pt_model *model, pt_error *err) {
    json_t *runs = pt_kept_runs(path, err);
    pt_code rc = runs ? pt_runs_record(model, runs, err) : err->code;
    json_decref(runs);
    return rc;
}

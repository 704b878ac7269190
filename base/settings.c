#include "base/settings.h"

#include <stdint.h>
#include <stdio.h>
#include <string.h>

#include "base/file.h"
#include "base/yaml.h"

enum { FILE_LIMIT = 1 << 20, NAME_LIMIT = 128 };

static pt_code check_range(const pt_setting *row, double value, const char *text, pt_error *err) {
    if (value >= row->min && value <= row->max) return PT_OK;
    return pt_fail(err, PT_ERR_INVALID, "%s is not from %.15g to %.15g", text, row->min, row->max);
}

static pt_code parse_bool(const pt_setting *row, void *field, const char *text, pt_error *err) {
    (void)row;
    if (strcasecmp(text, "true") != 0 && strcasecmp(text, "false") != 0)
        return pt_fail(err, PT_ERR_INVALID, "\"%s\" is not true or false", text);
    *(bool *)field = !strcasecmp(text, "true");
    return PT_OK;
}

static pt_code parse_uint(const pt_setting *row, void *field, const char *text, pt_error *err) {
    if (!*text || text[strspn(text, "0123456789")])
        return pt_fail(err, PT_ERR_INVALID, "\"%s\" is not a whole number", text);
    double value = strtod(text, NULL);
    if (check_range(row, value, text, err) != PT_OK) return err->code;
    *(uint32_t *)field = (uint32_t)value;
    return PT_OK;
}

static pt_code parse_bytes(const pt_setting *row, void *field, const char *text, pt_error *err) {
    static const char *const units[] = {"", "KiB", "MiB", "GiB"};
    size_t digits = strspn(text, "0123456789");
    const char *unit = text + digits + (text[digits] == ' ');
    for (size_t i = 0; digits && i < sizeof units / sizeof *units; i++) {
        if (strcmp(unit, units[i]) != 0) continue;
        double value = strtod(text, NULL) * (double)(1 << (10 * i));
        if (check_range(row, value, text, err) != PT_OK) return err->code;
        *(size_t *)field = (size_t)value;
        return PT_OK;
    }
    return pt_fail(err, PT_ERR_INVALID, "\"%s\" is not a size such as 4096, 64 KiB or 16 MiB",
                   text);
}

static pt_code parse_real(const pt_setting *row, void *field, const char *text, pt_error *err) {
    char *end;
    double value = strtod(text, &end);
    if (end == text || *end) return pt_fail(err, PT_ERR_INVALID, "\"%s\" is not a number", text);
    if (check_range(row, value, text, err) != PT_OK) return err->code;
    *(double *)field = value;
    return PT_OK;
}

static bool among(const char *text, const char *choices) {
    for (; *choices; choices += strspn(choices, ", ")) {
        size_t length = strcspn(choices, ",");
        if (length == strlen(text) && !strncmp(choices, text, length)) return true;
        choices += length;
    }
    return false;
}

static pt_code parse_text(const pt_setting *row, void *field, const char *text, pt_error *err) {
    if (row->choices && !among(text, row->choices))
        return pt_fail(err, PT_ERR_INVALID, "\"%s\" is not one of %s", text, row->choices);
    char *copy = strdup(text);
    if (!copy) return pt_fail_memory(err);
    free(*(char **)field);
    *(char **)field = copy;
    return PT_OK;
}

static pt_code set_json(void *field, const pt_yaml *node, pt_error *err) {
    json_t *value = pt_yaml_to_json(node);
    if (!value) return pt_fail_memory(err);
    json_decref(*(json_t **)field);
    *(json_t **)field = value;
    return PT_OK;
}

static pt_code parse_json(const pt_setting *row, void *field, const char *text, pt_error *err) {
    pt_yaml *root = pt_yaml_parse(row->name, text, strlen(text), err);
    pt_code rc = root ? set_json(field, root, err) : err->code;
    pt_yaml_free(root);
    return rc;
}

static const struct {
    pt_code (*parse)(const pt_setting *row, void *field, const char *text, pt_error *err);
    size_t size;
} kinds[] = {
    [PT_SETTING_BOOL] = {parse_bool, sizeof(bool)},
    [PT_SETTING_UINT] = {parse_uint, sizeof(uint32_t)},
    [PT_SETTING_BYTES] = {parse_bytes, sizeof(size_t)},
    [PT_SETTING_REAL] = {parse_real, sizeof(double)},
    [PT_SETTING_TEXT] = {parse_text, sizeof(char *)},
    [PT_SETTING_JSON] = {parse_json, sizeof(json_t *)},
};

static void *field_of(const pt_setting *row, const void *values) {
    return (char *)values + row->offset;
}

static pt_code set_row(const pt_setting *row, void *values, const char *text, pt_error *err) {
    if (row->check && row->check(text, err) != PT_OK) return err->code;
    return kinds[row->kind].parse(row, field_of(row, values), text, err);
}

/* Whether a row's name is `name` followed by `after`: NUL for a key, a dot for a section. */
static bool begins(const pt_setting *row, const char *name, char after) {
    size_t length = strlen(name);
    return !strncmp(row->name, name, length) && row->name[length] == after;
}

static const pt_setting *find(const pt_setting *table, const char *name, char after) {
    for (const pt_setting *row = table; row->name; row++)
        if (begins(row, name, after)) return row;
    return NULL;
}

pt_code pt_settings_init(const pt_setting *table, void *values, pt_error *err) {
    for (const pt_setting *row = table; row->name; row++) {
        const char *text = row->default_text;
        if (!text && row->kind == PT_SETTING_TEXT) text = "";
        if (text && kinds[row->kind].parse(row, field_of(row, values), text, err) != PT_OK)
            return pt_error_prefix(err, "the default of %s", row->name);
    }
    return PT_OK;
}

pt_code pt_settings_set(const pt_setting *table, void *values, const char *name, const char *text,
                        pt_error *err) {
    const pt_setting *row = find(table, name, '\0');
    return row ? set_row(row, values, text, err) : pt_fail(err, PT_ERR_INVALID, "unknown key");
}

static bool is_empty(const pt_yaml *node) { return node->text && !*node->text && !node->quoted; }

static pt_code set_node(const pt_setting *row, void *values, const pt_yaml *node, pt_error *err) {
    if (row->kind == PT_SETTING_JSON) return set_json(field_of(row, values), node, err);
    if (node->kind != PT_YAML_SCALAR) return pt_fail(err, PT_ERR_INVALID, "expected one value");
    return set_row(row, values, node->text, err);
}

/* Lists what the section does hold. The rows of one section stand together in a table. */
static pt_code unknown_key(const pt_setting *table, const char *section, pt_error *err) {
    char known[sizeof err->message] = "";
    size_t skip = *section ? strlen(section) + 1 : 0;
    const char *last = "";
    for (const pt_setting *row = table; row->name; row++) {
        if (skip && !begins(row, section, '.')) continue;
        const char *key = row->name + skip;
        size_t length = strcspn(key, "."), used = strlen(known);
        if (strncmp(key, last, length + 1) != 0)
            snprintf(known + used, sizeof known - used, "%s%.*s", used ? ", " : "", (int)length,
                     key);
        last = key;
    }
    return pt_fail(err, PT_ERR_INVALID, "unknown key; use %s", known);
}

/* Applies the members of a section, whose own name is "" at the top. */
static pt_code apply(const pt_setting *table, void *values, const char *source, const char *section,
                     const pt_yaml *node, pt_error *err) {
    if (node->kind != PT_YAML_MAPPING && !is_empty(node))
        return pt_fail(err, PT_ERR_INVALID, "%s:%zu: %s%sexpected lines of \"key: value\"", source,
                       node->line, section, *section ? ": " : "");
    for (const pt_yaml *member = node->first; member; member = member->next) {
        char name[NAME_LIMIT];
        snprintf(name, sizeof name, "%s%s%s", section, *section ? "." : "", member->key);
        const pt_setting *row = find(table, name, '\0');
        pt_code rc;
        /* A dotted key could repeat a nested one unnoticed. */
        if (strchr(member->key, '.'))
            rc = pt_fail(err, PT_ERR_INVALID, "write each level on its own line, without dots");
        else if (row)
            rc = set_node(row, values, member, err);
        else if (!find(table, name, '.'))
            rc = unknown_key(table, section, err);
        else if ((rc = apply(table, values, source, name, member, err)) != PT_OK)
            return rc;
        if (rc != PT_OK) return pt_error_prefix(err, "%s:%zu: %s", source, member->line, name);
    }
    return PT_OK;
}

pt_code pt_settings_parse(const pt_setting *table, void *values, const char *source,
                          const char *text, size_t size, pt_error *err) {
    pt_yaml *root = pt_yaml_parse(source, text, size, err);
    pt_code rc = root ? apply(table, values, source, "", root, err) : err->code;
    pt_yaml_free(root);
    return rc;
}

pt_code pt_settings_load(const pt_setting *table, void *values, const char *path, pt_error *err) {
    size_t size;
    char *text = pt_file_read(path, FILE_LIMIT, &size, err);
    pt_code rc = text ? pt_settings_parse(table, values, path, text, size, err) : err->code;
    free(text);
    return rc;
}

bool pt_setting_equal(const pt_setting *row, const void *a, const void *b) {
    const void *x = field_of(row, a), *y = field_of(row, b);
    if (row->kind == PT_SETTING_TEXT) return !strcmp(*(char *const *)x, *(char *const *)y);
    if (row->kind == PT_SETTING_JSON && json_equal(*(json_t *const *)x, *(json_t *const *)y))
        return true;
    return !memcmp(x, y, kinds[row->kind].size);
}

void pt_settings_free(const pt_setting *table, void *values) {
    for (const pt_setting *row = table; row->name; row++) {
        void *field = field_of(row, values);
        if (row->kind == PT_SETTING_TEXT) free(*(char **)field);
        if (row->kind == PT_SETTING_JSON) json_decref(*(json_t **)field);
        memset(field, 0, kinds[row->kind].size);
    }
}

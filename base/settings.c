#include "base/settings.h"

#include <stdint.h>
#include <stdio.h>
#include <string.h>

#include "base/file.h"
#include "base/yaml.h"

enum { FILE_LIMIT = 1 << 20, NAME_LIMIT = 128 };

static pt_code set_json(void *field, const pt_yaml *node, pt_error *err) {
    json_t *value = pt_yaml_to_json(node);
    if (!value) return pt_fail_memory(err);
    json_decref(*(json_t **)field);
    *(json_t **)field = value;
    return PT_OK;
}

static pt_code set_row(const pt_setting *row, void *values, const char *text, pt_error *err) {
    if (row->kind == PT_SETTING_JSON) {
        pt_yaml *root = pt_yaml_parse(row->name, text, strlen(text), err);
        pt_code rc = root ? set_json(pt_setting_member(row, values), root, err) : err->code;
        pt_yaml_free(root);
        return rc;
    }
    if (row->kind != PT_SETTING_TEXT) return pt_setting_parse(row, values, text, err);
    char *old = *(char **)pt_setting_member(row, values), *copy = strdup(text);
    if (!copy) return pt_fail_memory(err);
    pt_code rc = pt_setting_parse(row, values, copy, err);
    free(rc == PT_OK ? old : copy);
    return rc;
}

static size_t member_size(const pt_setting *row) {
    switch (row->kind) {
    case PT_SETTING_FLAG: return sizeof(bool);
    case PT_SETTING_UINT: return sizeof(uint32_t);
    case PT_SETTING_CHOICE: return sizeof(int);
    case PT_SETTING_BYTES: return sizeof(size_t);
    case PT_SETTING_TEXT:
    case PT_SETTING_JSON: return sizeof(void *);
    case PT_SETTING_CHARS: return (size_t)row->max + 1;
    default: return sizeof(int64_t);
    }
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
        if (text && set_row(row, values, text, err) != PT_OK)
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
    if (row->kind == PT_SETTING_JSON) return set_json(pt_setting_member(row, values), node, err);
    if (node->kind != PT_YAML_SCALAR) return pt_fail(err, PT_ERR_INVALID, "expected one value");
    return set_row(row, values, node->text, err);
}

/* Lists what the section does hold. The rows of one section stand together in a table. */
static pt_code unknown_key(const pt_setting *table, const char *section, pt_error *err) {
    pt_fail(err, PT_ERR_INVALID, "unknown key");
    size_t skip = *section ? strlen(section) + 1 : 0;
    const char *last = "";
    for (const pt_setting *row = table; row->name; row++) {
        if (skip && !begins(row, section, '.')) continue;
        const char *key = row->name + skip;
        size_t length = strcspn(key, ".");
        if (strncmp(key, last, length + 1) != 0)
            pt_error_append(err, "%s%.*s", *last ? ", " : "; use ", (int)length, key);
        last = key;
    }
    return err->code;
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
    const void *x = pt_setting_member(row, a), *y = pt_setting_member(row, b);
    if (row->kind == PT_SETTING_TEXT) return !strcmp(*(char *const *)x, *(char *const *)y);
    if (row->kind == PT_SETTING_CHARS) return !strcmp(x, y);
    if (row->kind == PT_SETTING_JSON && json_equal(*(json_t *const *)x, *(json_t *const *)y))
        return true;
    return !memcmp(x, y, member_size(row));
}

void pt_settings_free(const pt_setting *table, void *values) {
    for (const pt_setting *row = table; row->name; row++) {
        void *field = pt_setting_member(row, values);
        if (row->kind == PT_SETTING_TEXT) free(*(char **)field);
        if (row->kind == PT_SETTING_JSON) json_decref(*(json_t **)field);
        memset(field, 0, member_size(row));
    }
}

#include "base/fields.h"

#include <string.h>

#include "base/number.h"

json_t *pt_fields_parse(const char *text, size_t size, const char *what, pt_error *err) {
    json_error_t why;
    json_t *json = json_loadb(text, size, JSON_REJECT_DUPLICATES, &why);
    if (json_is_object(json)) return json;
    pt_fail(err, PT_ERR_INVALID, "%s is not a JSON object: %s", what,
            json ? "it is an array" : why.text);
    json_decref(json);
    return NULL;
}

void pt_fields_suggest(pt_error *err, bool first, const char *name) {
    pt_error_append(err, "%s%s", first ? "; use " : ", ", name);
}

/* The value as the row's parser reads it, or NULL if JSON holds it as another type. */
static const char *as_text(const pt_setting *row, const json_t *value, char *digits) {
    switch (row->kind) {
    case PT_SETTING_FLAG:
        return json_is_true(value) ? "true" : json_is_false(value) ? "false" : NULL;
    case PT_SETTING_UINT:
    case PT_SETTING_WHOLE:
    case PT_SETTING_NUMBER:
        if (!json_is_number(value)) return NULL;
        *pt_number_format(digits, json_number_value(value)) = '\0';
        return digits;
    default: return json_string_value(value);
    }
}

static pt_code read_field(const pt_setting *row, const json_t *value, void *into, pt_error *err) {
    if (row->kind == PT_SETTING_NESTED) return PT_OK;
    char digits[PT_NUMBER_BYTES + 1];
    const char *text = as_text(row, value, digits);
    if (text && pt_setting_parse(row, into, text, err) == PT_OK) return PT_OK;
    if (text && row->check) return pt_error_prefix(err, "\"%s\"", row->name);
    if (text && row->kind == PT_SETTING_UINT && json_number_value(value) > row->max)
        return pt_fail(err, PT_ERR_TOO_LARGE, "\"%s\" is %s, above the limit of %.0f", row->name,
                       text, row->max);
    pt_fail(err, PT_ERR_INVALID, "\"%s\" must be ", row->name);
    pt_setting_expect(row, err);
    return json_is_string(value) ? pt_error_append(err, ", not \"%.64s\"", json_string_value(value))
                                 : err->code;
}

static pt_code check_key(const char *key, const pt_setting *fields, pt_error *err) {
    for (const pt_setting *field = fields; field->name; field++)
        if (!strcmp(field->name, key)) return PT_OK;
    pt_fail(err, PT_ERR_INVALID, "unknown key \"%.64s\"", key);
    for (const pt_setting *field = fields; field->name; field++)
        pt_fields_suggest(err, field == fields, field->name);
    return err->code;
}

pt_code pt_fields_read(const json_t *object, const pt_setting *fields, void *into, pt_error *err) {
    if (!json_is_object(object)) return pt_fail(err, PT_ERR_INVALID, "must be a JSON object");
    const char *key;
    const json_t *value;
    json_object_foreach((json_t *)object, key, value) {
        if (check_key(key, fields, err) != PT_OK) return err->code;
    }
    for (const pt_setting *field = fields; field->name; field++) {
        value = json_object_get(object, field->name);
        if (value && !json_is_null(value)) {
            if (read_field(field, value, into, err) != PT_OK) return err->code;
        } else if (field->required) {
            return pt_fail(err, PT_ERR_INVALID, "\"%s\" is missing", field->name);
        }
    }
    return PT_OK;
}

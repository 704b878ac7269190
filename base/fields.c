#include "base/fields.h"

#include <ctype.h>
#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>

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
    size_t used = strlen(err->message);
    snprintf(err->message + used, sizeof err->message - used, "%s%s", first ? "; use " : ", ",
             name);
}

static pt_code read_count(const pt_field *field, double number, uint32_t *to, pt_error *err) {
    if (number > field->max)
        return pt_fail(err, PT_ERR_TOO_LARGE, "\"%s\" is %.15g, above the limit of %.0f",
                       field->name, number, field->max);
    if (!(number >= 1) || number != floor(number))
        return pt_fail(err, PT_ERR_INVALID, "\"%s\" must be a whole number from 1", field->name);
    *to = (uint32_t)number;
    return PT_OK;
}

static pt_code read_real(const pt_field *field, double number, double *to, pt_error *err) {
    *to = number;
    if (field->type == PT_FIELD_RATE && !(number >= 0 && (float)number < 1))
        return pt_fail(err, PT_ERR_INVALID, "\"%s\" must be a number from 0 to below 1",
                       field->name);
    if (field->type == PT_FIELD_SHARE && !(number > 0 && number <= 1))
        return pt_fail(err, PT_ERR_INVALID, "\"%s\" must be a number above 0 and at most 1",
                       field->name);
    if (field->type == PT_FIELD_NUMBER && !(number >= 0 && number <= field->max))
        return pt_fail(err, PT_ERR_INVALID, "\"%s\" must be a number from 0 to %g", field->name,
                       field->max);
    return PT_OK;
}

static pt_code read_choice(const pt_field *field, const char *text, int *to, pt_error *err) {
    for (*to = 0; field->choices[*to]; ++*to)
        if (!strcmp(field->choices[*to], text)) return PT_OK;
    pt_fail(err, PT_ERR_INVALID, "unknown %s \"%.64s\"", field->name, text);
    for (int i = 0; field->choices[i]; i++) pt_fields_suggest(err, !i, field->choices[i]);
    return err->code;
}

static pt_code read_text(const pt_field *field, const char *text, char *to, pt_error *err) {
    size_t length = strlen(text);
    if ((double)length > field->max)
        return pt_fail(err, PT_ERR_INVALID, "\"%s\" is longer than %.0f bytes", field->name,
                       field->max);
    for (size_t i = 0; i < length; i++)
        if (iscntrl((unsigned char)text[i]))
            return pt_fail(err, PT_ERR_INVALID, "\"%s\" has a control character", field->name);
    memcpy(to, text, length + 1);
    return PT_OK;
}

static pt_code read_field(const pt_field *field, const json_t *value, void *to, pt_error *err) {
    double number = json_is_number(value) ? json_number_value(value) : NAN;
    const char *text = json_string_value(value);
    switch (field->type) {
    case PT_FIELD_COUNT: return read_count(field, number, to, err);
    case PT_FIELD_CHOICE:
    case PT_FIELD_TEXT:
        if (!text) return pt_fail(err, PT_ERR_INVALID, "\"%s\" must be text", field->name);
        return field->choices ? read_choice(field, text, to, err) : read_text(field, text, to, err);
    case PT_FIELD_FLAG:
        if (!json_is_boolean(value))
            return pt_fail(err, PT_ERR_INVALID, "\"%s\" must be true or false", field->name);
        *(bool *)to = json_is_true(value);
        return PT_OK;
    case PT_FIELD_NESTED: return PT_OK;
    default: return read_real(field, number, to, err);
    }
}

static pt_code check_key(const char *key, const pt_field *fields, pt_error *err) {
    for (const pt_field *field = fields; field->name; field++)
        if (!strcmp(field->name, key)) return PT_OK;
    pt_fail(err, PT_ERR_INVALID, "unknown key \"%.64s\"", key);
    for (const pt_field *field = fields; field->name; field++)
        pt_fields_suggest(err, field == fields, field->name);
    return err->code;
}

pt_code pt_fields_read(const json_t *object, const pt_field *fields, void *into, pt_error *err) {
    if (!json_is_object(object)) return pt_fail(err, PT_ERR_INVALID, "must be a JSON object");
    const char *key;
    const json_t *value;
    json_object_foreach((json_t *)object, key, value) {
        if (check_key(key, fields, err) != PT_OK) return err->code;
    }
    for (const pt_field *field = fields; field->name; field++) {
        value = json_object_get(object, field->name);
        if (value && !json_is_null(value)) {
            if (read_field(field, value, (char *)into + field->offset, err) != PT_OK)
                return err->code;
        } else if (field->required) {
            return pt_fail(err, PT_ERR_INVALID, "\"%s\" is missing", field->name);
        }
    }
    return PT_OK;
}

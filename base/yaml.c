/* libyaml's own loader keeps repeated keys, follows aliases into cycles and nests without limit,
 * so the tree is built here from its events. */
#include "base/yaml.h"

#include <stdint.h>
#include <string.h>
#include <yaml.h>

typedef struct {
    yaml_parser_t parser;
    yaml_event_t event;
    const char *text;
    size_t size;
    size_t line; /* Of the current event, or of the fault. */
    pt_error *err;
} reader;

static pt_code refuse(reader *r, const char *cause) {
    return pt_fail(r->err, PT_ERR_INVALID, "%s", cause);
}

static size_t line_at(const reader *r, size_t offset) {
    size_t line = 1;
    for (size_t i = 0; i < offset; i++) line += r->text[i] == '\n';
    return line;
}

/* Points out a character that looks like a space, on the faulty line or the one before. */
static void point_out(reader *r, const char *character, const char *name) {
    const char *end = r->text + r->size, *at = r->text;
    for (size_t line = 1; at < end && line + 1 < r->line; at++) line += *at == '\n';
    at = memmem(at, (size_t)(end - at), character, strlen(character));
    size_t line = at ? line_at(r, (size_t)(at - r->text)) : SIZE_MAX;
    if (line <= r->line)
        pt_error_prefix(r->err, "line %zu holds %s, where YAML needs spaces", line, name);
}

static pt_code syntax_error(reader *r) {
    const yaml_parser_t *p = &r->parser;
    if (p->error == YAML_MEMORY_ERROR) return pt_fail_memory(r->err);
    /* A fault in the encoding has an offset but no line. */
    r->line =
        p->error == YAML_READER_ERROR ? line_at(r, p->problem_offset) : p->problem_mark.line + 1;
    pt_fail(r->err, PT_ERR_INVALID, "%s%s%s", p->problem, p->context ? " " : "",
            p->context ? p->context : "");
    point_out(r, "\t", "a tab");
    point_out(r, "\u00a0", "a no-break space");
    return PT_ERR_INVALID;
}

static pt_code advance(reader *r) {
    yaml_event_t *e = &r->event;
    yaml_event_delete(e);
    if (!yaml_parser_parse(&r->parser, e)) return syntax_error(r);
    r->line = e->start_mark.line + 1;
    bool scalar = e->type == YAML_SCALAR_EVENT;
    if (e->type == YAML_ALIAS_EVENT) return refuse(r, "aliases are not allowed");
    if (scalar && strlen((char *)e->data.scalar.value) != e->data.scalar.length)
        return refuse(r, "the text holds a NUL character");
    if ((scalar && e->data.scalar.tag) ||
        (e->type == YAML_MAPPING_START_EVENT && e->data.mapping_start.tag) ||
        (e->type == YAML_SEQUENCE_START_EVENT && e->data.sequence_start.tag))
        return refuse(r, "tags are not allowed");
    return PT_OK;
}

static pt_code copy_scalar(reader *r, char **text) {
    *text = strdup((char *)r->event.data.scalar.value);
    return *text ? PT_OK : pt_fail_memory(r->err);
}

/* seen maps each key of the mapping so far to its line. */
static pt_code read_key(reader *r, pt_yaml *member, json_t *seen) {
    if (r->event.type != YAML_SCALAR_EVENT) return refuse(r, "a key must be plain text");
    if (copy_scalar(r, &member->key) != PT_OK) return r->err->code;
    const json_t *earlier = json_object_get(seen, member->key);
    if (earlier)
        return pt_fail(r->err, PT_ERR_INVALID, "%s: duplicate key, first on line %lld", member->key,
                       json_integer_value(earlier));
    if (json_object_set_new_nocheck(seen, member->key, json_integer((json_int_t)r->line)))
        return pt_fail_memory(r->err);
    return advance(r);
}

static pt_code read_node(reader *r, pt_yaml *node, int depth);

static pt_code read_members(reader *r, pt_yaml *node, int depth) {
    json_t *seen = json_object();
    pt_code rc;
    for (pt_yaml **link = &node->first; (rc = advance(r)) == PT_OK; link = &(*link)->next) {
        if (r->event.type == YAML_MAPPING_END_EVENT || r->event.type == YAML_SEQUENCE_END_EVENT)
            break;
        if (!(*link = calloc(1, sizeof **link))) {
            rc = pt_fail_memory(r->err);
            break;
        }
        (*link)->line = r->line;
        if (node->kind == PT_YAML_MAPPING) rc = read_key(r, *link, seen);
        if (rc != PT_OK || (rc = read_node(r, *link, depth + 1)) != PT_OK) break;
    }
    json_decref(seen);
    return rc;
}

/* Reads the node that begins with the current event. */
static pt_code read_node(reader *r, pt_yaml *node, int depth) {
    if (r->event.type == YAML_SCALAR_EVENT) {
        node->quoted = r->event.data.scalar.style != YAML_PLAIN_SCALAR_STYLE;
        return copy_scalar(r, &node->text);
    }
    if (depth == PT_YAML_DEPTH)
        return pt_fail(r->err, PT_ERR_INVALID, "nested more than %d levels deep", PT_YAML_DEPTH);
    node->kind = r->event.type == YAML_MAPPING_START_EVENT ? PT_YAML_MAPPING : PT_YAML_SEQUENCE;
    return read_members(r, node, depth);
}

static pt_code advance_twice(reader *r) { return advance(r) == PT_OK ? advance(r) : r->err->code; }

static pt_code read_stream(reader *r, pt_yaml *root) {
    if (advance_twice(r) != PT_OK) return r->err->code;
    if (r->event.type == YAML_STREAM_END_EVENT)
        return (root->text = strdup("")) ? PT_OK : pt_fail_memory(r->err);
    if (advance(r) != PT_OK) return r->err->code;
    root->line = r->line;
    if (read_node(r, root, 0) != PT_OK || advance_twice(r) != PT_OK) return r->err->code;
    return r->event.type == YAML_STREAM_END_EVENT ? PT_OK
                                                  : refuse(r, "a second document is not allowed");
}

pt_yaml *pt_yaml_parse(const char *source, const char *text, size_t size, pt_error *err) {
    reader r = {.text = text, .size = size, .err = err};
    pt_yaml *root = calloc(1, sizeof *root);
    if (!root || !yaml_parser_initialize(&r.parser)) {
        free(root);
        pt_fail_memory(err);
        return NULL;
    }
    yaml_parser_set_input_string(&r.parser, (const unsigned char *)text, size);
    if (read_stream(&r, root) != PT_OK) {
        pt_error_prefix(err, "%s:%zu", source, r.line);
        pt_yaml_free(root);
        root = NULL;
    }
    yaml_event_delete(&r.event);
    yaml_parser_delete(&r.parser);
    return root;
}

json_t *pt_yaml_to_json(const pt_yaml *node) {
    if (node->kind == PT_YAML_SCALAR) {
        json_t *value = node->quoted ? NULL : json_loads(node->text, JSON_DECODE_ANY, NULL);
        return value ? value : json_string(node->text);
    }
    json_t *parent = node->kind == PT_YAML_MAPPING ? json_object() : json_array();
    for (const pt_yaml *member = node->first; member; member = member->next) {
        json_t *value = pt_yaml_to_json(member);
        if (member->key ? json_object_set_new(parent, member->key, value)
                        : json_array_append_new(parent, value)) {
            json_decref(parent);
            return NULL;
        }
    }
    return parent;
}

void pt_yaml_free(pt_yaml *root) {
    while (root) {
        pt_yaml *next = root->next;
        pt_yaml_free(root->first);
        free(root->key);
        free(root->text);
        free(root);
        root = next;
    }
}

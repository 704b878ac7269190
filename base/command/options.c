#include "base/command/options.h"

#include <assert.h>
#include <stdlib.h>
#include <string.h>

static void append(pt_option_list *list, pt_setting option, const pt_setting *parent) {
    assert(list->count < PT_MAX_OPTIONS);
    if (parent) {
        option.offset += parent->offset;
        option.group = parent->group;
    }
    list->rows[list->count++] = option;
}

void pt_options_list(const pt_command *command, pt_option_list *list) {
    const pt_setting *rows = command->options;
    list->count = 0;
    for (size_t i = 0; i < command->option_count; i++)
        if (!rows[i].group) append(list, rows[i], NULL);
    for (size_t i = 0; i < command->option_count; i++)
        for (size_t j = 0; rows[i].group && j < rows[i].group->option_count; j++)
            append(list, rows[i].group->options[j], &rows[i]);
}

void *pt_options_defaults(const pt_command *command, pt_error *err) {
    char *arguments = calloc(1, command->arguments_size + 1);
    if (!arguments) {
        pt_fail_memory(err);
        return NULL;
    }
    if (command->defaults) memcpy(arguments, command->defaults, command->arguments_size);
    for (size_t i = 0; i < command->option_count; i++) {
        const pt_setting *row = &command->options[i];
        if (row->group && row->group->defaults)
            memcpy(arguments + row->offset, row->group->defaults, row->group->size);
    }
    return arguments;
}

void pt_options_free(const pt_command *command, void *arguments) {
    pt_option_list list;
    pt_options_list(command, &list);
    for (const pt_setting *row = list.rows; row < list.rows + list.count; row++)
        if (row->kind == PT_SETTING_TEXTS)
            free(((pt_texts *)pt_setting_member(row, arguments))->items);
    free(arguments);
}

static pt_code store_another(pt_texts *texts, const char *text, pt_error *err) {
    const char **grown = reallocarray(texts->items, texts->count + 1, sizeof *grown);
    if (!grown) return pt_fail_memory(err);
    grown[texts->count++] = text;
    texts->items = grown;
    return PT_OK;
}

static pt_code store(const pt_setting *option, const char *text, void *arguments, pt_error *err) {
    const bool flag = option->kind == PT_SETTING_FLAG;
    if (flag && text) return pt_fail(err, PT_ERR_USAGE, "takes no value");
    if (!flag && !text) return pt_fail(err, PT_ERR_USAGE, "needs a value (%s)", option->value);
    if (option->kind == PT_SETTING_TEXTS)
        return store_another(pt_setting_member(option, arguments), text, err);
    return pt_setting_parse(option, arguments, flag ? "true" : text, err);
}

/* Finds the option for "--NAME" or "--NAME=VALUE", or the positional one for NULL. */
static const pt_setting *find(const pt_option_list *list, const char *word) {
    const size_t length = word ? strcspn(word, "=") : 0;
    for (const pt_setting *row = list->rows; row < list->rows + list->count; row++) {
        if (!word && !row->name) return row;
        if (word && row->name && length == strlen(row->name) + 2 && word[1] == '-' &&
            memcmp(word + 2, row->name, length - 2) == 0)
            return row;
    }
    return NULL;
}

static pt_code blame(const pt_setting *option, pt_error *err) {
    err->code = PT_ERR_USAGE;
    return option->name ? pt_error_prefix(err, "--%s", option->name)
                        : pt_error_prefix(err, "%s", option->value);
}

static pt_code check_required(const pt_option_list *list, const bool *given, pt_error *err) {
    for (size_t i = 0; i < list->count; i++) {
        const pt_setting *row = &list->rows[i];
        if (!row->required || given[i]) continue;
        return row->name ? pt_fail(err, PT_ERR_USAGE, "--%s %s is required", row->name, row->value)
                         : pt_fail(err, PT_ERR_USAGE, "%s is required", row->value);
    }
    return PT_OK;
}

/* The value of the option at words[*at]; it moves past a value that is a word of its own. */
static const char *take_value(const pt_setting *option, char *const *words, size_t count,
                              size_t *at) {
    if (!option->name) return words[*at];
    const char *equals = strchr(words[*at], '=');
    if (equals) return equals + 1;
    if (option->kind == PT_SETTING_FLAG || *at + 1 == count) return NULL;
    /* "--out --json" is a forgotten value, not a file's name. */
    return strncmp(words[*at + 1], "--", 2) == 0 ? NULL : words[++*at];
}

pt_code pt_options_parse(const pt_command *command, char *const *words, size_t count,
                         void *arguments, pt_error *err) {
    pt_option_list list;
    pt_options_list(command, &list);
    bool given[PT_MAX_OPTIONS] = {false}, options_ended = false;
    for (size_t at = 0; at < count; at++) {
        const char *word = words[at];
        if (!options_ended && strcmp(word, "--") == 0) {
            options_ended = true;
            continue;
        }
        const bool named = !options_ended && word[0] == '-' && word[1];
        const pt_setting *option = find(&list, named ? word : NULL);
        if (!option || (given[option - list.rows] && option->kind != PT_SETTING_TEXTS)) {
            const char *fault = option ? "repeated option" : "unknown option";
            const int shown = (int)strcspn(word, named ? "=" : ""); /* A value may be a secret. */
            return pt_fail(err, PT_ERR_USAGE, "%s \"%.*s\"", named ? fault : "unexpected argument",
                           shown, word);
        }
        given[option - list.rows] = true;
        const char *value = take_value(option, words, count, &at);
        if (store(option, value, arguments, err) != PT_OK) return blame(option, err);
    }
    return check_required(&list, given, err);
}

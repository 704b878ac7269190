#include "client/package/keywords.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Python reserves `from` and `with`. */
static const struct {
    const char *option, *keyword;
} renamed[] = {{"from", "start"}, {"to", "end"}, {"with", "others"}};

static const char *keyword_of(const char *option, size_t length) {
    for (size_t i = 0; i < sizeof renamed / sizeof *renamed; i++)
        if (strlen(renamed[i].option) == length && !memcmp(renamed[i].option, option, length))
            return renamed[i].keyword;
    return NULL;
}

/* An option's own name serves too, with the underscore that Python puts after a reserved word. */
static bool names(const char *keyword, const char *option) {
    const char *usual = keyword_of(option, strlen(option));
    if (usual && !strcmp(keyword, usual)) return true;
    for (; *option; option++, keyword++)
        if (*keyword != (*option == '-' ? '_' : *option)) return false;
    return !*keyword || (usual && !strcmp(keyword, "_"));
}

const pt_setting *pt_keyword_find(const pt_option_list *list, const char *keyword, pt_error *err) {
    const pt_setting *end = list->rows + list->count;
    for (const pt_setting *row = list->rows; row < end; row++)
        if (row->kind != PT_SETTING_TEXTS && names(keyword, row->name)) return row;
    pt_fail(err, PT_ERR_USAGE, "unexpected keyword argument '%.40s'; the options are", keyword);
    for (const pt_setting *row = list->rows; row < end; row++)
        pt_error_append(err, " " PT_NAMED("%s"), row->name);
    return NULL;
}

char *pt_keyword_spell(const char *text) {
    char *spelled = NULL;
    size_t size;
    FILE *out = open_memstream(&spelled, &size);
    if (!out) return NULL;
    static const char named[] = PT_NAMED(""), *const ending = named + 2;
    for (const char *at; (at = memmem(text, strlen(text), named, 2));) {
        at += 2;
        fwrite(text, 1, (size_t)(at - text), out);
        const size_t length = strcspn(at, ending);
        const char *keyword = keyword_of(at, length);
        if (keyword) fputs(keyword, out);
        text = keyword ? at + length : at;
    }
    fputs(text, out);
    if (!(ferror(out) | fclose(out))) return pt_spell_settings(spelled, PT_SPELL_ARGUMENT);
    free(spelled);
    return NULL;
}

#include "base/error.h"

#include <stdarg.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>

pt_code pt_fail(pt_error *err, pt_code code, const char *format, ...) {
    va_list args;
    va_start(args, format);
    vsnprintf(err->message, sizeof err->message, format, args);
    va_end(args);
    return err->code = code;
}

pt_code pt_error_prefix(pt_error *err, const char *format, ...) {
    const pt_error cause = *err;
    char context[sizeof err->message / 2]; /* A long context must leave room for the cause. */
    va_list args;
    va_start(args, format);
    vsnprintf(context, sizeof context, format, args);
    va_end(args);
    return pt_fail(err, cause.code, "%s: %s", context, cause.message);
}

pt_code pt_error_append(pt_error *err, const char *format, ...) {
    const size_t used = strlen(err->message);
    va_list args;
    va_start(args, format);
    vsnprintf(err->message + used, sizeof err->message - used, format, args);
    va_end(args);
    return err->code;
}

pt_code pt_fail_memory(pt_error *err) { return pt_fail(err, PT_ERR_MEMORY, "out of memory"); }

/* The length of the PT_NAMED that starts the text, or 0. The end of a message may have cut it. */
static size_t named_length(const char *text) {
    if (text[0] != '\001') return 0;
    if (text[1] != '\001') return !text[1];
    const size_t length = 2 + strspn(text + 2, "abcdefghijklmnopqrstuvwxyz0123456789-_.");
    return text[length] == '\002' ? length + 1 : text[length] ? 0 : length;
}

char *pt_spell_settings(char *text, pt_spelling spelling) {
    const bool option = spelling == PT_SPELL_OPTION;
    char *to = text;
    for (const char *from = text; *from;) {
        const char *end = from + named_length(from);
        if (end == from) *to++ = *from++;
        for (; from < end; from++) {
            if (*from == (option ? '\001' : '\002'))
                *to++ = option ? '-' : '=';
            else if (*from > '\002')
                *to++ = (char)(*from == '-' && !option ? '_' : *from);
        }
    }
    *to = '\0';
    return text;
}

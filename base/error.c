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

char *pt_spell_settings(char *text, pt_spelling spelling) {
    const bool option = spelling == PT_SPELL_OPTION;
    bool named = false;
    char *to = text;
    for (const char *from = text; *from; from++) {
        if (*from == '\001') {
            named = true;
            if (option) *to++ = '-';
        } else if (*from == '\002') {
            named = false;
            if (!option) *to++ = '=';
        } else if (named && !option && *from == '-') {
            *to++ = '_';
        } else {
            *to++ = *from;
        }
    }
    *to = '\0';
    return text;
}

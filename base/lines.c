#include "base/lines.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#define PADDING " \""
#define SEPARATORS ";\t," /* The first of these that a line has is its own; else the space. */

char *pt_lines_take(char **rest) {
    char *line = *rest, *end = line + strcspn(line, "\r\n");
    *rest = end + (end[0] != 0) + (end[0] == '\r' && end[1] == '\n');
    *end = 0;
    return line;
}

static char separator_of(const char *line) {
    for (const char *separator = SEPARATORS; *separator; separator++)
        if (strchr(line, *separator)) return *separator;
    return ' ';
}

static bool read_number(const char *cell, double *value) {
    char *end;
    cell += strspn(cell, PADDING);
    *value = strtod(cell, &end);
    return end > cell && !end[strspn(end, PADDING)];
}

/* Any letter but an exponent's. */
static bool has_word(const char *line) {
    while (*line && (!isalpha((unsigned char)*line) || tolower(*line) == 'e')) line++;
    return *line != 0;
}

/* Spreadsheets pad short rows with empty cells. */
static void trim_end(char *line) {
    size_t length = strlen(line);
    while (length && strchr(PADDING SEPARATORS, line[length - 1])) length--;
    line[length] = 0;
}

pt_code pt_lines_numbers(char *line, bool may_be_title, pt_lines_sink *sink, void *context,
                         pt_error *err) {
    const char separator[] = {separator_of(line), 0}, *fault = NULL;
    bool title = may_be_title && has_word(line);
    trim_end(line);
    /* Spreadsheets separate with semicolons just where the decimal mark is a comma. */
    for (char *comma = line; *separator == ';' && (comma = strchr(comma, ','));) *comma = '.';
    while (line && *line) {
        if (*separator == ' ') line += strspn(line, " ");
        const char *cell = strsep(&line, separator);
        double value;
        if (!read_number(cell, &value)) {
            fault = fault ? fault : cell;
            continue;
        }
        title = false;
        if (sink(context, value, err) != PT_OK) return err->code;
    }
    if (!fault || title) return PT_OK;
    return pt_fail(err, PT_ERR_INVALID, "\"%.40s\" is not a number like -1234.5", fault);
}

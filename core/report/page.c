#include "core/report/page.h"

#include <string.h>

#include "base/text.h"

extern const char pt_report_style[];

void pt_page_open(FILE *out, const char *kind, const char *name) {
    fprintf(out,
            "<!doctype html>\n<html lang='en'>\n<meta charset='utf-8'>\n"
            "<meta name='viewport' content='width=device-width, initial-scale=1'>\n"
            "<style>\n%s</style>\n<title>%s ",
            pt_report_style, kind);
    pt_page_text(out, name);
    fputs("</title>\n", out);
}

void pt_page_text(FILE *out, const char *text) {
    while (*text) {
        const size_t escaped = pt_text_escape_layout(out, text);
        if (escaped)
            text += escaped;
        else if (strchr("<>&\"'", *text) || (unsigned char)*text < ' ')
            fprintf(out, "&#%d;", *text++);
        else
            fputc(*text++, out);
    }
}

void pt_page_figure(FILE *out, const char *area, const char *title, const char *caption) {
    fprintf(out, "<figure class='card %s'><h3>%s</h3><p class='note'>%s</p>\n", area, title,
            caption);
}

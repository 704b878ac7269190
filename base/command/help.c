#include "base/command/help.h"

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/command/options.h"

enum { PAGE_COLUMNS = 80, TERM_COLUMNS = 26, TEXT_BYTES = 1024 };

/* The few elements that both kinds of page are made of. */
typedef struct {
    void (*heading)(const char *title);
    void (*prose)(const char *text);
    void (*entry)(const char *term, const char *text);
    void (*verbatim)(const char *lines);
} page_style;

/* Prints text from the given column on; further lines start at indent. */
static void wrap(const char *text, int column, int indent) {
    for (bool first = true; *text; first = false) {
        const int length = (int)strcspn(text, " \n");
        if (!first && column + 1 + length > PAGE_COLUMNS)
            column = printf("\n%*s", indent, "") - 1;
        else if (!first)
            column += printf(" ");
        column += printf("%.*s", length, text);
        text += length;
        const size_t gap = strspn(text, " \n");
        if (memchr(text, '\n', gap) && text[gap]) {
            putchar('\n');
            column = PAGE_COLUMNS;
        }
        text += gap;
    }
    putchar('\n');
}

static void plain_heading(const char *title) { printf("\n%s:\n", title); }

static void plain_prose(const char *text) {
    putchar('\n');
    wrap(text, 0, 0);
}

static void plain_entry(const char *term, const char *text) {
    const int used = printf("  %s", term);
    if (used + 2 > TERM_COLUMNS)
        printf("\n%*s", TERM_COLUMNS, "");
    else
        printf("%*s", TERM_COLUMNS - used, "");
    wrap(text, TERM_COLUMNS, TERM_COLUMNS);
}

static void plain_verbatim(const char *lines) {
    while (*lines) {
        const int length = (int)strcspn(lines, "\n");
        printf("  %.*s\n", length, lines);
        lines += length + (lines[length] != 0);
    }
}

/* Prints `before`, then text as roff shows it literally, with `between` ahead of later lines. */
static void roff(const char *before, const char *text, const char *between) {
    printf("%s\\&", before);
    for (; *text; text++) {
        switch (*text) {
        case '\\': printf("\\e"); break;
        case '-': printf("\\-"); break;
        case '\'': printf("\\(aq"); break;
        case '\n':
            if (text[1] && text[1] != '\n') printf("\n%s\\&", between);
            break;
        default: putchar(*text);
        }
    }
    putchar('\n');
}

static void roff_heading(const char *title) { roff(".SS\n", title, ""); }

static void roff_prose(const char *text) { roff(".PP\n", text, ".PP\n"); }

static void roff_entry(const char *term, const char *text) {
    roff(".TP\n.B\n", term, "");
    roff("", text, ".IP\n");
}

static void roff_verbatim(const char *lines) {
    roff(".EX\n", lines, "");
    puts(".EE");
}

static const page_style plain = {plain_heading, plain_prose, plain_entry, plain_verbatim};
static const page_style manual = {roff_heading, roff_prose, roff_entry, roff_verbatim};

/* Writes "--NAME VALUE", or as much of it as the option has. */
static void spell(const pt_setting *option, char *term) {
    const char *value = option->kind == PT_SETTING_FLAG ? "" : option->value;
    if (option->name)
        snprintf(term, TEXT_BYTES, "--%s%s%s", option->name, *value ? " " : "", value);
    else
        snprintf(term, TEXT_BYTES, "%s", value);
}

static void explain(const pt_setting *option, const void *field, char *text) {
    double number = 0;
    if (option->kind == PT_SETTING_WHOLE) number = (double)*(const int64_t *)field;
    if (option->kind == PT_SETTING_UINT) number = *(const uint32_t *)field;
    if (option->kind == PT_SETTING_NUMBER) number = *(const double *)field;
    if (option->kind == PT_SETTING_TEXT && *(const char *const *)field)
        snprintf(text, TEXT_BYTES, "%s Default: %s.", option->help, *(const char *const *)field);
    else if (number != 0 && number >= option->min && number <= option->max)
        snprintf(text, TEXT_BYTES, "%s Default: %.15g.", option->help, number);
    else
        snprintf(text, TEXT_BYTES, "%s", option->help);
}

static void print_usage(const page_style *style, const pt_command *parent,
                        const pt_command *command, const pt_option_list *list, bool subcommands) {
    char line[TEXT_BYTES] = "", term[TEXT_BYTES];
    FILE *out = fmemopen(line, sizeof line, "w");
    if (!out) return;
    if (parent) fprintf(out, "%s ", parent->name);
    fprintf(out, "%s%s", command->name, subcommands ? " COMMAND" : "");
    for (const pt_setting *row = list->rows; row < list->rows + list->count; row++) {
        spell(row, term);
        if (row->required || !row->name) fprintf(out, row->required ? " %s" : " [%s]", term);
    }
    fputs(" [OPTIONS]", out);
    fclose(out);
    style->heading("Usage");
    style->verbatim(line);
}

static pt_code print_page(const page_style *style, const pt_command *parent,
                          const pt_command *command, const pt_command *const *subcommands,
                          size_t count, pt_error *err) {
    char *defaults = pt_options_defaults(command, err);
    if (!defaults) return err->code;
    pt_option_list list;
    pt_options_list(command, &list);
    print_usage(style, parent, command, &list, count > 0);
    if (command->description) style->prose(command->description);
    if (count) style->heading("Commands");
    for (size_t i = 0; i < count; i++) style->entry(subcommands[i]->name, subcommands[i]->summary);
    for (const pt_setting *row = list.rows; row < list.rows + list.count; row++) {
        char term[TEXT_BYTES], text[TEXT_BYTES];
        if (row == list.rows || row->group != row[-1].group)
            style->heading(row->group ? row->group->title : "Options");
        spell(row, term);
        explain(row, defaults + row->offset, text);
        style->entry(term, text);
    }
    if (!parent) {
        style->heading("Information");
        style->entry("--help", "Show the help.");
        style->entry("--version", "Show the version.");
        style->entry("--manual", "Write the man page, as roff.");
    }
    if (command->examples) {
        style->heading("Examples");
        style->verbatim(command->examples);
    }
    free(defaults);
    return PT_OK;
}

pt_code pt_help_print(const pt_command *parent, const pt_command *command,
                      const pt_command *const *subcommands, size_t count, pt_error *err) {
    if (parent) printf("%s ", parent->name);
    printf("%s: %s\n", command->name, command->summary);
    return print_page(&plain, parent, command, subcommands, count, err);
}

pt_code pt_help_print_manual(const pt_command *program, const pt_command *const *subcommands,
                             size_t count, pt_error *err) {
    printf(".TH %s 1 \"\" \"pareto " PT_VERSION "\"\n.nr HY 0\n.nh\n.ad l\n", program->name);
    printf(".SH NAME\n%s \\- %s\n.SH DESCRIPTION\n", program->name, program->summary);
    pt_code rc = print_page(&manual, NULL, program, subcommands, count, err);
    for (size_t i = 0; i < count && rc == PT_OK; i++) {
        printf(".SH %s %s\n", program->name, subcommands[i]->name);
        roff_prose(subcommands[i]->summary);
        rc = print_page(&manual, program, subcommands[i], NULL, 0, err);
    }
    return rc;
}

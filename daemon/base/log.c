#include "daemon/base/log.h"

#include <stdarg.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/error.h"
#include "base/text.h"

static const char *const names[] = {
    [LOG_ERR] = "error", [LOG_WARNING] = "warning", [LOG_INFO] = "info", [LOG_DEBUG] = "debug"};
static atomic_int level = LOG_INFO;

void pt_log_set_level(const char *name) {
    for (int priority = 0; priority <= LOG_DEBUG; priority++)
        if (names[priority] && !strcmp(names[priority], name)) level = priority;
}

/* The test that systemd.exec(5) prescribes: a child may inherit the variable but not the stream. */
static bool goes_to_journal(void) {
    const char *stream = getenv("JOURNAL_STREAM");
    struct stat info;
    if (!stream || fstat(STDERR_FILENO, &info) != 0) return false;
    char ours[48];
    snprintf(ours, sizeof ours, "%ju:%ju", (uintmax_t)info.st_dev, (uintmax_t)info.st_ino);
    return !strcmp(stream, ours);
}

void pt_log(int priority, const char *format, ...) {
    if (priority > level && priority != LOG_NOTICE) return;
    char message[1024], line[4 * sizeof message + 16];
    va_list args;
    va_start(args, format);
    vsnprintf(message, sizeof message, format, args);
    va_end(args);

    /* Built whole and written once, so that readers never see part of a line. */
    FILE *out = fmemopen(line, sizeof line, "w");
    if (!out) return;
    if (goes_to_journal())
        fprintf(out, "<%d>", priority);
    else if (priority <= LOG_WARNING)
        fprintf(out, "%s: ", names[priority]);
    pt_text_print(out, pt_spell_settings(message, PT_SPELL_OPTION));
    fputc('\n', out);
    fclose(out);
    fputs(line, stderr);
}

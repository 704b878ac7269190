#include "client/cli/terminal.h"

#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

pt_terminal pt_terminal_of(FILE *out) {
    pt_terminal terminal = {.out = out};
    if (!isatty(fileno(out))) return terminal;
    const char *no_color = getenv("NO_COLOR"), *kind = getenv("TERM");
    terminal.colours = !(no_color && *no_color) && !(kind && strcmp(kind, "dumb") == 0);
    struct winsize size;
    if (ioctl(fileno(out), TIOCGWINSZ, &size) == 0) terminal.columns = size.ws_col;
    return terminal;
}

void pt_terminal_use(pt_terminal *terminal, pt_ink ink) {
    static const char *const codes[] = {
        [PT_INK_NORMAL] = "0",  [PT_INK_BOLD] = "0;1",  [PT_INK_FAINT] = "0;2",
        [PT_INK_LOSS] = "0;31", [PT_INK_GAIN] = "0;32", [PT_INK_MODEL] = "0;36",
        [PT_INK_DOUBT] = "0;33"};
    if (terminal->colours && ink != terminal->ink) fprintf(terminal->out, "\033[%sm", codes[ink]);
    terminal->ink = ink;
}

void pt_terminal_end_line(pt_terminal *terminal) {
    pt_terminal_use(terminal, PT_INK_NORMAL);
    fputc('\n', terminal->out);
}

#include "client/cli/progress_bar.h"

#include <math.h>
#include <unistd.h>

#include "base/clock.h"

enum { BAR_WIDTH = 20, REDRAW_NS = 100000000 };

void pt_progress_bar_show(void *context, const pt_progress *p) {
    pt_progress_bar *bar = context;
    uint64_t now = pt_clock_ns(), done = p->done;
    if (done == 1) bar->started_ns = now;
    if (!p->milestone && !p->last && now - bar->drawn_ns < REDRAW_NS) return;
    bar->drawn_ns = now;
    bool terminal = isatty(fileno(bar->out));
    if (!terminal && !p->milestone) return;
    double step_s = (double)(now - bar->started_ns) * 1e-9 / fmax(1, (double)done - 1);
    long left_s = p->last ? 0 : lround(step_s * (double)(p->steps - done));
    fprintf(bar->out, "%s%-10s [", terminal ? "\r" : "", p->stage);
    for (uint64_t i = 0; i < BAR_WIDTH; i++)
        fputc(i < done * BAR_WIDTH / p->steps ? '#' : '.', bar->out);
    fprintf(bar->out, "] %3d%%  %ld:%02ld left", (int)(100 * done / p->steps), left_s / 60,
            left_s % 60);
    if (!isnan(p->loss)) fprintf(bar->out, "  validation loss %.4f", p->loss);
    fputs(!terminal ? "\n" : p->last ? "\033[K\n" : "\033[K", bar->out);
    fflush(bar->out);
}

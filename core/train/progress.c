#include "core/train/progress.h"

#include <math.h>
#include <unistd.h>

#include "base/clock.h"

enum { BAR_WIDTH = 20, REDRAW_NS = 100000000 };

pt_progress pt_progress_start(FILE *out, const char *label, uint64_t steps, uint64_t later_steps) {
    return (pt_progress){.out = out,
                         .label = label,
                         .steps = steps,
                         .later_steps = later_steps,
                         .started_ns = pt_clock_ns(),
                         .terminal = out && isatty(fileno(out))};
}

void pt_progress_show(pt_progress *p, uint64_t done, double loss, bool milestone) {
    uint64_t now = pt_clock_ns();
    if (!p->out || !(milestone || (p->terminal && now - p->drawn_ns >= REDRAW_NS))) return;
    p->drawn_ns = now;
    double step_s = (double)(now - p->started_ns) * 1e-9 / (double)done;
    long left_s = lround(step_s * (double)(p->steps - done + p->later_steps));
    fprintf(p->out, "%s%-10s [", p->terminal ? "\r" : "", p->label);
    for (uint64_t i = 0; i < BAR_WIDTH; i++)
        fputc(i < done * BAR_WIDTH / p->steps ? '#' : '.', p->out);
    fprintf(p->out, "] %3d%%  %ld:%02ld left", (int)(100 * done / p->steps), left_s / 60,
            left_s % 60);
    if (!isnan(loss)) fprintf(p->out, "  held-out loss %.4f", loss);
    fputs(p->terminal ? "\033[K" : "\n", p->out);
    fflush(p->out);
}

void pt_progress_finish(const pt_progress *p) {
    if (p->terminal && p->drawn_ns) fputc('\n', p->out);
}

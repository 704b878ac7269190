#include "daemon/observe/status.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>
#include <time.h>

#include "base/clock.h"
#include "base/times.h"
#include "core/report/fan_chart.h"
#include "core/report/page.h"
#include "core/report/scorecard_page.h"
#include "daemon/base/utf8.h"
#include "daemon/observe/latency_chart.h"

extern const char pt_status_style[];

enum { REFRESH_S = 5 };

/* The clients' own text, which need not be UTF-8. */
static void put_foreign(FILE *out, char *text) { pt_page_text(out, pt_utf8_mend(text)); }

static void put_trouble(FILE *out, const char *style, const char *label, char *text) {
    fprintf(out, "<p class='trouble %s'><b>%s</b> ", style, label);
    put_foreign(out, text);
    fputs("</p>\n", out);
}

static void put_header(FILE *out, pt_service *service) {
    pt_page_open(out, "paretod", "status");
    fprintf(out,
            "<meta http-equiv='refresh' content='%d'>\n<link rel='icon' href='data:,'>\n"
            "<style>\n%s</style>\n<header><h1>paretod <span>" PT_VERSION "</span></h1>",
            REFRESH_S, pt_status_style);
    const char *why = pt_service_why_unready(service);
    fprintf(out, "<b class='pill %s'>%s%s</b>", why ? "worse" : "better",
            why ? "not ready: " : "ready", why ? why : "");
    pt_time_text now = pt_time_format(time(NULL));
    *strchr(now.text, 'T') = ' ';
    const uint64_t connections = service->metrics.connections;
    fprintf(out, "<p class='note'>%" PRIu64 " connection%s &middot; %s UTC</p></header>\n",
            connections, connections == 1 ? "" : "s", now.text);
}

static void put_loss_ratio(FILE *out, const pt_live_score *score) {
    const double ratio = pt_live_loss_ratio(score);
    if (isnan(ratio))
        fputc('-', out);
    else
        fprintf(out, "%.3f", ratio);
}

static void put_scores(FILE *out, const pt_live_model *live) {
    fputs("<div class='scrolls'><table>\n<tr><th>close within<th>scored<th>50% band held"
          "<th>90% band held<th>loss bp<th>of the rule's",
          out);
    for (const pt_live_score *s = live->current; s < live->current + live->current_count; s++) {
        const double scored = (double)s->scored;
        const uint64_t middle = pt_live_below(s, PT_FORECAST_75) - pt_live_below(s, PT_FORECAST_25);
        fprintf(out, "\n<tr><td>%u bar%s<td>%" PRIu64 "<td>%.1f%%<td>%.1f%%<td>%.2f<td>",
                s->horizon, s->horizon == 1 ? "" : "s", s->scored, 100 * (double)middle / scored,
                100 * pt_live_held(s), s->loss_bp / scored);
        put_loss_ratio(out, s);
    }
    fputs("\n</table></div>\n", out);
}

static void put_calibration(FILE *out, const pt_live_score *score) {
    double levels[PT_FORECAST_LEVELS], coverage[PT_FORECAST_LEVELS];
    for (size_t i = 0; i < PT_FORECAST_LEVELS; i++) {
        levels[i] = pt_forecast_levels[i];
        coverage[i] = (double)pt_live_below(score, i) / (double)score->scored;
    }
    fputs("<div>", out);
    pt_calibration_chart(out, levels, coverage, PT_FORECAST_LEVELS);
    fputs("<p class='note'>Calibration: closes below each quantile.</p></div>", out);
}

static void put_service(FILE *out, const pt_service *service, const pt_served *served,
                        const pt_live_model *live) {
    const pt_device_info *device = pt_service_device_of(service, served);
    fprintf(out, "<p class='note'>version %s<br>%s: ", pt_model_version(served->model),
            device->backend);
    pt_page_text(out, device->name);
    for (pt_action a = 0; served->market && a < PT_ACTIONS; a++)
        fprintf(out, "%s%" PRIu64 " %s", a ? ", " : " &middot; decided ", live->decisions[a],
                pt_action_names[a]);
    if (live->out_of_range) fprintf(out, "; %" PRIu64 " out of range", live->out_of_range);
    fputs("</p>\n", out);
}

static void put_model(FILE *out, pt_service *service, pt_listing *entry) {
    pt_live_model live = {0};
    if (entry->served) pt_live_read_model(service->live, entry->served, &live);
    fprintf(out, "<article class='card wide%s'><div><h3>", live.current_count ? " served" : "");
    put_foreign(out, entry->name);
    fputs("</h3>\n", out);
    if (entry->served) put_service(out, service, entry->served, &live);
    if (entry->fault.code)
        put_trouble(out, "worse", "The file was refused:", entry->fault.message);
    else if (!entry->served)
        fputs("<p class='note'>Still loading.</p>\n", out);
    for (size_t i = 0; i < live.drift_count && i < PT_DRIFTS_NAMED; i++) {
        pt_live_words words = pt_live_drift_words(&live.drifts[i]);
        put_trouble(out, "wrong", "Drift:", words.text);
    }
    if (live.drift_count > PT_DRIFTS_NAMED)
        fprintf(out, "<p class='trouble wrong'>And on %zu more markets.</p>\n",
                live.drift_count - PT_DRIFTS_NAMED);
    if (live.current_count)
        put_scores(out, &live);
    else if (entry->served && entry->served->market)
        fprintf(out, "<p class='note'>%s</p>\n",
                entry->served->forecaster.features->horizon_count
                    ? "No forecast of this version has met its outcome yet."
                    : "It makes no forecasts, so there is nothing to score.");
    fputs("</div>", out);
    if (live.current_count) put_calibration(out, &live.current[0]);
    fputs("</article>\n", out);
}

static void put_age(FILE *out, uint64_t since_ns) {
    static const struct {
        uint64_t seconds;
        const char *name;
    } units[] = {{PT_DAY, "d"}, {PT_HOUR, "h"}, {PT_MINUTE, "min"}, {1, "s"}};
    const uint64_t seconds = (pt_clock_ns() - since_ns) / 1000000000;
    size_t i = 0;
    while (units[i].seconds > 1 && seconds < 2 * units[i].seconds) i++;
    fprintf(out, "%" PRIu64 " %s ago", seconds / units[i].seconds, units[i].name);
}

static void put_fan(FILE *out, const pt_recent_stream *r) {
    pt_bar bars[PT_RECENT_BARS];
    const size_t count = r->bar_count < PT_RECENT_BARS ? r->bar_count : PT_RECENT_BARS;
    for (size_t i = 0; i < count; i++)
        bars[i] = r->bars[(r->bar_count - count + i) % PT_RECENT_BARS];
    const pt_fan fan = {bars, count, r->forecasts, r->forecast_count, pt_fan_decimals(bars, count)};
    pt_fan_chart(out, &fan, 510, 190);
}

static void put_stream(FILE *out, pt_recent_stream *r, const pt_live_market *market) {
    const char *action = pt_action_names[r->action];
    fprintf(out, "<article class='card stream'><h3><b class='pill %s'>%s</b>", action, action);
    if (r->out_of_range) fputs("<b class='pill wrong'>out of range</b>", out);
    if (market->drift) fprintf(out, "<b class='pill wrong'>%s</b>", pt_drift_names[market->drift]);
    fputs("<bdi>", out);
    put_foreign(out, r->symbol);
    fprintf(out, "%s</bdi> <span>%s &middot; <bdi>", *r->symbol ? "" : "Unnamed symbol",
            pt_time_format_span(r->timeframe_seconds).text);
    put_foreign(out, r->model);
    fputs("</bdi></span></h3>\n<p class='note'>Stream <bdi>", out);
    put_foreign(out, r->stream);
    const pt_bar *last = &r->bars[(r->bar_count - 1) % PT_RECENT_BARS];
    fprintf(out, "</bdi>: the bar of %s, ", pt_time_format(last->time).text);
    put_age(out, r->answered_ns);
    const pt_live_score *s = &market->score;
    if (s->scored)
        fprintf(out, ".<br>The 90%% band held %.1f%% of %" PRIu64 " closes", 100 * pt_live_held(s),
                s->scored);
    if (s->scored && !isnan(pt_live_loss_ratio(s)))
        fprintf(out, ", at %.3f of the rule's loss", pt_live_loss_ratio(s));
    fputs(".</p>\n", out);
    if (r->forecast_count) put_fan(out, r);
    fputs("</article>\n", out);
}

/* Of the version in service, whichever answered the stream last. */
static pt_live_market standing_of(pt_live *live, const pt_recent_stream *r,
                                  const pt_listing *models, size_t model_count) {
    for (const pt_listing *m = models; m < models + model_count; m++)
        if (m->served && !strcmp(m->served->name, r->model))
            return pt_live_read_market(live, m->served, r->symbol, r->timeframe_seconds);
    return (pt_live_market){0};
}

static void put_streams(FILE *out, pt_live *live, pt_recent_stream copy[PT_RECENT_STREAMS],
                        const pt_listing *models, size_t model_count) {
    const size_t count = pt_live_read_recent(live, copy);
    fprintf(out, "<section><div class='wide'><h2>Latest streams</h2><p class='note'>%s</p></div>\n",
            count ? pt_fan_chart_caption : "No client has streamed bars yet.");
    for (size_t i = 0; i < count; i++) {
        const pt_live_market market = standing_of(live, &copy[i], models, model_count);
        put_stream(out, &copy[i], &market);
    }
    fputs("</section>\n", out);
}

bool pt_status_write(FILE *out, pt_service *service) {
    size_t count;
    pt_listing *list = pt_registry_list(service->registry, &count);
    pt_recent_stream *copy = malloc(PT_RECENT_STREAMS * sizeof *copy);
    const bool room = list && copy;
    if (room) {
        put_header(out, service);
        fputs("<section><h2>Models</h2>\n", out);
        for (size_t i = 0; i < count; i++) put_model(out, service, &list[i]);
        fputs("</section>\n", out);
        put_streams(out, service->live, copy, list, count);
        fputs("<section><h2>Latency</h2>\n", out);
        pt_latency_chart(out, "Decide", &service->metrics.latency_ns[PT_CALL_DECIDE]);
        pt_latency_chart(out, "Infer", &service->metrics.latency_ns[PT_CALL_INFER]);
        fputs("</section>\n", out);
    }
    free(copy);
    pt_registry_free_list(list, count);
    return room;
}

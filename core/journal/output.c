#include "core/journal/output.h"

#include "base/text.h"
#include "base/times.h"
#include "core/forecast/scorecard_output.h"
#include "core/report/page.h"
#include "core/report/scorecard_page.h"

enum { MOST_DRAWN = 100 }; /* Markets. A page has only the verdicts of further ones. */

enum { SHOWN_DIGITS = 12 }; /* Of a version. */

/* These write sentences that hold no markup, and nobody's text. */

static const char *plural(size_t count) { return count == 1 ? "" : "s"; }

static void say_lines(FILE *out, const pt_review *r) {
    const size_t decisions = r->lines[PT_ENTRY_DECISION], older = r->lines[PT_ENTRY_OLDER];
    const size_t unreadable = r->lines[PT_ENTRY_UNREADABLE], trials = r->lines[PT_ENTRY_TRIAL];
    fprintf(out, "%zu decision%s", decisions, plural(decisions));
    if (decisions)
        fprintf(out, ", on bars from %s to %s", pt_time_format(r->first_time).text,
                pt_time_format(r->last_time).text);
    fputs(".\n", out);
    if (trials)
        fprintf(out, "Skipped %zu line%s of trials, such as benchmarks.\n", trials, plural(trials));
    if (older)
        fprintf(out, "Skipped %zu line%s of an older release, which kept no prices.\n", older,
                plural(older));
    if (unreadable)
        fprintf(out, "Skipped %zu line%s that cannot be read.\n", unreadable, plural(unreadable));
    if (r->damaged_files)
        fprintf(out, "Could not read %zu file%s to the end.\n", r->damaged_files,
                plural(r->damaged_files));
    if (r->without_stream)
        fprintf(out, "Only streams are scored, and %zu had none.\n", r->without_stream);
}

/* `line_break` comes before each count. */
static void say_replay(FILE *out, const pt_replay_tally *t, const char *line_break) {
    static const char *const reasons[PT_REPLAY_OUTCOMES] = {
        [PT_REPLAY_SAME_ACTION] = "took the same action on less history, so with other figures",
        [PT_REPLAY_LESS_HISTORY] = "took another action, because the client sent less history",
        [PT_REPLAY_OTHER_PRICES] = "had other prices for the bar than the file has",
        [PT_REPLAY_DIFFERENT] = ("had the bar's prices and yet another answer: earlier bars, "
                                 "volumes or inputs may differ"),
        [PT_REPLAY_NOT_IN_FILE] = "could not be compared: the file lacks the bar or its history",
        [PT_REPLAY_OTHER_VERSION] = "came from another version of the model"};
    const size_t differing = pt_replay_differing(t), compared = pt_replay_same(t) + differing;
    if (!differing) {
        fprintf(out, "The live decisions match a backtest of the same bars: all %zu.\n", compared);
    } else {
        fprintf(out, "The live decisions differ from a backtest of the same bars: %zu of %zu.\n",
                differing, compared);
        fprintf(out, "The first was on %s", pt_time_format(t->first_time).text);
        if (t->first_live != t->first_backtest)
            fprintf(out, ": %s, where the backtest says %s", pt_action_names[t->first_live],
                    pt_action_names[t->first_backtest]);
        fputs(".\n", out);
    }
    for (size_t i = PT_REPLAY_SAME_ACTION; i < PT_REPLAY_OUTCOMES; i++)
        if (t->counts[i]) fprintf(out, "%s%zu %s.\n", line_break, t->counts[i], reasons[i]);
}

static void say_drift(FILE *out, const pt_reviewed_market *m) {
    if (!m->drift_alarms) {
        fputs("No drift was found.\n", out);
        return;
    }
    const pt_live_market *last = &m->last_alarm;
    fprintf(out, "Drift was found %zu time%s, last on %s: forecasts %u bar%s ahead were %s. %s\n",
            m->drift_alarms, plural(m->drift_alarms), pt_time_format(last->drift_since).text,
            last->drift_horizon, plural(last->drift_horizon), pt_drift_names[last->drift],
            m->drifting ? "It has not ended." : "It has ended.");
}

static const char unscored[] = "No forecast has met its outcome.";

static void put_title(FILE *out, const pt_reviewed_market *m, void (*put)(FILE *, const char *)) {
    put(out, m->model);
    fputs(": ", out);
    put(out, pt_live_market_name(m->symbol, m->timeframe_seconds).text);
    fputs(", version ", out);
    char version[SHOWN_DIGITS + 1];
    snprintf(version, sizeof version, "%.*s", SHOWN_DIGITS, m->version);
    put(out, version);
    const size_t scored = m->card ? m->card->overall.bars : 0;
    fprintf(out, ", %zu decision%s, %zu scored", m->decisions, plural(m->decisions), scored);
}

void pt_review_print(FILE *out, const pt_review *r) {
    say_lines(out, r);
    for (size_t i = 0; i < r->market_count; i++) {
        const pt_reviewed_market *m = r->markets[i];
        if (!m->timeframe_seconds) continue;
        fputc('\n', out);
        put_title(out, m, pt_text_print);
        fprintf(out, "\n%s%s", m->card ? "" : unscored, m->card ? "" : "\n");
        if (!m->card) continue;
        say_drift(out, m);
        pt_scorecard_print(out, m->card);
    }
    if (!r->has_replay) return;
    fputc('\n', out);
    say_replay(out, &r->replayed, "");
}

static void put_market(FILE *out, const pt_reviewed_market *m, bool drawn) {
    fputs("<section><h2 class='wide'>", out);
    put_title(out, m, pt_page_text);
    fprintf(out, "</h2>\n<p class='verdict wide%s'>", m->drift_alarms ? " doubt" : "");
    if (m->card)
        say_drift(out, m);
    else
        fputs(unscored, out);
    if (m->card && !drawn) {
        const pt_scorecard_words words = pt_scorecard_say(m->card);
        fprintf(out, "%s %s", words.loss, words.width);
    }
    fputs("</p>\n", out);
    if (m->card && drawn) pt_scorecard_page(out, m->card, NULL);
    fputs("</section>\n", out);
}

void pt_review_page(FILE *out, const pt_review *r, const char *journal_name) {
    pt_page_open(out, "Live scores of", journal_name);
    fputs("<h1><span>Live scores of</span> ", out);
    pt_page_text(out, journal_name);
    fputs("</h1>\n<p class='note'>", out);
    say_lines(out, r);
    fputs("</p>\n", out);
    if (r->has_replay) {
        fprintf(out, "<p class='verdict%s'>", pt_replay_differing(&r->replayed) ? " doubt" : "");
        say_replay(out, &r->replayed, "<br>");
        fputs("</p>\n", out);
    }
    for (size_t i = 0, drawn = 0; i < r->market_count; i++)
        if (r->markets[i]->timeframe_seconds) put_market(out, r->markets[i], drawn++ < MOST_DRAWN);
}

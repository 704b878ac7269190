// client/mql5/Pareto.mqh: asks paretod what to do now that a bar has closed. It places no orders,
// so any Expert Advisor can include it. The numbers of fields are those of proto/pareto.proto.
#ifndef PARETO_MQH
#define PARETO_MQH

#include "Decision.mqh"
#include "Link.mqh"
#include "Model.mqh"

#define PARETO_MORE_BARS_NEEDED 3
#define PARETO_RELOADS 3 // That one Decide follows.

struct ParetoAccount {
    double balance, equity, free_margin;
    double order_lots, long_lots, short_lots;
    double long_profit, short_profit;
};

class ParetoClient {
  public:
    ParetoServer server; // Call Stop() after changing it, or the model.
    string model;
    double cost_bp;     // What an order costs now; 0 for what it did in training.
    ParetoModel served; // As the daemon last described the model.

    ParetoClient()
        : cost_bp(0), m_id(0), m_wants_history(false), m_in_step(false), m_short_since(0) {}
    virtual ~ParetoClient() {}

    void Stop() { m_link.Disconnect(); }

    // Why the last Decide failed.
    string Error() { return m_link.error; }

    // Decides on the chart's newest closed bar, which must be the one that opened at bar_time.
    bool Decide(datetime bar_time, const ParetoAccount &account, ParetoDecision &decision) {
        bool reused = m_link.IsOpen();
        bool done = Attempt(bar_time, account, decision);
        // A connection may have died unnoticed since the last bar.
        if (!done && reused && !m_link.IsOpen()) done = Attempt(bar_time, account, decision);
        if (!done) ParetoClear(decision);
        return done;
    }

  protected:
    // Gives one of the model's own inputs a value for each bar, and returns the index of the first
    // bar that has one, or -1 with the cause. Override it for an input that is no symbol's close.
    virtual int FillInput(string name, const ARRAY_REF(MqlRates, rates), ARRAY_REF(double, values),
                          string &cause) {
        string symbol = ParetoInputSymbol(name, served.symbol);
        ENUM_TIMEFRAMES period = _Period;
        cause = "the broker has no such symbol";
        if (symbol == "") return -1;
        cause = "it was trained on a timeframe that cannot be read here";
        if (!ParetoFindPeriod(served.InputSeconds(name), period)) return -1;
        cause = "the terminal has no bars of it yet";
        return ParetoCopyCloses(symbol, period, rates, values);
    }

  private:
    ParetoLink m_link;
    ulong m_id;
    bool m_wants_history; // The last answer asked for it.
    bool m_in_step;       // The daemon has the stream, as far as is known.
    long m_short_since;   // The chart's first date, if the history that was sent was too short.

    bool Refuse(string why) {
        m_link.error = why;
        return false;
    }

    bool Attempt(datetime bar_time, const ParetoAccount &account, ParetoDecision &decision) {
        if (!m_link.IsOpen()) {
            m_in_step = false;
            if (!m_link.Connect(server) || !Greet() || !Describe()) return false;
        }
        for (int reloads = 0; reloads <= PARETO_RELOADS; reloads++) {
            bool done = Follow(bar_time, account, decision);
            if (done && decision.model_version == served.version) return true;
            // Another version, or a refusal, may mean a reload to a model that reads other bars.
            string cause = m_link.error, shape = served.Shape();
            if (!m_link.IsOpen() || !Describe()) return false;
            if (served.Shape() == shape) return done || Refuse(cause);
            m_in_step = false;
        }
        return Refuse("the model keeps changing");
    }

    // Two bars continue a stream, and the daemon says when they do not.
    bool Follow(datetime bar_time, const ParetoAccount &account, ParetoDecision &decision) {
        bool deeper = m_short_since != 0 && m_short_since != FirstDate();
        if (m_in_step && !deeper) {
            m_wants_history = false;
            if (Query(true, bar_time, account, decision)) return true;
            if (!m_wants_history) return false;
        }
        m_in_step = Query(false, bar_time, account, decision);
        return m_in_step;
    }

    // The terminal may load older bars at any time.
    long FirstDate() { return SeriesInfoInteger(_Symbol, _Period, SERIES_FIRSTDATE); }

    bool Describe() {
        ParetoWriter nothing;
        ParetoReader list;
        if (!Call(6, nothing, 6, list)) return m_link.Fail(m_link.error);
        return served.Find(list, model) || m_link.Fail("the list of models is malformed");
    }

    bool Greet() {
        ParetoWriter hello;
        ParetoReader welcome;
        hello.Text(1, server.token);
        return Call(3, hello, 3, welcome) || m_link.Fail(m_link.error);
    }

    // Writes the newest bars that have all their inputs, and returns how many; -1 after a refusal.
    int WriteBars(ParetoWriter &decide, const ARRAY_REF(MqlRates, rates)) {
        int count = ArraySize(rates), width = ArraySize(served.inputs), first = 0;
        ARRAY(double, inputs);
        ArrayResize(inputs, count * width);
        for (int column = 0; column < width; column++) {
            ARRAY(double, values);
            string cause = "";
            int start = FillInput(served.inputs[column], rates, values, cause);
            if (start < 0) {
                Refuse("the model's input " + served.inputs[column] + " is missing: " + cause);
                return -1;
            }
            if (start > first) first = start;
            for (int i = start; i < count; i++) inputs[i * width + column] = values[i];
        }
        for (int row = first; row < count; row++)
            WriteBar(decide, rates[row], inputs, row * width, width);
        return count - first;
    }

    // A model that is not served wants no bars, and is left for the daemon to refuse.
    bool Query(bool continues, datetime bar_time, const ParetoAccount &account,
               ParetoDecision &decision) {
        ARRAY(MqlRates, rates);
        ParetoWriter decide;
        ParetoReader answer;
        int wanted = continues || served.bars_wanted < 2 ? 2 : served.bars_wanted;
        int copied = CopyRates(_Symbol, _Period, 1, wanted, rates); // Position 0 is still forming.
        if (copied < 1) return Refuse("the chart has no closed bar");
        if (rates[copied - 1].time != bar_time) return Refuse("a newer bar has closed");
        int count = WriteBars(decide, rates);
        if (count < 0) return false;
        if (!continues && count < served.bars_needed)
            return Refuse(StringFormat("the model needs %d closed bars, and the chart has %d",
                                       served.bars_needed, count));
        if (!continues) m_short_since = copied < wanted ? FirstDate() : 0;
        decide.Text(1, model);
        WriteAccount(decide, account);
        decide.Text(4, _Symbol);
        decide.Text(5, _Symbol);
        decide.Number(6, continues ? 1 : 0);
        decide.Real(7, cost_bp);
        if (!Call(4, decide, 4, answer)) return false;
        if (!ParetoReadDecision(answer, decision)) return m_link.Fail("the decision is malformed");
        decision.last_close = rates[copied - 1].close;
        return decision.bar_time == bar_time || m_link.Fail("the answer is about another bar");
    }

    // Sends one Request, and gives the field of its Response that holds the result.
    bool Call(int call_field, const ParetoWriter &call, int result_field, ParetoReader &result) {
        ParetoWriter request;
        ParetoReader response;
        m_id++;
        request.Number(1, m_id);
        request.Number(2, (ulong)server.timeout_ms * 1000);
        request.Message(call_field, call);
        if (!m_link.Exchange(request, response)) return false;
        ulong id = 0;
        int kind = 0;
        while (response.Next()) {
            if (response.field == 1) id = response.number;
            if (response.field != 2 && response.field != result_field) continue;
            kind = response.field;
            response.Message(result);
        }
        if (response.broken || kind == 0) return m_link.Fail("the answer is malformed");
        if (kind == 2) ReadError(result);
        if (id == m_id) return kind == result_field;
        m_wants_history = false;
        return m_link.Fail(kind == 2 ? m_link.error : "the answer is to another request");
    }

    void WriteBar(ParetoWriter &decide, const MqlRates &rate, const ARRAY_REF(double, inputs),
                  int start, int width) {
        ParetoWriter bar;
        bar.Number(1, (ulong)rate.time);
        bar.Real(2, rate.open);
        bar.Real(3, rate.high);
        bar.Real(4, rate.low);
        bar.Real(5, rate.close);
        bar.Real(6, (double)rate.tick_volume);
        for (int i = 0; i < width; i++) bar.Real(7, inputs[start + i]);
        decide.Message(2, bar);
    }

    void WriteAccount(ParetoWriter &decide, const ParetoAccount &account) {
        ParetoWriter fields;
        fields.Real(1, account.balance);
        fields.Real(2, account.equity);
        fields.Real(3, account.free_margin);
        fields.Real(4, account.order_lots);
        fields.Real(5, account.long_lots);
        fields.Real(6, account.short_lots);
        fields.Real(7, account.long_profit);
        fields.Real(8, account.short_profit);
        decide.Message(3, fields);
    }

    void ReadError(ParetoReader &reader) {
        ulong code = 0;
        m_link.error = "the daemon refused the call";
        while (reader.Next()) {
            if (reader.field == 1) code = reader.number;
            if (reader.field == 2) m_link.error = reader.Text();
        }
        m_wants_history = code == PARETO_MORE_BARS_NEEDED;
    }
};

#endif

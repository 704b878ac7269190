// client/mql5/Trader.mqh: carries out each bar's decision once, within the brakes.
#ifndef PARETO_TRADER_MQH
#define PARETO_TRADER_MQH

#include "Alert.mqh"
#include "Broker.mqh"

#define PARETO_REQUOTES 3
#define PARETO_TEND_SECONDS 5
#define PARETO_REOPEN_SECONDS 15 // Between two orders that find the market closed.
#define PARETO_MARKET_CLOSED "the market is closed"

// The bar that is forming. The broker's clock stands still between ticks, and while the terminal is
// cut off, so the bar's age is also counted here.
class ParetoBar {
  public:
    datetime opened;

    ParetoBar() : opened(0), m_age_when_seen(0), m_seen_ms(0) {}

    void Begin(datetime time) {
        opened = time;
        m_age_when_seen = (long)TimeCurrent() - (long)time;
        m_seen_ms = GetTickCount64();
    }

    long SecondsSeen() { return (long)((GetTickCount64() - m_seen_ms) / 1000); }

    bool IsOver() { return AgePercent() >= 100; }

    double AgePercent() {
        double by_ticks = (double)((long)TimeCurrent() - (long)opened);
        return 100 * MathMax(by_ticks, (double)(m_age_when_seen + SecondsSeen())) /
               PeriodSeconds(_Period);
    }

  private:
    long m_age_when_seen;
    ulong m_seen_ms;
};

struct ParetoBrakes {
    double late_percent, spread_bp, daily_loss_percent;
};

// What must outlive a restart is kept in global variables of the terminal: the last bar that was
// acted in, and whether the last decision was to close.
class ParetoTrader {
  public:
    ParetoBroker broker;
    ParetoBrakes brakes;

    ParetoTrader() : m_lots(0), m_tended(0), m_entry(PARETO_NONE), m_entry_bar(0), m_retry_at(0) {}

    void Start(double lots) {
        m_lots = lots;
        m_tended = 0;
        m_entry = PARETO_NONE;
        m_unclosed.Reset();
        m_unstopped.Reset();
        m_shared.Reset();
    }

    void Describe(ParetoAccount &account) {
        double lots = broker.FitLots(m_lots);
        broker.book.Describe(lots > 0 ? lots : m_lots, account);
    }

    // Returns what became of the decision, for the chart.
    string CarryOut(ParetoAction action, ParetoBar &bar) {
        m_entry = PARETO_NONE;
        if (bar.IsOver()) return Alerted("the bar was over before its decision came");
        if (!GlobalVariableCheck(Key("acted")) && GlobalVariableSet(Key("acted"), 0) == 0)
            return Alerted("cannot keep the global variable " + Key("acted"));
        if (!Claim(bar.opened)) return "this bar has been acted on already";
        // A newer decision has seen the open position and replaces a close that is owed. A replayed
        // one has not.
        if (action == PARETO_CLOSE)
            GlobalVariableSet(Key("close"), 1);
        else if (MQLInfoInteger(MQL_TESTER) == 0)
            GlobalVariableDel(Key("close"));
        // Before any order: a crash may cost a trade, but never doubles one.
        GlobalVariablesFlush();
        m_tended = 0;
        if (action == PARETO_CLOSE) m_unclosed.Reset();
        if (action == PARETO_BUY || action == PARETO_SELL) return Enter(action, bar);
        return "";
    }

    // Goes on with an entry that is waiting. Returns what became of it, or "" for nothing new.
    string Resume(ParetoBar &bar) {
        if (m_entry == PARETO_NONE) return "";
        if (bar.opened == m_entry_bar && !IsLate(bar))
            return TimeCurrent() < m_retry_at || Obstacle() != "" ? "" : CarryOut(m_entry, bar);
        m_entry = PARETO_NONE;
        string text = "no order: it is late in the bar, and " + m_obstacle;
        return m_obstacle == PARETO_MARKET_CLOSED ? Alerted(text) : text;
    }

    // Closes what is owed and restores lost stops, every few seconds while quotes arrive. A close
    // stays owed until the next decision, in case a late fill opens the other side.
    void Tend() {
        if ((long)TimeCurrent() < (long)m_tended + PARETO_TEND_SECONDS) return;
        m_tended = TimeCurrent();
        bool owed = GlobalVariableCheck(Key("close"));
        bool closed = owed && broker.Flatten();
        m_unclosed.Set(owed && !closed, "the close will be tried again, since " + broker.error);
        bool stopped = broker.RestoreStops();
        m_unstopped.Set(!stopped, "a position has no stop, since " + broker.error);
        if (broker.book.IsFifo())
            m_shared.Set(broker.book.shared && ArraySize(broker.book.positions) > 0,
                         "positions of others can hold back its stops and closes under FIFO");
        else
            m_shared.Set(broker.book.shared,
                         "the position holds lots of others, and is left to you");
    }

  private:
    double m_lots;
    datetime m_tended;
    ParetoAlarm m_unclosed, m_unstopped, m_shared;
    ParetoAction m_entry; // One that waits for m_obstacle to pass.
    datetime m_entry_bar, m_retry_at;
    string m_obstacle;

    string Key(string what) { return broker.book.Key(what); }

    string Alerted(string text) {
        ParetoAlert(text);
        return text;
    }

    // Atomic, in case a second chart runs with the same magic number.
    bool Claim(datetime opened) {
        double last = GlobalVariableGet(Key("acted"));
        return last < (double)opened && !broker.book.TradedSince(opened) &&
               GlobalVariableSetOnCondition(Key("acted"), (double)opened, last);
    }

    bool IsLate(ParetoBar &bar) { return bar.IsOver() || bar.AgePercent() > brakes.late_percent; }

    // Why an entry must wait, or "".
    string Obstacle() {
        if (SymbolInfoDouble(_Symbol, SYMBOL_BID) <= 0) return "there is no quote";
        if (broker.IsMarketClosed()) return PARETO_MARKET_CLOSED;
        double spread_bp = broker.SpreadBp();
        return spread_bp > brakes.spread_bp ? StringFormat("the spread is %.1f bp", spread_bp) : "";
    }

    // Why no order may be opened in this bar, or "".
    string Brake(bool is_long, ParetoBar &bar) {
        double loss_percent = broker.book.DailyLossPercent();
        broker.book.Refresh();
        if (IsLate(bar)) return "it is late in the bar";
        if (loss_percent >= brakes.daily_loss_percent)
            return StringFormat("the day's loss is %.1f%%", loss_percent);
        if (broker.book.shared) return "the symbol has lots of others";
        if (broker.book.IsBusy()) return "the broker is still working on an order";
        if ((is_long ? broker.book.short_lots : broker.book.long_lots) > 0 ||
            (GlobalVariableCheck(Key("close")) && ArraySize(broker.book.positions) > 0))
            return "an earlier position is still open";
        return "";
    }

    // Nothing has been filled, so the bar's claim is given back: a restart then loses no entry.
    string Wait(ParetoAction action, ParetoBar &bar, string obstacle, int seconds) {
        m_entry = action;
        m_entry_bar = bar.opened;
        m_obstacle = obstacle;
        m_retry_at = (datetime)((long)TimeCurrent() + seconds);
        GlobalVariableSet(Key("acted"), (double)bar.opened - 1);
        GlobalVariablesFlush();
        return "waiting, since " + obstacle;
    }

    string Enter(ParetoAction action, ParetoBar &bar) {
        bool is_long = action == PARETO_BUY;
        double lots = broker.FitLots(m_lots);
        if (lots == 0)
            return Alerted(StringFormat("no order: %g lots are below the minimum", m_lots));
        for (int attempt = 0; attempt <= PARETO_REQUOTES; attempt++) {
            string brake = Brake(is_long, bar), obstacle = Obstacle();
            if (brake != "") return "no order: " + brake;
            if (obstacle != "") return Wait(action, bar, obstacle, 0);
            if (broker.HasPassedStop(is_long)) return "no order: the price is beyond its stop";
            GlobalVariableDel(Key("close"));
            ParetoFill fill = broker.Enter(is_long, lots);
            if (fill == PARETO_FILLED) return "filled";
            if (fill == PARETO_FOUND_CLOSED)
                return Wait(action, bar, PARETO_MARKET_CLOSED, PARETO_REOPEN_SECONDS);
            if (fill == PARETO_FAILED) break;
            Sleep(200); // For a fresh quote.
        }
        return Alerted("the order failed: " + broker.error);
    }
};

#endif

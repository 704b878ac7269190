// client/mql5/Alert.mqh: tells the user of trouble, on the screen and on the phone.
#ifndef PARETO_ALERT_MQH
#define PARETO_ALERT_MQH

#include "Wire.mqh"

// The terminal may turn notifications off after 2 in a second or 10 in a minute. All charts share
// one global variable with the time of the last.
#define PARETO_NOTIFIED "pareto notified"
#define PARETO_NOTIFY_EVERY_MS 6500
#define PARETO_LONGEST_NOTIFICATION 255
#define PARETO_MOST_WAITING 50

class ParetoNotifier {
  public:
    void Add(string line) {
        if (ArraySize(m_waiting) == PARETO_MOST_WAITING) Drop(1);
        int count = ArraySize(m_waiting);
        ArrayResize(m_waiting, count + 1);
        m_waiting[count] = StringSubstr(line, 0, PARETO_LONGEST_NOTIFICATION);
        Flush();
    }

    // Sends as many of the waiting lines as fit in one notification, if its turn has come.
    void Flush() {
        if (ArraySize(m_waiting) == 0 || !TakeTurn()) return;
        string text = m_waiting[0];
        int count = 1;
        for (; count < ArraySize(m_waiting); count++) {
            if (StringLen(text) + StringLen(m_waiting[count]) >= PARETO_LONGEST_NOTIFICATION) break;
            text += "\n" + m_waiting[count];
        }
        SendNotification(text);
        Drop(count);
    }

  private:
    ARRAY(string, m_waiting);

    void Drop(int count) {
        int left = ArraySize(m_waiting) - count;
        for (int i = 0; i < left; i++) m_waiting[i] = m_waiting[i + count];
        ArrayResize(m_waiting, left);
    }

    // The count starts again with the computer, so the last time may lie ahead.
    bool TakeTurn() {
        double now = (double)GetTickCount64();
        if (!GlobalVariableCheck(PARETO_NOTIFIED))
            return GlobalVariableSet(PARETO_NOTIFIED, now) != 0;
        double last = GlobalVariableGet(PARETO_NOTIFIED);
        return MathAbs(now - last) >= PARETO_NOTIFY_EVERY_MS &&
               GlobalVariableSetOnCondition(PARETO_NOTIFIED, now, last);
    }
};

ParetoNotifier g_pareto_notifier; // Flush it every second or so.

void ParetoAlert(string text) {
    string line = "pareto " + _Symbol + ": " + text;
    if (MQLInfoInteger(MQL_TESTER) != 0) {
        Print(line); // Alert does nothing there.
        return;
    }
    Alert(line);
    if (TerminalInfoInteger(TERMINAL_NOTIFICATIONS_ENABLED) != 0) g_pareto_notifier.Add(line);
}

// Alerts when a trouble begins, and not again while it lasts.
class ParetoAlarm {
  public:
    ParetoAlarm() : m_raised(false) {}

    void Reset() { m_raised = false; }

    void Raise(string text) {
        if (!m_raised) ParetoAlert(text);
        m_raised = true;
    }

    void Set(bool raised, string text) {
        if (raised)
            Raise(text);
        else
            Reset();
    }

  private:
    bool m_raised;
};

#endif

/* tests/client/mql5/terminal.h: a stand-in for the terminal: one hourly chart, its clocks, files
 * and global variables. Tests move the clocks. */
#pragma once

#include <fstream>
#include <map>

#include "tests/client/mql5/language.h"

/* clang-format off */
enum ENUM_TIMEFRAMES {
    PERIOD_M1 = 1, PERIOD_M2, PERIOD_M3, PERIOD_M4, PERIOD_M5, PERIOD_M6, PERIOD_M10 = 10,
    PERIOD_M12 = 12, PERIOD_M15 = 15, PERIOD_M20 = 20, PERIOD_M30 = 30,
    PERIOD_H1 = 0x4001, PERIOD_H2, PERIOD_H3, PERIOD_H4, PERIOD_H6 = 0x4006, PERIOD_H8 = 0x4008,
    PERIOD_H12 = 0x400c, PERIOD_D1 = 0x4018, PERIOD_W1 = 0x8001
};
/* clang-format on */
enum { INIT_SUCCEEDED = 0, INIT_PARAMETERS_INCORRECT = 32767 };
enum {
    MQL_TESTER,
    SERIES_SYNCHRONIZED,
    SERIES_FIRSTDATE,
    TERMINAL_CONNECTED,
    TERMINAL_NOTIFICATIONS_ENABLED
};
enum { FILE_READ = 1, FILE_TXT = 16, FILE_ANSI = 32, FILE_SHARE_READ = 128, FILE_COMMON = 4096 };
enum ENUM_OBJECT { OBJ_LABEL, OBJ_RECTANGLE_LABEL, OBJ_TREND };
enum ENUM_LINE_STYLE { STYLE_SOLID, STYLE_DASH, STYLE_DOT };
enum ENUM_OBJECT_PROPERTY_INTEGER {
    OBJPROP_XDISTANCE,
    OBJPROP_YDISTANCE,
    OBJPROP_XSIZE,
    OBJPROP_YSIZE,
    OBJPROP_COLOR,
    OBJPROP_BGCOLOR,
    OBJPROP_BORDER_TYPE,
    OBJPROP_RAY_RIGHT,
    OBJPROP_STYLE
};
enum ENUM_OBJECT_PROPERTY_STRING { OBJPROP_FONT, OBJPROP_TEXT };
enum { BORDER_FLAT };
const color clrGray = 0x808080, clrLimeGreen = 0x32CD32, clrSteelBlue = 0xB48246,
            clrOrange = 0x00A5FF;

struct MqlRates {
    datetime time;
    double open, high, low, close;
    long tick_volume;
    int spread;
};

struct ChartObject {
    datetime times[2];
    double prices[2];
    std::map<int, long> numbers;
    std::map<int, string> texts;
};

inline struct Terminal {
    std::vector<MqlRates> rates;
    int forming = 0; /* Its index in rates; later bars have not happened yet. */
    std::map<string, std::vector<MqlRates>> other_symbols;
    ENUM_TIMEFRAMES other_period = PERIOD_H1; /* The only one in which it has their bars. */
    datetime last_tick = 0;
    ulong uptime_ms = 1000;
    bool tester = false, connected = true, synchronized = true;
    int last_error = 0;
    string folder; /* Holds MQL5/Files and Common/Files. */
    std::ifstream file;
    std::map<string, double> globals, globals_on_disk;
    std::map<string, ChartObject> objects;
    string comment;
    std::vector<string> alerts, notifications, journal;
    std::vector<ulong> notified_ms;
    bool notifications_disabled = false;
} terminal;

/* The terminal's own names. NOLINTBEGIN(bugprone-reserved-identifier) */
inline string _Symbol = "EURUSD.m";
const ENUM_TIMEFRAMES _Period = PERIOD_H1;
const int _Digits = 5;
const double _Point = 1e-5;
/* NOLINTEND(bugprone-reserved-identifier) */

inline int PeriodSeconds(ENUM_TIMEFRAMES period) {
    const int units[] = {60, 3600, 7 * 86400};
    return (period & 0xff) * units[period >> 14];
}
inline datetime TimeCurrent() { return terminal.last_tick; }
inline ulong GetTickCount64() { return terminal.uptime_ms; }
inline void Sleep(int ms) { terminal.uptime_ms += ms; }
inline bool IsStopped() { return false; }
inline void EventSetTimer(int) {}
inline void EventKillTimer() {}
inline int GetLastError() { return terminal.last_error; }
inline void ResetLastError() { terminal.last_error = 0; }
inline int MQLInfoInteger(int) { return terminal.tester; }
inline int TerminalInfoInteger(int which) {
    return which != TERMINAL_CONNECTED || terminal.connected;
}
inline long SeriesInfoInteger(const string &, ENUM_TIMEFRAMES, int which) {
    return which == SERIES_FIRSTDATE ? terminal.rates.at(0).time : terminal.synchronized;
}
inline bool SymbolSelect(const string &symbol, bool) {
    return symbol == _Symbol || terminal.other_symbols.count(symbol);
}

inline datetime iTime(const string &, ENUM_TIMEFRAMES, int shift) {
    return shift > terminal.forming ? 0 : terminal.rates[terminal.forming - shift].time;
}

/* Oldest first, and fewer than asked where the history ends. */
inline int CopyRates(const string &, ENUM_TIMEFRAMES, int start, int count, Array<MqlRates> &out) {
    int end = terminal.forming - start + 1;
    if (end <= 0) return -1;
    out.items.assign(terminal.rates.begin() + std::max(0, end - count),
                     terminal.rates.begin() + end);
    return ArraySize(out);
}

/* Another symbol's bars that opened within these times, the forming one included. */
inline int CopyRates(const string &symbol, ENUM_TIMEFRAMES period, datetime from, datetime to,
                     Array<MqlRates> &out) {
    out.items.clear();
    if (period != terminal.other_period) return -1;
    for (const MqlRates &bar : terminal.other_symbols.at(symbol))
        if (bar.time >= from && bar.time <= std::min(to, TimeCurrent())) out.items.push_back(bar);
    return out.items.empty() ? -1 : ArraySize(out);
}

/* Its newest `count` that opened at that time or before. */
inline int CopyRates(const string &symbol, ENUM_TIMEFRAMES period, datetime to, int count,
                     Array<MqlRates> &out) {
    if (CopyRates(symbol, period, (datetime)0, to, out) < 0) return -1;
    out.items.erase(out.items.begin(), out.items.end() - std::min(count, ArraySize(out)));
    return ArraySize(out);
}

inline void Print(const string &text) { terminal.journal.push_back(text); }
template <class... Values> void PrintFormat(const char *format, const Values &...values) {
    Print(StringFormat(format, values...));
}
inline void Alert(const string &text) {
    if (!terminal.tester) terminal.alerts.push_back(text);
}
/* More than 2 in a second or 10 in a minute turn it off. */
inline void SendNotification(const string &text) {
    terminal.notified_ms.push_back(terminal.uptime_ms);
    int in_a_second = 0, in_a_minute = 0;
    for (ulong ms : terminal.notified_ms) {
        in_a_second += terminal.uptime_ms - ms <= 1000;
        in_a_minute += terminal.uptime_ms - ms <= 60000;
    }
    terminal.notifications_disabled |= in_a_second > 2 || in_a_minute > 10;
    if (!terminal.notifications_disabled && !terminal.tester && text.size() <= 255)
        terminal.notifications.push_back(text);
}
inline void Comment(const string &text) { terminal.comment = text; }
inline void ChartRedraw() {}

inline void ObjectCreate(long, const string &name, ENUM_OBJECT, int, datetime time, double price,
                         datetime time2 = 0, double price2 = 0) {
    terminal.objects[name] = {{time, time2}, {price, price2}, {}, {}};
}
inline void ObjectSetInteger(long, const string &name, ENUM_OBJECT_PROPERTY_INTEGER which,
                             long value) {
    terminal.objects.at(name).numbers[which] = value;
}
inline void ObjectSetString(long, const string &name, ENUM_OBJECT_PROPERTY_STRING which,
                            const string &text) {
    terminal.objects.at(name).texts[which] = text.substr(0, 63);
}
inline void ObjectsDeleteAll(long, const string &prefix) {
    for (auto at = terminal.objects.begin(); at != terminal.objects.end();)
        at = at->first.rfind(prefix, 0) == 0 ? terminal.objects.erase(at) : std::next(at);
}

inline bool GlobalVariableCheck(const string &name) { return terminal.globals.count(name); }
inline double GlobalVariableGet(const string &name) {
    return GlobalVariableCheck(name) ? terminal.globals[name] : 0;
}
inline datetime GlobalVariableSet(const string &name, double value) {
    if (name.size() > 63) return 0;
    terminal.globals[name] = value;
    return terminal.last_tick;
}
inline bool GlobalVariableSetOnCondition(const string &name, double value, double expected) {
    return GlobalVariableCheck(name) && terminal.globals[name] == expected &&
           GlobalVariableSet(name, value);
}
inline void GlobalVariableDel(const string &name) { terminal.globals.erase(name); }
inline void GlobalVariablesFlush() { terminal.globals_on_disk = terminal.globals; }

inline int FileOpen(const string &name, int flags, short, uint) {
    terminal.file.open(terminal.folder + (flags & FILE_COMMON ? "/Common/Files/" : "/MQL5/Files/") +
                       name);
    return terminal.file ? 1 : INVALID_HANDLE;
}
inline bool FileIsEnding(int) { return terminal.file.peek() == EOF; }
inline string FileReadString(int) {
    string line;
    std::getline(terminal.file, line);
    return line;
}
inline void FileClose(int) { terminal.file.close(); }

/* tests/client/mql5/language.h: MQL5's types, arrays and strings, as its reference describes them.
 */
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <ctime>
#include <string>
#include <sys/types.h>
#include <vector>

using std::string;
typedef unsigned char uchar;
typedef long datetime;
typedef uint color;

enum { INVALID_HANDLE = -1, CP_UTF8 = 65001, TIME_DATE = 1, TIME_MINUTES = 2, TIME_SECONDS = 4 };

/* An index out of range ends the program, as it does in the terminal. */
template <class T> struct Array {
    std::vector<T> items;
    T &operator[](int i) { return items.at(i); }
    const T &operator[](int i) const { return items.at(i); }
};
#define ARRAY(Type, name) Array<Type> name
#define ARRAY_REF(Type, name) Array<Type> &name // NOLINT(bugprone-macro-parentheses)

template <class T> int ArraySize(const Array<T> &array) { return (int)array.items.size(); }
template <class T> int ArrayResize(Array<T> &array, int size, int /* reserve */ = 0) {
    array.items.resize(size);
    return size;
}
template <class T>
void ArrayCopy(Array<T> &to, const Array<T> &from, int at, int start, int count) {
    ArrayResize(to, std::max(ArraySize(to), at + count));
    for (int i = 0; i < count; i++) to[at + i] = from[start + i];
}
template <class T> void ZeroMemory(T &value) { value = T(); }

inline double MathAbs(double x) { return std::fabs(x); }
inline bool MathIsValidNumber(double x) { return std::isfinite(x); }
inline double MathCeil(double x) { return std::ceil(x); }
inline double MathFloor(double x) { return std::floor(x); }
inline double MathRound(double x) { return std::round(x); }
inline double MathMax(double a, double b) { return std::max(a, b); }
inline double MathMin(double a, double b) { return std::min(a, b); }
inline double NormalizeDouble(double x, int digits) {
    return std::round(x * std::pow(10, digits)) / std::pow(10, digits);
}

template <class T> T printable(T value) { return value; }
inline const char *printable(const string &text) { return text.c_str(); }
template <class... Values> string StringFormat(const char *format, const Values &...values) {
    char text[2048];
    int (*print)(char *, size_t, const char *, ...) = snprintf; /* The format is not a literal. */
    print(text, sizeof text, format, printable(values)...);
    return text;
}

inline string IntegerToString(long value) { return std::to_string(value); }
/* Strings here are UTF-8. This is right from U+0800 on. */
inline string ShortToString(ushort c) {
    return {(char)(0xE0 | c >> 12), (char)(0x80 | (c >> 6 & 63)), (char)(0x80 | (c & 63))};
}
inline int StringLen(const string &text) { return (int)text.size(); }
inline string StringSubstr(const string &text, int start, int length) {
    return text.substr(start, length);
}
inline void StringTrimRight(string &text) { text.erase(text.find_last_not_of(" \t\r\n") + 1); }
inline void StringTrimLeft(string &text) { text.erase(0, text.find_first_not_of(" \t\r\n")); }
inline void StringToLower(string &text) {
    for (char &c : text) c = (char)tolower(c);
}
inline void StringToUpper(string &text) {
    for (char &c : text) c = (char)toupper(c);
}
inline int StringReplace(string &text, const string &from, const string &to) {
    int count = 0;
    for (size_t at = 0; (at = text.find(from, at)) != string::npos; at += to.size(), count++)
        text.replace(at, from.size(), to);
    return count;
}
inline int StringSplit(const string &text, ushort separator, Array<string> &parts) {
    parts.items.assign(text.empty() ? 0 : 1, "");
    for (char c : text) {
        if (c == separator)
            parts.items.emplace_back();
        else
            parts.items.back() += c;
    }
    return ArraySize(parts);
}

/* With a count of -1 the terminating zero is copied, and counted. */
inline int StringToCharArray(const string &text, Array<uchar> &bytes, int, int, uint) {
    bytes.items.assign(text.c_str(), text.c_str() + text.size() + 1);
    return ArraySize(bytes);
}
inline string CharArrayToString(const Array<uchar> &bytes, int start, int count, uint) {
    string text;
    for (int i = start; i < start + count && bytes[i]; i++) text += (char)bytes[i];
    return text;
}

inline datetime StringToTime(const string &text) {
    tm parts = {};
    strptime(text.c_str(), "%Y.%m.%d %H:%M:%S", &parts);
    return timegm(&parts);
}
inline string TimeToString(datetime time, int mode) {
    char text[32];
    strftime(text, sizeof text, "%Y.%m.%d %H:%M:%S", gmtime(&time));
    return string(text, mode & TIME_SECONDS ? 19 : 16);
}

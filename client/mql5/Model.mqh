// client/mql5/Model.mqh: what a model needs, and the chart's values for its own inputs.
#ifndef PARETO_MODEL_MQH
#define PARETO_MODEL_MQH

#include "Wire.mqh"

// The fields of the daemon's Model that a client acts on.
class ParetoModel {
  public:
    string name, version, symbol;
    int bars_needed, bars_wanted;
    ARRAY(int, horizons);
    ARRAY(string, inputs);
    ARRAY(int, input_timeframes);

    ParetoModel() { Clear(); }

    void Clear() {
        name = "";
        version = "";
        symbol = "";
        bars_needed = 0;
        bars_wanted = 0;
        ArrayResize(horizons, 0);
        ArrayResize(inputs, 0);
        ArrayResize(input_timeframes, 0);
    }

    // Finds the model in a ModelList. One that is not there leaves this cleared.
    bool Find(ParetoReader &list, string wanted) {
        while (list.Next()) {
            if (list.field != 1) continue;
            if (!Read(list)) return false;
            if (name == wanted) return true;
        }
        Clear();
        return !list.broken;
    }

    // The length in seconds of the bars whose closes an input takes. Those that divide the chart's
    // have the same closes as the chart's own, of which far fewer are needed.
    int InputSeconds(string wanted) {
        int own = PeriodSeconds(_Period);
        for (int i = 0; i < ArraySize(inputs) && i < ArraySize(input_timeframes); i++)
            if (inputs[i] == wanted && input_timeframes[i] > 0 && own % input_timeframes[i] != 0)
                return input_timeframes[i];
        return own;
    }

    // Equal for two models that read the same bars.
    string Shape() {
        string shape = IntegerToString(bars_wanted);
        for (int i = 0; i < ArraySize(inputs); i++)
            shape += "\n" + inputs[i] + " " + IntegerToString(InputSeconds(inputs[i]));
        return shape;
    }

  private:
    bool Read(ParetoReader &list) {
        ParetoReader reader;
        list.Message(reader);
        Clear();
        while (reader.Next()) {
            if (reader.field == 1) name = reader.Text();
            if (reader.field == 2) version = reader.Text();
            if (reader.field == 5) symbol = reader.Text();
            if (reader.field == 7) bars_needed = (int)reader.number;
            if (reader.field == 15) bars_wanted = (int)reader.number;
            if (reader.field == 16) reader.Numbers(horizons);
            if (reader.field == 21) reader.Numbers(input_timeframes);
            if (reader.field != 17) continue;
            int count = ArraySize(inputs);
            ArrayResize(inputs, count + 1);
            inputs[count] = reader.Text();
        }
        if (bars_wanted == 0) bars_wanted = bars_needed; // A daemon of release 0.1 sends none.
        return !reader.broken;
    }
};

// The broker's symbol for an input: its very name, or that with the chart's decoration, as
// BTCUSD.m beside EURUSD.m. Empty if there is none.
string ParetoInputSymbol(string name, string model_symbol) {
    if (SymbolSelect(name, true)) return name;
    string decorated = _Symbol;
    if (model_symbol == "" || StringReplace(decorated, model_symbol, name) < 1) return "";
    return SymbolSelect(decorated, true) ? decorated : "";
}

// False if the terminal has no such timeframe. Months are left out, as they differ in length.
bool ParetoFindPeriod(int seconds, ENUM_TIMEFRAMES &period) {
    ENUM_TIMEFRAMES all[20] = {PERIOD_M1, PERIOD_M2, PERIOD_M3, PERIOD_M4, PERIOD_M5, PERIOD_M6,
                               PERIOD_M10, PERIOD_M12, PERIOD_M15, PERIOD_M20, PERIOD_M30,
                               PERIOD_H1, PERIOD_H2, PERIOD_H3, PERIOD_H4, PERIOD_H6, PERIOD_H8,
                               PERIOD_H12, PERIOD_D1, PERIOD_W1};
    period = _Period;
    for (int i = 0; i < 20 && PeriodSeconds(period) != seconds; i++) period = all[i];
    return PeriodSeconds(period) == seconds;
}

// For each of the chart's bars, the symbol's last close of that period when that bar closed. Returns
// the index of the first bar that has one, or -1 while the terminal is still loading the symbol.
int ParetoCopyCloses(string symbol, ENUM_TIMEFRAMES period, const ARRAY_REF(MqlRates, rates),
                     ARRAY_REF(double, closes)) {
    ARRAY(MqlRates, before);
    ARRAY(MqlRates, during);
    int count = ArraySize(rates);
    // A bar that opened so much earlier than the chart's has closed no later.
    int longer = PeriodSeconds(period) - PeriodSeconds(_Period);
    datetime from = rates[0].time - longer, to = rates[count - 1].time - longer;
    bool known = CopyRates(symbol, period, from, 1, before) == 1;
    int copied = CopyRates(symbol, period, from, to, during);
    if (SeriesInfoInteger(symbol, period, SERIES_SYNCHRONIZED) == 0) return -1;
    double close = known ? before[0].close : 0.0;
    int first = 0, next = 0;
    ArrayResize(closes, count);
    for (int i = 0; i < count; i++) {
        for (; next < copied && during[next].time <= rates[i].time - longer; next++)
            close = during[next].close;
        closes[i] = close;
        if (close == 0) first = i + 1;
    }
    return first < count ? first : -1;
}

#endif

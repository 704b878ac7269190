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

    ParetoModel() { Clear(); }

    void Clear() {
        name = "";
        version = "";
        symbol = "";
        bars_needed = 0;
        bars_wanted = 0;
        ArrayResize(horizons, 0);
        ArrayResize(inputs, 0);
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

    // Equal for two models that read the same bars.
    string Shape() {
        string shape = IntegerToString(bars_wanted);
        for (int i = 0; i < ArraySize(inputs); i++) shape += "\n" + inputs[i];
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

// For each of the chart's bars, the symbol's last close when that bar closed. Returns the index of
// the first bar that has one, or -1 while the terminal is still loading the symbol.
int ParetoCopyCloses(string symbol, const ARRAY_REF(MqlRates, rates), ARRAY_REF(double, closes)) {
    ARRAY(MqlRates, before);
    ARRAY(MqlRates, during);
    int count = ArraySize(rates);
    // On the same timeframe, a bar that opened no later has also closed no later.
    bool known = CopyRates(symbol, _Period, rates[0].time, 1, before) == 1;
    int copied = CopyRates(symbol, _Period, rates[0].time, rates[count - 1].time, during);
    if (SeriesInfoInteger(symbol, _Period, SERIES_SYNCHRONIZED) == 0) return -1;
    double close = known ? before[0].close : 0.0;
    int first = 0, next = 0;
    ArrayResize(closes, count);
    for (int i = 0; i < count; i++) {
        for (; next < copied && during[next].time <= rates[i].time; next++)
            close = during[next].close;
        closes[i] = close;
        if (close == 0) first = i + 1;
    }
    return first < count ? first : -1;
}

#endif

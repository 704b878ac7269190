// client/mql5/Decision.mqh: the daemon's Decision. Field numbers are those of proto/pareto.proto.
#ifndef PARETO_DECISION_MQH
#define PARETO_DECISION_MQH

#include "Wire.mqh"

#define PARETO_ACTIONS 4

enum ParetoAction { PARETO_NONE, PARETO_BUY, PARETO_SELL, PARETO_CLOSE, PARETO_HOLD };

string ParetoActionName(int action) {
    if (action == PARETO_BUY) return "buy";
    if (action == PARETO_SELL) return "sell";
    if (action == PARETO_CLOSE) return "close";
    return action == PARETO_HOLD ? "hold" : "none";
}

// The distribution of one action's return, in basis points of one order's value.
struct ParetoOutlook {
    bool allowed;
    double expected;
    ARRAY(double, levels);
    ARRAY(double, quantiles);
};

// Where the price may go within some bars, in basis points of the last close and before costs.
struct ParetoForecast {
    int horizon;     // In bars.
    double expected; // The mean of close.
    ARRAY(double, levels);
    ARRAY(double, close); // Quantiles of the last bar's close,
    ARRAY(double, low);   // of the lowest low on the way,
    ARRAY(double, high);  // and of the highest high.
};

struct ParetoDecision {
    ParetoAction action;
    datetime bar_time;
    string model_version;
    bool out_of_range;
    int outlook_count;
    ParetoOutlook outlooks[PARETO_ACTIONS]; // Buy, sell, close, hold.
    ARRAY(ParetoForecast, forecasts);       // By rising horizon; none from a model of format 1.
    double last_close;                      // Of the bar that was decided on.
    int bars_used;
};

void ParetoClear(ParetoDecision &decision) {
    decision.action = PARETO_NONE;
    decision.bar_time = 0;
    decision.model_version = "";
    decision.out_of_range = false;
    decision.outlook_count = 0;
    ArrayResize(decision.forecasts, 0);
    decision.last_close = 0;
    decision.bars_used = 0;
}

// Linear between the two nearest levels. Beyond the outermost it is NaN, which fails
// MathIsValidNumber. Levels are compared as floats, or 0.05 would lie below the level 0.05.
double ParetoInterpolate(const ARRAY_REF(double, levels), const ARRAY_REF(double, quantiles),
                         double level) {
    int last = ArraySize(levels) - 1;
    double rounded = (float)level;
    if (last < 0 || !(rounded >= levels[0] && rounded <= levels[last])) {
        ParetoDoubleBits not_a_number;
        not_a_number.bits = 0x7FF8000000000000;
        return not_a_number.real;
    }
    int i = 0;
    while (levels[i] < rounded) i++;
    if (levels[i] == rounded) return quantiles[i];
    double share = (level - levels[i - 1]) / (levels[i] - levels[i - 1]);
    return quantiles[i - 1] + share * (quantiles[i] - quantiles[i - 1]);
}

// An action's return at a level, or NaN.
double ParetoQuantile(const ParetoOutlook &outlook, double level) {
    return ParetoInterpolate(outlook.levels, outlook.quantiles, level);
}

enum ParetoPriceKind { PARETO_PRICE_CLOSE, PARETO_PRICE_LOW, PARETO_PRICE_HIGH };

// The price that the forecast of this index gives at a level, or NaN.
double ParetoPrice(const ParetoDecision &decision, int index, ParetoPriceKind kind, double level) {
    double bp = 0;
    if (kind == PARETO_PRICE_LOW)
        bp = ParetoInterpolate(decision.forecasts[index].levels, decision.forecasts[index].low,
                               level);
    else if (kind == PARETO_PRICE_HIGH)
        bp = ParetoInterpolate(decision.forecasts[index].levels, decision.forecasts[index].high,
                               level);
    else
        bp = ParetoInterpolate(decision.forecasts[index].levels, decision.forecasts[index].close,
                               level);
    return decision.last_close * (1 + bp / 10000);
}

bool ParetoReadOutlook(ParetoReader &parent, ParetoOutlook &outlook) {
    ParetoReader reader;
    parent.Message(reader);
    outlook.allowed = false;
    outlook.expected = 0;
    ArrayResize(outlook.levels, 0);
    ArrayResize(outlook.quantiles, 0);
    while (reader.Next()) {
        if (reader.field == 2) outlook.allowed = reader.number != 0;
        if (reader.field == 3) outlook.expected = reader.Real();
        if (reader.field == 4) reader.Reals(outlook.levels);
        if (reader.field == 5) reader.Reals(outlook.quantiles);
    }
    int count = ArraySize(outlook.levels);
    return !reader.broken && count > 0 && count == ArraySize(outlook.quantiles);
}

bool ParetoReadForecast(ParetoReader &parent, ParetoForecast &forecast) {
    ParetoReader reader;
    parent.Message(reader);
    forecast.horizon = 0;
    forecast.expected = 0;
    while (reader.Next()) {
        if (reader.field == 1) forecast.horizon = (int)reader.number;
        if (reader.field == 2) forecast.expected = reader.Real();
        if (reader.field == 3) reader.Reals(forecast.levels);
        if (reader.field == 4) reader.Reals(forecast.close);
        if (reader.field == 5) reader.Reals(forecast.low);
        if (reader.field == 6) reader.Reals(forecast.high);
    }
    int count = ArraySize(forecast.levels);
    return !reader.broken && forecast.horizon > 0 && count > 0 &&
           count == ArraySize(forecast.close) && count == ArraySize(forecast.low) &&
           count == ArraySize(forecast.high);
}

bool ParetoReadDecision(ParetoReader &reader, ParetoDecision &decision) {
    ulong action = 0;
    ParetoClear(decision);
    while (reader.Next()) {
        if (reader.field == 1) action = reader.number;
        if (reader.field == 3) decision.bar_time = (datetime)reader.number;
        if (reader.field == 4) decision.model_version = reader.Text();
        if (reader.field == 5) decision.out_of_range = reader.number != 0;
        if (reader.field == 7) decision.bars_used = (int)reader.number;
        if (reader.field == 6) {
            int count = ArraySize(decision.forecasts);
            ArrayResize(decision.forecasts, count + 1);
            if (!ParetoReadForecast(reader, decision.forecasts[count])) return false;
        }
        if (reader.field != 2) continue;
        if (decision.outlook_count == PARETO_ACTIONS) return false;
        if (!ParetoReadOutlook(reader, decision.outlooks[decision.outlook_count])) return false;
        decision.outlook_count++;
    }
    if (reader.broken || action == 0 || action > PARETO_ACTIONS) return false;
    decision.action = (ParetoAction)action;
    return decision.outlook_count == PARETO_ACTIONS && decision.outlooks[(int)action - 1].allowed;
}

#endif

// client/mql5/Panel.mqh: draws a decision on the chart: the forecasts as a band from the last
// close, and each action's distribution as a box plot from 5% to 95%, with a mark at the expected
// return.
#ifndef PARETO_PANEL_MQH
#define PARETO_PANEL_MQH

#include "Pareto.mqh"

#define PARETO_OBJECTS "pareto." // The start of every object's name.
#define PARETO_PANEL_TOP 80      // In pixels, below the chart's comment.
#define PARETO_ROW_HEIGHT 22
#define PARETO_PLOT_ZERO 460
#define PARETO_PLOT_REACH 130

// For drawing only: a line ends at the outermost level that the model has.
double ParetoDrawnQuantile(const ParetoOutlook &outlook, double level) {
    double highest = outlook.levels[ArraySize(outlook.levels) - 1];
    double bp = ParetoQuantile(outlook, MathMin(MathMax(level, outlook.levels[0]), highest));
    return MathIsValidNumber(bp) ? bp : 0.0;
}

class ParetoPanel {
  public:
    ParetoPanel() : m_reach_bp(1) {}

    void Clear() {
        ObjectsDeleteAll(0, PARETO_OBJECTS);
        Comment("");
    }

    void Show(string status, const ParetoDecision &decision) {
        Clear();
        Comment(status);
        m_reach_bp = 0.1;
        for (int i = 0; i < decision.outlook_count; i++) {
            Include(ParetoDrawnQuantile(decision.outlooks[i], 0.05));
            Include(ParetoDrawnQuantile(decision.outlooks[i], 0.95));
            Include(decision.outlooks[i].expected);
        }
        for (int row = 0; row < decision.outlook_count; row++)
            DrawRow(row, decision.outlooks[row], row + 1 == (int)decision.action);
        DrawBand(decision);
        ChartRedraw();
    }

  private:
    double m_reach_bp; // All rows share one scale.

    void Include(double bp) { m_reach_bp = MathMax(m_reach_bp, MathAbs(bp)); }

    int Pixel(double bp) {
        return PARETO_PLOT_ZERO + (int)MathRound(bp / m_reach_bp * PARETO_PLOT_REACH);
    }

    void Place(string name, ENUM_OBJECT type, int x, int y, color ink) {
        ObjectCreate(0, name, type, 0, 0, 0);
        ObjectSetInteger(0, name, OBJPROP_XDISTANCE, x);
        ObjectSetInteger(0, name, OBJPROP_YDISTANCE, y);
        ObjectSetInteger(0, name, OBJPROP_COLOR, ink);
    }

    void DrawBar(string name, double from_bp, double to_bp, int middle, int height, color ink) {
        Place(name, OBJ_RECTANGLE_LABEL, Pixel(from_bp), middle - height / 2, ink);
        ObjectSetInteger(0, name, OBJPROP_XSIZE, Pixel(to_bp) - Pixel(from_bp) + 2);
        ObjectSetInteger(0, name, OBJPROP_YSIZE, height);
        ObjectSetInteger(0, name, OBJPROP_BGCOLOR, ink);
        ObjectSetInteger(0, name, OBJPROP_BORDER_TYPE, BORDER_FLAT);
    }

    // One line through every horizon's price at a level. The forming bar is horizon 1, however long
    // the market was closed before it.
    void DrawPath(const ParetoDecision &decision, string label, ParetoPriceKind kind, double level,
                  color ink, ENUM_LINE_STYLE style) {
        datetime from_time = decision.bar_time;
        long forming = (long)iTime(_Symbol, _Period, 0);
        double from_price = decision.last_close;
        for (int i = 0; i < ArraySize(decision.forecasts); i++) {
            long horizon = decision.forecasts[i].horizon;
            datetime time = (datetime)(forming + (horizon - 1) * PeriodSeconds(_Period));
            double price = ParetoPrice(decision, i, kind, level);
            if (!MathIsValidNumber(price)) return;
            string name = PARETO_OBJECTS + label + " in " + IntegerToString(horizon);
            ObjectCreate(0, name, OBJ_TREND, 0, from_time, from_price, time, price);
            ObjectSetInteger(0, name, OBJPROP_RAY_RIGHT, 0);
            ObjectSetInteger(0, name, OBJPROP_COLOR, ink);
            ObjectSetInteger(0, name, OBJPROP_STYLE, style);
            from_time = time;
            from_price = price;
        }
    }

    void DrawBand(const ParetoDecision &decision) {
        DrawPath(decision, "low 5%", PARETO_PRICE_LOW, 0.05, clrGray, STYLE_DOT);
        DrawPath(decision, "close 5%", PARETO_PRICE_CLOSE, 0.05, clrSteelBlue, STYLE_DASH);
        DrawPath(decision, "close 25%", PARETO_PRICE_CLOSE, 0.25, clrSteelBlue, STYLE_SOLID);
        DrawPath(decision, "close 50%", PARETO_PRICE_CLOSE, 0.5, clrOrange, STYLE_SOLID);
        DrawPath(decision, "close 75%", PARETO_PRICE_CLOSE, 0.75, clrSteelBlue, STYLE_SOLID);
        DrawPath(decision, "close 95%", PARETO_PRICE_CLOSE, 0.95, clrSteelBlue, STYLE_DASH);
        DrawPath(decision, "high 95%", PARETO_PRICE_HIGH, 0.95, clrGray, STYLE_DOT);
    }

    void DrawRow(int row, const ParetoOutlook &outlook, bool chosen) {
        string action = ParetoActionName(row + 1);
        string name = PARETO_OBJECTS + action;
        int middle = PARETO_PANEL_TOP + row * PARETO_ROW_HEIGHT;
        double worst = ParetoDrawnQuantile(outlook, 0.05),
               best = ParetoDrawnQuantile(outlook, 0.95);
        color ink = clrGray;
        if (outlook.allowed) ink = chosen ? clrLimeGreen : clrSteelBlue;
        Place(name, OBJ_LABEL, 10, middle - 8, ink);
        ObjectSetString(0, name, OBJPROP_FONT, "Consolas");
        string text =
            StringFormat("%s %-5s %+6.2f bp", chosen ? ">" : " ", action, outlook.expected);
        if (MathIsValidNumber(ParetoQuantile(outlook, 0.05) + ParetoQuantile(outlook, 0.95)))
            text += StringFormat("  %+.1f to %+.1f", worst, best);
        ObjectSetString(0, name, OBJPROP_TEXT, text);
        DrawBar(name + ".zero", 0, 0, middle, PARETO_ROW_HEIGHT, clrGray);
        DrawBar(name + ".line", worst, best, middle, 2, ink);
        DrawBar(name + ".box", ParetoDrawnQuantile(outlook, 0.25),
                ParetoDrawnQuantile(outlook, 0.75), middle, 10, ink);
        DrawBar(name + ".mark", outlook.expected, outlook.expected, middle, 16, clrOrange);
    }
};

#endif

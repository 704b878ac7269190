// client/mql5/Broker.mqh: sends orders, and believes only what the positions then show.
#ifndef PARETO_BROKER_MQH
#define PARETO_BROKER_MQH

#include "Book.mqh"

#define PARETO_RANGE_BARS 100    // The bars whose mean range measures the stop.
#define PARETO_CONFIRM_POLLS 50  // Of 100 ms each.
#define PARETO_DOUBT_SECONDS 180 // How long a close that got no clear answer is waited for.

enum ParetoFill { PARETO_FILLED, PARETO_REQUOTED, PARETO_FOUND_CLOSED, PARETO_FAILED };

class ParetoBroker {
  public:
    ParetoBook book;
    double stop_ranges;
    double long_stop, short_stop; // As bid prices, in place of stop_ranges; 0 for none.
    int slippage_points;
    string error;

    ParetoBroker()
        : stop_ranges(0), long_stop(0), short_stop(0), slippage_points(0), m_settled(true) {}

    // 0 without a quote.
    double SpreadBp() {
        double bid = SymbolInfoDouble(_Symbol, SYMBOL_BID);
        return bid > 0 ? 10000 * (SymbolInfoDouble(_Symbol, SYMBOL_ASK) - bid) / bid : 0.0;
    }

    // Quotes may start before trading does. A session may last into the next day, and on a day
    // that lists none it is for the server to say.
    bool IsMarketClosed() {
        long now = (long)TimeCurrent();
        bool listed = false;
        for (int back = 0; back < 2; back++) {
            long day = now / PARETO_DAY - back, seconds = now - day * PARETO_DAY;
            ENUM_DAY_OF_WEEK weekday =
                (ENUM_DAY_OF_WEEK)((day + 4) % 7); // 1970 began on a Thursday.
            datetime from = 0, to = 0;
            for (uint i = 0; SymbolInfoSessionTrade(_Symbol, weekday, i, from, to); i++) {
                if (seconds >= (long)from && seconds < (long)to) return false;
                if (back == 0) listed = true;
            }
        }
        return listed;
    }

    bool HasPassedStop(bool is_long) {
        return (is_long ? long_stop : short_stop) > 0 && ChosenDistance(is_long) <= 0;
    }

    // Rounds down to a size that the broker takes; 0 if there is none.
    double FitLots(double lots) {
        double step = SymbolInfoDouble(_Symbol, SYMBOL_VOLUME_STEP);
        if (step <= 0) return 0;
        double capped = MathMin(lots, SymbolInfoDouble(_Symbol, SYMBOL_VOLUME_MAX));
        double fitted = NormalizeDouble(MathFloor(capped / step + 1e-6) * step, 8);
        return fitted < SymbolInfoDouble(_Symbol, SYMBOL_VOLUME_MIN) - 1e-9 ? 0.0 : fitted;
    }

    // Opens one order with its stop. After PARETO_FAILED it may yet fill.
    ParetoFill Enter(bool is_long, double lots) {
        MqlTradeRequest request;
        book.Refresh();
        PrepareDeal(request, is_long, lots);
        // Under netting or FIFO an order's levels replace the earlier ones: adding must not move
        // them.
        if ((book.IsNetting() || book.IsFifo()) && ArraySize(book.positions) > 0) {
            request.sl = book.positions[0].stop;
            request.tp = book.positions[0].target;
        }
        if (request.sl == 0) request.sl = StopPrice(is_long);
        return request.sl == 0 ? PARETO_FAILED : Deal(request);
    }

    // Tries once to close all our positions, and says whether none is left.
    bool Flatten() {
        book.Refresh();
        if (ArraySize(book.positions) == 0) GlobalVariableDel(book.Key("doubt"));
        int left = 0; // Those before this one stay open.
        while (left < ArraySize(book.positions) && !book.IsBusy() && !IsStopped()) {
            if (Close(left)) continue;
            if (book.IsFifo()) break;
            left++;
        }
        if (!book.IsBusy()) return ArraySize(book.positions) == 0;
        error = "the broker is still working on an order";
        return false;
    }

    // Some servers drop the stop of a market order, and some delete stops every night.
    bool RestoreStops() {
        bool done = true;
        book.Refresh();
        for (int i = 0; i < ArraySize(book.positions); i++) {
            if (book.positions[i].stop != 0) continue;
            if (book.shared) {
                error = "a new one would be copied to the positions of others";
                return false;
            }
            MqlTradeRequest request;
            Prepare(request, TRADE_ACTION_SLTP);
            request.position = book.positions[i].ticket;
            request.sl = book.IsFifo() ? AnyStop() : 0.0;
            if (request.sl == 0) request.sl = StopPrice(book.positions[i].is_long);
            request.tp = book.positions[i].target;
            if (request.sl == 0 || Send(request) != TRADE_RETCODE_DONE) done = false;
            if (book.IsFifo()) break; // That one stop serves them all.
        }
        return done;
    }

  private:
    bool m_settled; // Nothing more of the last deal can fill.

    // On a hedging account a repeated close is refused by its ticket. Under netting the position is
    // found by symbol, so a second close would open the other side if the first filled after all.
    // The doubt is on disk before the order goes out.
    bool Close(int index) {
        string doubt = book.Key("doubt");
        if (book.IsNetting()) {
            if ((double)TimeCurrent() < GlobalVariableGet(doubt) + PARETO_DOUBT_SECONDS) {
                error = "an earlier close may still fill";
                return false;
            }
            GlobalVariableSet(doubt, (double)TimeCurrent());
            GlobalVariablesFlush();
        }
        MqlTradeRequest request;
        double most = SymbolInfoDouble(_Symbol, SYMBOL_VOLUME_MAX);
        PrepareDeal(request, !book.positions[index].is_long,
                    MathMin(book.positions[index].lots, most));
        request.position = book.positions[index].ticket;
        bool filled = Deal(request) == PARETO_FILLED;
        if (book.IsNetting() && m_settled) {
            GlobalVariableDel(doubt);
            GlobalVariablesFlush();
        }
        return filled;
    }

    double AnyStop() {
        for (int i = 0; i < ArraySize(book.positions); i++)
            if (book.positions[i].stop != 0) return book.positions[i].stop;
        return 0;
    }

    // From the bid to long_stop or short_stop; not positive if there is none, or it is passed.
    double ChosenDistance(bool is_long) {
        double bid = SymbolInfoDouble(_Symbol, SYMBOL_BID);
        if (is_long) return long_stop > 0 ? bid - long_stop : 0.0;
        return short_stop - bid;
    }

    // 0, with the error set, where the terminal lacks the prices.
    double StopPrice(bool is_long) {
        ARRAY(MqlRates, rates);
        int count = CopyRates(_Symbol, _Period, 1, PARETO_RANGE_BARS, rates);
        double bid = SymbolInfoDouble(_Symbol, SYMBOL_BID);
        double ask = SymbolInfoDouble(_Symbol, SYMBOL_ASK);
        double tick = MathMax(SymbolInfoDouble(_Symbol, SYMBOL_TRADE_TICK_SIZE), _Point);
        double range = 0;
        for (int i = 0; i < count; i++) range += (rates[i].high - rates[i].low) / count;
        if (range <= 0 || bid <= 0 || ask <= 0) {
            error = "there are no prices to place a stop by";
            return 0;
        }
        // Twice the broker's least distance leaves room for the price to move on the way.
        double least = 2 * (double)SymbolInfoInteger(_Symbol, SYMBOL_TRADE_STOPS_LEVEL) * _Point;
        double wanted = ChosenDistance(is_long) > 0 ? ChosenDistance(is_long) : stop_ranges * range;
        double distance = MathMin(MathMax(wanted, least), bid / 2);
        double ticks =
            is_long ? MathFloor((bid - distance) / tick) : MathCeil((ask + distance) / tick);
        return NormalizeDouble(ticks * tick, _Digits);
    }

    ENUM_ORDER_TYPE_FILLING Filling() {
        long allowed = SymbolInfoInteger(_Symbol, SYMBOL_FILLING_MODE);
        if ((allowed & SYMBOL_FILLING_FOK) != 0) return ORDER_FILLING_FOK;
        if ((allowed & SYMBOL_FILLING_IOC) != 0) return ORDER_FILLING_IOC;
        // Instant and request execution take any policy. An exchange always takes this one.
        bool exchange =
            SymbolInfoInteger(_Symbol, SYMBOL_TRADE_EXEMODE) == SYMBOL_TRADE_EXECUTION_EXCHANGE;
        return exchange ? ORDER_FILLING_RETURN : ORDER_FILLING_FOK;
    }

    void Prepare(MqlTradeRequest &request, ENUM_TRADE_REQUEST_ACTIONS action) {
        ZeroMemory(request);
        request.action = action;
        request.magic = (ulong)book.magic;
        request.symbol = _Symbol;
    }

    void PrepareDeal(MqlTradeRequest &request, bool buys, double lots) {
        Prepare(request, TRADE_ACTION_DEAL);
        request.type = buys ? ORDER_TYPE_BUY : ORDER_TYPE_SELL;
        request.volume = lots;
        request.price = SymbolInfoDouble(_Symbol, buys ? SYMBOL_ASK : SYMBOL_BID);
        request.deviation = (ulong)slippage_points;
        request.type_filling = Filling();
        request.comment = "pareto";
    }

    uint Send(MqlTradeRequest &request) {
        MqlTradeResult result;
        ZeroMemory(result);
        bool taken = OrderSend(request, result);
        error = StringFormat("the broker %s it: %s (%u)", taken ? "took" : "did not take",
                             result.comment, result.retcode);
        return result.retcode;
    }

    // Whether an order may have filled, or may still. A time-out does not say.
    bool MayFill(uint code) {
        return code == TRADE_RETCODE_DONE || code == TRADE_RETCODE_DONE_PARTIAL ||
               code == TRADE_RETCODE_PLACED || code == TRADE_RETCODE_TIMEOUT ||
               code == TRADE_RETCODE_CONNECTION || code == TRADE_RETCODE_ERROR;
    }

    // The positions may change some time after the reply. Part of the volume counts as a fill.
    ParetoFill Deal(MqlTradeRequest &request) {
        double before = book.long_lots - book.short_lots;
        uint code = Send(request);
        m_settled = !MayFill(code);
        if (code == TRADE_RETCODE_MARKET_CLOSED) return PARETO_FOUND_CLOSED;
        if (code == TRADE_RETCODE_REQUOTE || code == TRADE_RETCODE_PRICE_CHANGED ||
            code == TRADE_RETCODE_PRICE_OFF)
            return PARETO_REQUOTED;
        if (!MayFill(code)) return PARETO_FAILED;
        for (int polls = 0; polls < PARETO_CONFIRM_POLLS && !IsStopped(); polls++) {
            book.Refresh();
            double bought = book.long_lots - book.short_lots - before;
            double filled = request.type == ORDER_TYPE_BUY ? bought : -bought;
            if (filled > 1e-9) {
                m_settled = filled > request.volume - 1e-9 || code == TRADE_RETCODE_DONE_PARTIAL;
                PrintFormat("pareto: %s %g of %g lots", bought > 0 ? "bought" : "sold", filled,
                            request.volume);
                return PARETO_FILLED;
            }
            Sleep(100);
        }
        error = "no fill was seen after " + error;
        return PARETO_FAILED;
    }
};

#endif

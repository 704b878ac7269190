// client/mql5/Book.mqh: reads the account: what is ours on the chart's symbol, and the day's
// result.
#ifndef PARETO_BOOK_MQH
#define PARETO_BOOK_MQH

#include "Pareto.mqh"

#define PARETO_DAY 86400

struct ParetoPosition {
    ulong ticket;
    bool is_long;
    long opened_ms;
    double lots, profit, stop, target;
};

class ParetoBook {
  public:
    long magic;
    ARRAY(ParetoPosition, positions); // Ours, oldest first: some accounts must close in that order.
    double long_lots, short_lots;
    bool shared; // Others have lots in the symbol, and netting or FIFO ties ours to them.

    ParetoBook() : magic(0), long_lots(0), short_lots(0), shared(false) {}

    bool IsNetting() {
        return AccountInfoInteger(ACCOUNT_MARGIN_MODE) != ACCOUNT_MARGIN_MODE_RETAIL_HEDGING;
    }

    // Positions must close oldest first, by a stop too, and a new stop is copied to all of them.
    bool IsFifo() { return AccountInfoInteger(ACCOUNT_FIFO_CLOSE) != 0; }

    // The name of one of our global variables. It may be too long to keep, but every `what` has
    // five letters, so what was opened can be closed.
    string Key(string what) {
        return "pareto " + IntegerToString(AccountInfoInteger(ACCOUNT_LOGIN)) + " " +
               IntegerToString(magic) + " " + _Symbol + " " + what;
    }

    void Refresh() {
        ArrayResize(positions, 0);
        long_lots = 0;
        short_lots = 0;
        shared = false;
        // Backwards, so that a position that closes meanwhile cannot hide another.
        for (int i = PositionsTotal() - 1; i >= 0; i--) {
            ulong ticket = PositionGetTicket(i);
            if (ticket == 0 || PositionGetString(POSITION_SYMBOL) != _Symbol) continue;
            if (IsOurs())
                Add(ticket);
            else if (IsNetting() || IsFifo())
                shared = true;
        }
    }

    void Describe(double order_lots, ParetoAccount &account) {
        Refresh();
        ZeroMemory(account);
        account.balance = Balance();
        account.equity = AccountInfoDouble(ACCOUNT_EQUITY);
        account.free_margin = AccountInfoDouble(ACCOUNT_MARGIN_FREE);
        account.order_lots = order_lots;
        account.long_lots = long_lots;
        account.short_lots = short_lots;
        for (int i = 0; i < ArraySize(positions); i++) {
            if (positions[i].is_long)
                account.long_profit += positions[i].profit;
            else
                account.short_profit += positions[i].profit;
        }
    }

    // Whether the broker is still working on an order of ours.
    bool IsBusy() {
        for (int i = OrdersTotal() - 1; i >= 0; i--)
            if (OrderGetTicket(i) != 0 && OrderGetInteger(ORDER_MAGIC) == magic &&
                OrderGetString(ORDER_SYMBOL) == _Symbol)
                return true;
        return false;
    }

    // The broker's record outlives a terminal, and is the same on every machine. Where it cannot
    // be read, the safe answer is yes.
    bool TradedSince(datetime since) {
        if (!SelectDeals(since)) return true;
        for (int i = HistoryDealsTotal() - 1; i >= 0; i--) {
            ulong deal = HistoryDealGetTicket(i);
            if (HistoryDealGetInteger(deal, DEAL_MAGIC) == magic &&
                HistoryDealGetInteger(deal, DEAL_REASON) == DEAL_REASON_EXPERT &&
                HistoryDealGetString(deal, DEAL_SYMBOL) == _Symbol)
                return true;
        }
        return false;
    }

    // What the whole account has lost since the broker's midnight, in percent of the balance before
    // it. Open losses count, and open profits do not. Where it cannot be known, 100.
    double DailyLossPercent() {
        long now = (long)TimeCurrent();
        if (!SelectDeals((datetime)(now - now % PARETO_DAY))) return 100;
        double booked = 0;
        for (int i = HistoryDealsTotal() - 1; i >= 0; i--) {
            ulong deal = HistoryDealGetTicket(i);
            long type = HistoryDealGetInteger(deal, DEAL_TYPE);
            if (type == DEAL_TYPE_BALANCE || type == DEAL_TYPE_CREDIT || type == DEAL_TYPE_BONUS)
                continue;
            booked +=
                HistoryDealGetDouble(deal, DEAL_PROFIT) + HistoryDealGetDouble(deal, DEAL_SWAP) +
                HistoryDealGetDouble(deal, DEAL_COMMISSION) + HistoryDealGetDouble(deal, DEAL_FEE);
        }
        double before = Balance() - booked;
        if (before <= 0) return 100;
        return -100 * (booked + MathMin(AccountInfoDouble(ACCOUNT_PROFIT), 0.0)) / before;
    }

  private:
    // The account's money without open profit. An exchange account's own figure is only its cash,
    // which a purchase takes at once.
    double Balance() {
        if (AccountInfoInteger(ACCOUNT_MARGIN_MODE) != ACCOUNT_MARGIN_MODE_EXCHANGE)
            return AccountInfoDouble(ACCOUNT_BALANCE);
        return AccountInfoDouble(ACCOUNT_EQUITY) - AccountInfoDouble(ACCOUNT_PROFIT);
    }

    // A deal may be stamped later than the last tick.
    bool SelectDeals(datetime since) { return HistorySelect(since, TimeCurrent() + PARETO_DAY); }

    // Of the selected position. Its magic number may be that of its last deal, whoever made it, so
    // the deals that built it are asked too. They may lag behind it.
    bool IsOurs() {
        bool marked = PositionGetInteger(POSITION_MAGIC) == magic;
        if (marked && !IsNetting()) return true;
        if (!HistorySelectByPosition(PositionGetInteger(POSITION_IDENTIFIER))) return false;
        bool opened = false, altered = false;
        for (int i = HistoryDealsTotal() - 1; i >= 0; i--) {
            ulong deal = HistoryDealGetTicket(i);
            if (!AddsLots(deal))
                altered = true;
            else if (HistoryDealGetInteger(deal, DEAL_MAGIC) == magic)
                opened = true;
            else
                return false;
        }
        return marked || (opened && altered);
    }

    // A server that reopens a position adds none.
    bool AddsLots(ulong deal) {
        long entry = HistoryDealGetInteger(deal, DEAL_ENTRY);
        long reason = HistoryDealGetInteger(deal, DEAL_REASON);
        return entry != DEAL_ENTRY_OUT && entry != DEAL_ENTRY_OUT_BY &&
               reason != DEAL_REASON_ROLLOVER && reason != DEAL_REASON_VMARGIN &&
               reason != DEAL_REASON_SPLIT;
    }

    void Add(ulong ticket) {
        ParetoPosition position;
        position.ticket = ticket;
        position.is_long = PositionGetInteger(POSITION_TYPE) == POSITION_TYPE_BUY;
        position.opened_ms = PositionGetInteger(POSITION_TIME_MSC);
        position.lots = PositionGetDouble(POSITION_VOLUME);
        position.profit = PositionGetDouble(POSITION_PROFIT) + PositionGetDouble(POSITION_SWAP);
        position.stop = PositionGetDouble(POSITION_SL);
        position.target = PositionGetDouble(POSITION_TP);
        if (position.is_long)
            long_lots += position.lots;
        else
            short_lots += position.lots;
        int at = ArraySize(positions);
        ArrayResize(positions, at + 1);
        for (; at > 0 && positions[at - 1].opened_ms > position.opened_ms; at--)
            positions[at] = positions[at - 1];
        positions[at] = position;
    }
};

#endif

/* tests/client/mql5/dealer.h: a stand-in for the trade server. It refuses what the reference says
 * that a server refuses, and misbehaves as a test scripts it. */
#pragma once

#include <deque>

#include "tests/client/mql5/terminal.h"
#include "tests/client/mql5/trade_types.h"

struct Position {
    ulong ticket;
    string symbol;
    long magic, opened_ms;
    double lots, price, stop; /* Short lots are negative. */
};

struct Deal {
    datetime time;
    string symbol;
    long type, entry, magic, reason;
    ulong position;
    double profit;
};

/* What the server does with one valid request. */
struct Reply { // NOLINT(clang-analyzer-optin.performance.Padding): tests give the code first.
    uint code;
    double share = 0;   /* Of the volume, filled */
    ulong delay_ms = 0; /* after this long, */
    bool listed = true; /* and shown among the orders until then. */
};

struct Working {
    ulong fill_ms; /* Of uptime. */
    MqlTradeRequest order;
    bool listed;
};

/* Seconds from a day's midnight; it may end on the next day. */
struct Session {
    ENUM_DAY_OF_WEEK day;
    datetime from, to;
};

inline struct Dealer {
    static constexpr double CONTRACT = 100000;
    bool netting = false, exchange = false, fifo = false, drops_stops = false;
    datetime closed_until = 0;     /* Whatever the sessions say. */
    std::vector<Session> sessions; /* As the terminal lists them. */
    long execution = SYMBOL_TRADE_EXECUTION_MARKET, fillings = SYMBOL_FILLING_IOC, stops_level = 0;
    double bid = 0, ask = 0, tick = 1e-5, least_lots = 0.01, most_lots = 100, step = 0.01;
    double balance = 10000;
    std::deque<Reply> script; /* When it is empty, everything fills at once. */
    std::vector<MqlTradeRequest> requests;
    std::vector<Working> working;
    std::vector<Position> positions; /* Newest first. */
    std::vector<Deal> deals;
    std::vector<ulong> selected_deals;
    Position selected;

    double profit(const Position &p, double lots) const {
        return lots * CONTRACT * ((p.lots > 0 ? bid : ask) - p.price);
    }

    void fill(const MqlTradeRequest &order, long reason) {
        double lots = order.type == ORDER_TYPE_BUY ? order.volume : -order.volume;
        double price = lots > 0 ? ask : bid;
        auto p = std::find_if(positions.begin(), positions.end(), [&](const Position &open) {
            return netting ? open.symbol == order.symbol : open.ticket == order.position;
        });
        if (p == positions.end())
            p = positions.insert(positions.begin(), {deals.size() + 1, order.symbol, 0,
                                                     TimeCurrent() * 1000, 0, price, 0});
        bool out = p->lots * lots < 0;
        double booked = out ? profit(*p, -lots) : 0;
        if (!out) {
            p->price = (p->price * p->lots + price * lots) / (p->lots + lots);
            p->stop = drops_stops ? 0 : order.sl;
        }
        p->magic = (long)order.magic; /* The worst case: even a partial close sets it. */
        balance += booked;
        deals.push_back({TimeCurrent(), order.symbol, order.type, out, (long)order.magic, reason,
                         p->ticket, booked});
        p->lots = NormalizeDouble(p->lots + lots, 8);
        if (fifo && !out && p->stop != 0) set_stop(*p, p->stop);
        if (p->lots == 0) positions.erase(p);
    }

    void set_stop(Position &position, double stop) {
        for (Position &p : positions)
            if (&p == &position || (fifo && p.symbol == position.symbol)) p.stop = stop;
    }

    bool is_held_back(const Position &position) const {
        return fifo && std::any_of(&position + 1, positions.data() + positions.size(),
                                   [&](const Position &p) { return p.symbol == position.symbol; });
    }

    /* Oldest first, after a new quote. */
    void fire_stops() {
        for (size_t i = positions.size(); i-- > 0;) {
            const Position p = positions[i];
            bool reached = p.stop != 0 && (p.lots > 0 ? bid <= p.stop : ask >= p.stop);
            if (!reached || is_held_back(positions[i])) continue;
            MqlTradeRequest order = {};
            order.symbol = p.symbol;
            order.type = p.lots > 0 ? ORDER_TYPE_SELL : ORDER_TYPE_BUY;
            order.volume = std::fabs(p.lots);
            order.position = p.ticket;
            fill(order, DEAL_REASON_SL);
        }
    }

    void catch_up() {
        for (; !working.empty() && working[0].fill_ms <= GetTickCount64();
             working.erase(working.begin()))
            fill(working[0].order, DEAL_REASON_EXPERT);
    }

    Position *find(ulong ticket) {
        for (Position &p : positions)
            if (p.ticket == ticket) return &p;
        return nullptr;
    }

    static bool on_grid(double value, double unit) {
        return std::fabs(std::remainder(value, unit)) < unit * 1e-6;
    }

    uint refusal(const MqlTradeRequest &order) {
        const Position *p = find(order.position);
        if (TimeCurrent() < closed_until) return TRADE_RETCODE_MARKET_CLOSED;
        /* Under netting the symbol identifies the position, and the ticket guards nothing. */
        if (order.position && !p && !netting) return TRADE_RETCODE_POSITION_CLOSED;
        if (p && order.action == TRADE_ACTION_DEAL && is_held_back(*p))
            return TRADE_RETCODE_FIFO_CLOSE;
        bool is_long = p ? p->lots > 0 : order.type == ORDER_TYPE_BUY;
        double room = is_long ? bid - order.sl : order.sl - ask;
        if (order.sl != 0 && (room <= (double)stops_level * _Point || !on_grid(order.sl, tick)))
            return TRADE_RETCODE_INVALID_STOPS;
        if (order.action == TRADE_ACTION_SLTP) return 0;
        if (order.volume < least_lots || order.volume > most_lots || !on_grid(order.volume, step))
            return TRADE_RETCODE_INVALID_VOLUME;
        if (execution == SYMBOL_TRADE_EXECUTION_INSTANT)
            return order.price == (order.type == ORDER_TYPE_BUY ? ask : bid)
                       ? 0
                       : TRADE_RETCODE_REQUOTE;
        bool allowed = order.type_filling == ORDER_FILLING_RETURN
                           ? execution != SYMBOL_TRADE_EXECUTION_MARKET
                           : fillings & (1 << order.type_filling);
        return allowed ? 0 : TRADE_RETCODE_INVALID_FILL;
    }

    uint take(MqlTradeRequest order) {
        requests.push_back(order);
        if (uint code = refusal(order)) return code;
        Reply reply = script.empty() ? Reply{TRADE_RETCODE_DONE, 1} : script.front();
        if (!script.empty()) script.pop_front();
        order.volume *= reply.share;
        if (reply.share > 0 && order.action == TRADE_ACTION_SLTP)
            set_stop(*find(order.position), order.sl);
        if (order.volume > 0)
            working.push_back({GetTickCount64() + reply.delay_ms, order, reply.listed});
        std::stable_sort(working.begin(), working.end(),
                         [](auto &a, auto &b) { return a.fill_ms < b.fill_ms; });
        catch_up();
        return reply.code;
    }

    template <class Wanted> bool select_deals(Wanted wanted) {
        selected_deals.clear();
        for (size_t i = 0; i < deals.size(); i++)
            if (wanted(deals[i])) selected_deals.push_back(i + 1);
        return true;
    }
} dealer;

inline bool OrderSend(MqlTradeRequest &request, MqlTradeResult &result) {
    result.retcode = dealer.take(request);
    return result.retcode >= TRADE_RETCODE_PLACED && result.retcode <= TRADE_RETCODE_DONE_PARTIAL;
}

inline long AccountInfoInteger(ENUM_ACCOUNT_INFO_INTEGER which) {
    if (which == ACCOUNT_LOGIN) return 5001234567;
    if (which == ACCOUNT_FIFO_CLOSE) return dealer.fifo;
    if (dealer.exchange) return ACCOUNT_MARGIN_MODE_EXCHANGE;
    return dealer.netting ? ACCOUNT_MARGIN_MODE_RETAIL_NETTING : ACCOUNT_MARGIN_MODE_RETAIL_HEDGING;
}
inline double AccountInfoDouble(ENUM_ACCOUNT_INFO_DOUBLE which) {
    double profit = 0, margin = 0, paid = 0;
    for (const Position &p : dealer.positions) {
        profit += dealer.profit(p, p.lots);
        margin += std::fabs(p.lots) * Dealer::CONTRACT / 100;
        if (dealer.exchange) paid += p.lots * Dealer::CONTRACT * p.price;
    }
    const double values[] = {dealer.balance - paid, dealer.balance + profit,
                             dealer.balance + profit - margin, profit};
    return values[which];
}

inline long SymbolInfoInteger(const string &, ENUM_SYMBOL_INFO_INTEGER which) {
    const long values[] = {dealer.fillings, dealer.execution, dealer.stops_level};
    return values[which];
}
inline double SymbolInfoDouble(const string &, ENUM_SYMBOL_INFO_DOUBLE which) {
    const double values[] = {dealer.bid,        dealer.ask,       dealer.tick,
                             dealer.least_lots, dealer.most_lots, dealer.step};
    return values[which];
}

inline bool SymbolInfoSessionTrade(const string &, ENUM_DAY_OF_WEEK day, uint index, datetime &from,
                                   datetime &to) {
    for (const Session &session : dealer.sessions) {
        if (session.day != day || index-- > 0) continue;
        from = session.from;
        to = session.to;
        return true;
    }
    return false;
}

inline int PositionsTotal() {
    dealer.catch_up();
    return (int)dealer.positions.size();
}
inline ulong PositionGetTicket(int i) { return (dealer.selected = dealer.positions.at(i)).ticket; }
inline string PositionGetString(ENUM_POSITION_PROPERTY_STRING) { return dealer.selected.symbol; }
inline long PositionGetInteger(ENUM_POSITION_PROPERTY_INTEGER which) {
    const Position &p = dealer.selected;
    const long values[] = {p.lots > 0 ? POSITION_TYPE_BUY : POSITION_TYPE_SELL, p.magic,
                           (long)p.ticket, p.opened_ms};
    return values[which];
}
inline double PositionGetDouble(ENUM_POSITION_PROPERTY_DOUBLE which) {
    const Position &p = dealer.selected;
    const double values[] = {std::fabs(p.lots), dealer.profit(p, p.lots), 0, p.stop, 0};
    return values[which];
}

/* A test never has two listed orders at work. */
inline int OrdersTotal() { return !dealer.working.empty() && dealer.working[0].listed; }
inline ulong OrderGetTicket(int) { return 1; }
inline long OrderGetInteger(ENUM_ORDER_PROPERTY_INTEGER) {
    return (long)dealer.working.at(0).order.magic;
}
inline string OrderGetString(ENUM_ORDER_PROPERTY_STRING) {
    return dealer.working.at(0).order.symbol;
}

inline bool HistorySelect(datetime from, datetime to) {
    return dealer.select_deals(
        [=](const Deal &deal) { return deal.time >= from && deal.time <= to; });
}
inline bool HistorySelectByPosition(ulong id) {
    return dealer.select_deals([=](const Deal &deal) { return deal.position == id; });
}
inline int HistoryDealsTotal() { return (int)dealer.selected_deals.size(); }
inline ulong HistoryDealGetTicket(int i) { return dealer.selected_deals.at(i); }
inline string HistoryDealGetString(ulong ticket, ENUM_DEAL_PROPERTY_STRING) {
    return dealer.deals.at(ticket - 1).symbol;
}
inline long HistoryDealGetInteger(ulong ticket, ENUM_DEAL_PROPERTY_INTEGER which) {
    const Deal &deal = dealer.deals.at(ticket - 1);
    const long values[] = {deal.type, deal.entry, deal.magic, deal.reason};
    return values[which];
}
inline double HistoryDealGetDouble(ulong ticket, ENUM_DEAL_PROPERTY_DOUBLE which) {
    return which == DEAL_PROFIT ? dealer.deals.at(ticket - 1).profit : 0;
}

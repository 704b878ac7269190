// client/mql5/ParetoExpert.mq5: asks paretod about each closed bar, shows the answer and, once
// trading is turned on, carries it out.
#ifdef __MQL5__
#property version "1.00"
#property description "Trades the decisions of a pareto model. It only watches until Trade is on."
#property description "Add the daemon's address under Tools, Options, Expert Advisors."
#endif

#include "Panel.mqh"
#include "Replay.mqh"
#include "Trader.mqh"

// The terminal shows each comment as the input's name.
input string InpModel = "";           // Model
input string InpHost = "127.0.0.1";   // Host
input int InpPort = 7437;             // Port
input string InpThumbprint = "";      // Thumbprint of the certificate, for TLS
input string InpTokenFile = "";       // Token file in MQL5\Files
input int InpTimeoutMs = 3000;        // Time-out, ms
input bool InpTrade = false;          // Trade
input double InpLots = 0.01;          // Lots in one order
input int InpMagic = 7437;            // Magic number
input int InpSlippagePoints = 20;     // Slippage, points
input double InpStopRanges = 20;      // Emergency stop, in mean bar ranges
input double InpStopLevel = 0;        // Stop at this level of the low or high forecast; 0 for none
input int InpStopHorizon = 0;         // That forecast's horizon, bars; 0 for the longest
input double InpCommissionBp = 0;     // Commission of one order, in and out, bp
input double InpLatePercent = 10;     // No new order after this % of the bar
input double InpMaxSpreadBp = 3;      // No new order above this spread, bp
input double InpDailyLossPercent = 2; // No new order after this daily loss, %
input string InpDecisionsFile = "decisions.csv"; // Strategy Tester: file in Common\Files

#define PARETO_RETRY_MS 2000
#define PARETO_PATIENCE_SECONDS 30
#define PARETO_NO_STOP "the model has no forecast of that horizon to place the stop by"

ParetoClient g_client;
ParetoReplay g_replay;
ParetoTrader g_trader;
ParetoPanel g_panel;
ParetoBar g_bar;
ParetoDecision g_decision;
string g_status;         // The newest closed bar and its decision.
string g_failure;        // Why the newest closed bar has no decision yet.
bool g_waiting;          // It has none, and will be asked about again.
ParetoAlarm g_undecided; // One alert a bar.
ParetoAlarm g_stopless;
ulong g_ask_at_ms, g_online_at_ms;

bool IsReplaying() { return MQLInfoInteger(MQL_TESTER) != 0; }

// The tester risks no money, so it needs no permission.
bool IsTrading() { return InpTrade || IsReplaying(); }

void ShowStatus(string text) {
    string head = "pareto " + InpModel + " " + StringSubstr(g_decision.model_version, 0, 8);
    g_panel.Show(head + (IsTrading() ? ", trading\n" : ", watching only\n") + text, g_decision);
}

// Both return what is wrong with the inputs, or "".
string StartClient() {
    g_client.model = InpModel;
    g_client.server.host = InpHost;
    g_client.server.port = InpPort;
    g_client.server.thumbprint = InpThumbprint;
    g_client.server.token = "";
    g_client.server.timeout_ms = InpTimeoutMs;
    if (StringLen(InpModel) == 0) return "name the Model, as `pareto models` lists it";
    if (InpTimeoutMs < 1 || InpTimeoutMs > 60000) return "the Time-out must be 1 to 60000 ms";
    if (StringLen(InpThumbprint) == 0 && InpHost != "127.0.0.1" && InpHost != "localhost")
        return "another machine needs TLS: give the Thumbprint, or use a tunnel to 127.0.0.1";
    if (StringLen(InpTokenFile) > 0) {
        int file =
            FileOpen(InpTokenFile, FILE_READ | FILE_SHARE_READ | FILE_TXT | FILE_ANSI, 0, CP_UTF8);
        if (file == INVALID_HANDLE) return "cannot open " + InpTokenFile + " in MQL5\\Files";
        g_client.server.token = FileReadString(file);
        FileClose(file);
        StringReplace(g_client.server.token, ShortToString(0xFEFF), "");
        StringTrimLeft(g_client.server.token);
        StringTrimRight(g_client.server.token);
    }
    return "";
}

string StartTrader() {
    if (InpMagic <= 0) return "the Magic number must be positive: 0 marks trades made by hand";
    if (InpLots <= 0 || InpStopRanges <= 0)
        return "the Lots and the Emergency stop must be positive";
    if (InpSlippagePoints < 0) return "the Slippage must not be negative";
    if (InpCommissionBp < 0) return "the Commission must not be negative";
    if (InpStopLevel != 0 && (InpStopLevel < 0.01 || InpStopLevel > 0.5))
        return "the Stop's level is the chance of reaching it, from 0.01 to 0.5, or 0 for none";
    g_trader.Start(InpLots);
    g_trader.broker.long_stop = 0;
    g_trader.broker.short_stop = 0;
    g_trader.brakes.late_percent = InpLatePercent;
    g_trader.brakes.spread_bp = InpMaxSpreadBp;
    g_trader.brakes.daily_loss_percent = InpDailyLossPercent;
    g_trader.broker.book.magic = InpMagic;
    g_trader.broker.stop_ranges = InpStopRanges;
    g_trader.broker.slippage_points = InpSlippagePoints;
    return "";
}

// The terminal keeps global variables when the inputs, symbol or timeframe change, so everything
// is set afresh here.
int OnInit() {
    g_bar.opened = 0;
    g_waiting = false;
    g_undecided.Reset();
    g_stopless.Reset();
    g_online_at_ms = GetTickCount64();
    ParetoClear(g_decision);
    string wrong = StartTrader();
    if (wrong == "" && !IsReplaying()) wrong = StartClient();
    if (wrong == "" && IsReplaying() && !g_replay.Load(InpDecisionsFile)) wrong = g_replay.error;
    if (wrong != "") {
        ParetoAlert(wrong);
        return INIT_PARAMETERS_INCORRECT;
    }
    if (!IsReplaying()) EventSetTimer(1); // To ask again while no tick comes.
    ShowStatus("waiting for prices");
    return INIT_SUCCEEDED;
}

void OnDeinit(const int reason) {
    EventKillTimer();
    g_client.Stop();
    g_panel.Clear();
    PrintFormat("pareto: stopped (reason %d); open positions keep their stops", reason);
}

void AlertUndecided(string why) { g_undecided.Raise("a bar got no decision: " + why); }

void BeginBar(datetime opened) {
    if (g_waiting) AlertUndecided(g_failure);
    if (g_bar.opened != 0 && iTime(_Symbol, _Period, 1) > g_bar.opened)
        AlertUndecided("the terminal was cut off");
    g_bar.Begin(opened);
    g_failure = "";
    g_waiting = true;
    g_undecided.Reset();
    g_ask_at_ms = 0;
}

// Sets g_decision, or clears it and returns why.
string Consult(datetime closed) {
    if (IsReplaying()) return g_replay.Decide(closed, g_decision) ? "" : g_replay.error;
    ParetoAccount account;
    g_trader.Describe(account);
    g_client.cost_bp = MathMax(g_trader.broker.SpreadBp(), 0.0) + InpCommissionBp;
    if (!g_client.Decide(closed, account, g_decision)) return g_client.Error();
    if (iTime(_Symbol, _Period, 0) == g_bar.opened) return "";
    ParetoClear(g_decision);
    return "the answer came after the next bar had closed";
}

// Takes the stops from the decision's forecast, if the inputs say so. False if it lacks that one.
bool ChooseStops() {
    g_trader.broker.long_stop = 0;
    g_trader.broker.short_stop = 0;
    if (InpStopLevel == 0 || IsReplaying()) return true;
    for (int i = ArraySize(g_decision.forecasts) - 1; i >= 0; i--) {
        if (InpStopHorizon != 0 && g_decision.forecasts[i].horizon != InpStopHorizon) continue;
        double low = ParetoPrice(g_decision, i, PARETO_PRICE_LOW, InpStopLevel);
        double high = ParetoPrice(g_decision, i, PARETO_PRICE_HIGH, 1 - InpStopLevel);
        if (!MathIsValidNumber(low + high)) return false;
        g_trader.broker.long_stop = MathMax(low, _Point);
        g_trader.broker.short_stop = high;
        return true;
    }
    return false;
}

string Trade() {
    bool enters = g_decision.action == PARETO_BUY || g_decision.action == PARETO_SELL;
    if (ChooseStops() || !enters) return g_trader.CarryOut(g_decision.action, g_bar);
    string reason = PARETO_NO_STOP;
    return "no order: " + reason;
}

void Report(string outcome) {
    string status = outcome == "" ? g_status : g_status + "; " + outcome;
    Print("pareto: " + status);
    ShowStatus(status);
}

void DecideBar() {
    datetime closed = iTime(_Symbol, _Period, 1);
    string status = TimeToString(closed, TIME_DATE | TIME_MINUTES) + ": ";
    string failure = Consult(closed);
    if (g_decision.action == PARETO_NONE) {
        if (failure != g_failure) Print("pareto: " + status + failure);
        g_failure = failure;
        g_ask_at_ms = GetTickCount64() + PARETO_RETRY_MS;
        ShowStatus(status + "no decision: " + failure);
        return;
    }
    g_waiting = false;
    g_status = status + ParetoActionName(g_decision.action);
    if (g_decision.out_of_range) g_status += "; the market is unlike the model's training data";
    g_stopless.Set(!ChooseStops(), PARETO_NO_STOP);
    Report(IsTrading() ? Trade() : "");
}

bool IsOnline() {
    return IsReplaying() || (TerminalInfoInteger(TERMINAL_CONNECTED) != 0 &&
                             SeriesInfoInteger(_Symbol, _Period, SERIES_SYNCHRONIZED) != 0);
}

// After a start or a break, the chart shows old bars until the terminal has caught up.
bool IsChartCurrent(datetime opened) {
    return opened != 0 && IsOnline() &&
           (IsReplaying() || (long)TimeCurrent() < (long)opened + PeriodSeconds(_Period));
}

void Step() {
    datetime opened = iTime(_Symbol, _Period, 0);
    if (IsChartCurrent(opened)) {
        if (opened > g_bar.opened) BeginBar(opened);
        string outcome = g_trader.Resume(g_bar);
        if (outcome != "") Report(outcome);
        if (g_waiting && opened == g_bar.opened && GetTickCount64() >= g_ask_at_ms) DecideBar();
        if (IsTrading()) g_trader.Tend();
    }
    if (g_waiting && g_bar.SecondsSeen() >= PARETO_PATIENCE_SECONDS) AlertUndecided(g_failure);
    if (IsOnline()) g_online_at_ms = GetTickCount64();
    if (GetTickCount64() - g_online_at_ms >= 1000 * PARETO_PATIENCE_SECONDS && g_bar.IsOver())
        AlertUndecided("the terminal is cut off from the broker");
    g_pareto_notifier.Flush();
}

void OnTick() { Step(); }

void OnTimer() { Step(); }
